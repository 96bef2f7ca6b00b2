package dev.sheaf.bench.jmh;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.sort.BoundaryFlags;
import dev.sheaf.columnar.sort.SortColumn;
import dev.sheaf.columnar.sort.SortPermutation;
import dev.sheaf.columnar.sort.SortedRuns;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.aggregate.SumOrZeroFunction;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.aggregate.DistinctRowSet;
import dev.sheaf.operators.aggregate.HashAggregate;
import dev.sheaf.operators.join.HashJoin;
import dev.sheaf.operators.join.JoinSpec;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.operators.join.KeyIndex;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import dev.sheaf.operators.window.kernel.WindowKernels;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Each {@code SimdKernel} against its scalar loop, in the smallest step of an operator that calls it. The two runs differ
 * only in whether that kernel is disabled.
 */
@State(Scope.Benchmark)
@Warmup(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 300, timeUnit = TimeUnit.MILLISECONDS)
public class OperatorKernelBenchmark extends BaseBenchmark {
    private static final int BATCH_SIZE = Batch.DEFAULT_ROW_COUNT;
    private static final int KEY_COUNT = 10_000;

    private final MemoryPool pool = new MemoryPool();
    private final Allocator allocator = pool.createAllocator("the kernels");
    private final ArenaAllocator dataArena = allocator.region();
    private final ArenaAllocator outputArena = allocator.region();
    private final ExecutionContext context = ExecutionContext.fromAllocator(allocator);
    private final SplittableRandom random = new SplittableRandom(1);

    /** Names, because loading {@code SimdKernel} reads the property that {@link #setUp} sets. */
    @Param({
        "key_pack",
        "hash",
        "group_key_compare",
        "join_tag_compare",
        "join_range_probe",
        "match_compaction",
        "index_narrowing",
        "sort_key_pack",
        "sort_network",
        "sort_boundaries",
        "run_spans",
        "frame_bounds",
        "frame_intersection",
        "position_difference",
        "sliding_extremes",
        "sort_run_detection",
        "sort_merge",
        "join_hash",
        "join_key_compare",
        "join_bloom_probe",
        "join_bitmap_probe",
        "group_tag_compare",
        "group_lane_sums",
        "prefix_sums",
        "sliding_sums",
        "fused_arithmetic",
        "fused_long_products",
        "index_sequence"
    })
    public String kernel = "";

    @Param({"true", "false"})
    public boolean vectorized;

    private LongSupplier operation = () -> 0;
    private int rowsPerOperation = BATCH_SIZE;

    private Column.Flat createColumn(PhysicalType layout, int rowCount, IntToLongFunction generator) {
        long valuesAddress = dataArena.allocate(layout.getByteCount(rowCount));
        for (int row = 0; row < rowCount; row++) {
            Memory.setInteger(valuesAddress, row, layout.getWidth(), generator.applyAsLong(row));
        }
        return new Column.Flat(layout, valuesAddress, 0);
    }

    private Batch createBatch(int rowCount, IntToLongFunction generator) {
        return new Batch(rowCount, List.of(createColumn(PhysicalType.I64, rowCount, generator)), 0);
    }

