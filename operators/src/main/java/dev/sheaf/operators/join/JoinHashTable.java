package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A join's build side, indexed by its keys: by a bitmap for one dense integer, by a hash table otherwise. */
final class JoinHashTable {
    /** Within both limits, copying the build side is cheap relative to indexing it. */
    private static final int MAX_REORDERED_ROW_COUNT = 1 << 18;

    private static final int MAX_REORDERED_ROW_BYTES = 24;

    private final JoinSpec spec;
    private final int[] keyColumnIndexes;
    /** For each key, whether a null can match. If the build side has no null, IS NOT DISTINCT FROM is an equality. */
    private final boolean[] nullsMatch;

    private Batch buildBatch;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final @Nullable KeyIndex index;
    private BuildRowIndex rowsByRank;
    private final @Nullable RangeIndex rangeIndex;
    private boolean hasNullKey;
    private boolean hasRows;
    private final Map<Integer, IntegerRange> ranges = new HashMap<>();

    JoinHashTable(JoinSpec spec, Batch buildBatch, ExecutionContext context, Allocator allocator) {
        this.spec = spec;
        this.buildBatch = buildBatch;
        this.context = context;
        this.allocator = allocator;
        keyColumnIndexes = Symbol.indexesOf(
                spec.keys().stream().map(JoinSpec.EquiJoinKey::build).toList(), spec.buildSymbols());
        List<Column.Flat> keys = new ArrayList<>();
        buildBatch.project(keyColumnIndexes).columns().forEach(column -> keys.add(column.base()));
        nullsMatch = new boolean[keys.size()];
        for (int k = 0; k < nullsMatch.length; k++) {
            nullsMatch[k] = spec.keys().get(k).nullsMatch()
                    && (keys.get(k).mayHaveNulls() || spec.joinType().isNullAware());
        }
        long validityAddress = extractValidity(keys, buildBatch.rowCount(), allocator.region());
        hasNullKey = validityAddress != 0
                && Bitmaps.countSetBits(validityAddress, buildBatch.rowCount()) < buildBatch.rowCount();
        hasRows = buildBatch.rowCount() > 0;
        index = keys.isEmpty() ? null : buildIndex(keys, validityAddress);
        long ranksAddress = index == null || spec.needsOnlyKeys() ? 0 : index.rankOfRows();
        rowsByRank = index == null || spec.needsOnlyKeys()
                ? BuildRowIndex.ofSingleKey(buildBatch.rowCount(), allocator)
                : BuildRowIndex.of(index, ranksAddress, buildBatch.rowCount(), context, allocator);
        rangeIndex = RangeIndex.of(
                spec, buildBatch, rowsByRank, ranksAddress, index == null ? 1 : index.ranks(), context, allocator);
        if (index != null
                && rangeIndex == null
                && !hasNullKey
                && index.isUnique()
                && index.ranks() == buildBatch.rowCount()) {
            reorderRowsByRank();
        }
    }

    /** If each rank has one row, storing the rows in rank order saves one indirection per match. */
    private void reorderRowsByRank() {
        int count = buildBatch.rowCount();
        long permutationAddress = rowsByRank.rowsAddress();
        List<PhysicalType> physicalTypes =
                Symbol.getTypes(spec.buildSymbols()).stream().map(Type::layout).toList();
        if (permutationAddress != 0
                && count <= MAX_REORDERED_ROW_COUNT
                && physicalTypes.stream().noneMatch(PhysicalType::isNested)
                && physicalTypes.stream().mapToInt(PhysicalType::getWidth).sum() <= MAX_REORDERED_ROW_BYTES) {
            ArenaAllocator arena = allocator.region();
            buildBatch = buildBatch.withColumns(buildBatch.columns().stream()
                    .<Column>map(column -> Gather.gatherRows(column.base(), permutationAddress, count, arena))
                    .toList());
            rowsByRank = new BuildRowIndex(0, 0);
        }
    }

    private KeyIndex buildIndex(List<Column.Flat> keys, long validityAddress) {
        JoinStrategy strategy = context.getStrategies().get(JoinStrategy.class);
        if (strategy == null && keys.size() == 1 && !nullsMatch[0]) {
            if (tryBuildPerfectHashIndex(0) instanceof PerfectHashKeyIndex perfectHashIndex) {
                return perfectHashIndex;
            }
            if (PackedKeyIndex.isApplicable(getKeyColumn(0).layout(), getKeyRange(0), buildBatch.rowCount())) {
                return new PackedKeyIndex(getKeyColumn(0), buildBatch.rowCount(), getKeyRange(0), context, allocator);
            }
        }
        List<KeyField> fields = IntStream.range(0, keys.size())
                .mapToObj(k -> new KeyField(spec.keys().get(k).build().type().layout(), nullsMatch[k], null))
                .toList();
        return Objects.requireNonNullElseGet(strategy, OpenAddressingJoinStrategy::new)
                .index(
                        new JoinStrategy.Keys(
                                new KeyLayout(fields), List.copyOf(keys), validityAddress, buildBatch.rowCount()),
                        context,
                        allocator);
    }

