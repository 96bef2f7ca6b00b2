package dev.sheaf.columnar;

import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdUtf8Validator;

/** Operations on off-heap UTF-8. For invalid UTF-8 the result is unspecified, but stays within the string's bounds. */
public final class Utf8 {
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
    private static final long LOW_BITS = 0x0101_0101_0101_0101L;

    /** Validation returns to its faster loop for ASCII after this many bytes. */
    private static final int WORD_RUN_BYTES = 512;

    private Utf8() {}

    private static long readWord(long dataAddress, int offset, int length) {
        return Memory.readLong(dataAddress, offset) & StringViews.getLowBytesMask(Math.min(8, length - offset));
    }

    public static boolean isAscii(long dataAddress, int length) {
        long bits = readWord(dataAddress, length & -8, length);
        for (int w = 0; w < length >>> 3; w++) {
            bits |= Memory.getLong(dataAddress, w);
        }
        return (bits & HIGH_BITS) == 0;
    }

    public static int countCodePoints(long dataAddress, int length) {
        int continuationCount = 0;
        for (int offset = 0; offset < length; offset += 8) {
            long word = readWord(dataAddress, offset, length);
            continuationCount += (int) (((word >>> 7 & ~word >>> 6 & LOW_BITS) * LOW_BITS) >>> 56);
        }
        return length - continuationCount;
    }

    /** The offset that is {@code count} code points after {@code from}, or the end. */
    public static int advance(long dataAddress, int length, int from, long count) {
        int offset = from;
        long remaining = count;
        for (;
                remaining > 0 && offset < length && (readWord(dataAddress, offset, length) & HIGH_BITS) == 0;
                remaining -= 8) {
            offset += (int) Math.min(remaining, 8);
        }
        for (; remaining > 0 && offset < length; remaining--) {
            do {
                offset++;
            } while (offset < length && (Memory.getByte(dataAddress, offset) & 0xC0) == 0x80);
        }
        return Math.min(offset, length);
    }

    /** The start of the code point that ends at {@code end}, but not before {@code start}. */
    public static int findPreviousCodePointOffset(long dataAddress, int start, int end) {
        int offset = end - 1;
        while (offset > start && (Memory.getByte(dataAddress, offset) & 0xC0) == 0x80) {
            offset--;
        }
        return offset;
    }

    /** Writes the text in upper or lower case and returns the output length, which is at most {@code 2 * length}. */
    public static int changeCase(long dataAddress, int length, long outputAddress, boolean toUpperCase) {
        long rangeStartBias = LOW_BITS * (0x80 - (toUpperCase ? 'a' : 'A'));
        long rangeEndBias = LOW_BITS * (0x7F - (toUpperCase ? 'z' : 'Z'));
        char[] twoByteTable = toUpperCase ? CaseMappings.UPPER : CaseMappings.LOWER;
        int outputLength = 0;
        for (int offset = 0; offset < length; ) {
            long word = readWord(dataAddress, offset, length);
            int asciiLength = Math.min(Long.numberOfTrailingZeros(word & HIGH_BITS) >>> 3, length - offset);
            if (asciiLength > 0) {
                Memory.writeLong(
                        outputAddress,
                        outputLength,
                        word ^ ((word + rangeStartBias) & ~(word + rangeEndBias) & HIGH_BITS) >>> 2);
                offset += asciiLength;
                outputLength += asciiLength;
            } else if (length - offset >= 2 && (word & 0xC0E0) == 0x80C0 && twoByteTable[decodeTwoBytes(word)] != 0) {
                for (int remaining = Math.min(length - offset, 8) / 2;
                        remaining > 0 && (word & 0xC0E0) == 0x80C0 && twoByteTable[decodeTwoBytes(word)] != 0;
                        remaining--, word >>>= 16) {
                    outputLength += writeWord(outputAddress, outputLength, twoByteTable[decodeTwoBytes(word)], 2);
                    offset += 2;
                }
            } else {
                int sequenceLength =
                        Math.min(Math.clamp(Integer.numberOfLeadingZeros(~(int) word << 24), 1, 4), length - offset);
                outputLength += sequenceLength == 1
                        ? writeWord(outputAddress, outputLength, word, 1)
                        : encode(
                                outputAddress,
                                outputLength,
                                CaseMappings.mapCase(decode(word, sequenceLength), toUpperCase));
                offset += sequenceLength;
            }
        }
        return outputLength;
    }

