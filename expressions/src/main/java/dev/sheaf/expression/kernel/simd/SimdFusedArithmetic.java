package dev.sheaf.expression.kernel.simd;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.simd.SimdKernel;
import dev.sheaf.columnar.simd.SimdSpecies;
import dev.sheaf.columnar.type.PhysicalType;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Up to four steps of unchecked arithmetic over up to five flat or constant columns, all of the result's layout. */
public abstract class SimdFusedArithmetic {

    private static final KernelSpecializer<FormulaSpecification, SimdFusedArithmetic> LOOPS = new KernelSpecializer<>(
            MethodHandles.lookup(), SimdFusedArithmetic.class, SimdFusedArithmeticTemplate.class);

    /**
     * @param signed whether the magnitude of a negative value is its complement, and not the value itself
     * @param hasIntResult whether 64-bit results are computed modulo 2^32, with 32-bit products, and sign-extended
     */
    record FormulaSpecification(
            PhysicalType layout,
            List<Integer> offsetMasks,
            List<? extends FormulaStep> steps,
            boolean signed,
            boolean hasIntResult) {}

    private final SimdWarmupThrottle throttle = new SimdWarmupThrottle();

    SimdFusedArithmetic() {}

    abstract void run(long[] leafAddresses, long outputAddress, int byteCount, long[] magnitudeBits);

    /**
     * Returns the loop for columns with the encodings and layouts of {@code leaves}, or null if this host has none.
     *
     * @param assumesIntResult whether the caller discards the results unless they all fit in 32 bits
     */
    public static @Nullable SimdFusedArithmetic findLoop(
            PhysicalType layout,
            List<Column> leaves,
            List<? extends FormulaStep> steps,
            boolean signed,
            boolean assumesIntResult) {
        boolean hasLongProduct = false;
        for (FormulaStep step : steps) {
            hasLongProduct |= layout == PhysicalType.I64 && step.operator() == '*';
        }
        SimdKernel kernel =
                hasLongProduct && !assumesIntResult ? SimdKernel.FUSED_LONG_PRODUCTS : SimdKernel.FUSED_ARITHMETIC;
        if (!kernel.isEnabled() || layout.getWidth() < Integer.BYTES) {
            return null;
        }
        List<Integer> offsetMasks = new ArrayList<>();
        for (Column leaf : leaves) {
            if (leaf.layout() != layout || leaf instanceof Column.DictionaryEncoded) {
                return null;
            }
            offsetMasks.add(Operands.getOffsetMask(leaf));
        }
        return LOOPS.get(
                new FormulaSpecification(layout, offsetMasks, steps, signed, hasLongProduct && assumesIntResult));
    }

    /**
     * Processes leading rows that fill complete vectors, and returns their count.
     *
     * @param magnitudeBits receives the OR of each integer leaf's magnitudes
     */
    public int apply(
            List<Column> leaves, long outputAddress, int rowCount, long[] magnitudeBits, ArenaAllocator scratch) {
        long[] leafAddresses = new long[FormulaStep.FIRST_STEP_OPERAND];
        for (int leaf = 0; leaf < leaves.size(); leaf++) {
            leafAddresses[leaf] = Operands.getAddress(leaves.get(leaf), scratch);
        }
        int width = leaves.getFirst().layout().getWidth();
        int alignedRowCount = Math.min(rowCount, Operands.MAX_ROW_COUNT) & -(SimdSpecies.VECTOR_BYTES / width);
        return throttle.run(alignedRowCount, rowLimit -> {
            run(leafAddresses, outputAddress, rowLimit * width, magnitudeBits);
            return rowLimit;
        });
    }
}