    /** Removes the validity of the keys whose nulls match nothing, and returns the rows that have no such null. */
    private long extractValidity(List<Column.Flat> keys, int count, ArenaAllocator arena) {
        long validityAddress = 0;
        for (int k = 0; k < keys.size(); k++) {
            if (!nullsMatch[k]) {
                validityAddress = Bitmaps.and(validityAddress, keys.get(k).validityAddress(), count, arena);
                keys.set(k, keys.get(k).withValidity(0));
            }
        }
        return validityAddress;
    }

    Column.Flat getKeyColumn(int keyIndex) {
        return buildBatch.getColumn(keyColumnIndexes[keyIndex]).base();
    }

    private @Nullable PerfectHashKeyIndex tryBuildPerfectHashIndex(int keyIndex) {
        IntegerRange range = getKeyRange(keyIndex);
        return !range.isEmpty() && PerfectHashKeyIndex.isApplicable(range, buildBatch.rowCount())
                ? new PerfectHashKeyIndex(getKeyColumn(keyIndex), buildBatch.rowCount(), range, context, allocator)
                : null;
    }

    /** The range of an integer key. It is empty for other types, and where there are only nulls. */
    IntegerRange getKeyRange(int keyIndex) {
        Column.Flat column = getKeyColumn(keyIndex);
        return !column.layout().fitsLong()
                ? IntegerRange.EMPTY
                : ranges.computeIfAbsent(keyIndex, _ -> {
                    IntegerRange[] partialRanges =
                            new IntegerRange[TaskRunner.computeRangeCount(buildBatch.rowCount())];
                    context.forEachRange(buildBatch.rowCount(), (taskIndex, from, to) -> {
                        try (ArenaAllocator scratch = allocator.region()) {
                            partialRanges[taskIndex] = computeNonNullRange(
                                    Columns.slice(column, from, to - from, scratch), to - from, scratch);
                        }
                    });
                    return Arrays.stream(partialRanges).reduce(IntegerRange.EMPTY, IntegerRange::union);
                });
    }

    private static IntegerRange computeNonNullRange(Column.Flat column, int count, ArenaAllocator scratch) {
        if (!column.mayHaveNulls()) {
            return IntegerRange.of(column.layout(), column.valuesAddress(), count);
        }
        long selectionAddress = SelectionVectors.allocate(count, scratch);
        int validCount = SelectionVectors.fromBitmap(column.validityAddress(), count, selectionAddress);
        return computeNonNullRange(
                Gather.gatherRows(column.withValidity(0), selectionAddress, validCount, scratch), validCount, scratch);
    }

    /** The index itself, if it can serve as the filter of its one key. */
    @Nullable
    JoinKeyDynamicFilter getIndexAsFilter() {
        return index instanceof JoinKeyDynamicFilter filter ? filter : null;
    }

    JoinKeyDynamicFilter buildFilter(int keyIndex) {
        PerfectHashKeyIndex perfectHashIndex = tryBuildPerfectHashIndex(keyIndex);
        return perfectHashIndex != null
                ? perfectHashIndex
                : new JoinKeyBloomFilter(getKeyColumn(keyIndex), buildBatch.rowCount(), context, allocator);
    }

    String describeStrategy() {
        JoinStrategy strategy = context.getStrategies().get(JoinStrategy.class);
        return (index == null
                        ? "nested loop"
                        : index instanceof PerfectHashKeyIndex
                                ? "perfect hash table"
                                : strategy == null ? "hash table" : strategy.name())
                + (rangeIndex == null ? "" : " with range index");
    }

    Batch getBuildBatch() {
        return buildBatch;
    }

    BuildRowIndex getRowsByRank() {
        return rowsByRank;
    }

    @Nullable
    RangeIndex getRangeIndex() {
        return rangeIndex;
    }

    /**
     * Makes {@link #hasRows} and {@link #hasNullKey} describe the entire build side, of which this table is a
     * partition.
     */
    void markAsPartition(boolean buildHasNullKey) {
        hasRows = true;
        hasNullKey = buildHasNullKey;
    }

    boolean hasRows() {
        return hasRows;
    }

    boolean hasNullKey() {
        return hasNullKey;
    }

    /** The rows of a probe batch whose keys are present, with the rank of each, and the rows whose keys are not null. */
    record ProbeMatches(long rowsAddress, long ranksAddress, int count, long validityAddress) {}

    ProbeMatches lookUp(List<Column> columns, int count, ArenaAllocator scratch) {
        if (index == null) {
            return new ProbeMatches(
                    SelectionVectors.createSequence(0, count, scratch),
                    scratch.allocateZeroed(4L * count),
                    buildBatch.rowCount() == 0 ? 0 : count,
                    0);
        }
        List<Column.Flat> keys = new ArrayList<>();
        columns.forEach(column -> keys.add(Columns.flatten(column, count, scratch)));
        long validityAddress = extractValidity(keys, count, scratch);
        long hitsAddress = SelectionVectors.allocate(count, scratch);
        long ranksAddress = SelectionVectors.allocate(count, scratch);
        int foundCount = index.lookUp(keys, count, hitsAddress, ranksAddress, scratch);
        return new ProbeMatches(
                hitsAddress,
                ranksAddress,
                validityAddress == 0
                        ? foundCount
                        : SelectionVectors.retain(validityAddress, hitsAddress, ranksAddress, foundCount),
                validityAddress);
    }
}
