package dev.sheaf.expression.kernel.simd;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Comparison;
import java.lang.invoke.MethodHandles;

/** Compares 32- and 64-bit values into a bitmap. */
public abstract class SimdComparison {
    private static final KernelSpecializer<SimdComparisonSpecification, SimdComparison> LOOPS =
            new KernelSpecializer<>(MethodHandles.lookup(), SimdComparison.class, SimdComparisonTemplate.class);

    record SimdComparisonSpecification(PhysicalType physicalType, Comparison comparison, int rightOffsetMask) {}

    private final SimdWarmupThrottle warmupThrottle = new SimdWarmupThrottle();

    SimdComparison() {}

    abstract void run(long leftAddress, long rightAddress, long outputAddress, int rowCount);

    /**
     * Processes a leading multiple of 64 rows, and returns their count.
     *
     * @param comparison EQUAL, LESS or LESS_OR_EQUAL. For floats these agree with SQL only if {@code right} is not NaN.
     */
    public static int apply(
            Comparison comparison,
            Column.Flat left,
            Column right,
            long outputAddress,
            int rowCount,
            ArenaAllocator scratch) {
        int alignedRowCount = Math.min(rowCount, Operands.MAX_ROW_COUNT) & -64;
        SimdComparison loop =
                LOOPS.get(new SimdComparisonSpecification(left.layout(), comparison, Operands.getOffsetMask(right)));
        long rightAddress = Operands.getAddress(right, scratch);
        return loop.warmupThrottle.run(alignedRowCount, allowedRowCount -> {
            loop.run(left.valuesAddress(), rightAddress, outputAddress, allowedRowCount);
            return allowedRowCount;
        });
    }
}
