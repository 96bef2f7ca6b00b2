package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.spatial.SpatialJoinIndex;
import dev.sheaf.operators.spill.PartitionedSpiller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A join of any {@link JoinType} whose right input has been collected. Without keys, it runs as nested loops. */
public final class HashJoin {
    /** A dynamic filter is built only for a scan with at least this multiple of the build side's row count. */
    private static final int SCAN_ROWS_PER_FILTER_KEY = 4;

    /** Small key sets also become an IN list, which a large scan tests against statistics and Bloom filters. */
    private static final int MAX_IN_LIST_SIZE = 1024;

    private static final int SCAN_ROWS_PER_IN_LIST_KEY = 4096;

    /** The approximate index size per build row. */
    public static final int WORKING_BYTES_PER_ROW = 32;

    private final JoinSpec spec;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final JoinHashTable table;
    private final @Nullable SpatialJoinIndex spatialIndex;

    /** The conditions that the range or spatial index, if any, does not guarantee. */
    private final List<Expr> residualConditions;

    private final JoinOutputBuilder outputBuilder;
    private final JoinOutputBuilder conditionInputBuilder;
    private final long buildMarksAddress;
    private final Map<Integer, JoinKeyDynamicFilter> filters = new HashMap<>();

    /** Indexes {@code buildBatch}, whose columns are flat. */
    public HashJoin(JoinSpec spec, Batch buildBatch, ExecutionContext context, Allocator allocator) {
        this(spec, buildBatch, null, context, allocator);
    }

    /** @param spatialIndex evaluates one of the conditions of a join that has no keys or ranges */
    public HashJoin(
            JoinSpec spec,
            Batch buildBatch,
            @Nullable SpatialJoinIndex spatialIndex,
            ExecutionContext context,
            Allocator allocator) {
        this.spatialIndex = spatialIndex;
        this.spec = spec;
        this.context = context;
        this.allocator = allocator;
        table = new JoinHashTable(spec, buildBatch, context, allocator);
        residualConditions = table.getRangeIndex() instanceof RangeIndex index
                ? spec.conditions().stream()
                        .filter(condition -> !index.implies(condition))
                        .toList()
                : spatialIndex == null
                        ? spec.conditions()
                        : spec.conditions().stream()
                                .filter(condition -> !condition.equals(
                                        spatialIndex.getCondition().condition()))
                                .toList();
        ArenaAllocator arena = allocator.region();
        outputBuilder = new JoinOutputBuilder(spec.output(), spec, table.getBuildBatch(), arena);
        conditionInputBuilder = new JoinOutputBuilder(
                List.copyOf(Exprs.getSymbols(residualConditions)), spec, table.getBuildBatch(), arena);
        buildMarksAddress = spec.tracksBuildRows() ? arena.allocateZeroed(buildBatch.rowCount()) : 0;
    }

    /** Grace hash join of two spilled inputs. It joins as many partitions at a time as fit in memory. */
    public static Pipeline joinSpilledPartitions(
            JoinSpec spec, PartitionedSpiller build, PartitionedSpiller probe, ExecutionContext context) {
        return build.processPartitions(WORKING_BYTES_PER_ROW, (partitionRange, allocator) -> {
            HashJoin join = new HashJoin(spec, build.collectRows(partitionRange, allocator), context, allocator);
            join.table.markAsPartition(build.hasNullKey());
            return join.createPipeline(probe.read(partitionRange, allocator));
        });
    }

    /** The join's rows, given its left input. */
    public Pipeline createPipeline(Pipeline left) {
        Pipeline probe = left.addOperator(this::createProbe);
        Source buildSide = createBuildSideSource();
        return buildSide.morselCount() == 0
                ? probe.withAllocator(allocator)
                : probe.followedBy(Pipeline.of(buildSide, allocator));
    }

    /** Creates the operator that joins one worker's portion of the left input. */
    public Operator createProbe(Operator input) {
        return new HashJoinProbeOperator(input, this, context, allocator);
    }

    /**
     * Creates the source of the build rows that the join type outputs by match flag. Run it after all probes have
     * finished.
     */
    public Source createBuildSideSource() {
        int rowCount = buildMarksAddress == 0 ? 0 : table.getBuildBatch().rowCount();
        return Source.ofRows(rowCount, context, allocator, () -> (from, count, arena) -> {
            long matchedBitmapAddress = MatchFlags.toBitmap(buildMarksAddress + from, count, arena);
            long selectionAddress = SelectionVectors.allocate(count, arena);
            int selectedCount = SelectionVectors.fromBitmap(
                    spec.joinType() == JoinType.RIGHT_SEMI
                            ? matchedBitmapAddress
                            : Bitmaps.not(matchedBitmapAddress, count, arena),
                    count,
                    selectionAddress);
            return outputBuilder.build(
                    null,
                    0,
                    SelectionVectors.addOffset(selectionAddress, selectedCount, from, arena),
                    false,
                    selectedCount,
                    null,
                    arena);
        });
    }

    /**
     * Returns a predicate that is true for every value that can match the key at {@code keyIndex}, whose nulls must not
     * match.
     *
     * @param scanRowCount the number of rows to be filtered, which determines the filters worth building
     */
    public Expr createDynamicFilter(int keyIndex, Expr value, long scanRowCount) {
        List<Expr> predicates = new ArrayList<>();
        IntegerRange range = table.getKeyRange(keyIndex);
        if (!range.isEmpty()) {
            predicates.add(
                    new Expr.Compare(Comparison.GREATER_OR_EQUAL, value, new Expr.Literal(value.type(), range.min())));
            predicates.add(
                    new Expr.Compare(Comparison.LESS_OR_EQUAL, value, new Expr.Literal(value.type(), range.max())));
        }
        if (table.getBuildBatch().rowCount() <= MAX_IN_LIST_SIZE
                && scanRowCount / SCAN_ROWS_PER_IN_LIST_KEY
                        >= table.getBuildBatch().rowCount()) {
            Column keys = table.getKeyColumn(keyIndex);
            predicates.add(new Expr.In(
                    value,
                    IntStream.range(0, table.getBuildBatch().rowCount())
                            .mapToObj(row -> new Expr.Literal(value.type(), ScalarValues.get(value.type(), keys, row)))
                            .toList()));
        }
        JoinKeyDynamicFilter filter = table.getIndexAsFilter();
        if (filter == null
                && scanRowCount / SCAN_ROWS_PER_FILTER_KEY
                        >= table.getBuildBatch().rowCount()) {
            filter = filters.computeIfAbsent(keyIndex, table::buildFilter);
        }
        if (filter != null) {
            predicates.add(new Expr.Call(filter, List.of(value), Type.Primitive.BOOLEAN));
        }
        return Exprs.and(predicates);
    }

    /** Returns a short description of the lookup algorithm. */
    public String describeStrategy() {
        return spatialIndex != null ? "packed R-tree" : table.describeStrategy();
    }

    public @Nullable SpatialJoinIndex getSpatialIndex() {
        return spatialIndex;
    }

    JoinSpec getSpec() {
        return spec;
    }

    List<Expr> getResidualConditions() {
        return residualConditions;
    }

    JoinHashTable getTable() {
        return table;
    }

    JoinOutputBuilder getOutputBuilder() {
        return outputBuilder;
    }

    JoinOutputBuilder getConditionInputBuilder() {
        return conditionInputBuilder;
    }

    long getBuildMatchFlagsAddress() {
        return buildMarksAddress;
    }
}
