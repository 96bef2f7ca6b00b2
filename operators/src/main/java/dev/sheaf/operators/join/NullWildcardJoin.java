package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.spill.PartitionedSpiller;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * An anti or mark join with wildcard keys, in which a null on either side matches any value: the test behind a
 * multi-column or correlated NOT IN.
 *
 * <p>The rows of both sides are grouped by their null mask, which has a bit for each wildcard key that is null. Each pair
 * of masks is a hash join on the keys that neither has null. Its table is built when a probe row first needs it.
 */
public final class NullWildcardJoin {
    public static final int MAX_WILDCARD_KEY_COUNT = Long.SIZE;

    /** Rows with rarer masks share one group, whose mask is the union of theirs. */
    private static final int MAX_GROUP_COUNT = 32;

    /** Further pairs of masks use no wildcard key, and test each pair of rows. */
    private static final int MAX_TABLE_COUNT = 256;

    /** @param condition the same test as a predicate, for a table that cannot use the key */
    public record WildcardKey(JoinSpec.EquiJoinKey key, Expr condition) {}

    /** @param uniform whether every row has exactly {@code nullMask} */
    private record MaskGroup(long nullMask, boolean uniform, long rowsAddress, int rowCount) {}

    /** The keys in {@code skippedMask} are not hashed. Unless {@code exact}, they are tested as conditions. */
    private record TableKey(int buildGroupIndex, long skippedMask, boolean exact) {}

    private final JoinSpec spec;
    private final List<WildcardKey> wildcardKeys;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final List<MaskGroup> buildGroups;
    private final List<Batch> buildBatches = new ArrayList<>();
    private final Map<TableKey, HashJoin> tables = new HashMap<>();
    private final Lock tablesLock = new ReentrantLock();
    private final JoinOutputBuilder outputBuilder;

    /** @param spec an ANTI or MARK join, whose conditions include those of {@code wildcardKeys} */
    public NullWildcardJoin(
            JoinSpec spec,
            List<WildcardKey> wildcardKeys,
            Batch buildBatch,
            ExecutionContext context,
            Allocator allocator) {
        this.spec = spec;
        this.wildcardKeys = wildcardKeys;
        this.context = context;
        this.allocator = allocator;
        ArenaAllocator arena = allocator.region();
        outputBuilder = new JoinOutputBuilder(spec.output(), spec, buildBatch, arena);
        List<Column> keyColumns = wildcardKeys.stream()
                .map(wildcardKey -> buildBatch.getColumn(spec.buildSymbols().indexOf(wildcardKey.key.build())))
                .toList();
        buildGroups = groupByNullMask(keyColumns, buildBatch.rowCount(), arena);
        for (MaskGroup group : buildGroups) {
            List<Column> columns = new ArrayList<>();
            for (Column column : buildBatch.columns()) {
                context.checkCancelled();
                columns.add(
                        group.rowCount == buildBatch.rowCount()
                                ? column
                                : Gather.gatherRows(column.base(), group.rowsAddress, group.rowCount, arena));
            }
            buildBatches.add(new Batch(group.rowCount, columns, 0));
        }
    }

    /** Joins two inputs that were spilled by the ordinary keys, as many partitions at a time as fit in memory. */
    public static Pipeline joinPartitions(
            JoinSpec spec,
            List<WildcardKey> wildcardKeys,
            PartitionedSpiller build,
            PartitionedSpiller probe,
            ExecutionContext context) {
        return build.processPartitions(HashJoin.WORKING_BYTES_PER_ROW, (run, allocator) -> {
            NullWildcardJoin join =
                    new NullWildcardJoin(spec, wildcardKeys, build.collectRows(run, allocator), context, allocator);
            return probe.read(run, allocator).addOperator(join::createProbe);
        });
    }

    /** Creates the operator that joins one worker's portion of the left input. */
    public Operator createProbe(Operator input) {
        return new WildcardProbeOperator(input);
    }

    /** The largest groups come first. */
    private static List<MaskGroup> groupByNullMask(List<Column> keyColumns, int rowCount, ArenaAllocator arena) {
        long rowsAddress = SelectionVectors.createSequence(0, rowCount, arena);
        if (rowCount > 0 && !mayHaveNulls(keyColumns)) {
            return List.of(new MaskGroup(0, true, rowsAddress, rowCount));
        }
        long masksAddress = arena.allocateZeroed(8L * rowCount);
        for (int key = 0; key < keyColumns.size(); key++) {
            long validityAddress = Columns.getValidity(keyColumns.get(key), rowCount, arena);
            for (int row = 0; validityAddress != 0 && row < rowCount; row++) {
                long bit = Bitmaps.get(validityAddress, row) ? 0 : 1L << key;
                Memory.setLong(masksAddress, row, Memory.getLong(masksAddress, row) | bit);
            }
        }
        List<MaskGroup> groups = new ArrayList<>();
        // Each pass swaps the rows with one mask to the front of those that remain.
        for (int start = 0; start < rowCount; ) {
            arena.getAllocator().checkCancelled();
            boolean uniform = groups.size() < MAX_GROUP_COUNT - 1;
            long nullMask = Memory.getLong(masksAddress, Memory.getInt(rowsAddress, start));
            int end = start;
            for (int i = start; i < rowCount; i++) {
                int row = Memory.getInt(rowsAddress, i);
                if (!uniform || Memory.getLong(masksAddress, row) == nullMask) {
                    nullMask |= Memory.getLong(masksAddress, row);
                    Memory.setInt(rowsAddress, i, Memory.getInt(rowsAddress, end));
                    Memory.setInt(rowsAddress, end++, row);
                }
            }
            groups.add(new MaskGroup(nullMask, uniform, rowsAddress + 4L * start, end - start));
            start = end;
        }
        groups.sort(Comparator.comparingInt(MaskGroup::rowCount).reversed());
        return List.copyOf(groups);
    }

