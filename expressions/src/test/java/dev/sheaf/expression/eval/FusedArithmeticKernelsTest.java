package dev.sheaf.expression.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compares fused formulas with plain Java, at whichever vector width the test runs. */
class FusedArithmeticKernelsTest {
    private static final int LEAF_COUNT = 5;

    private final MemoryPool pool = new MemoryPool();
    private final Allocator allocator = pool.createAllocator("a test");
    private final ArenaAllocator arena = allocator.region();
    private final SplittableRandom random = new SplittableRandom(27);

    /** An expression and its value in each row. */
    @SuppressWarnings("ArrayRecordComponent")
    private record ExpectedFormula(Expr expr, long[] values) {}

    @AfterEach
    void closeMemory() {
        allocator.close();
        pool.close();
    }

    private static Object toValue(Type type, long value) {
        return Casts.convert(value, Type.Primitive.BIGINT, type);
    }

    private Column createColumn(Type type, long[] values) {
        return ScalarValues.toColumn(
                type,
                Arrays.stream(values).mapToObj(value -> toValue(type, value)).toList(),
                arena);
    }

    private ExpectedFormula createFormula(List<ExpectedFormula> leaves, int stepCount) {
        if (stepCount == 0) {
            return leaves.get(random.nextInt(leaves.size()));
        }
        int leftStepCount = random.nextInt(stepCount);
        ExpectedFormula left = createFormula(leaves, leftStepCount);
        ExpectedFormula right = createFormula(leaves, stepCount - 1 - leftStepCount);
        int operator = random.nextInt(3);
        long[] values = new long[left.values.length];
        Arrays.setAll(values, row -> switch (operator) {
            case 0 -> left.values[row] + right.values[row];
            case 1 -> left.values[row] - right.values[row];
            default -> left.values[row] * right.values[row];
        });
        return new ExpectedFormula(
                ScalarFunctionRegistry.bindCall(List.of("+", "-", "*").get(operator), List.of(left.expr, right.expr)),
                values);
    }

    @ParameterizedTest
    @EnumSource(
            value = Type.Primitive.class,
            names = {"INTEGER", "BIGINT", "DOUBLE"})
    void computesRandomFormulas(Type.Primitive type) {
        for (int trial = 0; trial < 24; trial++) {
            int rowCount = random.nextInt(64, 400);
            List<Symbol> symbols = new ArrayList<>();
            List<Column> columns = new ArrayList<>();
            List<ExpectedFormula> leaves = new ArrayList<>();
            leaves.add(new ExpectedFormula(
                    new Expr.Literal(type, toValue(type, 7)),
                    LongStream.generate(() -> 7).limit(rowCount).toArray()));
            for (int leaf = 0; leaf < LEAF_COUNT; leaf++) {
                long[] values =
                        random.longs(rowCount, trial % 2 == 0 ? 0 : -30, 30).toArray();
                symbols.add(Symbol.create("c" + leaf, type));
                columns.add(createColumn(type, values));
                leaves.add(new ExpectedFormula(symbols.getLast(), values));
            }
            ExpectedFormula expected = createFormula(leaves, random.nextInt(2, 5));
            Column actual = new ExpressionExecutor(List.of(expected.expr), symbols, allocator)
                    .evaluate(new Batch(rowCount, columns, 0), arena)
                    .getFirst();
            assertThat(IntStream.range(0, rowCount)
                            .mapToLong(row -> ((Number) ScalarValues.get(type, actual, row)).longValue())
                            .toArray())
                    .isEqualTo(expected.values);
        }
    }

    @Test
    void bigintResultsAreExactWhenALaterBatchExceeds32Bits() {
        Symbol left = Symbol.create("a", Type.Primitive.BIGINT);
        Symbol right = Symbol.create("b", Type.Primitive.BIGINT);
        Expr product = ScalarFunctionRegistry.bindCall("*", List.of(left, right));
        for (long sign : new long[] {1, -1}) {
            ExpressionExecutor executor = new ExpressionExecutor(List.of(product), List.of(left, right), allocator);
            // Each bound is used twice, as tests alternate between the fused and the unfused evaluation.
            for (int step = 20; step < 48; step++) {
                long bound = 1L << (step / 2);
                long[] leftValues =
                        random.longs(300, 0, bound).map(value -> sign * value).toArray();
                long[] rightValues = random.longs(300, 0, 1L << 15).toArray();
                leftValues[step] = sign > 0 ? bound - 1 : -bound;
                rightValues[step] = sign > 0 ? (1L << 15) - 1 : -(1L << 15);
                List<Column> columns = List.of(
                        createColumn(Type.Primitive.BIGINT, leftValues),
                        createColumn(Type.Primitive.BIGINT, rightValues));
                Column actual =
                        executor.evaluate(new Batch(300, columns, 0), arena).getFirst();
                for (int row = 0; row < 300; row++) {
                    assertThat(ScalarValues.get(Type.Primitive.BIGINT, actual, row))
                            .isEqualTo(leftValues[row] * rightValues[row]);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Type.Primitive.class,
            names = {"INTEGER", "BIGINT"})
    void detectsOverflowInAnyRow(Type.Primitive type) {
        Symbol column = Symbol.create("c", type);
        Expr formula = ScalarFunctionRegistry.bindCall(
                "-", List.of(ScalarFunctionRegistry.bindCall("*", List.of(column, column)), column));
        for (int row = 0; row < 67; row++) {
            long[] values = new long[67];
            values[row] =
                    (random.nextBoolean() ? 1L : -1L) << (4 * type.layout().getWidth());
            Batch batch = new Batch(values.length, List.of(createColumn(type, values)), 0);
            assertThatThrownBy(() ->
                            new ExpressionExecutor(List.of(formula), List.of(column), allocator).evaluate(batch, arena))
                    .isInstanceOf(SheafException.class);
        }
    }
}
