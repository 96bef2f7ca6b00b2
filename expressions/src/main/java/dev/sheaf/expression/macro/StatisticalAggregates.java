package dev.sheaf.expression.macro;

import static dev.sheaf.expression.macro.MacroExprs.bindAggregate;
import static dev.sheaf.expression.macro.MacroExprs.bindCall;
import static dev.sheaf.expression.macro.MacroExprs.propagateNull;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateDefinition;
import dev.sheaf.expression.aggregate.CentralMomentsAggregates;
import dev.sheaf.expression.aggregate.DerivedAggregate;
import dev.sheaf.expression.aggregate.MedianAbsoluteDeviation;
import dev.sheaf.expression.cast.TypeCoercion;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Statistics that are an expression over other aggregates. */
public final class StatisticalAggregates {
    private static final Type DOUBLE = Type.Primitive.DOUBLE;

    private StatisticalAggregates() {}

    public static List<AggregateDefinition> getDefinitions() {
        return List.of(
                AggregateDefinition.of(
                        "geomean, geometric_mean(x)",
                        "The geometric mean.",
                        List.of(DOUBLE),
                        arguments -> DerivedAggregate.mapResult(
                                "geomean",
                                bindAggregate("avg", bindCall("ln", arguments.getFirst())),
                                mean -> bindCall("exp", mean))),
                AggregateDefinition.of(
                        "weighted_avg, wavg(value, weight)",
                        "The weighted mean of the values that are not null.",
                        arguments -> arguments.size() != 2
                                ? null
                                : DerivedAggregate.createCall(
                                        "weighted_avg", arguments, StatisticalAggregates::expandWeightedAverage)),
                AggregateDefinition.of(
                        "regr_count(y, x)",
                        "The number of rows in which neither is null.",
                        List.of(DOUBLE, DOUBLE),
                        arguments -> DerivedAggregate.mapResult(
                                "regr_count",
                                new AggregateCall(CentralMomentsAggregates.PAIR_COUNT, arguments, DOUBLE),
                                count -> TypeCoercion.cast(count, Type.Primitive.UINTEGER))),
                AggregateDefinition.of(
                        "mad(value)",
                        "The median distance from the median, of numbers or moments.",
                        arguments -> arguments.size() != 1 ? null : bindMedianDeviation(arguments.getFirst())),
                AggregateDefinition.of(
                        "reservoir_quantile(value, fraction[, n])",
                        "`quantile_disc`. The sample size has no effect.",
                        arguments -> arguments.size() < 2 || arguments.size() > 3
                                ? null
                                : bindAggregate("quantile_disc", arguments.get(0), arguments.get(1))));
    }

    private static Expr expandWeightedAverage(AggregateCall call, Function<AggregateCall, Expr> resolveCall) {
        DerivedAggregate.rejectDistinct(call, "weighted_avg");
        Expr value = call.arguments().getFirst();
        Expr weight = call.arguments().getLast();
        return bindCall(
                "/",
                resolveCall.apply(bindAggregate("sum", bindCall("*", value, weight))),
                resolveCall.apply(bindAggregate("sum", propagateNull(value, weight))));
    }

    private static @Nullable AggregateCall bindMedianDeviation(Expr value) {
        Type type = value.type();
        if (type == Type.Primitive.DATE || type == Type.Primitive.TIME || type.isTimestamp()) {
            Expr finiteTimestamp = bindCall("make_timestamp", bindCall("epoch_us", value));
            Expr timestamp = type == Type.Primitive.TIME
                    ? finiteTimestamp
                    : bindCall(
                            "if",
                            bindCall("isinf", value),
                            bindCall(
                                    "error",
                                    MacroExprs.createText("mad of an infinite date or timestamp is not supported")),
                            finiteTimestamp);
            return DerivedAggregate.mapResult(
                    "mad",
                    new AggregateCall(new MedianAbsoluteDeviation(), List.of(timestamp), timestamp.type()),
                    distance -> bindCall("-", distance, new Expr.Literal(timestamp.type(), 0L)));
        }
        if (!NumericTypes.isNumeric(type) && type != Type.Primitive.NULL) {
            return null;
        }
        Type resultType = type instanceof Type.Decimal || type == Type.Primitive.FLOAT ? type : DOUBLE;
        if (resultType.layout() == PhysicalType.I128) {
            throw SheafException.unsupported("mad of a decimal of more than 18 digits");
        }
        return new AggregateCall(
                new MedianAbsoluteDeviation(), List.of(TypeCoercion.cast(value, resultType)), resultType);
    }
}