    private static boolean mayHaveNulls(List<Column> columns) {
        for (Column column : columns) {
            if (column.base().mayHaveNulls()) {
                return true;
            }
        }
        return false;
    }

    private HashJoin getTable(TableKey requested) {
        context.acquire(tablesLock);
        try {
            TableKey key = tables.size() < MAX_TABLE_COUNT || tables.containsKey(requested)
                    ? requested
                    : new TableKey(requested.buildGroupIndex, -1, false);
            return tables.computeIfAbsent(key, this::buildTable);
        } finally {
            tablesLock.unlock();
        }
    }

    private HashJoin buildTable(TableKey tableKey) {
        List<JoinSpec.EquiJoinKey> keys = new ArrayList<>(spec.keys());
        List<Expr> conditions = new ArrayList<>(spec.conditions());
        for (int key = 0; key < wildcardKeys.size(); key++) {
            boolean hashed = (tableKey.skippedMask >>> key & 1) == 0;
            if (hashed) {
                keys.add(wildcardKeys.get(key).key);
            }
            if (hashed || tableKey.exact) {
                conditions.remove(wildcardKeys.get(key).condition);
            }
        }
        List<Symbol> mark = List.of(Symbol.create("found", Type.Primitive.BOOLEAN));
        return new HashJoin(
                new JoinSpec(
                        JoinType.MARK, spec.probeSymbols(), spec.buildSymbols(), keys, conditions, spec.ranges(), mark),
                buildBatches.get(tableKey.buildGroupIndex),
                context,
                allocator);
    }

    private final class WildcardProbeOperator implements Operator {
        private final Operator input;
        private final ExpressionExecutor keyEvaluator = new ExpressionExecutor(
                wildcardKeys.stream()
                        .map(wildcardKey -> wildcardKey.key.probe())
                        .toList(),
                spec.probeSymbols(),
                allocator);
        private final ArenaAllocator scratch = allocator.region();
        private final Map<HashJoin, Operator> probes = new HashMap<>();

        /** The batch that a table's probe reads next. A mark join gives exactly one batch for it. */
        private @Nullable Batch probeInput;

        WildcardProbeOperator(Operator input) {
            this.input = input;
        }

        @Override
        public @Nullable Batch next() {
            for (Batch batch = input.next(); batch != null; batch = input.next()) {
                scratch.reset();
                int rowCount = batch.rowCount();
                long matchesAddress = findMatches(batch);
                if (spec.joinType() == JoinType.MARK) {
                    Column.Flat mark = new Column.Flat(PhysicalType.BIT, matchesAddress, 0);
                    return outputBuilder.build(batch, 0, 0, false, rowCount, mark, scratch);
                }
                long rowsAddress = SelectionVectors.allocate(rowCount, scratch);
                int count = SelectionVectors.fromBitmap(
                        Bitmaps.not(matchesAddress, rowCount, scratch), rowCount, rowsAddress);
                if (count > 0) {
                    return outputBuilder.build(
                            batch, count == rowCount ? 0 : rowsAddress, 0, false, count, null, scratch);
                }
            }
            return null;
        }

        /** Returns the address of the bitmap of rows that have a match. */
        private long findMatches(Batch batch) {
            List<MaskGroup> groups = groupByNullMask(keyEvaluator.evaluate(batch, scratch), batch.rowCount(), scratch);
            if (groups.size() == 1 && buildGroups.size() == 1) {
                return probe(batch, groups.getFirst(), 0);
            }
            long matchesAddress = Bitmaps.allocateFilled(batch.rowCount(), false, scratch);
            for (MaskGroup group : groups) {
                markMatches(batch, group, matchesAddress);
            }
            return matchesAddress;
        }

        /** Returns the address of the bitmap of rows, all of which are in {@code group}, that match in one build group. */
        private long probe(Batch batch, MaskGroup group, int buildGroupIndex) {
            MaskGroup buildGroup = buildGroups.get(buildGroupIndex);
            HashJoin table = getTable(new TableKey(
                    buildGroupIndex, group.nullMask | buildGroup.nullMask, group.uniform && buildGroup.uniform));
            probeInput = batch;
            Operator probe = probes.computeIfAbsent(table, _ -> table.createProbe(() -> probeInput));
            return Objects.requireNonNull(probe.next()).getColumn(0).base().valuesAddress();
        }

        /** Probes each build group with the rows of {@code group} that have not matched yet. */
        private void markMatches(Batch batch, MaskGroup group, long matchesAddress) {
            long rowsAddress = SelectionVectors.allocate(group.rowCount, scratch);
            Memory.copy(group.rowsAddress, rowsAddress, 4L * group.rowCount);
            int rowCount = group.rowCount;
            for (int index = 0; index < buildGroups.size() && rowCount > 0; index++) {
                List<Column> columns = new ArrayList<>();
                for (Column column : batch.columns()) {
                    columns.add(Columns.select(column, batch.rowCount(), rowsAddress, rowCount, scratch));
                }
                long marksAddress = probe(new Batch(rowCount, columns, batch.ordinal()), group, index);
                int unmatchedCount = 0;
                for (int i = 0; i < rowCount; i++) {
                    int row = Memory.getInt(rowsAddress, i);
                    if (Bitmaps.get(marksAddress, i)) {
                        Bitmaps.set(matchesAddress, row);
                    } else {
                        Memory.setInt(rowsAddress, unmatchedCount++, row);
                    }
                }
                rowCount = unmatchedCount;
            }
        }

        @Override
        public void close() {
            input.close();
        }
    }
}
