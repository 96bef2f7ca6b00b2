package dev.sheaf.columnar.sort;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Splits the sort keys into a chain of {@link SortKeyPrefix} instances. */
final class SortKeyPrefixPlanner {
    private final int rowCount;
    private final int rowBits;
    private final TaskRunner taskRunner;

    /** For each prefix, a factory that takes the next prefix. */
    private final List<UnaryOperator<@Nullable SortKeyPrefix>> prefixFactories = new ArrayList<>();

    private final List<SortKeyPrefix.BitSegment> segments = new ArrayList<>();
    private int nextBit = Long.SIZE - 1;

    private SortKeyPrefixPlanner(int rowCount, int rowBits, TaskRunner taskRunner) {
        this.rowCount = rowCount;
        this.rowBits = rowBits;
        this.taskRunner = taskRunner;
    }

    /**
     * Returns the first prefix, or null if all rows are equal. Entries are non-negative, so they compare as signed
     * longs.
     */
    static @Nullable SortKeyPrefix of(
            List<SortColumn> keys, List<Column.Flat> columns, int rowCount, int rowBits, TaskRunner taskRunner) {
        SortKeyPrefixPlanner planner = new SortKeyPrefixPlanner(rowCount, rowBits, taskRunner);
        for (int k = 0; k < keys.size(); k++) {
            planner.addKey(k, keys.get(k), columns.get(k));
        }
        planner.flush();
        SortKeyPrefix first = null;
        for (UnaryOperator<@Nullable SortKeyPrefix> factory : planner.prefixFactories.reversed()) {
            first = factory.apply(first);
        }
        return first;
    }

    private void addKey(int index, SortColumn key, Column.Flat column) {
        if (column.mayHaveNulls()) {
            pack(CompressedSortKey.ofNulls(index, column.validityAddress(), key.nullsFirst()));
        }
        if (column.layout() == PhysicalType.STRING) {
            flush();
            int commonPrefixLength = computeCommonPrefixLength(column);
            prefixFactories.add(nextPrefix -> new SortKeyPrefix.StringPrefix(
                    index, column, key.descending(), commonPrefixLength, rowBits, nextPrefix));
        } else {
            CompressedSortKey.ofValues(index, column, key.descending(), rowCount, taskRunner)
                    .forEach(this::pack);
        }
    }

    private void pack(CompressedSortKey source) {
        for (int remainingCount = source.bitWidth(); remainingCount > 0; ) {
            int segmentBits = Math.min(remainingCount, nextBit - rowBits);
            remainingCount -= segmentBits;
            nextBit -= segmentBits;
            segments.add(
                    new SortKeyPrefix.BitSegment(source, source.getKernel(), remainingCount, segmentBits, nextBit));
            if (nextBit == rowBits) {
                flush();
            }
        }
    }

    private void flush() {
        List<SortKeyPrefix.BitSegment> packed = List.copyOf(segments);
        if (!packed.isEmpty()) {
            prefixFactories.add(nextPrefix -> new SortKeyPrefix.PackedPrefix(packed, nextPrefix));
        }
        segments.clear();
        nextBit = Long.SIZE - 1;
    }

    /** The number of leading bytes that all the strings share. */
    private int computeCommonPrefixLength(Column.Flat column) {
        int referenceRow = IntStream.range(0, rowCount)
                .filter(row -> !column.isNull(row))
                .findFirst()
                .orElse(0);
        long referenceAddress = StringViews.getDataAddress(column.valuesAddress(), referenceRow);
        AtomicInteger commonPrefixLength =
                new AtomicInteger(StringViews.getLength(column.valuesAddress(), referenceRow));
        taskRunner.forEachRange(rowCount, (_, from, to) -> {
            int length = commonPrefixLength.get();
            for (int row = from; row < to && length > 0; row++) {
                if (!column.isNull(row)) {
                    length = StringViews.getCommonPrefixLength(
                            referenceAddress,
                            StringViews.getDataAddress(column.valuesAddress(), row),
                            Math.min(length, StringViews.getLength(column.valuesAddress(), row)));
                }
            }
            commonPrefixLength.accumulateAndGet(length, Math::min);
        });
        return commonPrefixLength.get();
    }
}
