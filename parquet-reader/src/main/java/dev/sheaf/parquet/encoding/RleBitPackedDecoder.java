package dev.sheaf.parquet.encoding;

import dev.sheaf.columnar.BitmapWriter;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.parquet.encoding.simd.SimdBitUnpacker;

/** Decodes the RLE/bit-packing hybrid, which holds dictionary codes and levels, to 32-bit integers. */
public final class RleBitPackedDecoder implements ValueDecoder {
    /** If fewer than one value in this many is selected, each is unpacked individually. */
    private static final int SPARSE_SELECTION_RATIO = 6;

    /** Runs that are shorter on average cost more to skip than to decode. */
    private static final int SHORT_RUN_LENGTH = 16;

    /** Up to this width, four values that start at a multiple of four fit in one unaligned word. */
    private static final int MAX_QUAD_BIT_WIDTH = 16;

    private static final long LANE_SIGN_BITS = 0x8000_0000_8000_0000L;

    private final int bitWidth;
    private final int valueLimit;
    private final int valueBytes;
    private final long endAddress;
    private final boolean useSimd;
    private long nextRunAddress;

    /** The address of the current run's packed values, or 0 if it repeats {@link #repeatedValue}. */
    private long packedAddress;

    private int repeatedValue;
    private int runPosition;
    private int runLength;

    /** Reaches {@link #valueLimit} if a value decoded so far does, as an unsigned number. */
    private long upperBound;

    private boolean hasShortRuns;
    private int deferredValueCount;

    public RleBitPackedDecoder(int bitWidth, ByteCursor input) {
        this(bitWidth, input, Integer.MAX_VALUE);
    }

    /** @param valueLimit the exclusive limit that {@link #isBelowLimit} tests; not negative */
    public RleBitPackedDecoder(int bitWidth, ByteCursor input, int valueLimit) {
        this.valueLimit = valueLimit;
        CorruptFileException.require(bitWidth <= 32, "bit width %d is over 32", bitWidth);
        this.bitWidth = bitWidth;
        valueBytes = (bitWidth + 7) / 8;
        int byteCount = input.remaining();
        nextRunAddress = input.consume(byteCount);
        endAddress = nextRunAddress + byteCount;
        useSimd = bitWidth > 0
                && bitWidth <= SimdBitUnpacker.MAX_BIT_WIDTH
                && SimdSupport.shouldVectorize(byteCount / bitWidth * 8);
    }

    /** Whether every value so far is certainly below the limit. */
    public boolean isBelowLimit() {
        return upperBound < valueLimit;
    }

    /**
     * How many of the next {@code requestedCount} values are in the current run. Reads the next run if it is exhausted.
     */
    private int getAvailableInRun(int requestedCount) {
        while (runPosition == runLength) {
            readRunHeader();
        }
        return Math.min(requestedCount, runLength - runPosition);
    }

    /** A header of one or two bytes, which nearly all are, takes no branch. */
    private void readRunHeader() {
        long word = Memory.getLong(nextRunAddress, 0);
        long hasSecondByte = word >>> 7 & 1;
        long header = (word & 0x7F) | (word >>> 1 & 0x3F80 & -hasSecondByte);
        long bodyAddress = nextRunAddress + 1 + hasSecondByte;
        if ((word & 0x8080) == 0x8080) {
            ByteCursor cursor = new ByteCursor(nextRunAddress, (int) (endAddress - nextRunAddress));
            header = cursor.readVarint();
            if (header >>> 32 != 0) {
                throw createRunError(header);
            }
            bodyAddress = cursor.consume(0);
        }
        runPosition = 0;
        if ((header & 1) == 0) {
            runLength = (int) (header >>> 1);
            repeatedValue = (int) (Memory.getLong(bodyAddress, 0) & ~(-1L << (8 * valueBytes)));
            upperBound = Math.max(upperBound, Integer.toUnsignedLong(repeatedValue));
            packedAddress = 0;
            nextRunAddress = bodyAddress + valueBytes;
        } else {
            // Some writers truncate the last run after its last value.
            long byteCount = (header >>> 1) * bitWidth;
            runLength = (int) Math.min(
                    byteCount <= endAddress - bodyAddress || bitWidth == 0
                            ? 8 * (header >>> 1)
                            : 8 * (endAddress - bodyAddress) / bitWidth,
                    Integer.MAX_VALUE);
            packedAddress = bodyAddress;
            nextRunAddress = Math.max(bodyAddress, Math.min(bodyAddress + byteCount, endAddress));
        }
        if (nextRunAddress > endAddress) {
            throw createRunError(header);
        }
    }

    private CorruptFileException createRunError(long header) {
        return new CorruptFileException(
                "RLE run with header 0x" + Long.toHexString(header) + " and bit width " + bitWidth
                        + (header >>> 32 != 0
                                ? " has a header over 32 bits"
                                : " exceeds its section's end by " + (nextRunAddress - endAddress) + " bytes"));
    }

    private long unpack(int index) {
        long bitOffset = (long) index * bitWidth;
        return Memory.readLong(packedAddress, (int) (bitOffset >>> 3)) >>> (bitOffset & 7) & ((1L << bitWidth) - 1);
    }

