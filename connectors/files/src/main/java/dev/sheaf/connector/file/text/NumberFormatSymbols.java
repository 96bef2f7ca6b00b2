package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.cast.NumberCodec;

/**
 * A decimal separator and an optional thousands separator. A no-break space or an apostrophe is always a thousands
 * separator, and an ASCII space is one in a number with a fraction.
 *
 * @param thousandsSeparator 0 for none
 * @param singleSeparator whether a number with two separators is rejected
 */
record NumberFormatSymbols(byte decimalSeparator, byte thousandsSeparator, boolean singleSeparator)
        implements FieldParser.TextNormalizer {
    /** The UTF-8 encodings of U+00A0, U+202F, U+2009, U+2019 and U+2212, little-endian. */
    private static final int NO_BREAK_SPACE = 0xA0C2;

    private static final int NARROW_NO_BREAK_SPACE = 0xAF80E2;
    private static final int THIN_SPACE = 0x8980E2;
    private static final int TYPOGRAPHIC_APOSTROPHE = 0x9980E2;
    private static final int MINUS_SIGN = 0x9288E2;

    NumberFormatSymbols(char decimalSeparator, char thousandsSeparator) {
        this((byte) decimalSeparator, (byte) thousandsSeparator, false);
    }

    /** A negative number may also start with U+2212, or, if it has a fraction, be in parentheses or end in a hyphen. */
    @Override
    public int normalize(long dataAddress, int length, long outputAddress) {
        byte last = Memory.getByte(dataAddress, length - 1);
        boolean parenthesized = last == ')' && Memory.getByte(dataAddress, 0) == '(';
        int suffixLength = parenthesized || last == '-' ? 1 : 0;
        int prefixLength =
                parenthesized ? 1 : length > 3 && (Memory.getInt(dataAddress, 0) & 0xFF_FFFF) == MINUS_SIGN ? 3 : 0;
        if (prefixLength + suffixLength == 0) {
            return removeSeparators(dataAddress, length, outputAddress);
        }
        int digitsLength = length - prefixLength - suffixLength;
        int outputLength = digitsLength > 0 && Character.isDigit(Memory.getByte(dataAddress, prefixLength))
                ? removeSeparators(dataAddress + prefixLength, digitsLength, outputAddress + 1)
                : -1;
        Memory.setByte(outputAddress, 0, (byte) '-');
        return outputLength < 0
                        || (suffixLength > 0
                                && NumberCodec.findDecimalPoint(outputAddress + 1, outputLength) == outputLength)
                ? -1
                : outputLength + 1;
    }

    private int removeSeparators(long dataAddress, int length, long outputAddress) {
        int outputLength = 0;
        int digitCount = 0;
        int separatorCount = 0;
        boolean requiresFraction = false;
        int position = 0;
        while (position < length && Memory.getByte(dataAddress, position) != decimalSeparator) {
            byte next = Memory.getByte(dataAddress, position);
            if ((next >= '0' && next <= '9') || (position == 0 && (next == '-' || next == '+'))) {
                Memory.setByte(outputAddress, outputLength++, next);
                digitCount += next >= '0' ? 1 : 0;
                position++;
                continue;
            }
            int separatorLength = getSeparatorLength(dataAddress + position);
            if (separatorLength == 0 && separatorCount == 0) {
                // An exponent, or a word such as nan: the parser decides.
                return copyWithoutSeparators(dataAddress, length, outputAddress);
            }
            if (separatorLength == 0
                    || (separatorCount > 0
                            ? digitCount != 3
                            : digitCount < 1
                                    || digitCount > 3
                                    || Memory.getByte(dataAddress, position - digitCount) == '0')) {
                return -1;
            }
            requiresFraction |= next == ' ' && thousandsSeparator != ' ';
            separatorCount++;
            digitCount = 0;
            position += separatorLength;
        }
        if ((separatorCount > 0 && digitCount != 3)
                || (position == length ? requiresFraction && separatorCount > 0 : singleSeparator && separatorCount > 0)
                || (singleSeparator && separatorCount > 1)) {
            return -1;
        }
        if (position < length) {
            Memory.copyPadded(dataAddress + position, outputAddress + outputLength, length - position);
            Memory.setByte(outputAddress, outputLength, (byte) '.');
        }
        return outputLength + length - position;
    }

    private int getSeparatorLength(long address) {
        int word = Memory.getInt(address, 0) & 0xFF_FFFF;
        byte first = (byte) word;
        if ((first == thousandsSeparator && first != 0) || first == ' ' || first == '\'') {
            return 1;
        }
        if ((word & 0xFFFF) == NO_BREAK_SPACE) {
            return 2;
        }
        return word == NARROW_NO_BREAK_SPACE || word == THIN_SPACE || word == TYPOGRAPHIC_APOSTROPHE ? 3 : 0;
    }

    private int copyWithoutSeparators(long dataAddress, int length, long outputAddress) {
        for (int index = 0; index < length; index++) {
            if (Memory.getByte(dataAddress, index) == '.' && decimalSeparator != '.') {
                return -1;
            }
        }
        Memory.copyPadded(dataAddress, outputAddress, length);
        return length;
    }
}
