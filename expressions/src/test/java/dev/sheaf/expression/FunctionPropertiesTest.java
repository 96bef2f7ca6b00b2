package dev.sheaf.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.function.Monotonic;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FunctionPropertiesTest {
    private static final Symbol NUMBER = Symbol.create("number", Type.Primitive.BIGINT);
    private static final Symbol TEXT = Symbol.create("text", Type.Primitive.VARCHAR);
    private static final Symbol TIMESTAMP = Symbol.create("timestamp", Type.Primitive.TIMESTAMP);
    private static final Expr TEN = new Expr.Literal(Type.Primitive.BIGINT, 10L);

    @Test
    void nameImpliesNoProperty() {
        for (String name : List.of("+", "abs", "year", "month", "like", "count_rows", "start_of_day")) {
            Expr.Call call = (Expr.Call) ScalarFunctionRegistry.createPrimitiveCall(
                    name, List.of(NUMBER, TEN), Type.Primitive.BIGINT, (a, b) -> a ^ b);
            assertThat(Monotonic.isMonotonic(call)).as(name).isFalse();
            assertThat(Monotonic.findEnclosingPeriod(call)).as(name).isNull();
            assertThat(call.function().getOperator()).as(name).isNull();
            assertThat(call.function().getResultRange(call, null)).as(name).isNull();
        }
    }

    @Test
    void monotonicityDependsOnArgumentIndex() {
        assertThat(Monotonic.isMonotonic(bindCall("-", TEN, NUMBER))).isTrue();
        assertThat(Monotonic.isMonotonic(bindCall("//", NUMBER, TEN))).isTrue();
        assertThat(Monotonic.isMonotonic(bindCall("//", TEN, NUMBER))).isFalse();
        assertThat(Monotonic.isMonotonic(bindCall("abs", NUMBER))).isFalse();
        assertThat(Monotonic.isMonotonic(bindCall("year", TIMESTAMP))).isTrue();
        assertThat(Monotonic.isMonotonic(bindCall("month", TIMESTAMP))).isFalse();
        assertThat(Monotonic.findEnclosingPeriod(bindCall("month", TIMESTAMP)))
                .isEqualTo(bindCall("date_trunc", createText("year"), TIMESTAMP));
    }

    @Test
    void declaredRangesOfDatePartsAreTight() {
        for (String name : List.of(
                "quarter", "month", "week", "day", "dayofweek", "isodow", "dayofyear", "hour", "minute", "second")) {
            Expr.Call call = bindCall(name, TIMESTAMP);
            IntegerRange actual = IntegerRange.EMPTY;
            // Each day of 2020, a leap year with 53 weeks, at a different time.
            for (long day = 0; day < 366; day++) {
                long micros = ((18_262 + day) * 86_400 + day % 24 * 3600 + day % 60 * 61) * 1_000_000;
                Expr constantCall =
                        Exprs.substitute(call, Map.of(TIMESTAMP, new Expr.Literal(TIMESTAMP.type(), micros)));
                long value = (Long) ConstantFolder.evaluate(constantCall).value();
                actual = actual.union(new IntegerRange(value, value));
            }
            assertThat(call.function().getResultRange(call, null)).as(name).isEqualTo(actual);
        }
    }

    @Test
    void remainderRangeFollowsSignOfDividend() {
        Expr.Call call = bindCall("%", NUMBER, TEN);
        assertThat(call.function().getResultRange(call, null)).isEqualTo(new IntegerRange(-9, 9));
        assertThat(call.function().getResultRange(call, new IntegerRange(0, 100)))
                .isEqualTo(new IntegerRange(0, 9));
    }

    @Test
    void patternsDeclareTheirPrefix() {
        ByteString prefix = ByteString.fromUtf8("ab");
        assertThat(getRequiredPrefix("starts_with", TEXT, createText("ab")))
                .isEqualTo(new ScalarFunction.RequiredPrefix(prefix, true));
        assertThat(getRequiredPrefix("like", TEXT, createText("ab%")))
                .isEqualTo(new ScalarFunction.RequiredPrefix(prefix, true));
        assertThat(getRequiredPrefix("like", TEXT, createText("ab_c%")))
                .isEqualTo(new ScalarFunction.RequiredPrefix(prefix, false));
        assertThat(getRequiredPrefix("like", TEXT, createText("ab%"), createText("b")))
                .isNull();
        assertThat(getRequiredPrefix("like", TEXT, TEXT)).isNull();
        assertThat(getRequiredPrefix("ends_with", TEXT, createText("ab"))).isNull();
    }

    private static ScalarFunction.RequiredPrefix getRequiredPrefix(String name, Expr... arguments) {
        Expr.Call call = bindCall(name, arguments);
        return call.function().getRequiredPrefix(call);
    }

    private static Expr.Call bindCall(String name, Expr... arguments) {
        return (Expr.Call) ScalarFunctionRegistry.bindCall(name, List.of(arguments));
    }

    private static Expr createText(String text) {
        return new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(text));
    }
}
