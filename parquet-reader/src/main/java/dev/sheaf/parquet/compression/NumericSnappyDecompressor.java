package dev.sheaf.parquet.compression;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.filesystem.CorruptFileException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * A Snappy decoder optimized for pages of PLAIN numbers. They compress to alternating short literals (the low bytes)
 * and short copies (the high bytes), and a general decoder is bound by the load latency from one tag to the next. This
 * one extracts both tags from a single load, which makes it nearly twice as fast on such pages. It also decodes any
 * other Snappy input.
 */
final class NumericSnappyDecompressor {
    private static final int NOT_SHORT_COPY = 0xFF;

    /** For each tag of a copy with a one- or two-byte offset: its length, a mask of its offset's bytes, and the offset's high bits. */
    private static final MemorySegment COPY_LENGTHS =
            buildTable(tag -> (tag & 3) == 1 ? (tag >> 2 & 7) + 4 : (tag & 3) == 2 ? (tag >> 2) + 1 : NOT_SHORT_COPY);

    private static final MemorySegment OFFSET_MASKS =
            buildTable(tag -> (tag & 3) == 1 ? 0xFF : (tag & 3) == 2 ? 0xFFFF : 0);
    private static final MemorySegment OFFSET_HIGH_BITS = buildTable(tag -> (tag & 3) == 1 ? tag >> 5 << 8 : 0);

    /** The input bytes left to the general loop after {@link #decodeRepeatedTags} has repeatedly failed early. */
    private static final int BACKOFF_BYTES = 4 << 10;

    private final long inputEndAddress;
    private final long outputStartAddress;
    private final long outputEndAddress;
    private long readAddress;
    private long writeAddress;
    private int missCount;

    private NumericSnappyDecompressor(long inputAddress, int inputSize, long outputAddress, int outputSize) {
        readAddress = inputAddress;
        inputEndAddress = inputAddress + inputSize;
        writeAddress = outputAddress;
        outputStartAddress = outputAddress;
        outputEndAddress = outputAddress + outputSize;
    }

    /** Off-heap, where a lookup is one instruction. */
    private static MemorySegment buildTable(IntUnaryOperator entries) {
        return Arena.global()
                .allocateFrom(
                        ValueLayout.JAVA_LONG,
                        IntStream.range(0, 256).map(entries).asLongStream().toArray());
    }

    private static long getTableEntry(MemorySegment table, long copyWord) {
        return table.get(ValueLayout.JAVA_LONG_UNALIGNED, (copyWord & 0xFF) << 3);
    }

    private static long getCopyOffset(long copyWord) {
        return (copyWord >>> 8 & getTableEntry(OFFSET_MASKS, copyWord)) | getTableEntry(OFFSET_HIGH_BITS, copyWord);
    }

    /** Whether a word starts with a literal of up to four bytes. */
    private static boolean isShortLiteral(long word) {
        return (word & 0xF3) == 0;
    }

    private static long getLiteralLength(long word) {
        return (word + 4) >>> 2 & 7;
    }

    /** Twice the tag is eight times the literal's extra bytes, in the six bits that a shift looks at. */
    private static long skipLiteral(long word) {
        return word >>> 16 >>> ((int) word << 1);
    }

    /** Decodes the elements after the length prefix, and returns the bytes produced. It may use both buffers' padding. */
    @NoInline
    static long decode(long inputAddress, int inputSize, long outputAddress, int outputSize) {
        NumericSnappyDecompressor decoder =
                new NumericSnappyDecompressor(inputAddress, inputSize, outputAddress, outputSize);
        for (long retryAddress = inputAddress; decoder.readAddress < decoder.inputEndAddress; ) {
            if (decoder.readAddress >= retryAddress) {
                retryAddress = decoder.decodeRepeatedTags();
            }
            decoder.decodeShortElements(Math.min(retryAddress, decoder.inputEndAddress - 16));
            if (decoder.readAddress < Math.min(retryAddress, decoder.inputEndAddress)) {
                decoder.decodeElement();
            }
        }
        return decoder.writeAddress - outputAddress;
    }

    /**
     * Each word of ascending keys or timestamps is a few literal bytes plus a copy from the previous word, with
     * identical tags, so there is no dependency between tags. Returns the input address at which to try this again.
     */
    private long decodeRepeatedTags() {
        long word = Memory.getLong(readAddress, 0);
        int literalBytes = ((int) word >>> 2 & 3) + 1;
        long copyMask = -1L << (8 * literalBytes);
        long tagMask = 0xFF | 0xFFFFL << (8 + 8 * literalBytes);
        long expectedTags =
                (literalBytes - 1L) << 2 | (8L << 8 | (4 - literalBytes) << 2 | 1) << (8 + 8 * literalBytes);
        int maxWordCount = writeAddress - outputStartAddress < 8
                ? 0
                : (int) Math.min((inputEndAddress - readAddress) / 8, (outputEndAddress - writeAddress) / 8);
        int wordCount = 0;
        long inputAddress = readAddress;
        long outputAddress = writeAddress;
        for (long highBytes = maxWordCount == 0 ? 0 : Memory.getLong(outputAddress - 8, 0) & copyMask;
                wordCount < maxWordCount;
                wordCount++, inputAddress += literalBytes + 3) {
            word = Memory.getLong(inputAddress, 0);
            if ((word & tagMask) != expectedTags) {
                break;
            }
            Memory.setLong(outputAddress, wordCount, highBytes | (word >>> 8 & ~copyMask));
        }
        readAddress = inputAddress;
        writeAddress = outputAddress + 8L * wordCount;
        missCount = wordCount >= 8 ? 0 : missCount + 1;
        return readAddress + (missCount < 4 ? 1 : BACKOFF_BYTES);
    }