    @Setup
    public void setUp() {
        System.setProperty("sheaf.simd.disable", vectorized ? "" : kernel);
        Batch words = createBatch(BATCH_SIZE, _ -> 7919L * random.nextInt(1000));
        long wordsAddress = words.getColumn(0).base().valuesAddress();
        long startsAddress =
                createColumn(PhysicalType.I32, BATCH_SIZE, row -> row & -128).valuesAddress();
        long endsAddress = createColumn(PhysicalType.I32, BATCH_SIZE, row -> (row | 127) + 1)
                .valuesAddress();
        long[] outputAddresses = LongStream.range(0, 3)
                .map(_ -> SelectionVectors.allocate(BATCH_SIZE, dataArena))
                .toArray();
        operation = switch (kernel) {
            case "key_pack" -> {
                KeyLayout layout =
                        new KeyLayout(List.of(new KeyField(PhysicalType.I64, true, new IntegerRange(0, 7919 * 1000))));
                yield () -> layout.encode(words.columns(), BATCH_SIZE, outputArena);
            }
            case "hash" ->
                toOperation(() -> Hashes.mixAll(wordsAddress, outputArena.allocate(8L * BATCH_SIZE), BATCH_SIZE));
            case "group_key_compare" -> {
                DistinctRowSet groups = new DistinctRowSet(List.of(Type.Primitive.BIGINT), allocator);
                yield () -> groups.addAndSelectNew(words, outputArena).rowCount();
            }
            case "join_tag_compare" -> createProbe(7919L << 36);
            case "join_range_probe" -> createProbe(1);
            case "match_compaction" -> {
                long ranksAddress = createColumn(PhysicalType.I32, BATCH_SIZE, _ -> random.nextInt(-1, 1))
                        .valuesAddress();
                yield () -> {
                    Memory.copy(ranksAddress, outputAddresses[0], 4L * BATCH_SIZE);
                    return KeyIndex.compact(outputAddresses[0], BATCH_SIZE, outputAddresses[1]);
                };
            }
            case "index_narrowing" ->
                toOperation(() -> SelectionVectors.narrow(wordsAddress, BATCH_SIZE, 1, 0xFFFF, outputAddresses[0]));
            case "sort_key_pack" -> createSort(row -> row);
            case "sort_network" -> createSort(_ -> random.nextLong(1L << 40));
            case "sort_boundaries" ->
                toOperation(() -> BoundaryFlags.mark(wordsAddress, 0, BATCH_SIZE, 13, -1L << 20, outputAddresses[0]));
            case "run_spans" -> {
                int runCount = BATCH_SIZE / 16;
                long flagsAddress = createColumn(
                                PhysicalType.I8, BATCH_SIZE, row -> row % 16 == 0 ? SortPermutation.NEW_PEERS : 0)
                        .valuesAddress();
                long runStartsAddress = createColumn(PhysicalType.I32, runCount + 1, run -> 16L * run)
                        .valuesAddress();
                yield toOperation(() -> WindowKernels.fillSpans(
                        flagsAddress,
                        SortPermutation.NEW_PEERS,
                        runStartsAddress,
                        runCount,
                        0,
                        BATCH_SIZE,
                        outputAddresses[0],
                        outputAddresses[1],
                        outputAddresses[2]));
            }
            case "frame_bounds" ->
                () -> WindowKernels.clampOffsets(0, -6, startsAddress, endsAddress, BATCH_SIZE, outputArena);
            case "frame_intersection" ->
                toOperation(() -> WindowKernels.intersect(
                        startsAddress,
                        endsAddress,
                        startsAddress,
                        endsAddress,
                        BATCH_SIZE,
                        outputAddresses[0],
                        outputAddresses[1]));
            case "position_difference" ->
                () -> WindowKernels.subtract(endsAddress, startsAddress, 1, BATCH_SIZE, outputArena);
            case "sliding_extremes" ->
                () -> WindowKernels.computePairMaximums(wordsAddress, 4, BATCH_SIZE - 4, outputArena);
            case "sort_run_detection" ->
                () -> SortedRuns.countDescents(PhysicalType.I64, wordsAddress, 0, BATCH_SIZE - 1, 0);
            case "sort_merge" -> {
                long[] keys = random.longs(BATCH_SIZE, 0, Long.MAX_VALUE).toArray();
                Arrays.sort(keys, 0, BATCH_SIZE / 2);
                Arrays.sort(keys, BATCH_SIZE / 2, BATCH_SIZE);
                long runsAddress = createColumn(PhysicalType.I64, BATCH_SIZE, row -> keys[row])
                        .valuesAddress();
                yield toOperation(() -> {
                    Memory.copy(runsAddress, wordsAddress, 8L * BATCH_SIZE);
                    SortedRuns.merge(
                            wordsAddress, outputArena.allocate(8L * BATCH_SIZE), 0, BATCH_SIZE / 2, BATCH_SIZE);
                });
            }
            case "join_hash" -> createProbe(7919);
            case "join_key_compare" -> createProbe(7919);
            case "join_bloom_probe" -> createDynamicFilter(7919);
            case "join_bitmap_probe" -> createDynamicFilter(3);
            case "group_tag_compare" -> createAggregation(1000);
            case "group_lane_sums" -> createAggregation(2);
            case "prefix_sums" ->
                toOperation(() -> WindowKernels.computePrefixSums(
                        wordsAddress, 8, BATCH_SIZE, 0, outputArena.allocate(8L * BATCH_SIZE)));
            case "sliding_sums" -> {
                long positionsAddress = SelectionVectors.createSequence(0, BATCH_SIZE, dataArena);
                yield toOperation(() -> WindowKernels.sumFrames(
                        wordsAddress,
                        startsAddress,
                        positionsAddress,
                        BATCH_SIZE,
                        outputArena.allocate(8L * BATCH_SIZE),
                        8));
            }
            case "fused_arithmetic" -> createFormula(Type.Primitive.INTEGER);
            case "fused_long_products" -> createFormula(Type.Primitive.BIGINT);
            case "index_sequence" -> () -> SelectionVectors.createSequence(1, BATCH_SIZE, outputArena);
            default -> throw new IllegalArgumentException("no benchmark for kernel " + kernel);
        };
    }

    private static LongSupplier toOperation(Runnable step) {
        return () -> {
            step.run();
            return 0;
        };
    }

