package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.ArrayCasts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.function.math.MathFunctions;
import dev.sheaf.expression.function.nested.ListConstructor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Exact medians and quantiles. A negative {@code fraction}, or -0.0, counts from the largest value. */
public record Quantile(String name, double fraction, boolean interpolates)
        implements AggregateFunction.PrimitiveAggregate {
    private static final String APPROXIMATE = "approx_quantile";

    private record QuantileList(String name, List<AggregateCall> calls)
            implements AggregateFunction.CompositeAggregate {
        @Override
        public Expr expand(AggregateCall call, Function<AggregateCall, Expr> resolveCall) {
            List<Expr> values = calls.stream()
                    .map(quantileCall -> resolveCall.apply(
                            new AggregateCall(quantileCall.function(), call.arguments(), quantileCall.type())))
                    .toList();
            return new Expr.Case(
                    List.of(new Expr.When(Exprs.isNotNull(values.getFirst()), ListConstructor.of(values))),
                    new Expr.Literal(call.type(), null));
        }
    }

    public static List<AggregateDefinition> getDefinitions() {
        return List.of(
                new AggregateDefinition(
                        List.of("median"),
                        "value",
                        "The middle value, or the mean of the middle two.",
                        arguments -> arguments.size() == 1
                                ? new Quantile(
                                                "median",
                                                0.5,
                                                canInterpolate(
                                                        arguments.getFirst().type()))
                                        .bind(arguments.getFirst())
                                : null),
                define(
                        List.of("quantile_cont"),
                        "The quantile, interpolated between two values. A list of fractions gives a list.",
                        true),
                define(
                        List.of("quantile_disc", "quantile"),
                        "The first value at or past the quantile, exactly. A list of fractions gives a list.",
                        false),
                define(List.of(APPROXIMATE), "`quantile_disc`, without NaN and infinite numbers.", false));
    }

    private static boolean canInterpolate(Type type) {
        return type == Type.Primitive.NULL
                || NumericTypes.isNumeric(type)
                || type.layout().fitsLong()
                || type == Type.Primitive.INTERVAL;
    }

    private static AggregateDefinition define(List<String> names, String description, boolean interpolates) {
        return new AggregateDefinition(names, "value, fraction", description, arguments -> {
            if (arguments.size() != 2
                    || !Exprs.getSymbols(arguments.get(1)).isEmpty()
                    || (interpolates && !canInterpolate(arguments.getFirst().type()))) {
                return null;
            }
            boolean isList = ArrayCasts.toListType(arguments.get(1).type()) instanceof Type.ListType;
            Object fractions = ConstantFolder.evaluate(TypeCoercion.cast(
                            arguments.get(1),
                            isList ? new Type.ListType(Type.Primitive.DOUBLE) : Type.Primitive.DOUBLE))
                    .value();
            List<AggregateCall> calls = new ArrayList<>();
            for (Object item : fractions instanceof List<?> list && !list.isEmpty()
                    ? list
                    : Collections.singletonList(fractions)) {
                if (!(item instanceof Double fraction && Math.abs(fraction) <= 1)) {
                    throw SheafException.semantic("a quantile's fraction must be from 0 to 1, but is " + item);
                }
                calls.add(new Quantile(names.getFirst(), fraction, interpolates).bind(arguments.getFirst()));
            }
            return isList
                    ? new AggregateCall(
                            new QuantileList(names.getFirst(), calls),
                            calls.getFirst().arguments(),
                            new Type.ListType(calls.getFirst().type()))
                    : calls.getFirst();
        });
    }

    private AggregateCall bind(Expr value) {
        Type inputType = value.type();
        Type type = !interpolates
                ? inputType
                : NumericTypes.isInteger(inputType) || inputType == Type.Primitive.NULL
                        ? Type.Primitive.DOUBLE
                        : inputType == Type.Primitive.DATE ? Type.Primitive.TIMESTAMP : inputType;
        Expr argument = TypeCoercion.cast(value, type);
        if (name.equals(APPROXIMATE) && type.layout().isFloat()) {
            argument = new Expr.Case(
                    List.of(new Expr.When(MathFunctions.IS_FINITE.bindCall(List.of(argument)), argument)),
                    new Expr.Literal(type, null));
        }
        return new AggregateCall(this, List.of(argument), type);
    }

    /** Returns the value at an index in ascending order, in the representation of {@code ScalarValues}. */
    public interface SortedValues {
        Object get(int index);
    }

    /**
     * Computes the quantile of one or more values. If it reads two indexes of {@code values}, it reads the lower first.
     */
    public Object compute(Type type, SortedValues values, int size) {
        boolean descending = Double.compare(fraction, 0.0) < 0;
        double rank = interpolates ? (size - 1) * Math.abs(fraction) : getDiscreteRank(size);
        int index = descending ? size - 1 - (int) rank : (int) rank;
        double weight = rank - (int) rank;
        if (weight == 0) {
            return values.get(index);
        }
        Object lower = values.get(descending ? index - 1 : index);
        Object higher = values.get(descending ? index : index + 1);
        return descending
                ? LinearInterpolation.interpolate(type, higher, lower, weight)
                : LinearInterpolation.interpolate(type, lower, higher, weight);
    }

    /**
     * The first rank whose cumulative distribution reaches the fraction. The tolerance keeps 100 * 0.55 from rounding
     * above 55.
     */
    private double getDiscreteRank(int size) {
        double rowCount = size * Math.abs(fraction);
        return Math.max(Math.ceil(rowCount - 2 * Math.ulp(rowCount)), 1) - 1;
    }

    @Override
    public Accumulator createAccumulator(AggregateCall call) {
        PhysicalType physicalType = call.type().layout();
        return physicalType.fitsLong() || physicalType.isFloat()
                ? new QuantileAccumulator(call.type(), this)
                : new SortedListAccumulator(
                        this,
                        call.type(),
                        ListAggregates.of(
                                        call.arguments().getFirst(),
                                        call.arguments().getFirst())
                                .createAccumulator());
    }

    /** For values wider than 64 bits: collects them into a list that is sorted by value. */
    private record SortedListAccumulator(Quantile quantile, Type type, Accumulator listAccumulator)
            implements Accumulator {
        @Override
        public int getStateBytes() {
            return listAccumulator.getStateBytes();
        }

        @Override
        public boolean isHolistic() {
            return true;
        }

        @Override
        public void update(
                StateVector states,
                long groupIdsAddress,
                List<Column.Flat> arguments,
                int rowCount,
                ArenaAllocator stateArena) {
            type.layout().requireNonNested("a quantile of");
            listAccumulator.update(states, groupIdsAddress, arguments, rowCount, stateArena);
        }

        @Override
        public void merge(
                StateVector targetStates,
                long targetIndexesAddress,
                StateVector sourceStates,
                long sourceIndexesAddress,
                int stateCount,
                ArenaAllocator stateArena) {
            listAccumulator.merge(
                    targetStates, targetIndexesAddress, sourceStates, sourceIndexesAddress, stateCount, stateArena);
        }

        @Override
        public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
            Column.Flat lists = listAccumulator.finish(states, stateCount, arena);
            List<@Nullable Object> results = new ArrayList<>();
            for (int i = 0; i < stateCount; i++) {
                int listOffset = ListColumns.getOffset(lists.valuesAddress(), i);
                results.add(
                        lists.isNull(i)
                                ? null
                                : quantile.compute(
                                        type,
                                        index -> Objects.requireNonNull(ScalarValues.get(
                                                type, lists.children().getFirst(), listOffset + index)),
                                        ListColumns.getElementCount(lists, i)));
            }
            return ScalarValues.toColumn(type, results, arena);
        }
    }
}
