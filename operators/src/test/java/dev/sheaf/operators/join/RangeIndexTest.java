package dev.sheaf.operators.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.OperatorTestContext;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The joins here have ranges but no conditions, so they output every candidate pair that the index yields. */
class RangeIndexTest {
    private static final int ROW_COUNT = 600;

    @ParameterizedTest
    @EnumSource(names = {"LESS", "LESS_OR_EQUAL", "GREATER", "GREATER_OR_EQUAL"})
    void asOfIntervalsYieldAtMostOneCandidatePerRow(Comparison comparison) {
        for (Type type : List.of(Type.Primitive.BIGINT, Type.Primitive.VARCHAR, Type.Primitive.HUGEINT)) {
            for (int keyCount : new int[] {1, 7}) {
                for (int duplicateCount : new int[] {1, 150}) {
                    // Only a strict comparison leaves rows unmatched: those with their key's first value.
                    boolean strict = comparison == Comparison.LESS || comparison == Comparison.GREATER;
                    int expected = ROW_COUNT - (strict ? Math.max(keyCount, duplicateCount) : 0);
                    assertThat(countCandidates(comparison, type, keyCount, duplicateCount, true))
                            .isEqualTo(expected);
                    assertThat(countCandidates(comparison, type, keyCount, duplicateCount, false))
                            .isEqualTo(expected);
                }
            }
        }
    }

    /** Text and 128-bit values do not differ in their first 64 bits. */
    private static Object createValue(Type type, int number) {
        return type == Type.Primitive.BIGINT
                ? (Object) (long) number
                : type == Type.Primitive.VARCHAR
                        ? ByteString.fromUtf8(String.format(Locale.ROOT, "a common prefix %05d", number))
                        : BigInteger.ONE.shiftLeft(100).add(BigInteger.valueOf(number));
    }

    private static int countCandidates(
            Comparison comparison, Type type, int keyCount, int duplicateCount, boolean indexesIntervals) {
        IntFunction<Object> value =
                row -> createValue(type, (comparison.isLess() ? ROW_COUNT - 1 - row : row) / duplicateCount);
        IntFunction<List<Object>> row = index -> Arrays.asList(
                (long) (index % keyCount),
                value.apply(index),
                index + keyCount < ROW_COUNT ? value.apply(index + keyCount) : null);
        List<Symbol> points = List.of(Symbol.create("key", Type.Primitive.BIGINT), Symbol.create("value", type));
        List<Symbol> intervals = new ArrayList<>(Symbol.createCopies(points));
        intervals.add(Symbol.create("next", type));
        List<Symbol> probe = indexesIntervals ? points : intervals;
        List<Symbol> build = indexesIntervals ? intervals : points;
        List<JoinSpec.RangeCondition> ranges = new ArrayList<>();
        for (int bound = 1; bound <= 2; bound++) {
            Comparison test = bound == 1 ? comparison : comparison.negate();
            ranges.add(
                    indexesIntervals
                            ? new JoinSpec.RangeCondition(points.get(1), test, intervals.get(bound), bound == 2)
                            : new JoinSpec.RangeCondition(
                                    intervals.get(bound), test.flip(), points.get(1), bound == 2));
        }
        List<JoinSpec.EquiJoinKey> keys = List.of(new JoinSpec.EquiJoinKey(probe.getFirst(), build.getFirst(), false));
        JoinSpec spec = new JoinSpec(JoinType.INNER, probe, build, keys, List.of(), ranges, points);
        try (OperatorTestContext testContext = new OperatorTestContext(1, 256)) {
            Allocator allocator = testContext.createAllocator();
            Batch buildRows = testContext
                    .getExecutionContext()
                    .drain(
                            testContext.createPipeline(build, ROW_COUNT, row),
                            new MaterializingSink(
                                    Symbol.getTypes(build), testContext.getExecutionContext(), allocator));
            HashJoin join = new HashJoin(spec, buildRows, testContext.getExecutionContext(), allocator);
            return testContext
                    .readRows(
                            join.createPipeline(testContext.createPipeline(probe, ROW_COUNT, row)),
                            Symbol.getTypes(points))
                    .size();
        }
    }
}
