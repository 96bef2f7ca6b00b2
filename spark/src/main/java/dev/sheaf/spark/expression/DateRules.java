package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.expression.time.DateMath;
import java.util.List;
import java.util.Locale;
import java.util.function.LongBinaryOperator;
import org.apache.spark.sql.catalyst.expressions.AddMonths;
import org.apache.spark.sql.catalyst.expressions.DateAdd;
import org.apache.spark.sql.catalyst.expressions.DateDiff;
import org.apache.spark.sql.catalyst.expressions.DateFromUnixDate;
import org.apache.spark.sql.catalyst.expressions.DateSub;
import org.apache.spark.sql.catalyst.expressions.DayOfMonth;
import org.apache.spark.sql.catalyst.expressions.DayOfWeek;
import org.apache.spark.sql.catalyst.expressions.DayOfYear;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LastDay;
import org.apache.spark.sql.catalyst.expressions.Month;
import org.apache.spark.sql.catalyst.expressions.Quarter;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.catalyst.expressions.UnixDate;
import org.apache.spark.sql.catalyst.expressions.WeekDay;
import org.apache.spark.sql.catalyst.expressions.WeekOfYear;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.jspecify.annotations.Nullable;

/** Translation rules for date functions. */
final class DateRules {
    static final String CONSTANT_UNIT_NOTE = "a constant unit";

    static final List<ExpressionRule<?>> RULES = List.of(
            ExpressionRule.createCallRule(Year.class, "year"),
            ExpressionRule.createCallRule(Quarter.class, "quarter"),
            ExpressionRule.createCallRule(Month.class, "month"),
            ExpressionRule.createCallRule(DayOfMonth.class, "day"),
            ExpressionRule.createCallRule(DayOfYear.class, "dayofyear"),
            ExpressionRule.createCallRule(WeekOfYear.class, "week"),
            ExpressionRule.createCallRule(LastDay.class, "last_day"),
            createEpochDayRule(DayOfWeek.class, (day, _) -> Math.floorMod(day + 4, 7) + 1L),
            createEpochDayRule(DateAdd.class, Long::sum),
            createEpochDayRule(DateSub.class, (day, days) -> day - days),
            createEpochDayRule(DateDiff.class, (end, start) -> end - start),
            createEpochDayRule(WeekDay.class, (day, _) -> DateMath.getDayOfWeek(day)),
            createEpochDayRule(AddMonths.class, DateMath::addMonths),
            createEpochDayRule(UnixDate.class, (day, _) -> day),
            createEpochDayRule(DateFromUnixDate.class, (day, _) -> day),
            new ExpressionRule<>(
                    TruncDate.class,
                    CONSTANT_UNIT_NOTE,
                    (call, translator) -> TextRules.findConstantText(call.format()) instanceof String unit
                            ? truncateDate(translator.translate(call.date()), unit)
                            : null));

    private DateRules() {}

    private static <E extends Expression> ExpressionRule<E> createEpochDayRule(
            Class<E> type, LongBinaryOperator operation) {
        return ExpressionRule.of(
                type, (call, translator) -> NumberRules.createPrimitiveCall(call, translator, operation));
    }

    /** Returns null unless {@code unit} is one of Spark's names for a week, a month, a quarter or a year. */
    static @Nullable Expr truncateDate(Expr date, String unit) {
        LongBinaryOperator operation = switch (unit.toUpperCase(Locale.ROOT)) {
            case "WEEK" -> (day, _) -> day - DateMath.getDayOfWeek(day);
            case "MONTH", "MON", "MM" -> (day, _) -> day - DateMath.getDayOfMonth(day) + 1;
            case "QUARTER" ->
                (day, _) -> DateMath.getFirstDayOfMonth(3 * Math.floorDiv(DateMath.getProlepticMonth(day), 3));
            case "YEAR", "YYYY", "YY" -> (day, _) -> day - DateMath.getDayOfYear(day) + 1;
            default -> null;
        };
        return operation == null
                ? null
                : ScalarFunctionRegistry.createPrimitiveCall(
                        "spark_trunc " + unit, List.of(date), Type.Primitive.DATE, operation);
    }
}