    private static int decodeTwoBytes(long word) {
        return ((int) word & 0x1F) << 6 | ((int) word >>> 8 & 0x3F);
    }

    /** Decodes the sequence of {@code sequenceLength} bytes in the low bytes of {@code word}. */
    public static int decode(long word, int sequenceLength) {
        int codePoint = (int) word & (0x7F >> sequenceLength);
        for (int i = 1; i < sequenceLength; i++) {
            codePoint = codePoint << 6 | ((int) (word >>> (8 * i)) & 0x3F);
        }
        return codePoint;
    }

    /** The first code point, or -1. */
    public static int getFirstCodePoint(long dataAddress, int length) {
        int sequenceLength = advance(dataAddress, length, 0, 1);
        return sequenceLength == 0
                ? -1
                : sequenceLength == 1
                        ? Memory.getByte(dataAddress, 0) & 0xFF
                        : decode(Memory.getLong(dataAddress, 0), Math.min(sequenceLength, 4));
    }

    public static int encode(long outputAddress, int offset, int codePoint) {
        int sequenceLength = codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
        long word = sequenceLength == 1
                ? codePoint
                : (0xF00 >> sequenceLength & 0xFF) | codePoint >> (6 * (sequenceLength - 1));
        for (int i = 1; i < sequenceLength; i++) {
            word |= (0x80L | (codePoint >> (6 * (sequenceLength - 1 - i)) & 0x3F)) << (8 * i);
        }
        return writeWord(outputAddress, offset, word, sequenceLength);
    }

    private static int writeWord(long outputAddress, int offset, long word, int sequenceLength) {
        Memory.writeLong(outputAddress, offset, word);
        return sequenceLength;
    }

    /** The offset of the first invalid sequence in {@code [from, to)}, or -1. */
    public static int findInvalidOffset(long dataAddress, int from, int to) {
        // Short values skip shouldVectorize, which writes a counter that all threads share.
        if (to - from < 64 || !SimdSupport.shouldVectorize((to - from) / 8)) {
            return findInvalidOffsetScalar(dataAddress, from, to);
        }
        // The SIMD validator reads three bytes before its start, and may stop inside a sequence.
        int prefixEnd = advance(dataAddress, to, from, 3);
        int invalidOffset = findInvalidOffsetScalar(dataAddress, from, prefixEnd);
        int validatedEnd = SimdUtf8Validator.skipValid(dataAddress, prefixEnd, to);
        return invalidOffset >= 0
                ? invalidOffset
                : findInvalidOffsetScalar(
                        dataAddress,
                        findPreviousCodePointOffset(dataAddress, prefixEnd, Math.max(validatedEnd, prefixEnd + 1)),
                        to);
    }

    private static int findInvalidOffsetScalar(long dataAddress, int from, int to) {
        for (int offset = from; offset < to; ) {
            long word = Memory.readLong(dataAddress, offset);
            if (((word
                                    | Memory.readLong(dataAddress, offset + 8)
                                    | Memory.readLong(dataAddress, offset + 16)
                                    | Memory.readLong(dataAddress, offset + 24))
                            & HIGH_BITS)
                    == 0) {
                offset += 32;
                continue;
            }
            int validEnd = skipValidWords(dataAddress, offset, offset + Math.min(to - offset, WORD_RUN_BYTES));
            if (validEnd > offset) {
                offset = validEnd;
                continue;
            }
            int sequenceLength = (word & 0x80) == 0
                    ? Long.numberOfTrailingZeros(word & HIGH_BITS) >>> 3
                    : getSequenceLength((int) word);
            if (sequenceLength == 0 || ((word & 0x80) != 0 && offset + sequenceLength > to)) {
                return offset;
            }
            offset += sequenceLength;
        }
        return -1;
    }