    /** Stops before the first element that is not short, or at a limit well before the end of the input. */
    private void decodeShortElements(long inputLimitAddress) {
        long inputAddress = readAddress;
        long outputAddress = writeAddress;
        for (long startAddress = outputStartAddress, outputLimitAddress = outputEndAddress - 8;
                inputAddress < inputLimitAddress && outputAddress < outputLimitAddress; ) {
            // The hot loop: pairs of a short literal and a copy of up to 8 bytes.
            for (int remainingPairs = (int) Math.min(
                            (inputLimitAddress - inputAddress - 1) >> 3, (outputLimitAddress - outputAddress) >> 4);
                    remainingPairs > 0;
                    remainingPairs--) {
                long word = Memory.longAt(inputAddress);
                long copyWord = skipLiteral(word);
                long copyTargetAddress = outputAddress + getLiteralLength(word);
                long length = getTableEntry(COPY_LENGTHS, copyWord);
                long offset = getCopyOffset(copyWord);
                if (!isShortLiteral(word) || length > 8 || offset < 8 || copyTargetAddress - offset < startAddress) {
                    break;
                }
                Memory.setLong(outputAddress, 0, word >>> 8);
                Memory.setLong(copyTargetAddress, 0, Memory.getLong(copyTargetAddress - offset, 0));
                outputAddress = copyTargetAddress + length;
                inputAddress = inputAddress + ((word + 12) >>> 2 & 7) + (copyWord & 3);
            }
            long word = Memory.longAt(inputAddress);
            if (isShortLiteral(word)) {
                Memory.setLong(outputAddress, 0, word >>> 8);
                outputAddress += getLiteralLength(word);
                inputAddress += getLiteralLength(word) + 1;
                word = skipLiteral(word);
            } else if ((word & 0xE3) == 0) {
                // A literal of five to eight bytes, such as the first of a run of one wide value.
                long literalLength = (word >>> 2 & 7) + 1;
                Memory.setLong(outputAddress, 0, Memory.longAt(inputAddress + 1));
                outputAddress += literalLength;
                inputAddress += literalLength + 1;
                word = Memory.longAt(inputAddress);
            }
            long length = getTableEntry(COPY_LENGTHS, word);
            long offset = getCopyOffset(word);
            long sourceAddress = outputAddress - offset;
            if (sourceAddress < startAddress || (offset < length && offset != 8)) {
                break;
            }
            long firstWord = Memory.getLong(sourceAddress, 0);
            Memory.setLong(outputAddress, 0, firstWord);
            if (length > 8) {
                if (offset == 8 && length != NOT_SHORT_COPY) {
                    // A run of one value, as in a sorted column.
                    repeatWord(firstWord, outputAddress);
                } else if (length > 16) {
                    break;
                } else {
                    Memory.setLong(outputAddress, 1, Memory.getLong(sourceAddress, 1));
                }
            }
            inputAddress = inputAddress + 1 + (word & 3);
            outputAddress += length;
        }
        readAddress = inputAddress;
        writeAddress = outputAddress;
    }

    private void decodeElement() {
        long word = Memory.getLong(readAddress, 0);
        int elementType = (int) word & 3;
        int tagPayload = (int) word >>> 2 & 63;
        if (elementType == 0) {
            int lengthBytes = Math.max(tagPayload - 59, 0);
            long length = 1 + (lengthBytes == 0 ? tagPayload : word >>> 8 & StringViews.getLowBytesMask(lengthBytes));
            readAddress += 1 + lengthBytes + length;
            checkBounds(length, true);
            if (length > 64) {
                Memory.copy(readAddress - length, writeAddress, length);
            } else {
                Memory.copyPadded(readAddress - length, writeAddress, (int) length);
            }
            writeAddress += length;
        } else {
            int offsetBytes = elementType == 3 ? 4 : elementType;
            int length = elementType == 1 ? (tagPayload & 7) + 4 : tagPayload + 1;
            long offset = (word >>> 8 & StringViews.getLowBytesMask(offsetBytes))
                    | (elementType == 1 ? tagPayload >>> 3 << 8 : 0);
            readAddress += 1 + offsetBytes;
            checkBounds(length, offset > 0 && offset <= writeAddress - outputStartAddress);
            copyOverlapping(writeAddress - offset, writeAddress, length);
            writeAddress += length;
        }
    }

    private void checkBounds(long length, boolean isOffsetValid) {
        if (!isOffsetValid || readAddress > inputEndAddress || length > outputEndAddress - writeAddress) {
            throw createElementError(length, isOffsetValid);
        }
    }

    private CorruptFileException createElementError(long length, boolean isOffsetValid) {
        return new CorruptFileException(
                "Snappy element of length " + length + " at output offset " + (writeAddress - outputStartAddress)
                        + (isOffsetValid ? " exceeds the input or the output" : " has an invalid copy offset"));
    }

    /** Fills the 64 bytes of the longest copy. */
    private static void repeatWord(long word, long targetAddress) {
        for (int i = 1; i < 8; i++) {
            Memory.setLong(targetAddress, i, word);
        }
    }

    /** A copy may overlap its source, and then repeats it. */
    private static void copyOverlapping(long sourceAddress, long targetAddress, int length) {

        long step = Math.min(targetAddress - sourceAddress, 8);
        for (long copiedBytes = 0; copiedBytes < length; copiedBytes += step) {
            Memory.setLong(targetAddress + copiedBytes, 0, Memory.getLong(sourceAddress + copiedBytes, 0));
        }
    }
}
