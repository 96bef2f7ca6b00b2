package dev.sheaf.connector.file.table;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.file.SequentialFormatReader;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Source;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One transaction's view of files whose types were inferred from a sample. It records which columns were scanned to the end. */
final class SampledFormatReader implements SequentialFormatReader {
    /** A field index that stands for the set of columns itself, which any complete scan of a file verifies. */
    private static final int COLUMN_SET = -1;

    /** For each field, the files in which all its values have been read. Thread-safe. */
    static final class VerifiedColumns {
        private final Map<Integer, BitSet> fileIndexesByField = new HashMap<>();

        private synchronized void add(int[] fileIndexes, int fieldIndex) {
            BitSet verifiedFiles = fileIndexesByField.computeIfAbsent(fieldIndex, _ -> new BitSet());
            for (int fileIndex : fileIndexes) {
                verifiedFiles.set(fileIndex);
            }
        }

        private synchronized BitSet findUnverifiedFiles(int fieldIndex, int fileCount) {
            BitSet unverifiedFiles = new BitSet();
            unverifiedFiles.set(0, fileCount);
            unverifiedFiles.andNot(fileIndexesByField.getOrDefault(fieldIndex, new BitSet()));
            return unverifiedFiles;
        }
    }

    private final SequentialFormatReader delegate;
    private final int fileCount;
    private final VerifiedColumns verifiedColumns;
    private final Set<Integer> requiredFieldIndexes = new HashSet<>();

    /** @param verifiedColumns shared by the transactions that read the same file versions */
    SampledFormatReader(SequentialFormatReader delegate, int fileCount, VerifiedColumns verifiedColumns) {
        this.delegate = delegate;
        this.fileCount = fileCount;
        this.verifiedColumns = verifiedColumns;
    }

    @Override
    public List<Field> getFields() {
        return delegate.getFields();
    }

    @Override
    public long estimateRowCount(int[] fileIndexes) {
        return delegate.estimateRowCount(fileIndexes);
    }

    void requireExactTypes(List<Integer> fieldIndexes) {
        requiredFieldIndexes.add(COLUMN_SET);
        requiredFieldIndexes.addAll(fieldIndexes);
    }

    /**
     * Scans the required columns in the files where no scan has read them to the end. This includes pruned files, so
     * that a column's type does not depend on a query's filters.
     */
    void verifyTypes(ExecutionContext context, Allocator parent) {
        BitSet fileIndexes = new BitSet();
        BitSet fieldIndexes = new BitSet();
        for (int fieldIndex : requiredFieldIndexes) {
            BitSet unverifiedFiles = verifiedColumns.findUnverifiedFiles(fieldIndex, fileCount);
            fileIndexes.or(unverifiedFiles);
            if (fieldIndex != COLUMN_SET && !unverifiedFiles.isEmpty()) {
                fieldIndexes.set(fieldIndex);
            }
        }
        if (fileIndexes.isEmpty()) {
            return;
        }
        try (Allocator allocator = parent.child("type verification")) {
            Source source = scan(
                    fileIndexes.stream().toArray(),
                    fieldIndexes.stream().toArray(),
                    context,
                    allocator,
                    new LongAdder());
            context.forEach(Math.min(context.getThreadCount(), source.morselCount()), _ -> {
                try (Operator batches = source.operatorFactory().get()) {
                    while (batches.next() != null) {
                        context.checkCancelled();
                    }
                }
            });
        }
    }

    @Override
    public Source scan(
            int[] fileIndexes, int[] fieldIndexes, ExecutionContext context, Allocator allocator, LongAdder bytesRead) {
        AtomicInteger unfinishedCount = new AtomicInteger();
        return delegate.scan(fileIndexes, fieldIndexes, context, allocator, bytesRead)
                .addOperator(input -> new Operator() {
                    private boolean started;
                    private boolean finished;

                    @Override
                    public @Nullable Batch next() {
                        if (!started) {
                            started = true;
                            unfinishedCount.incrementAndGet();
                        }
                        Batch batch = finished ? null : input.next();
                        if (batch == null && !finished) {
                            finished = true;
                            if (unfinishedCount.decrementAndGet() == 0) {
                                verifiedColumns.add(fileIndexes, COLUMN_SET);
                                for (int fieldIndex : fieldIndexes) {
                                    verifiedColumns.add(fileIndexes, fieldIndex);
                                }
                            }
                        }
                        return batch;
                    }

                    @Override
                    public void close() {
                        input.close();
                    }
                });
    }
}
