package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.SortColumn;
import dev.sheaf.columnar.sort.SortPermutation;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.sort.SortStrategy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the build rows that can satisfy a join's inequalities, in output-sensitive time. Each key's rows are sorted by
 * one column, and a max segment tree covers a second. Values are compared as encoded by {@link RangeKeyEncoder}.
 */
final class RangeIndex {
    /** If no key has more rows than this, a linear scan is as fast. */
    private static final int MAX_LINEAR_SCAN_ROW_COUNT = 32;

    private final List<JoinSpec.RangeCondition> ranges;
    private final Map<Symbol, RangeKeyEncoder> encoders = new HashMap<>();
    private final BuildRowIndex rowsByRank;
    private final Symbol sortedColumn;
    private final int treeConditionIndex;
    private final long rowsAddress;

    /**
     * XORed with the sorted column's keys, to orient an ASOF join. If the build side has the intervals, only the last
     * candidate can then match. If the probe side has them, they arrive in ascending order.
     */
    private final long sortFlipMask;

    private final BatchBinarySearch sortedKeys;

    /** Whether no sorted key is an extreme, which also encodes null. The search of the sorted column is then exact. */
    private final boolean isExact;

    private final int leafCount;
    private final long treeAddress;

    /** For each position, the prefix maximum of the tree's values within its key's rows. */
    private final long prefixMaximaAddress;

    /**
     * Returns null if the join has no searchable range, or no key has enough rows.
     *
     * @param ranksAddress the rank of each build row, or -1 where its key is null; 0 for a join without keys
     */
    static @Nullable RangeIndex of(
            JoinSpec spec,
            Batch buildBatch,
            BuildRowIndex rowsByRank,
            long ranksAddress,
            int rankCount,
            ExecutionContext context,
            Allocator allocator) {
        if (rowsByRank.startsAddress() == 0 || spec.ranges().stream().allMatch(JoinSpec.RangeCondition::nullsPass)) {
            return null;
        }
        int maxRunLength = 0;
        for (int rank = 0; rank < rankCount; rank++) {
            maxRunLength =
                    Math.max(maxRunLength, rowsByRank.getStartPosition(rank + 1) - rowsByRank.getStartPosition(rank));
        }
        return maxRunLength > MAX_LINEAR_SCAN_ROW_COUNT
                ? new RangeIndex(
                        spec, buildBatch, rowsByRank, ranksAddress, rankCount, maxRunLength, context, allocator)
                : null;
    }

    private RangeIndex(
            JoinSpec spec,
            Batch buildBatch,
            BuildRowIndex rowsByRank,
            long ranksAddress,
            int rankCount,
            int maxRunLength,
            ExecutionContext context,
            Allocator allocator) {
        this.ranges = spec.ranges();
        this.rowsByRank = rowsByRank;
        int intervalEnd = findIntervalEnd(ranges);
        JoinSpec.RangeCondition first = intervalEnd > 0
                ? ranges.get(intervalEnd - 1)
                : ranges.stream()
                        .filter(range -> !range.nullsPass())
                        .max(Comparator.comparingLong(range -> ranges.stream()
                                .filter(other -> other.build().equals(range.build()))
                                .count()))
                        .orElseThrow();
        sortedColumn = first.build();
        treeConditionIndex = IntStream.range(Math.max(intervalEnd, 0), ranges.size())
                .filter(r -> !ranges.get(r).build().equals(sortedColumn))
                .findFirst()
                .orElse(-1);
        for (Symbol symbol : treeConditionIndex < 0
                ? List.of(sortedColumn)
                : List.of(sortedColumn, ranges.get(treeConditionIndex).build())) {
            Column.Flat values =
                    buildBatch.getColumn(spec.buildSymbols().indexOf(symbol)).base();
            encoders.put(symbol, new RangeKeyEncoder(symbol, values, buildBatch.rowCount(), context, allocator));
        }
        int count = rowsByRank.getStartPosition(rankCount);
        ArenaAllocator arena = allocator.region();
        sortFlipMask = intervalEnd > 0 && first.comparison().isLess() == (treeConditionIndex >= 0) ? -1 : 0;
        rowsAddress = SelectionVectors.allocate(count, arena);
        long sortedKeysAddress = arena.allocate(8 * (count + 1L));
        leafCount = treeConditionIndex < 0 ? 0 : 2 * Integer.highestOneBit(Math.min(count, 1 << 28));
        treeAddress = arena.allocate(16L * leafCount);
        prefixMaximaAddress = arena.allocate(treeConditionIndex < 0 ? 0 : 8L * count);
        try (Allocator temporaryAllocator = allocator.child("range join")) {
            long keysAddress =
                    temporaryAllocator.allocate(8L * buildBatch.rowCount()).getAddress();
            encodeBuildKeys(first, sortFlipMask, spec, buildBatch, keysAddress, context, temporaryAllocator);
            // Rows with a null key have rank -1, so they sort first.
            long sortedRowsAddress =
                    sortRows(ranksAddress, keysAddress, buildBatch.rowCount(), context, temporaryAllocator)
                            + 4L * (buildBatch.rowCount() - count);
            context.forEachRange(
                    count,
                    (_, from, to) ->
                            Memory.copy(sortedRowsAddress + 4L * from, rowsAddress + 4L * from, 4L * (to - from)));
            gatherSorted(keysAddress, sortedKeysAddress, count, context);
            if (treeConditionIndex >= 0) {
                encodeBuildKeys(
                        ranges.get(treeConditionIndex),
                        getTreeFlipMask(),
                        spec,
                        buildBatch,
                        keysAddress,
                        context,
                        temporaryAllocator);
                gatherSorted(keysAddress, treeAddress + 8L * leafCount, count, context);
                int taskCount = Math.min(rankCount, TaskRunner.computeRangeCount(count));
                context.forEach(
                        taskCount,
                        task -> computePrefixMaxima((int) ((long) rankCount * task / taskCount), (int)
                                (rankCount * (task + 1L) / taskCount)));
                fillTree(count, context);
            }
        }
        IntegerRange keyRange = IntegerRange.of(PhysicalType.I64, sortedKeysAddress, count);
        isExact = keyRange.min() != Long.MIN_VALUE && keyRange.max() != Long.MAX_VALUE;
        sortedKeys = new BatchBinarySearch(sortedKeysAddress, count, maxRunLength, context, arena);
    }