    /** Half of the probes match. The build keys are {@code keySpacing} apart. */
    private LongSupplier createProbe(long keySpacing) {
        Batch probes = createBatch(BATCH_SIZE, _ -> keySpacing * random.nextInt(2 * KEY_COUNT));
        Operator probe = createJoin(keySpacing).createProbe(() -> probes);
        return () -> Objects.requireNonNull(probe.next()).rowCount();
    }

    /** Evaluates the membership test of a join's dynamic filter. */
    private LongSupplier createDynamicFilter(long keySpacing) {
        Symbol key = Symbol.create("key", Type.Primitive.BIGINT);
        Expr filter = Exprs.extractConjuncts(createJoin(keySpacing).createDynamicFilter(0, key, ROW_COUNT))
                .getLast();
        ExpressionExecutor executor = new ExpressionExecutor(List.of(filter), List.of(key), allocator);
        Batch probes = createBatch(BATCH_SIZE, _ -> random.nextLong(keySpacing * KEY_COUNT));
        return () -> executor.evaluate(probes, outputArena).getFirst().base().valuesAddress();
    }

    private HashJoin createJoin(long keySpacing) {
        Symbol probeKey = Symbol.create("probe", Type.Primitive.BIGINT);
        Symbol buildKey = Symbol.create("build", Type.Primitive.BIGINT);
        JoinSpec spec = new JoinSpec(
                JoinType.INNER,
                List.of(probeKey),
                List.of(buildKey),
                List.of(new JoinSpec.EquiJoinKey(probeKey, buildKey, false)),
                List.of(),
                List.of(),
                List.of(probeKey));
        return new HashJoin(spec, createBatch(KEY_COUNT, row -> keySpacing * row), context, allocator);
    }

    /** Groups by a key with {@code groupCount} values, with a sum and a count. */
    private LongSupplier createAggregation(int groupCount) {
        Symbol key = Symbol.create("key", Type.Primitive.BIGINT);
        Batch batch = createBatch(BATCH_SIZE, _ -> 7919L * random.nextInt(groupCount));
        Sink.LocalSink sink = new HashAggregate(
                        List.of(key),
                        List.of(new KeyField(PhysicalType.I64, false, null)),
                        List.of(
                                Count.of(List.of()),
                                new AggregateCall(SumOrZeroFunction.FUNCTION, List.of(key), Type.Primitive.BIGINT)),
                        List.of(key),
                        ROW_COUNT,
                        context,
                        allocator)
                .createLocalSink();
        return toOperation(() -> sink.accept(batch));
    }

    /** Evaluates {@code a * (b - c) + c * b}. */
    private LongSupplier createFormula(Type type) {
        List<Symbol> symbols = List.of(Symbol.create("a", type), Symbol.create("b", type), Symbol.create("c", type));
        // BIGINT results that fit in 32 bits would need no 64-bit product.
        int bound = type == Type.Primitive.BIGINT ? 1_000_000 : 1000;
        Batch batch = new Batch(
                BATCH_SIZE,
                symbols.stream()
                        .<Column>map(_ -> createColumn(type.layout(), BATCH_SIZE, _ -> random.nextInt(bound)))
                        .toList(),
                0);
        Expr difference = ScalarFunctionRegistry.bindCall("-", List.of(symbols.get(1), symbols.get(2)));
        Expr formula = ScalarFunctionRegistry.bindCall(
                "+",
                List.of(
                        ScalarFunctionRegistry.bindCall("*", List.of(symbols.get(0), difference)),
                        ScalarFunctionRegistry.bindCall("*", List.of(symbols.get(2), symbols.get(1)))));
        ExpressionExecutor executor = new ExpressionExecutor(List.of(formula), symbols, allocator);
        return () -> executor.evaluate(batch, outputArena).getFirst().base().valuesAddress();
    }

    private LongSupplier createSort(IntToLongFunction generator) {
        rowsPerOperation = ROW_COUNT;
        List<SortColumn> keys = List.of(new SortColumn(
                Type.Primitive.BIGINT, createColumn(PhysicalType.I64, ROW_COUNT, generator), false, false));
        return () -> {
            try (Allocator sortAllocator = allocator.child("a sort")) {
                return Memory.getInt(
                        new SortPermutation(keys, ROW_COUNT, 0, null, context, sortAllocator).getRowsAddress(), 0);
            }
        };
    }

    @Benchmark
    public long run() {
        SimdSupport.startQuery();
        long sum = 0;
        for (int row = 0; row < ROW_COUNT; row += rowsPerOperation) {
            outputArena.reset();
            sum += operation.getAsLong();
        }
        return sum;
    }

    @TearDown
    public void tearDown() {
        allocator.close();
        pool.close();
    }
}
