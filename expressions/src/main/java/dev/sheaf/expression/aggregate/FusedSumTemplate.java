package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.lang.invoke.MethodHandles;

/**
 * The template of {@link FusedSumUpdater}. The JIT eliminates the terms and branches that a specialization does not
 * use.
 */
final class FusedSumTemplate extends FusedSumUpdater {
    private static final long SPECIALIZATION = KernelSpecializer.getSpecification(MethodHandles.lookup(), Long.class);
    private static final int COUNT_CODE = encodeType(PhysicalType.BIT);
    private static final int I8_CODE = encodeType(PhysicalType.I8);
    private static final int F64_CODE = encodeType(PhysicalType.F64);

    @Override
    void run(long baseAddress, long[] termAddresses, int stride, long groupIdsAddress, int rowCount) {
        for (int i = 0; i < rowCount; i++) {
            long rowAddress = baseAddress + (Memory.getInt(groupIdsAddress, i) & 0xFFFF_FFFFL) * stride;
            add(getTerm(0), rowAddress, termAddresses[0], termAddresses[1], i);
            if (getTerm(1) != 0) {
                add(getTerm(1), rowAddress, termAddresses[2], termAddresses[3], i);
            }
            if (getTerm(2) != 0) {
                add(getTerm(2), rowAddress, termAddresses[4], termAddresses[5], i);
            }
            if (getTerm(3) != 0) {
                add(getTerm(3), rowAddress, termAddresses[6], termAddresses[7], i);
            }
            if (getTerm(4) != 0) {
                add(getTerm(4), rowAddress, termAddresses[8], termAddresses[9], i);
            }
            if (getTerm(5) != 0) {
                add(getTerm(5), rowAddress, termAddresses[10], termAddresses[11], i);
            }
        }
    }

    private static int getTerm(int index) {
        return (int) (SPECIALIZATION >>> (TERM_BITS * index)) & ((1 << TERM_BITS) - 1);
    }

    private static void add(int term, long rowAddress, long valuesAddress, long maskAddress, int i) {
        long selectionMask = (term & 1) == 0 ? -1 : Memory.getLong(maskAddress, i >>> 6) << ~i >> 63;
        int addendCode = term & ((1 << OFFSET_SHIFT) - 4);
        int offset = 8 * (term >>> OFFSET_SHIFT);
        long previous = Memory.readLong(rowAddress, offset);
        if (addendCode == COUNT_CODE) {
            Memory.writeLong(rowAddress, offset, previous - selectionMask);
        } else if (addendCode == F64_CODE) {
            Memory.writeLong(
                    rowAddress,
                    offset,
                    Double.doubleToRawLongBits(Double.longBitsToDouble(previous)
                            + Double.longBitsToDouble(Memory.getLong(valuesAddress, i) & selectionMask)));
        } else {
            long value = Memory.getInteger(valuesAddress, i, 1 << ((addendCode - I8_CODE) >> 2)) & selectionMask;
            if ((term & 2) == 0) {
                Memory.writeLong(rowAddress, offset, Math.addExact(previous, value));
            } else {
                LongSumAccumulator.add(rowAddress + offset, value, true);
            }
        }
    }
}