    @Override
    public Column.Flat read(int count, ArenaAllocator arena) {
        long valuesAddress = SelectionVectors.allocate(count, arena);
        int decodedCount = useSimd ? readSimd(valuesAddress, count, arena) : 0;
        if (decodedCount < count) {
            decodeOrDefer(valuesAddress + 4L * decodedCount, count - decodedCount, 0);
        }
        return new Column.Flat(PhysicalType.I32, valuesAddress, 0);
    }

    /** Decodes leading values, and returns their count. The throttle is told only of those that vectors unpacked. */
    private int readSimd(long valuesAddress, int count, ArenaAllocator arena) {
        long runsAddress = arena.allocate(SimdBitUnpacker.RUN_BYTES * (count / 8 + 1L));
        int[] decodedCount = {0};
        var _ = SimdBitUnpacker.THROTTLE.run(count, rowLimit -> {
            decodedCount[0] = rowLimit;
            deferredValueCount = 0;
            int runCount = decodeOrDefer(valuesAddress, rowLimit, runsAddress);
            if (runCount > 0) {
                upperBound =
                        Math.max(upperBound, SimdBitUnpacker.unpack(bitWidth, runsAddress, runCount, valuesAddress));
            }
            return deferredValueCount;
        });
        return decodedCount[0];
    }

    /**
     * Decodes the values, except complete bit-packed groups, which it appends to {@code runsAddress} unless that is 0.
     * Returns the number of runs appended.
     */
    @NoInline
    private int decodeOrDefer(long valuesAddress, int count, long runsAddress) {
        int deferredRunCount = 0;
        for (int decodedCount = 0; decodedCount < count; ) {
            int stepCount = getAvailableInRun(count - decodedCount);
            if (packedAddress == 0) {
                fill(repeatedValue, valuesAddress + 4L * decodedCount, stepCount);
                runPosition += stepCount;
                decodedCount = decodeShortRuns(valuesAddress, decodedCount + stepCount, count);
            } else if (runsAddress != 0 && runPosition % 8 == 0 && stepCount >= 8) {
                SimdBitUnpacker.setRun(
                        runsAddress,
                        deferredRunCount++,
                        packedAddress + (long) (runPosition >>> 3) * bitWidth,
                        decodedCount,
                        stepCount >>> 3);
                deferredValueCount += stepCount & -8;
                runPosition += stepCount & -8;
                decodedCount += stepCount & -8;
            } else if (runsAddress == 0 && bitWidth <= MAX_QUAD_BIT_WIDTH && runPosition % 4 == 0 && stepCount >= 4) {
                decodedCount += unpackQuads(valuesAddress + 4L * decodedCount, stepCount & -4);
            } else {
                decodedCount += unpack(
                        valuesAddress + 4L * decodedCount,
                        runsAddress != 0 || bitWidth <= MAX_QUAD_BIT_WIDTH
                                ? Math.min(stepCount, 8 - runPosition % 8)
                                : stepCount);
            }
        }
        return deferredRunCount;
    }

    /**
     * Decodes consecutive RLE runs with one-byte headers that end before {@code count}, and returns the updated decoded
     * count.
     */
    private int decodeShortRuns(long valuesAddress, int from, int count) {
        long mask = ~(-1L << (8 * valueBytes));
        long address = nextRunAddress;
        long maxValue = upperBound;
        int decodedCount = from;
        for (long lastHeaderAddress = endAddress - 1 - valueBytes;
                address <= lastHeaderAddress;
                address += 1 + valueBytes) {
            long word = Memory.getLong(address, 0);
            int repeatCount = (int) word >>> 1 & 0x3F;
            if ((word & 0x81) != 0 || repeatCount >= count - decodedCount) {
                break;
            }
            long value = word >>> 8 & mask;
            maxValue = Math.max(maxValue, value);
            fill((int) value, valuesAddress + 4L * decodedCount, repeatCount);
            decodedCount += repeatCount;
        }
        nextRunAddress = address;
        upperBound = maxValue;
        return decodedCount;
    }

    private static void fill(int value, long valuesAddress, int count) {
        long pair = Integer.toUnsignedLong(value) * 0x1_0000_0001L;
        long address = valuesAddress;
        do {
            Int128.set(address, 0, pair, pair);
            Int128.set(address, 1, pair, pair);
            address += 32;
        } while (address < valuesAddress + 4L * count);
    }

