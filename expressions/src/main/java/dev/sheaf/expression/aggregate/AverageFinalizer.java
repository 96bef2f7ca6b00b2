package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import java.math.BigInteger;

/**
 * Divides a sum by a count. A decimal's scale factor is multiplied into the divisor, so that the quotient is rounded
 * only once.
 */
final class AverageFinalizer implements ScalarFunction {
    static final AverageFinalizer FUNCTION = new AverageFinalizer();

    private AverageFinalizer() {}

    @Override
    public String name() {
        return "mean";
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        Type type = call.arguments().getFirst().type();
        double scaleFactor = type instanceof Type.Decimal decimal
                ? BigInteger.TEN.pow(decimal.scale()).doubleValue()
                : 1;
        boolean isInt128 = type != Type.Primitive.DOUBLE;
        return (arguments, rowCount, validityAddress, arena) -> {
            long sumsAddress =
                    Columns.flatten(arguments.get(0), rowCount, arena).valuesAddress();
            long countsAddress =
                    Columns.flatten(arguments.get(1), rowCount, arena).valuesAddress();
            long meansAddress = arena.allocate(8L * rowCount);
            for (int i = 0; i < rowCount; i++) {
                double sum = isInt128
                        ? toDouble(Int128.getLow(sumsAddress, i), Int128.getHigh(sumsAddress, i))
                        : Memory.getDouble(sumsAddress, i);
                Memory.setDouble(meansAddress, i, sum / (scaleFactor * (double) Memory.getLong(countsAddress, i)));
            }
            return new Column.Flat(PhysicalType.F64, meansAddress, validityAddress);
        };
    }

    private static double toDouble(long low, long high) {
        return high == low >> 63 ? (double) low : Int128.toBigInteger(low, high).doubleValue();
    }
}
