package dev.sheaf.spark.convert;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.Operator;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Converts Spark rows into a batch. */
public final class RowToBatchConverter {
    /** Large strings or nested values fill a batch before its row capacity. */
    private static final long MAX_BATCH_BYTES = 8 << 20;

    private final ArenaAllocator arena;
    private final ColumnBuilder[] columns;
    private final int capacity;
    private final long initialBytes;
    private int rowCount;

    /** The batch is allocated in {@code arena} and has its lifetime. */
    public RowToBatchConverter(List<Type> types, int capacity, ArenaAllocator arena) {
        this.capacity = capacity;
        this.arena = arena;
        columns = types.stream()
                .map(type -> new ColumnBuilder(type, capacity, arena))
                .toArray(ColumnBuilder[]::new);
        initialBytes = arena.getUsedBytes();
    }

    /**
     * Converts {@code input} to batches allocated in {@code arena}. Its elements are rows, or {@code ColumnarBatch}es
     * from Spark's vectorized readers.
     */
    public static Operator createOperator(scala.collection.Iterator<?> input, List<Type> types, ArenaAllocator arena) {
        return new Operator() {
            private Iterator<InternalRow> pendingRows = Collections.emptyIterator();

            @Override
            public @Nullable Batch next() {
                arena.reset();
                RowToBatchConverter converter = new RowToBatchConverter(types, Batch.DEFAULT_ROW_COUNT, arena);
                while (!converter.isFull() && (pendingRows.hasNext() || input.hasNext())) {
                    Object item = pendingRows.hasNext() ? pendingRows.next() : input.next();
                    if (item instanceof ColumnarBatch batch) {
                        pendingRows = batch.rowIterator();
                    } else {
                        converter.add((InternalRow) item);
                    }
                }
                return converter.rowCount == 0 ? null : converter.build();
            }
        };
    }

    public boolean isFull() {
        return rowCount == capacity || (rowCount > 0 && arena.getUsedBytes() - initialBytes > MAX_BATCH_BYTES);
    }

    public void add(InternalRow row) {
        for (int c = 0; c < columns.length; c++) {
            columns[c].add(row, c);
        }
        rowCount++;
    }

    public Batch build() {
        return new Batch(
                rowCount, Stream.of(columns).<Column>map(ColumnBuilder::build).toList(), 0);
    }
}