    /**
     * Unpacks four values from each load, and stores them as two words of two 32-bit lanes. A lane that reaches
     * {@link #valueLimit} carries into its sign bit when the bias is added.
     */
    private int unpackQuads(long valuesAddress, int count) {
        int width = bitWidth;
        long lowMask = (1L << width) - 1;
        long highMask = lowMask << 32;
        long bias = ((1L << 31) - valueLimit) * 0x1_0000_0001L;
        long runAddress = packedAddress;
        long bitOffset = (long) runPosition * width;
        long biasedBits = 0;
        for (int quad = 0; quad < count >>> 2; quad++, bitOffset += 4L * width) {
            long word = Memory.readLong(runAddress, (int) (bitOffset >>> 3)) >>> (bitOffset & 7);
            long firstPair = (word & lowMask) | (word << (32 - width) & highMask);
            word >>>= 2 * width;
            long secondPair = (word & lowMask) | (word << (32 - width) & highMask);
            Int128.set(valuesAddress, quad, firstPair, secondPair);
            biasedBits |= (firstPair + bias) | (secondPair + bias);
        }
        if ((biasedBits & LANE_SIGN_BITS) != 0) {
            upperBound = Math.max(upperBound, valueLimit);
        }
        runPosition += count;
        return count;
    }

    private int unpack(long valuesAddress, int count) {
        long maxValue = upperBound;
        for (int i = 0; i < count; i++) {
            long value = unpack(runPosition + i);
            Memory.setInt(valuesAddress, i, (int) value);
            maxValue = Math.max(maxValue, value);
        }
        upperBound = maxValue;
        runPosition += count;
        return count;
    }

    @Override
    public void skip(int count) {
        for (int remaining = count; remaining > 0; ) {
            int stepCount = getAvailableInRun(remaining);
            runPosition += stepCount;
            remaining -= stepCount;
        }
    }

    @Override
    public Column.Flat select(int count, long indicesAddress, int selectedCount, ArenaAllocator arena) {
        if (selectedCount > count / SPARSE_SELECTION_RATIO || hasShortRuns) {
            return ValueDecoder.super.select(count, indicesAddress, selectedCount, arena);
        }
        long valuesAddress = SelectionVectors.allocate(selectedCount, arena);
        long maxValue = 0;
        int runCount = 0;
        for (int decodedCount = 0, k = 0; decodedCount < count; runCount++) {
            int runEnd = decodedCount + getAvailableInRun(count - decodedCount);
            for (int index; k < selectedCount && (index = Memory.getInt(indicesAddress, k)) < runEnd; k++) {
                long value = packedAddress == 0 ? repeatedValue : unpack(runPosition + index - decodedCount);
                Memory.setInt(valuesAddress, k, (int) value);
                maxValue = Math.max(maxValue, value);
            }
            runPosition += runEnd - decodedCount;
            decodedCount = runEnd;
        }
        hasShortRuns = runCount > 2 + count / SHORT_RUN_LENGTH;
        upperBound = Math.max(upperBound, maxValue);
        return new Column.Flat(PhysicalType.I32, valuesAddress, 0);
    }

    /** Values of one bit, as a bitmap. */
    public long readBitmap(int count, ArenaAllocator arena) {
        BitmapWriter bitmap = new BitmapWriter(Bitmaps.allocate(count, arena));
        for (int decodedCount = 0; decodedCount < count; ) {
            int stepCount = Math.min(getAvailableInRun(count - decodedCount), 56);
            long word = packedAddress == 0
                    ? -(repeatedValue & 1)
                    : Memory.readLong(packedAddress, runPosition >>> 3) >>> (runPosition & 7);
            bitmap.append(word & ~(-1L << stepCount), stepCount);
            runPosition += stepCount;
            decodedCount += stepCount;
        }
        return bitmap.finish();
    }

    /** Like {@link #readBitmap}, but 0 for one run of ones, which the levels of a page without nulls usually are. */
    public long readValidity(int count, ArenaAllocator arena) {
        return count == 0 || (getAvailableInRun(count) == count && packedAddress == 0 && repeatedValue == 1)
                ? 0
                : readBitmap(count, arena);
    }

    /** The first values, of up to 7 bits, as bytes. A group of eight is expanded to a word in three steps. */
    long readBytes(int count, ArenaAllocator arena) {
        long resultAddress = arena.allocate(count);
        long fourValueMask = ~(-1L << (4 * bitWidth));
        long twoValueMask = ~(-1L << (2 * bitWidth)) * 0x1_0000_0001L;
        long oneValueMask = ~(-1L << bitWidth) * 0x0001_0001_0001_0001L;
        for (int decodedCount = 0; decodedCount < count; ) {
            int stepCount = getAvailableInRun(count - decodedCount);
            for (int i = 0; packedAddress == 0 && i < stepCount; i += 8) {
                Memory.writeLong(resultAddress, decodedCount + i, (repeatedValue & 0x7F) * LevelDecoder.LOW_BITS);
            }
            for (int i = 0, byteOffset = 0; packedAddress != 0 && i < stepCount; i += 8, byteOffset += bitWidth) {
                long word = Memory.readLong(packedAddress, byteOffset);
                word = (word & fourValueMask) | (word >>> (4 * bitWidth) & fourValueMask) << 32;
                word = (word & twoValueMask) | (word >>> (2 * bitWidth) & twoValueMask) << 16;
                Memory.writeLong(
                        resultAddress,
                        decodedCount + i,
                        (word & oneValueMask) | (word >>> bitWidth & oneValueMask) << 8);
            }
            runPosition += stepCount;
            decodedCount += stepCount;
        }
        return resultAddress;
    }
}
