package dev.sheaf.connector.memory;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.StatisticsCollector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Immutable flat columns with their statistics and key indexes. Reference-counted and thread-safe. */
final class ColumnBlock {
    private final List<Type> types;
    private final Allocator allocator;
    private final Batch batch;
    private final List<ColumnStatistics> statistics;
    private final Map<List<Integer>, BlockHashIndex> indexes = new ConcurrentHashMap<>();
    private final AtomicInteger referenceCount = new AtomicInteger();

    /** Concatenates and copies {@code batches}, whose columns are flat. Takes ownership of {@code allocator}. */
    ColumnBlock(List<Type> types, List<Batch> batches, Allocator allocator) {
        this.types = types;
        this.allocator = allocator;
        int[] rowCounts = batches.stream().mapToInt(Batch::rowCount).toArray();
        int rowCount = Arrays.stream(rowCounts).sum();
        ArenaAllocator arena = allocator.region(64 << 10);
        List<Column> columns = new ArrayList<>();
        statistics = new ArrayList<>();
        try (ArenaAllocator scratch = allocator.region()) {
            for (Type type : types) {
                scratch.reset();
                Column.Flat concatenated = Columns.concat(
                        batches.stream()
                                .map(inputBatch ->
                                        inputBatch.getColumn(columns.size()).base())
                                .toList(),
                        rowCounts,
                        scratch);
                int nonNullCount = concatenated.mayHaveNulls()
                        ? Bitmaps.countSetBits(concatenated.validityAddress(), rowCount)
                        : rowCount;
                columns.add(Columns.copy(
                        nonNullCount == rowCount ? concatenated.withValidity(0) : concatenated, rowCount, arena));
                statistics.add(StatisticsCollector.of(type, concatenated, rowCount, scratch));
            }
        } catch (RuntimeException | Error e) {
            allocator.close();
            throw e;
        }
        batch = new Batch(rowCount, columns, 0);
    }

    Batch getBatch() {
        return batch;
    }

    int getRowCount() {
        return batch.rowCount();
    }

    ColumnStatistics getStatistics(int field) {
        return statistics.get(field);
    }

    BlockHashIndex getIndex(List<Integer> keyColumns) {
        return indexes.computeIfAbsent(
                keyColumns,
                _ -> new BlockHashIndex(
                        keyColumns.stream().map(types::get).toList(),
                        batch.withColumns(
                                keyColumns.stream().map(batch::getColumn).toList()),
                        allocator));
    }

    void retain() {
        referenceCount.incrementAndGet();
    }

    void release() {
        if (referenceCount.decrementAndGet() == 0) {
            allocator.close();
        }
    }
}