    /** The index of the open upper or lower bound of an ASOF interval, which follows its other bound; or -1. */
    private static int findIntervalEnd(List<JoinSpec.RangeCondition> ranges) {
        return IntStream.range(1, ranges.size())
                .filter(r -> ranges.get(r).nullsPass() && !ranges.get(r - 1).nullsPass())
                .findFirst()
                .orElse(-1);
    }

    /** Writes the encoded build side of {@code range}, XORed with {@code flipMask}, in row order. */
    private void encodeBuildKeys(
            JoinSpec.RangeCondition range,
            long flipMask,
            JoinSpec spec,
            Batch buildBatch,
            long keysAddress,
            ExecutionContext context,
            Allocator allocator) {
        Column.Flat column =
                buildBatch.getColumn(spec.buildSymbols().indexOf(range.build())).base();
        RangeKeyEncoder encoder = Objects.requireNonNull(encoders.get(range.build()));
        boolean nullsHigh = range.comparison().isLess() == range.nullsPass();
        context.forEachRange(buildBatch.rowCount(), (_, from, to) -> {
            try (ArenaAllocator scratch = allocator.region()) {
                for (int start = from; start < to; start += Batch.DEFAULT_ROW_COUNT) {
                    scratch.reset();
                    int count = Math.min(Batch.DEFAULT_ROW_COUNT, to - start);
                    Column.Flat slice = Columns.slice(column, start, count, scratch);
                    Memory.copy(
                            encoder.encode(slice, count, nullsHigh, flipMask, scratch),
                            keysAddress + 8L * start,
                            8L * count);
                }
            }
        });
    }

    /** Returns the address of the row indexes, ordered by rank and then by key. */
    private static long sortRows(
            long ranksAddress, long keysAddress, int rowCount, ExecutionContext context, Allocator allocator) {
        List<SortColumn> columns = new ArrayList<>();
        if (ranksAddress != 0) {
            columns.add(new SortColumn(
                    Type.Primitive.INTEGER, new Column.Flat(PhysicalType.I32, ranksAddress, 0), false, false));
        }
        columns.add(
                new SortColumn(Type.Primitive.BIGINT, new Column.Flat(PhysicalType.I64, keysAddress, 0), false, false));
        return new SortPermutation(
                        columns,
                        rowCount,
                        SortPermutation.NO_BOUNDARIES,
                        context.getStrategies().get(SortStrategy.class),
                        context,
                        allocator)
                .getRowsAddress();
    }

    private void gatherSorted(long keysAddress, long outputAddress, int count, ExecutionContext context) {
        context.forEachRange(
                count,
                (_, from, to) -> Gather.gatherValues(
                        8, keysAddress, rowsAddress + 4L * from, outputAddress + 8L * from, to - from));
    }

