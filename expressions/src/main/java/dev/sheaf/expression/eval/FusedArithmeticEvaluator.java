package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.jit.KernelTier;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.kernel.simd.SimdFusedArithmetic;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Computes a {@link FusedArithmetic} in one loop, which reads dictionary-encoded columns through their indexes and has
 * no overflow checks. It tracks the leaves' bit widths, and if a step could overflow, re-evaluates the batch with
 * checked operations.
 */
final class FusedArithmeticEvaluator implements ExpressionEvaluator {
    private static final KernelSpecializer<ArithmeticSpecialization, ArithmeticKernel> SPECIALIZER =
            new KernelSpecializer<>(MethodHandles.lookup(), ArithmeticKernel.class, FusedArithmeticTemplate.class);

    /** Smaller batches do not justify a loop that the JIT has not compiled yet. */
    private static final int MIN_ROW_COUNT = 64;

    /** A formula is computed a step at a time for this many rows, before its loop is worth compiling. */
    private static final int FUSION_ROW_COUNT = 16_000_000;

    /** The number of batches that use checked evaluation directly after a possible overflow. */
    private static final int BACKOFF_BATCH_COUNT = 16;

    /** A magnitude can reach two to the power of its bit count. */
    private static final int MAX_INT_RESULT_BITS = 30;

    /** How a leaf is read. One that the formula does not have is 0 bytes wide. */
    record LeafFormat(int width, boolean constant, boolean dictionaryEncoded) {
        static final LeafFormat NONE = new LeafFormat(0, true, false);
    }

    /**
     * @param signed whether negative values are expected. If not, tracking magnitudes is cheaper, and a negative value
     *     sets the top bit.
     */
    record ArithmeticSpecialization(
            PhysicalType result, List<LeafFormat> leaves, List<FusedArithmetic.ArithmeticStep> steps, boolean signed) {}

    interface ArithmeticKernel {
        /** Sets {@code magnitudeBits} to the bits of each leaf's magnitudes. */
        void run(long[] valueAddresses, long[] indexAddresses, long outputAddress, int rowCount, long[] magnitudeBits);
    }

    private final FusedArithmetic arithmetic;
    private final PhysicalType physicalType;
    private final List<ExpressionEvaluator> leaves;
    private final ExpressionEvaluator checkedEvaluator;
    private final long[] valueAddresses = new long[FusedArithmetic.MAX_LEAF_COUNT];
    private final long[] indexAddresses = new long[FusedArithmetic.MAX_LEAF_COUNT];
    private final long[] magnitudeBits = new long[FusedArithmetic.MAX_LEAF_COUNT];
    private final long[] simdMagnitudeBits = new long[FusedArithmetic.MAX_LEAF_COUNT];
    private int remainingBackoffCount;
    private boolean signed;

    /** Until a batch shows otherwise, 64-bit results are expected to fit in 32 bits, whose products are cheaper in vectors. */
    private boolean assumesIntResult;

    /** The tier of the specialization for {@link #tierLeafFormats} and {@link #signed}. */
    private @Nullable KernelTier tier;

    private List<LeafFormat> tierLeafFormats = List.of();

    /** The vector loop for the same specialization and {@link #assumesIntResult}, once one has been found. */
    private @Nullable SimdFusedArithmetic vectorLoop;

    FusedArithmeticEvaluator(
            FusedArithmetic arithmetic,
            PhysicalType physicalType,
            Function<Expr, ExpressionEvaluator> compiler,
            ExpressionEvaluator checkedEvaluator) {
        this.arithmetic = arithmetic;
        this.physicalType = physicalType;
        assumesIntResult = physicalType == PhysicalType.I64;
        this.leaves = arithmetic.leaves().stream().map(compiler).toList();
        this.checkedEvaluator = checkedEvaluator;
    }

