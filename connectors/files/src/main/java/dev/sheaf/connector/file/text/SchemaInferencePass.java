package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.operators.ExecutionContext;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * The result of a schema inference pass over files, or over a sample at the start of each.
 *
 * @param isComplete whether it read every record
 * @param rowCount the number of records in all files, which is an estimate unless {@code isComplete}
 */
public record SchemaInferencePass(List<TextSplitSource.TextFileRange> fileRanges, long rowCount, boolean isComplete) {
    /** Processes a block on any thread, and returns its record count. */
    public interface BlockVisitor<S> {
        int visit(int fileIndex, S splitter, TextBlock block, ArenaAllocator scratch);
    }

    public static <S extends RecordSplitter> SchemaInferencePass run(
            List<TextSplitSource.TextFileRange> fileRanges,
            boolean isSample,
            TextBlockReader.SplitterFactory<S> splitterFactory,
            BlockVisitor<S> visitor,
            ExecutionContext execution,
            Allocator allocator) {
        int[] fileIndexes = IntStream.range(0, fileRanges.size()).toArray();
        TextSplitSource splitSource = new TextSplitSource(
                fileRanges,
                fileIndexes,
                isSample ? 2 * TextSplitSource.CHUNK_BYTES : TextSplitSource.CHUNK_BYTES,
                isSample);
        LongAdder rowCount = new LongAdder();
        LongAdder byteCount = new LongAdder();
        LongAdder completedFileCount = new LongAdder();
        execution.forEach(Math.min(execution.getThreadCount(), splitSource.getMorselCount()), _ -> {
            try (TextBlockReader<S> reader = new TextBlockReader<>(splitSource, splitterFactory, allocator);
                    ArenaAllocator scratch = allocator.region()) {
                for (TextBlock block = reader.next(); block != null; block = reader.next()) {
                    execution.checkCancelled();
                    scratch.reset();
                    rowCount.add(visitor.visit(reader.getFileIndex(), reader.getSplitter(), block, scratch));
                    byteCount.add(block.to() - block.from());
                    completedFileCount.add(block.isLast() ? 1 : 0);
                }
            }
        });
        boolean isComplete = completedFileCount.sum() == fileRanges.size();
        return new SchemaInferencePass(
                fileRanges,
                isComplete
                        ? rowCount.sum()
                        : (long) ((double) rowCount.sum()
                                * TextSplitSource.estimateBytes(fileRanges, fileIndexes)
                                / Math.max(byteCount.sum(), 1)),
                isComplete);
    }

    /** Estimates the number of records in some of the files from their share of the total size. */
    public long estimateRowCount(int[] fileIndexes) {
        if (fileIndexes.length == fileRanges.size()) {
            return rowCount;
        }
        long totalBytes = TextSplitSource.estimateBytes(
                fileRanges, IntStream.range(0, fileRanges.size()).toArray());
        return Math.round(
                (double) rowCount * TextSplitSource.estimateBytes(fileRanges, fileIndexes) / Math.max(totalBytes, 1));
    }
}