    /**
     * The tree's values are complemented if the build side must be the smaller, so that a match is always at least the
     * probe value.
     */
    private long getTreeFlipMask() {
        return ranges.get(treeConditionIndex).comparison().isLess() ? 0 : -1;
    }

    private void computePrefixMaxima(int fromRank, int toRank) {
        for (int rank = fromRank; rank < toRank; rank++) {
            long max = Long.MIN_VALUE;
            int end = rowsByRank.getStartPosition(rank + 1);
            for (int position = rowsByRank.getStartPosition(rank); position < end; position++) {
                max = Math.max(max, Memory.getLong(treeAddress, leafCount + position));
                Memory.setLong(prefixMaximaAddress, position, max);
            }
        }
    }

    /** Pads the first {@code count} leaves with sentinels, and computes the inner nodes. */
    private void fillTree(int count, ExecutionContext context) {
        context.forEachRange(leafCount - count, (_, from, to) -> {
            for (int i = from; i < to; i++) {
                Memory.setLong(treeAddress, leafCount + count + i, Long.MAX_VALUE);
            }
        });
        for (int nodeCount = leafCount / 2; nodeCount > 0; nodeCount /= 2) {
            int firstNode = nodeCount;
            context.forEachRange(nodeCount, (_, from, to) -> {
                for (int node = firstNode + from; node < firstNode + to; node++) {
                    Memory.setLong(
                            treeAddress,
                            node,
                            Math.max(Memory.getLong(treeAddress, 2 * node), Memory.getLong(treeAddress, 2 * node + 1)));
                }
            });
        }
    }

    /**
     * Returns the first position at or after {@code from} whose tree value is at least {@code lowerBound}. The position
     * after the last row is a sentinel.
     */
    private int findNextAtLeast(int from, long lowerBound) {
        int node = leafCount + from;
        while (Memory.getLong(treeAddress, node) < lowerBound) {
            node = (node + 1) >>> Integer.numberOfTrailingZeros(node + 1);
        }
        while (node < leafCount) {
            node = 2 * node + (Memory.getLong(treeAddress, 2 * node) < lowerBound ? 1 : 0);
        }
        return node - leafCount;
    }

    /** Whether every candidate that a search yields satisfies {@code condition}. */
    boolean implies(Expr condition) {
        return isExact
                && ranges.stream()
                        .anyMatch(range -> range.build().equals(sortedColumn) && isEquivalent(range, condition));
    }

    private static boolean isEquivalent(JoinSpec.RangeCondition range, Expr condition) {
        if (!range.nullsPass()) {
            return isComparison(range, condition);
        }
        return condition instanceof Expr.Or(List<Expr> terms)
                && terms.stream().anyMatch(term -> isComparison(range, term))
                && terms.contains(new Expr.IsNull(range.probe()));
    }

    private static boolean isComparison(JoinSpec.RangeCondition range, Expr condition) {
        return condition.equals(new Expr.Compare(range.comparison(), range.probe(), range.build()))
                || condition.equals(new Expr.Compare(range.comparison().flip(), range.build(), range.probe()));
    }

    /** Creates the search state of one worker. */
    RangeSearch createSearch() {
        return new RangeSearch();
    }

    /** Finds the candidate positions for all rows of a probe batch, then iterates over them one row at a time. */
    final class RangeSearch {
        private final BatchBinarySearch.Block block = sortedKeys.new Block();

        /** For each match of the batch: its interval of positions, and the minimum tree value. */
        private long startsAddress;

        private long endsAddress;
        private long lowerBoundsAddress;

        private int position;
        private int end;
        private long lowerBound;
        private boolean usesTree;

