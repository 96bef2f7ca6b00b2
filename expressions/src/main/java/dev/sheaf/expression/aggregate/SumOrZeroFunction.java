package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.type.PhysicalType;
import org.jspecify.annotations.Nullable;

/** The sum that is 0, not null, over no rows. {@link Sum} is built on it. */
public final class SumOrZeroFunction implements AggregateFunction.PrimitiveAggregate {
    public static final SumOrZeroFunction FUNCTION = new SumOrZeroFunction();

    /** For 128-bit values: returns null where {@link #FUNCTION} would fail with an overflow. */
    public static final SumOrZeroFunction OR_NULL = new SumOrZeroFunction();

    private SumOrZeroFunction() {}

    @Override
    public String name() {
        return "total";
    }

    @Override
    public boolean skipsNullRows() {
        return true;
    }

    @Override
    public boolean isZeroForEmptyInput() {
        return this == FUNCTION;
    }

    @Override
    public Accumulator createAccumulator(AggregateCall call) {
        PhysicalType inputType = call.arguments().getFirst().type().layout();
        if (inputType == PhysicalType.F64) {
            return new DoubleSumAccumulator();
        }
        return inputType == PhysicalType.I128
                ? new Int128SumAccumulator(call.type(), this == OR_NULL)
                : new LongSumAccumulator(inputType, call.type().layout());
    }

    @Override
    public AggregateFunction.@Nullable PrimitiveAggregate getCombiner() {
        return this == FUNCTION ? this : null;
    }
}
