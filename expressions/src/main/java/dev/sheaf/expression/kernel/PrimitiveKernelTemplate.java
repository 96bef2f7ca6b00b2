package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import java.lang.invoke.MethodHandles;
import java.util.function.LongBinaryOperator;

/**
 * The template of {@link PrimitiveKernel}. An operation that cannot produce a result throws
 * {@link ArithmeticException}.
 */
final class PrimitiveKernelTemplate implements PrimitiveKernel.PrimitiveLoop {
    private static final PrimitiveKernel.PrimitiveSpecification SPECIFICATION =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), PrimitiveKernel.PrimitiveSpecification.class);
    private static final LongBinaryOperator OPERATION = SPECIFICATION.operation();
    private static final PhysicalType RESULT_TYPE = SPECIFICATION.resultPhysicalType();
    private static final int LEFT_WIDTH = SPECIFICATION.leftType().getWidth();
    private static final int RIGHT_WIDTH = SPECIFICATION.rightType().getWidth();
    private static final int RESULT_WIDTH = RESULT_TYPE.getWidth();

    private static long loadValue(PhysicalType physicalType, int width, long valuesAddress, int row) {
        if (physicalType == PhysicalType.F32) {
            return Double.doubleToRawLongBits(Memory.getFloat(valuesAddress, row));
        }
        if (physicalType == PhysicalType.I128) {
            return Int128.getLow(valuesAddress, row);
        }
        return physicalType == PhysicalType.BIT
                ? Bitmaps.getBit(valuesAddress, row)
                : Memory.getInteger(valuesAddress, row, width);
    }

    private static boolean exceedsLong(PhysicalType physicalType, long valuesAddress, int row) {
        return physicalType == PhysicalType.I128
                && Int128.getHigh(valuesAddress, row) != Int128.getLow(valuesAddress, row) >> 63;
    }

    private static void storeResult(long outputAddress, int row, long value) {
        if (RESULT_TYPE == PhysicalType.F32) {
            Memory.setFloat(outputAddress, row, (float) Double.longBitsToDouble(value));
        } else if (RESULT_TYPE == PhysicalType.I128) {
            Int128.set(outputAddress, row, value, value >> 63);
        } else if (RESULT_TYPE == PhysicalType.BIT) {
            Memory.setLong(
                    outputAddress, row >>> 6, (Memory.getLong(outputAddress, row >>> 6) & ~(1L << row)) | value << row);
        } else {
            Memory.setInteger(outputAddress, row, RESULT_WIDTH, value);
        }
    }

    @Override
    public int run(
            long leftAddress,
            long rightAddress,
            long outputAddress,
            int from,
            int to,
            long validityAddress,
            long min,
            long max) {
        long leftConstant =
                SPECIFICATION.leftConstant() ? loadValue(SPECIFICATION.leftType(), LEFT_WIDTH, leftAddress, 0) : 0;
        long rightConstant =
                SPECIFICATION.rightConstant() ? loadValue(SPECIFICATION.rightType(), RIGHT_WIDTH, rightAddress, 0) : 0;
        int row = from;
        try {
            if (!SPECIFICATION.nullable()) {
                while (row < to
                        && computeRow(
                                leftAddress, leftConstant, rightAddress, rightConstant, outputAddress, row, min, max)) {
                    row++;
                }
                return row;
            }
            for (int wordIndex = from >>> 6; wordIndex < Bitmaps.getWordCount(to); wordIndex++) {
                for (long remainingBits = Bitmaps.getWord(validityAddress, wordIndex, to)
                                & -1L << Math.max(from - 64 * wordIndex, 0);
                        remainingBits != 0;
                        remainingBits &= remainingBits - 1) {
                    row = 64 * wordIndex + Long.numberOfTrailingZeros(remainingBits);
                    if (!computeRow(
                            leftAddress, leftConstant, rightAddress, rightConstant, outputAddress, row, min, max)) {
                        return row;
                    }
                }
            }
            return to;
        } catch (ArithmeticException outOfRange) {
            return row;
        }
    }

    private static boolean computeRow(
            long leftAddress,
            long leftConstant,
            long rightAddress,
            long rightConstant,
            long outputAddress,
            int row,
            long min,
            long max) {
        if (exceedsLong(SPECIFICATION.leftType(), leftAddress, SPECIFICATION.leftConstant() ? 0 : row)
                || exceedsLong(SPECIFICATION.rightType(), rightAddress, SPECIFICATION.rightConstant() ? 0 : row)) {
            return false;
        }
        long value = OPERATION.applyAsLong(
                SPECIFICATION.leftConstant()
                        ? leftConstant
                        : loadValue(SPECIFICATION.leftType(), LEFT_WIDTH, leftAddress, row),
                SPECIFICATION.rightConstant()
                        ? rightConstant
                        : loadValue(SPECIFICATION.rightType(), RIGHT_WIDTH, rightAddress, row));
        if (RESULT_TYPE != PhysicalType.F64
                && RESULT_TYPE != PhysicalType.F32
                && Long.compareUnsigned(value - min, max - min) > 0) {
            return false;
        }
        storeResult(outputAddress, row, value);
        return true;
    }
}