        /** @param probes the probe side of each range, for all {@code rowCount} rows of the batch */
        void searchBatch(List<Column> probes, int rowCount, JoinHashTable.ProbeMatches matches, ArenaAllocator arena) {
            int matchCount = matches.count();
            startsAddress = SelectionVectors.allocate(matchCount, arena);
            endsAddress = SelectionVectors.allocate(matchCount, arena);
            Gather.gatherValues(4, rowsByRank.startsAddress(), matches.ranksAddress(), startsAddress, matchCount);
            Gather.gatherValues(4, rowsByRank.startsAddress() + 4, matches.ranksAddress(), endsAddress, matchCount);
            boolean hasLowerBound = false;
            for (int r = 0; r < ranges.size(); r++) {
                JoinSpec.RangeCondition range = ranges.get(r);
                if (r != treeConditionIndex && !range.build().equals(sortedColumn)) {
                    continue;
                }
                long keysAddress = arena.allocate(8L * matchCount);
                long encodedAddress = Objects.requireNonNull(encoders.get(range.build()))
                        .encode(
                                Columns.flatten(probes.get(r), rowCount, arena),
                                rowCount,
                                range.comparison().isLess() != range.nullsPass(),
                                r == treeConditionIndex ? getTreeFlipMask() : sortFlipMask,
                                arena);
                Gather.gatherValues(8, encodedAddress, matches.rowsAddress(), keysAddress, matchCount);
                if (r == treeConditionIndex) {
                    lowerBoundsAddress = keysAddress;
                    continue;
                }
                // A null in the sorted column fails the range that chose it, so nullsPass concerns only the probe.
                boolean isLowerBound = range.comparison().isLess() == (sortFlipMask == 0);
                for (int first = 0; first < matchCount; first += BatchBinarySearch.BLOCK_SIZE) {
                    int count = Math.min(BatchBinarySearch.BLOCK_SIZE, matchCount - first);
                    loadBlock(range, isLowerBound, keysAddress, first, count);
                    block.search(count, hasLowerBound);
                    storeBlock((isLowerBound ? startsAddress : endsAddress) + 4L * first, count);
                }
                hasLowerBound |= isLowerBound;
            }
            if (treeConditionIndex >= 0) {
                applyPrefixMaxima(ranges.get(treeConditionIndex), matchCount);
            }
        }

        /** Whether a build key equal to {@code probeKey} fails. The extremes also encode nulls, which may have to pass. */
        private static boolean isStrict(JoinSpec.RangeCondition range, long probeKey) {
            return (range.comparison() == Comparison.LESS || range.comparison() == Comparison.GREATER)
                    && (!range.nullsPass() || (probeKey != Long.MIN_VALUE && probeKey != Long.MAX_VALUE));
        }

        private void loadBlock(
                JoinSpec.RangeCondition range, boolean isLowerBound, long keysAddress, int first, int count) {
            for (int i = 0; i < count; i++) {
                long key = Memory.getLong(keysAddress, first + i);
                int from = Memory.getInt(startsAddress, first + i);
                // The first key that is at least x is the first above x - 1, and every key is at least the minimum.
                boolean orEqual = isStrict(range, key) != isLowerBound;
                int to = orEqual && key == Long.MIN_VALUE ? from : Memory.getInt(endsAddress, first + i);
                block.set(i, from, to, orEqual ? key - 1 : key);
            }
        }

        private void storeBlock(long positionsAddress, int count) {
            for (int i = 0; i < count; i++) {
                Memory.setInt(positionsAddress, i, block.getResult(i));
            }
        }

        /**
         * Makes the tree's bounds inclusive, and narrows the intervals in which at most the last position can match, as
         * in an ASOF join. Those need no search of the tree.
         */
        private void applyPrefixMaxima(JoinSpec.RangeCondition range, int matchCount) {
            for (int i = 0; i < matchCount; i++) {
                long key = Memory.getLong(lowerBoundsAddress, i);
                long bound = isStrict(range, key) && key != Long.MAX_VALUE ? key + 1 : key;
                Memory.setLong(lowerBoundsAddress, i, bound);
                int from = Memory.getInt(startsAddress, i);
                int to = Memory.getInt(endsAddress, i);
                if (from < to && Memory.getLong(prefixMaximaAddress, to - 1) < bound) {
                    Memory.setInt(startsAddress, i, to);
                } else if (to - from > 1 && Memory.getLong(prefixMaximaAddress, to - 2) < bound) {
                    Memory.setInt(startsAddress, i, to - 1);
                }
            }
        }

        /** Starts the iteration over the candidates of the batch's match at {@code matchIndex}. */
        void start(int matchIndex) {
            position = Memory.getInt(startsAddress, matchIndex);
            end = Memory.getInt(endsAddress, matchIndex);
            usesTree = treeConditionIndex >= 0 && end - position > 1;
            lowerBound = usesTree ? Memory.getLong(lowerBoundsAddress, matchIndex) : 0;
        }

        /** Returns the position of the next candidate, or -1. */
        int next() {
            position = usesTree && position < end ? findNextAtLeast(position, lowerBound) : position;
            return position < end ? position++ : -1;
        }

        /** Returns the address of the build row at each position. */
        long getRowsAddress() {
            return rowsAddress;
        }
    }
}