    /**
     * Validates sequences of up to three bytes a word at a time, without a branch for each sequence. Returns a code point
     * boundary up to which the text is valid: {@code to}, or one near an invalid, truncated or four-byte sequence.
     */
    private static int skipValidWords(long dataAddress, int from, int to) {
        // Each mask has the high bit of the bytes that it selects. This one selects continuations due in the next word.
        long carry = 0;
        int offset = from;
        for (; offset < to; offset += Long.BYTES) {
            long word = readWord(dataAddress, offset, to);
            long leads = word & word << 1 & HIGH_BITS;
            long longLeads = leads & word << 2;
            long continuations = word & ~(word << 1) & HIGH_BITS;
            long errors = (continuations ^ (carry | leads << 8 | longLeads << 16))
                    | (leads & ~longLeads & findZeroBytes(word & 0x1E * LOW_BITS));
            if (longLeads != 0) {
                // After E0, a second byte below A0 is overlong. After ED, any other encodes a surrogate.
                long upperSecondBytes = Memory.readLong(dataAddress, offset + 1) << 2;
                long nibbles = word & 0x0F * LOW_BITS;
                errors |= longLeads
                        & (word << 3
                                | (findZeroBytes(nibbles) & ~upperSecondBytes)
                                | (findZeroBytes(nibbles ^ 0x0D * LOW_BITS) & upperSecondBytes));
            }
            if (errors != 0) {
                break;
            }
            carry = leads >>> 56 | longLeads >>> 48;
        }
        return carry == 0 ? Math.min(offset, to) : findPreviousCodePointOffset(dataAddress, from, offset);
    }

    /** Sets the high bit of exactly the zero bytes of {@code word}, whose bytes are below 0x80. Other bits are arbitrary. */
    private static long findZeroBytes(long word) {
        return ~(word + 0x7F * LOW_BITS);
    }

    /**
     * The length of the multi-byte sequence in the low bytes of {@code word}, or 0 if it is invalid by table 3-7 of the
     * Unicode standard.
     */
    public static int getSequenceLength(int word) {
        if ((word & 0xC0E0) == 0x80C0) {
            return (word & 0x1E) != 0 ? 2 : 0;
        }
        if ((word & 0xC0_C0F0) == 0x80_80E0) {
            return (word & 0x200F) != 0 && (word & 0x200F) != 0x200D ? 3 : 0;
        }
        int plane = (word & 7) << 2 | (word >>> 12 & 3);
        return (word & 0xC0C0_C0F8) == 0x8080_80F0 && plane >= 1 && plane <= 16 ? 4 : 0;
    }

    /** Maps each two-byte code point to the UTF-8 bytes of its other case, or to 0 if those are not two bytes long. */
    private static final class CaseMappings {
        static final char[] LOWER = buildTable(false);
        static final char[] UPPER = buildTable(true);

        private static char[] buildTable(boolean toUpperCase) {
            char[] table = new char[0x800];
            for (int codePoint = 0x80; codePoint < table.length; codePoint++) {
                int mapped = mapCase(codePoint, toUpperCase);
                table[codePoint] =
                        (char) (mapped < 0x80 || mapped >= 0x800 ? 0 : 0x80C0 | mapped >> 6 | (mapped & 0x3F) << 8);
            }
            return table;
        }

        static int mapCase(int codePoint, boolean toUpperCase) {
            return !toUpperCase
                    ? Character.toLowerCase(codePoint)
                    : codePoint == 'ß' ? 'ẞ' : Character.toUpperCase(codePoint);
        }
    }
}
