package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.TypeCoercion;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;

/** An aggregate that is one commutative operation on 64-bit words. The state is the result, then a has-value flag. */
public record ReduceAggregate(String name, LongBinaryOperator operation, PhysicalType physicalType)
        implements AggregateFunction.PrimitiveAggregate, Accumulator {
    /** One class for all built-in operations keeps the call in {@link #add} monomorphic. */
    private enum BuiltinReduction implements LongBinaryOperator {
        AND,
        OR,
        XOR,
        PRODUCT;

        @Override
        public long applyAsLong(long left, long right) {
            if (this == PRODUCT) {
                return Double.doubleToRawLongBits(Double.longBitsToDouble(left) * Double.longBitsToDouble(right));
            }
            return this == AND ? left & right : this == OR ? left | right : left ^ right;
        }
    }

    private static AggregateDefinition defineBitwise(String name, String description, LongBinaryOperator operation) {
        return define(
                new ReduceAggregate(name, operation, PhysicalType.I64), "integer", description, Type.Primitive.BIGINT);
    }

    public static List<AggregateDefinition> getDefinitions() {
        return List.of(
                defineBitwise("bit_and", "Bitwise AND.", BuiltinReduction.AND),
                defineBitwise("bit_or", "Bitwise OR.", BuiltinReduction.OR),
                defineBitwise("bit_xor", "Bitwise exclusive OR.", BuiltinReduction.XOR),
                define(
                        new ReduceAggregate("product", BuiltinReduction.PRODUCT, PhysicalType.F64),
                        "number",
                        "The product.",
                        Type.Primitive.DOUBLE));
    }

    /** A user-defined aggregate, whose argument and result have the 64-bit {@code valueType}. */
    public static AggregateDefinition define(String name, LongBinaryOperator operation, Type valueType) {
        return AggregateDefinition.createUnary(
                name,
                valueType,
                converted -> new AggregateCall(
                        new ReduceAggregate(name, operation, valueType.layout()), converted, valueType));
    }

    /** Integers are reduced as BIGINT, and the result is cast back to the argument's type. */
    private static AggregateDefinition define(
            ReduceAggregate reducer, String parameters, String description, Type valueType) {
        AggregateFunction function = new AggregateFunction.CompositeAggregate() {
            @Override
            public String name() {
                return reducer.name;
            }

            @Override
            public boolean isOrderSensitive(AggregateCall call) {
                return valueType == Type.Primitive.DOUBLE;
            }

            @Override
            public Expr expand(AggregateCall call, Function<AggregateCall, Expr> resolveCall) {
                return TypeCoercion.cast(
                        resolveCall.apply(new AggregateCall(reducer, call.arguments(), valueType)), call.type());
            }
        };
        return new AggregateDefinition(List.of(reducer.name), parameters, description, arguments -> {
            List<Expr> converted =
                    arguments.size() == 1 ? TypeCoercion.coerceArguments(arguments, List.of(valueType)) : null;
            return converted == null
                    ? null
                    : new AggregateCall(
                            function,
                            converted,
                            valueType == Type.Primitive.BIGINT
                                            && NumericTypes.isInteger(
                                                    arguments.getFirst().type())
                                    ? arguments.getFirst().type()
                                    : valueType);
        });
    }

    @Override
    public Accumulator createAccumulator(AggregateCall call) {
        return this;
    }

    @Override
    public int getStateBytes() {
        return 16;
    }

    private void add(long stateAddress, long value) {
        Int128.set(
                stateAddress,
                0,
                Memory.getLong(stateAddress, 1) == 0
                        ? value
                        : operation.applyAsLong(Memory.getLong(stateAddress, 0), value),
                1);
    }

    @Override
    public void update(
            StateVector states,
            long groupIdsAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        long valuesAddress = arguments.getFirst().valuesAddress();
        for (int i = 0; i < rowCount; i++) {
            add(states.getAddress(Memory.getInt(groupIdsAddress, i)), Memory.getLong(valuesAddress, i));
        }
    }

    @Override
    public void merge(
            StateVector targetStates,
            long targetIndexesAddress,
            StateVector sourceStates,
            long sourceIndexesAddress,
            int stateCount,
            ArenaAllocator stateArena) {
        for (int i = 0; i < stateCount; i++) {
            long sourceAddress = sourceStates.getAddress(Memory.getInt(sourceIndexesAddress, i));
            if (Memory.getLong(sourceAddress, 1) != 0) {
                add(targetStates.getAddress(Memory.getInt(targetIndexesAddress, i)), Memory.getLong(sourceAddress, 0));
            }
        }
    }

    @Override
    public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
        return new Column.Flat(
                physicalType,
                states.gatherFirstWords(stateCount, arena),
                states.computeNonZeroBitmap(1, stateCount, arena));
    }
}
