package dev.sheaf.operators.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.aggregate.SumOrZeroFunction;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.operators.OperatorTestContext;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.key.KeyField;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashAggregateTest {
    private static final Symbol NUMBER = Symbol.create("number", Type.Primitive.BIGINT);
    private static final Symbol TEXT = Symbol.create("text", Type.Primitive.VARCHAR);
    private static final Symbol VALUE = Symbol.create("value", Type.Primitive.BIGINT);
    private static final List<Symbol> LAYOUT = List.of(NUMBER, TEXT, VALUE);
    private static final List<AggregateCall> CALLS = List.of(
            Count.of(List.of(VALUE)),
            new AggregateCall(SumOrZeroFunction.FUNCTION, List.of(VALUE), Type.Primitive.HUGEINT),
            AggregateFunctionRegistry.bindCall("max", List.of(VALUE)));

    /** The sizes cover, in order: one table, merged tables, partitions, bypassing, and merging into shared tables. */
    @Tag("large")
    @ParameterizedTest
    @CsvSource({
        "1, 5000, 40, true, true",
        "3, 20000, 900, false, true",
        "3, 20000, 900, true, false",
        "3, 150000, 60000, false, false",
        "1, 400000, 4000000, false, false",
        "1, 900000, 450000, true, false"
    })
    void agreesWithAHashMap(int threadCount, int rowCount, int keyCount, boolean withText, boolean hasRange) {
        IntFunction<List<Object>> row = i -> {
            SplittableRandom random = new SplittableRandom(i);
            int key = random.nextInt(keyCount);
            ByteString text = key % 11 == 0
                    ? null
                    : ByteString.fromUtf8(key % 2 == 0 ? "k" + key % 5 : "a key of some length " + key);
            return Arrays.asList(key == 3 ? null : key - 20L, text, random.nextInt(9) == 0 ? null : random.nextLong());
        };
        List<Symbol> keySymbols = withText ? List.of(NUMBER, TEXT) : List.of(NUMBER);
        List<KeyField> fields = List.of(
                        new KeyField(PhysicalType.I64, true, hasRange ? new IntegerRange(-20, keyCount) : null),
                        new KeyField(PhysicalType.STRING, true, null))
                .subList(0, keySymbols.size());
        Map<List<Object>, List<Object>> expected = new HashMap<>();
        for (int i = 0; i < rowCount; i++) {
            List<Object> values = row.apply(i);
            List<Object> state = expected.computeIfAbsent(
                    values.subList(0, keySymbols.size()), _ -> Arrays.asList(0L, BigInteger.ZERO, null));
            if (values.get(2) instanceof Long value) {
                state.set(0, (Long) state.get(0) + 1);
                state.set(1, ((BigInteger) state.get(1)).add(BigInteger.valueOf(value)));
                state.set(2, state.get(2) instanceof Long max ? Math.max(max, value) : value);
            }
        }
        try (OperatorTestContext testContext = new OperatorTestContext(threadCount, 1000)) {
            Allocator allocator = testContext.createAllocator();
            Source groups = testContext
                    .getExecutionContext()
                    .drain(
                            testContext.createPipeline(LAYOUT, rowCount, row),
                            new HashAggregate(
                                    List.copyOf(keySymbols),
                                    fields,
                                    CALLS,
                                    LAYOUT,
                                    rowCount,
                                    testContext.getExecutionContext(),
                                    allocator));
            List<Type> types = new ArrayList<>(Symbol.getTypes(keySymbols));
            CALLS.forEach(call -> types.add(call.type()));
            for (List<Object> group : testContext.readRows(Pipeline.of(groups, allocator), types)) {
                List<Object> expectedResults = expected.remove(group.subList(0, keySymbols.size()));
                if (!group.subList(keySymbols.size(), group.size()).equals(expectedResults)) {
                    throw new AssertionError(group + " should end in " + expectedResults);
                }
            }
            assertThat(expected).isEmpty();
        }
    }

    @Test
    void aKeyOutsideItsStatisticsIsAnError() {
        try (OperatorTestContext testContext = new OperatorTestContext(1, 100)) {
            List<KeyField> fields = List.of(new KeyField(PhysicalType.I64, false, new IntegerRange(0, 7)));
            HashAggregate aggregate = new HashAggregate(
                    List.of(NUMBER),
                    fields,
                    List.of(),
                    List.of(NUMBER),
                    10,
                    testContext.getExecutionContext(),
                    testContext.createAllocator());
            Pipeline pipeline = testContext.createPipeline(List.of(NUMBER), 10, i -> List.of((long) i));
            assertThatThrownBy(() -> testContext.getExecutionContext().drain(pipeline, aggregate))
                    .hasMessageContaining("statistics");
        }
    }

    @ParameterizedTest
    @CsvSource({"TINYINT, 8", "SMALLINT, 16", "INTEGER, 32", "BIGINT, 64"})
    void reductionsAreExact(Type.Primitive type, int bits) {
        Symbol value = Symbol.create("value", type);
        Random random = new Random(bits);
        List<Long> values = random.longs(40_001)
                .map(randomValue -> randomValue >> (64 - bits))
                .boxed()
                .toList();
        List<AggregateCall> calls = List.of(
                new AggregateCall(SumOrZeroFunction.FUNCTION, List.of(value), Type.Primitive.HUGEINT),
                AggregateFunctionRegistry.bindCall("min", List.of(value)),
                AggregateFunctionRegistry.bindCall("max", List.of(value)));
        try (OperatorTestContext testContext = new OperatorTestContext(2, 33_003)) {
            Allocator allocator = testContext.createAllocator();
            Source totals = testContext
                    .getExecutionContext()
                    .drain(
                            testContext.createPipeline(List.of(value), values.size(), i -> List.of(values.get(i))),
                            new GlobalAggregate(calls, List.of(value), testContext.getExecutionContext(), allocator));
            assertThat(testContext.readRows(
                            Pipeline.of(totals, allocator), List.of(Type.Primitive.HUGEINT, type, type)))
                    .containsExactly(List.of(
                            values.stream().map(BigInteger::valueOf).reduce(BigInteger.ZERO, BigInteger::add),
                            Collections.min(values),
                            Collections.max(values)));
        }
    }
}
