package dev.sheaf.bench.jmh;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.file.text.StructuralIndex;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.Accumulator;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.StateVector;
import dev.sheaf.expression.aggregate.SumOrZeroFunction;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import dev.sheaf.parquet.column.NullExpander;
import dev.sheaf.parquet.encoding.ByteCursor;
import dev.sheaf.parquet.encoding.RleBitPackedDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Benchmarks each kernel that has a SIMD loop, on one cache-resident batch. The subclasses enable and disable SIMD. */
@State(Scope.Benchmark)
@Warmup(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public abstract class KernelBenchmark extends BaseBenchmark {
    private static final int BATCH_SIZE = Batch.DEFAULT_ROW_COUNT;

    /** Uses the host's SIMD instructions where Sheaf selects them. */
    public static class Vectors extends KernelBenchmark {}

    /** With scalar loops, which the JIT may vectorize itself. */
    @Fork(jvmArgsAppend = "-Dsheaf.simd=off")
    public static class Scalars extends KernelBenchmark {}

    private final MemoryPool pool = new MemoryPool();
    private final Allocator allocator = pool.createAllocator("the kernels");
    private final ArenaAllocator dataArena = allocator.region();
    private final ArenaAllocator outputArena = allocator.region();
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Symbol> symbols = List.of(
            Symbol.create("i", Type.Primitive.INTEGER),
            Symbol.create("l", Type.Primitive.BIGINT),
            Symbol.create("d", Type.Primitive.DOUBLE),
            Symbol.create("s", Type.Primitive.VARCHAR));
    private final Batch batch = new Batch(
            BATCH_SIZE, symbols.stream().<Column>map(this::createColumn).toList(), 0);
    private final long randomDataAddress = ScalarValues.toColumn(
                    Type.Primitive.BIGINT, random.longs(BATCH_SIZE).boxed().toList(), dataArena)
            .valuesAddress();

    @Param({
        "compare int",
        "compare long",
        "compare double",
        "add int",
        "add long",
        "add double",
        "sum int",
        "sum long",
        "sum double",
        "search",
        "select",
        "range",
        "unpack",
        "spread",
        "hash",
        "mark",
        "check ascii",
        "check unicode"
    })
    public String kernel = "";

    private LongSupplier operation = () -> 0;

    private Column.Flat createColumn(Symbol symbol) {
        return ScalarValues.toColumn(
                symbol.type(),
                random.longs(BATCH_SIZE, 0, 1000)
                        .mapToObj(value -> Casts.convert(value, Type.Primitive.BIGINT, symbol.type()))
                        .map(value -> value instanceof ByteString text
                                ? ByteString.fromUtf8("https://example.org/items/" + text)
                                : value)
                        .toList(),
                dataArena);
    }

    private LongSupplier createEvaluation(Expr expr) {
        ExpressionExecutor evaluator = new ExpressionExecutor(List.of(expr), symbols, allocator);
        return () -> evaluator.evaluate(batch, outputArena).getFirst().base().valuesAddress();
    }

    @Setup
    public void setUp() {
        String[] words = kernel.split(" ", -1);
        int columnIndex = Math.max(List.of("int", "long", "double").indexOf(words[words.length - 1]), 0);
        Symbol column = symbols.get(columnIndex);
        operation = switch (words[0]) {
            case "compare" ->
                createEvaluation(new Expr.Compare(
                        Comparison.LESS,
                        column,
                        new Expr.Literal(column.type(), Casts.convert(500L, Type.Primitive.BIGINT, column.type()))));
            case "add" -> createEvaluation(ScalarFunctionRegistry.bindCall("+", List.of(column, column)));
            case "search" ->
                createEvaluation(ScalarFunctionRegistry.bindCall(
                        "like",
                        List.of(
                                symbols.getLast(),
                                new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8("%ms/77%")))));
            case "sum" -> {
                Accumulator accumulator = new AggregateCall(
                                SumOrZeroFunction.FUNCTION,
                                List.of(column),
                                column.type().layout().isFloat() ? column.type() : Type.Primitive.HUGEINT)
                        .createAccumulator();
                StateVector state = new StateVector(
                        dataArena.allocateZeroed(accumulator.getStateBytes()), accumulator.getStateBytes());
                yield () -> {
                    accumulator.updateSingleState(
                            state, 0, List.of(batch.getColumn(columnIndex).base()), BATCH_SIZE, outputArena);
                    return state.baseAddress();
                };
            }
            case "select" ->
                () -> SelectionVectors.fromBitmap(
                        randomDataAddress + 512L * random.nextInt(64),
                        BATCH_SIZE,
                        SelectionVectors.allocate(BATCH_SIZE, outputArena));
            case "range" ->
                () -> IntegerRange.of(PhysicalType.I32, randomDataAddress, BATCH_SIZE)
                        .max();
            case "spread" ->
                () -> NullExpander.expand(
                                batch.getColumn(columnIndex).base(), randomDataAddress, BATCH_SIZE, 0, outputArena)
                        .valuesAddress();
            case "mark" -> {
                StructuralIndex separators = new StructuralIndex(allocator, List.of(",\n"));
                yield () -> {
                    separators.indexBuffer(randomDataAddress, BATCH_SIZE);
                    return separators.getBitmapAddress(0);
                };
            }
            case "check" -> {
                byte[] text = (words[1].equals("ascii") ? "A line of prose." : "Строка €")
                        .repeat(BATCH_SIZE / 16)
                        .getBytes(StandardCharsets.UTF_8);
                long bytesAddress = dataArena.allocate(text.length);
                Memory.copyFromArray(text, 0, bytesAddress, text.length);
                yield () -> Utf8.findInvalidOffset(bytesAddress, 0, BATCH_SIZE);
            }
            case "hash" -> {
                KeyLayout keyLayout = new KeyLayout(List.of(new KeyField(PhysicalType.I64, false, null)));
                yield () -> keyLayout.hash(randomDataAddress, 8, BATCH_SIZE, outputArena);
            }
            default -> {
                // The header of one packed run of 512 groups.
                Memory.setInteger(randomDataAddress, 0, 2, 0x0881);
                yield () -> new RleBitPackedDecoder(11, new ByteCursor(randomDataAddress, 8 * BATCH_SIZE))
                        .read(BATCH_SIZE, outputArena)
                        .valuesAddress();
            }
        };
    }

    @Benchmark
    public long run() {
        SimdSupport.startQuery();
        long sum = 0;
        for (int b = 0; b < ROW_COUNT / BATCH_SIZE; b++) {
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
