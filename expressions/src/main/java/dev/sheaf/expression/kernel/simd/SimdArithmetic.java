package dev.sheaf.expression.kernel.simd;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.simd.SimdSpecies;
import dev.sheaf.columnar.type.PhysicalType;
import java.lang.invoke.MethodHandles;

/** Adds and subtracts signed integers, and does all four operations on floats. */
public abstract class SimdArithmetic {
    private static final KernelSpecializer<ArithmeticSpecification, SimdArithmetic> LOOPS =
            new KernelSpecializer<>(MethodHandles.lookup(), SimdArithmetic.class, SimdArithmeticTemplate.class);

    record ArithmeticSpecification(PhysicalType physicalType, char operator, int leftOffsetMask, int rightOffsetMask) {}

    private final SimdWarmupThrottle warmupThrottle = new SimdWarmupThrottle();

    SimdArithmetic() {}

    /** Returns whether no lane overflowed. */
    abstract boolean run(long leftAddress, long rightAddress, long outputAddress, int byteCount);

    /**
     * Processes the leading rows that fill complete vectors and returns their count, or 0 if any of them overflowed.
     */
    public static int apply(
            char operator, Column left, Column right, long outputAddress, int rowCount, ArenaAllocator scratch) {
        int width = left.layout().getWidth();
        int alignedRowCount = Math.min(rowCount, Operands.MAX_ROW_COUNT) & -(SimdSpecies.VECTOR_BYTES / width);
        SimdArithmetic loop = LOOPS.get(new ArithmeticSpecification(
                left.layout(), operator, Operands.getOffsetMask(left), Operands.getOffsetMask(right)));
        long leftAddress = Operands.getAddress(left, scratch);
        long rightAddress = Operands.getAddress(right, scratch);
        return loop.warmupThrottle.run(
                alignedRowCount,
                allowedRowCount -> loop.run(leftAddress, rightAddress, outputAddress, allowedRowCount * width)
                        ? allowedRowCount
                        : 0);
    }
}