    @Override
    public Column compute(EvaluationContext context) {
        int rowCount = context.getRowCount();
        if (rowCount < MIN_ROW_COUNT || remainingBackoffCount > 0) {
            remainingBackoffCount = Math.max(remainingBackoffCount - 1, 0);
            return checkedEvaluator.compute(context);
        }
        List<Column> columns = new ArrayList<>(leaves.size());
        List<LeafFormat> leafFormats = new ArrayList<>(leaves.size());
        long validityAddress = 0;
        for (ExpressionEvaluator leaf : leaves) {
            Column column = context.get(leaf);
            columns.add(column);
            validityAddress = Bitmaps.and(
                    validityAddress,
                    Columns.getValidity(column, rowCount, context.getArena()),
                    rowCount,
                    context.getArena());
            valueAddresses[leafFormats.size()] = column.base().valuesAddress();
            indexAddresses[leafFormats.size()] =
                    column instanceof Column.DictionaryEncoded encodedColumn ? encodedColumn.codesAddress() : 0;
            leafFormats.add(new LeafFormat(
                    column.layout().getWidth(),
                    column instanceof Column.Constant,
                    column instanceof Column.DictionaryEncoded));
        }
        if (tier == null || !leafFormats.equals(tierLeafFormats)) {
            tier = SPECIALIZER.getTier(
                    new ArithmeticSpecialization(physicalType, leafFormats, arithmetic.steps(), signed),
                    FUSION_ROW_COUNT);
            tierLeafFormats = leafFormats;
            vectorLoop = null;
        }
        if (!(tier.findSpecialization(rowCount) instanceof ArithmeticKernel kernel)) {
            return checkedEvaluator.compute(context);
        }
        long outputAddress = context.getArena().allocate(physicalType.getByteCount(rowCount));
        int simdCount = SimdSupport.shouldVectorize(rowCount) ? computeVectors(context, columns, outputAddress) : 0;
        kernel.run(
                valueAddresses,
                indexAddresses,
                outputAddress + physicalType.getByteCount(simdCount),
                rowCount - simdCount,
                magnitudeBits);
        for (int leaf = 0; simdCount > 0 && leaf < leaves.size(); leaf++) {
            magnitudeBits[leaf] |= simdMagnitudeBits[leaf];
        }
        if ((magnitudeBits[0] | magnitudeBits[1] | magnitudeBits[2] | magnitudeBits[3] | magnitudeBits[4]) < 0) {
            signed = true;
            tier = null;
            return compute(context);
        }
        int resultBits = physicalType.isFloat() ? 0 : arithmetic.computeResultBits(magnitudeBits);
        if (resultBits < 0 || resultBits > MAX_INT_RESULT_BITS) {
            boolean wasTruncated = assumesIntResult && simdCount > 0;
            vectorLoop = assumesIntResult ? null : vectorLoop;
            assumesIntResult = false;
            if (wasTruncated) {
                return compute(context);
            }
        }
        if (resultBits >= 0) {
            return new Column.Flat(physicalType, outputAddress, validityAddress);
        }
        remainingBackoffCount = BACKOFF_BATCH_COUNT;
        return checkedEvaluator.compute(context);
    }

    /** Computes a prefix of the rows, advances {@link #valueAddresses} past it, and returns its row count. */
    private int computeVectors(EvaluationContext context, List<Column> columns, long outputAddress) {
        if (vectorLoop == null) {
            vectorLoop =
                    SimdFusedArithmetic.findLoop(physicalType, columns, arithmetic.steps(), signed, assumesIntResult);
        }
        int simdCount = vectorLoop == null
                ? 0
                : vectorLoop.apply(
                        columns, outputAddress, context.getRowCount(), simdMagnitudeBits, context.getArena());
        for (int leaf = 0; leaf < columns.size(); leaf++) {
            valueAddresses[leaf] +=
                    columns.get(leaf) instanceof Column.Constant ? 0 : physicalType.getByteCount(simdCount);
        }
        return simdCount;
    }
}
