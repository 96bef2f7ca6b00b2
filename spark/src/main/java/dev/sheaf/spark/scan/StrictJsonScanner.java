package dev.sheaf.spark.scan;

import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import java.util.HexFormat;

/**
 * A cursor over one line of JSON, in exactly the grammar of RFC 8259. A method that returns false has met other text, and
 * leaves the cursor anywhere. The zero byte after the line is in no token, so it ends every loop.
 */
final class StrictJsonScanner {
    // These are below Jackson's default limits.
    private static final int MAX_DEPTH = 200;
    private static final int MAX_NUMBER_BYTES = 100;
    private static final int MAX_KEY_BYTES = 10_000;

    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final int NULL_BYTES = 0x6C6C_756E;
    private static final int TRUE_BYTES = 0x6575_7274;
    private static final int FALSE_SUFFIX_BYTES = 0x6573_6C61;

    private final ArenaAllocator arena;
    private long lineAddress;
    private int position;
    private long textAddress;
    private int textLength;

    StrictJsonScanner(ArenaAllocator arena) {
        this.arena = arena;
    }

    void startLine(long newLineAddress) {
        lineAddress = newLineAddress;
        position = 0;
    }

    int getPosition() {
        return position;
    }

    /** The bytes from {@code start} up to the cursor. */
    byte[] copyBytes(int start) {
        return Memory.toArray(lineAddress + start, position - start);
    }

    /** The address of the last scalar's text. A string's is unescaped, and has no quotes. */
    long getTextAddress() {
        return textAddress;
    }

    int getTextLength() {
        return textLength;
    }

    /** Skips white space, and returns the next byte. */
    int peek() {
        int next = Memory.getByte(lineAddress, position);
        while (next <= ' ' && (next == ' ' || next == '\t' || next == '\r' || next == '\n')) {
            next = Memory.getByte(lineAddress, ++position);
        }
        return next;
    }

    boolean accept(char expected) {
        boolean found = peek() == expected;
        position += found ? 1 : 0;
        return found;
    }

    boolean acceptNull() {
        boolean found = peek() == 'n' && Memory.readInt(lineAddress, position) == NULL_BYTES;
        position += found ? Integer.BYTES : 0;
        return found;
    }

    /** Consumes a key and its colon. */
    boolean readKey() {
        return peek() == '"' && readString() && textLength <= MAX_KEY_BYTES && accept(':');
    }

    /** Consumes a string, a number or a boolean, which starts at the cursor. */
    boolean readScalar() {
        int first = Memory.getByte(lineAddress, position);
        if (first == '"') {
            return readString();
        }
        int start = position;
        boolean isValid;
        if (first == 't' || first == 'f') {
            position += first == 't' ? 4 : 5;
            isValid = Memory.readInt(lineAddress, position - 4) == (first == 't' ? TRUE_BYTES : FALSE_SUFFIX_BYTES);
        } else {
            isValid = skipNumber() && position - start <= MAX_NUMBER_BYTES;
        }
        textAddress = lineAddress + start;
        textLength = position - start;
        return isValid;
    }

    private boolean skipNumber() {
        skipByte('-');
        if (!(skipByte('0') || skipDigits()) || (skipByte('.') && !skipDigits())) {
            return false;
        }
        if (skipByte('e') || skipByte('E')) {
            var _ = skipByte('+') || skipByte('-');
            return skipDigits();
        }
        return true;
    }

    private boolean skipByte(char expected) {
        boolean found = Memory.getByte(lineAddress, position) == expected;
        position += found ? 1 : 0;
        return found;
    }

    private boolean skipDigits() {
        int start = position;
        long nonDigitBits;
        do {
            long digits = Memory.readLong(lineAddress, position) ^ ONES * '0';
            nonDigitBits = ((digits + ONES * 0x76) | digits) & ONES << 7;
            position += Long.numberOfTrailingZeros(nonDigitBits) >>> 3;
        } while (nonDigitBits == 0);
        return position > start;
    }

    private boolean readString() {
        int start = position + 1;
        int end = findSpecialByte(start);
        if (Memory.getByte(lineAddress, end) != '"') {
            return readEscapedString(start, end);
        }
        textAddress = lineAddress + start;
        textLength = end - start;
        position = end + 1;
        return true;
    }

    /** Returns the position of the next quote, backslash or control character. */
    private int findSpecialByte(int from) {
        for (int offset = from; ; offset += Long.BYTES) {
            long word = Memory.readLong(lineAddress, offset);
            long matchBits = (((word ^ ONES * '"') - ONES) | ((word ^ ONES * '\\') - ONES) | (word - ONES * ' '))
                    & ~word
                    & ONES << 7;
            if (matchBits != 0) {
                return offset + (Long.numberOfTrailingZeros(matchBits) >>> 3);
            }
        }
    }

    private boolean readEscapedString(int start, int firstEscape) {
        int end = firstEscape;
        while (Memory.getByte(lineAddress, end) == '\\' && Memory.getByte(lineAddress, end + 1) != 0) {
            end = findSpecialByte(end + 2);
        }
        if (Memory.getByte(lineAddress, end) != '"') {
            return false;
        }
        textAddress = arena.allocatePacked(end - start + (long) Long.BYTES);
        textLength = 0;
        for (position = start; position < end; ) {
            int runEnd = findSpecialByte(position);
            Memory.copy(lineAddress + position, textAddress + textLength, runEnd - position);
            textLength += runEnd - position;
            position = runEnd;
            if (position < end) {
                int codePoint = readEscape();
                if (codePoint < 0) {
                    return false;
                }
                textLength += Utf8.encode(textAddress, textLength, codePoint);
            }
        }
        position = end + 1;
        return true;
    }

    /** Returns -1 for an invalid escape sequence or an unpaired surrogate. */
    private int readEscape() {
        int index = "\"\\/bfnrt".indexOf(Memory.getByte(lineAddress, position + 1));
        if (index >= 0) {
            position += 2;
            return "\"\\/\b\f\n\r\t".charAt(index);
        }
        int unit = readCodeUnit();
        if (unit < 0 || !Character.isSurrogate((char) unit)) {
            return unit;
        }
        int low = readCodeUnit();
        return low >= 0 && Character.isSurrogatePair((char) unit, (char) low)
                ? Character.toCodePoint((char) unit, (char) low)
                : -1;
    }

    private int readCodeUnit() {
        if (!skipByte('\\') || !skipByte('u')) {
            return -1;
        }
        int unit = 0;
        for (int count = 0; count < 4; count++) {
            int digit = Memory.getByte(lineAddress, position++);
            if (!HexFormat.isHexDigit(digit)) {
                return -1;
            }
            unit = unit << 4 | HexFormat.fromHexDigit(digit);
        }
        return unit;
    }

    boolean skipValue(int depth) {
        int first = peek();
        if (first != '{' && first != '[') {
            return acceptNull() || readScalar();
        }
        position++;
        char closingBracket = first == '{' ? '}' : ']';
        if (accept(closingBracket)) {
            return true;
        }
        do {
            if (depth > MAX_DEPTH || (first == '{' && !readKey()) || !skipValue(depth + 1)) {
                return false;
            }
        } while (accept(','));
        return accept(closingBracket);
    }
}
