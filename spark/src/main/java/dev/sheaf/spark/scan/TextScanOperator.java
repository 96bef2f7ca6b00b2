package dev.sheaf.spark.scan;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.Operator;
import dev.sheaf.spark.convert.RowToBatchConverter;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.execution.NodeMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.io.Text;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.InputMetrics;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.HadoopFileLinesReader;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2$;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * Reads JSON or CSV files. Spark's line reader handles splits, compression and line ends. A line that the {@link LineParser}
 * rejects goes to Spark's parser, whose rows take its position in the batch.
 */
final class TextScanOperator implements Operator {
    private static final int MAX_BATCH_BYTES = 1 << 20;

    /** A longer line may exceed a limit of Spark's parser. */
    private static final int MAX_LINE_BYTES = 16 << 20;

    private final TextScanSpec spec;
    private final java.util.Iterator<PartitionedFile> files;
    private final NodeMetrics metrics;
    private final InputMetrics inputMetrics = TaskContext.get().taskMetrics().inputMetrics();
    private final List<Type> types;
    private final Allocator allocator;
    private final ArenaAllocator arena;
    private final LineParser parser;
    private @Nullable HadoopFileLinesReader lines;
    private String filePath = "";
    private Map<Integer, @Nullable Object> constants = Map.of();

    TextScanOperator(TextScanSpec spec, List<PartitionedFile> files, NodeMetrics metrics, Allocator allocator) {
        this.spec = spec;
        this.files = files.iterator();
        this.metrics = metrics;
        this.allocator = allocator;
        types = SparkTypeConverter.of(spec.getColumns());
        arena = allocator.region();
        parser = spec.format().createParser(arena);
    }

    @Override
    public @Nullable Batch next() {
        try {
            while (true) {
                allocator.checkCancelled();
                HadoopFileLinesReader reader = lines;
                if (reader != null && reader.hasNext()) {
                    Batch batch = readBatch(reader);
                    if (batch.rowCount() > 0) {
                        return addConstants(batch);
                    }
                } else if (files.hasNext()) {
                    openFile(files.next());
                } else {
                    close();
                    return null;
                }
            }
        } catch (SheafException e) {
            throw e;
        } catch (Exception e) {
            // Scala throws checked exceptions without declaring them.
            throw ExceptionUtils.asRuntimeException(FileDataSourceV2$.MODULE$.attachFilePath(() -> filePath, e));
        }
    }

    private void openFile(PartitionedFile file) {
        close();
        filePath = file.urlEncodedPath();
        constants = spec.columns().getConstants(file);
        HadoopFileLinesReader reader =
                Utils.createResourceUninterruptiblyIfInTaskThread(() -> new HadoopFileLinesReader(
                        file,
                        spec.format().getLineSeparator(),
                        spec.hadoopConf().value().value()));
        lines = reader;
        inputMetrics.incBytesRead(file.length());
        parser.skipHeader(file, reader);
    }

    private Batch readBatch(HadoopFileLinesReader reader) {
        arena.reset();
        RowToBatchConverter sparkRows = null;
        // For each row of the result, its index among the parsed rows, or the complement of its index among Spark's.
        IntStream.Builder rowSources = IntStream.builder();
        int lineCount = 0;
        int sparkRowCount = 0;
        for (long byteCount = 0;
                lineCount + sparkRowCount < Batch.DEFAULT_ROW_COUNT && byteCount < MAX_BATCH_BYTES && reader.hasNext();
                lineCount++) {
            Text line = reader.next();
            byteCount += line.getLength();
            if (parseLine(line, lineCount)) {
                rowSources.add(lineCount);
                continue;
            }
            metrics.add(NodeMetrics.LINES_PARSED_BY_SPARK, 1);
            if (sparkRows == null) {
                sparkRows =
                        new RowToBatchConverter(types.subList(0, spec.columns().readColumnCount()), Long.SIZE, arena);
            }
            for (Iterator<InternalRow> rows = parser.parseWithSpark(line); rows.hasNext(); ) {
                sparkRows.add(rows.next());
                rowSources.add(~sparkRowCount++);
            }
        }
        Batch parsed = new Batch(lineCount, List.copyOf(parser.finish(lineCount)), 0);
        return sparkRows == null
                ? parsed
                : interleave(parsed, sparkRows.build(), rowSources.build().toArray());
    }

    private boolean parseLine(Text line, int row) {
        int length = line.getLength();
        if (length > MAX_LINE_BYTES) {
            return false;
        }
        long lineAddress = arena.allocatePacked(length + 1L);
        Memory.copyFromArray(line.getBytes(), 0, lineAddress, length);
        Memory.setByte(lineAddress, length, (byte) 0);
        return Utf8.findInvalidOffset(lineAddress, 0, length) < 0 && parser.parse(lineAddress, length, row);
    }

    private Batch interleave(Batch parsed, Batch sparkRows, int[] rowSources) {
        long indexesAddress = arena.allocate((long) Integer.BYTES * rowSources.length);
        for (int row = 0; row < rowSources.length; row++) {
            Memory.setInt(
                    indexesAddress, row, rowSources[row] >= 0 ? rowSources[row] : parsed.rowCount() + ~rowSources[row]);
        }
        Batch selected =
                Batch.concat(List.of(parsed, sparkRows), arena).select(indexesAddress, rowSources.length, arena);
        return selected.withColumns(selected.columns().stream()
                .<Column>map(column -> Columns.flatten(column, rowSources.length, arena))
                .toList());
    }

    private Batch addConstants(Batch batch) {
        inputMetrics.incRecordsRead(batch.rowCount());
        List<Column> columns = new ArrayList<>(batch.columns());
        for (int index = columns.size(); index < types.size(); index++) {
            columns.add(ScalarValues.toConstantColumn(types.get(index), constants.get(index), arena));
        }
        return batch.withColumns(columns);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(lines);
        lines = null;
    }
}
