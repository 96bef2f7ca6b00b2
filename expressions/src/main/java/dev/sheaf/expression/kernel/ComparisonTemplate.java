package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Comparison;
import java.lang.invoke.MethodHandles;

/** The scalar template of {@link ComparisonKernels}. */
final class ComparisonTemplate implements ComparisonKernels.ComparisonLoop {
    private static final ComparisonKernels.ComparisonSpecification SPECIFICATION =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), ComparisonKernels.ComparisonSpecification.class);
    private static final PhysicalType PHYSICAL_TYPE = SPECIFICATION.physicalType();
    private static final int WIDTH = PHYSICAL_TYPE.getWidth();
    private static final boolean EQUAL = SPECIFICATION.comparison() == Comparison.EQUAL;
    private static final boolean LESS = SPECIFICATION.comparison() == Comparison.LESS;

    /** 1 if the comparison holds, else 0. */
    private static long compareRows(long leftAddress, int i, long rightAddress, int j) {
        if (PHYSICAL_TYPE == PhysicalType.STRING) {
            return EQUAL
                    ? (StringViews.equal(leftAddress, i, rightAddress, j) ? 1 : 0)
                    : testOrder(StringViews.compare(leftAddress, i, rightAddress, j));
        }
        if (PHYSICAL_TYPE == PhysicalType.I128) {
            return testOrder(Int128.compare(
                    Int128.getLow(leftAddress, i),
                    Int128.getHigh(leftAddress, i),
                    Int128.getLow(rightAddress, j),
                    Int128.getHigh(rightAddress, j)));
        }
        long a = NumericTypes.toSortableLong(PHYSICAL_TYPE, WIDTH, leftAddress, i);
        long b = NumericTypes.toSortableLong(PHYSICAL_TYPE, WIDTH, rightAddress, j);
        return (EQUAL ? a == b : LESS ? a < b : a <= b) ? 1 : 0;
    }

    /**
     * Branch-free on an {@code order} of -1, 0 or 1, because the JIT may compile a conditional to an unpredictable
     * branch.
     */
    private static long testOrder(int order) {
        return EQUAL ? ~order & 1 : (LESS ? order : order - 1) >>> 31;
    }

    @Override
    public void run(long leftAddress, long rightAddress, long outputAddress, int from, int to) {
        if (PHYSICAL_TYPE == PhysicalType.STRING && !EQUAL && SPECIFICATION.rightIndexMask() == 0) {
            compareWithConstantString(leftAddress, rightAddress, outputAddress, from, to);
            return;
        }
        for (int wordStart = from; wordStart < to; wordStart += 64) {
            long word = 0;
            for (int i = wordStart, end = Math.min(to, wordStart + 64); i < end; i++) {
                word |= compareRows(leftAddress, i, rightAddress, i & SPECIFICATION.rightIndexMask()) << i;
            }
            Memory.setLong(outputAddress, wordStart >>> 6, word);
        }
    }

    /** Keeps the constant's first 16 bytes in registers. Padding with zeros preserves every order but that of equal bytes. */
    private static void compareWithConstantString(
            long viewsAddress, long constantAddress, long outputAddress, int from, int to) {
        int constantPrefix = Memory.getInt(constantAddress, 1);
        int constantLength = StringViews.getLength(constantAddress, 0);
        long constantFirst = readPaddedWord(StringViews.getDataAddress(constantAddress, 0), constantLength, 0);
        long constantSecond = readPaddedWord(StringViews.getDataAddress(constantAddress, 0), constantLength, 8);
        for (int wordStart = from; wordStart < to; wordStart += 64) {
            long word = 0;
            for (int i = wordStart, end = Math.min(to, wordStart + 64); i < end; i++) {
                long left = Memory.getInt(viewsAddress, 4 * i + 1);
                long right = constantPrefix;
                if (left == right) {
                    long dataAddress = StringViews.getDataAddress(viewsAddress, i);
                    int length = StringViews.getLength(viewsAddress, i);
                    left = readPaddedWord(dataAddress, length, 0);
                    right = constantFirst;
                    if (left == right) {
                        left = readPaddedWord(dataAddress, length, 8);
                        right = constantSecond;
                    }
                }
                word |= testOrder(
                                left != right
                                        ? Long.compareUnsigned(Long.reverseBytes(left), Long.reverseBytes(right))
                                        : StringViews.compare(viewsAddress, i, constantAddress, 0))
                        << i;
            }
            Memory.setLong(outputAddress, wordStart >>> 6, word);
        }
    }

    /** Returns eight bytes of a string from {@code offset}, with zeros after its end. */
    private static long readPaddedWord(long dataAddress, int length, int offset) {
        long word = Memory.readLong(dataAddress, offset);
        return length - offset >= 8 ? word : word & StringViews.getLowBytesMask(Math.max(length - offset, 0));
    }
}
