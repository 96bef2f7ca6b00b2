package dev.sheaf.expression.cast;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * A cursor over JSON text, shared by the file reader and the JSON functions. As in DuckDB, it accepts NaN, Inf and
 * Infinity in any letter case, and a trailing comma.
 */
public abstract class JsonScanner {
    protected static final long ONES = 0x0101_0101_0101_0101L;
    static final int NULL_BYTES = 0x6C6C_756E;
    static final int TRUE_BYTES = 0x6575_7274;
    private static final Pattern KEYWORDS = Pattern.compile("true|false|null|-?(?i:nan|inf|infinity)");

    protected long dataAddress;
    protected int cursor;
    protected int end;

    private final int maxDepth;
    private final boolean checksNumbers;

    /** @param checksNumbers whether the digits of a skipped number are validated */
    protected JsonScanner(int maxDepth, boolean checksNumbers) {
        this.maxDepth = maxDepth;
        this.checksNumbers = checksNumbers;
    }

    /** The index of the closing quote of the string at the cursor. */
    protected abstract int findStringEnd();

    /** The index of the first backslash in {@code [from, to)}, or -1. */
    protected abstract int findFirstEscape(int from, int to);

    /** @param isLimitExceeded whether the text exceeds the depth limit, as opposed to being malformed */
    protected abstract SheafException createError(int position, String reason, boolean isLimitExceeded);

    public final int getPosition() {
        return cursor;
    }

    protected final String getText(int from, int to) {
        return new String(Memory.toArray(dataAddress + from, to - from), StandardCharsets.UTF_8);
    }

    /** The next non-whitespace byte, or 0 at the end of the input. */
    public final int peek() {
        for (; cursor < end; cursor++) {
            int next = Memory.getByte(dataAddress, cursor);
            if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t')) {
                return next;
            }
        }
        return 0;
    }

    public final void expect(char expected) {
        if (peek() != expected) {
            throw createUnexpectedTokenError("'" + expected + "'");
        }
        cursor++;
    }

    /** Consumes a key and its colon. */
    public final void skipKey() {
        requireKey();
        cursor = findStringEnd() + 1;
        expect(':');
    }

    /** Throws unless the next token is a key. */
    protected final void requireKey() {
        if (peek() != '"') {
            throw createUnexpectedTokenError("a key in quotes");
        }
    }

    protected final SheafException createUnexpectedTokenError(String expected) {
        return createSyntaxError("expected " + expected + ", but "
                + (cursor >= end
                        ? "the text ends"
                        : "found '" + getText(cursor, Math.min(cursor + 4, end)).substring(0, 1) + "'"));
    }

    public final SheafException createSyntaxError(String reason) {
        return createError(Math.min(cursor, end - 1), reason, false);
    }

    /**
     * Consumes an opening bracket, and returns whether the container has items. If it is empty, also consumes
     * {@code closer}.
     */
    public final boolean enterContainer(char closer, int depth) {
        if (depth >= maxDepth) {
            throw createError(cursor, "values nest more than " + maxDepth + " levels deep", true);
        }
        cursor++;
        return !acceptByte(closer);
    }

    /** Consumes a comma or {@code closer}, and returns whether another item follows. */
    public final boolean hasNextItem(char closer) {
        int next = peek();
        if (next != ',' && next != closer) {
            throw createUnexpectedTokenError("',' or '" + closer + "'");
        }
        cursor++;
        return next == ',' && !acceptByte(closer);
    }

    private boolean acceptByte(char expected) {
        boolean found = peek() == expected;
        cursor += found ? 1 : 0;
        return found;
    }

    /** Consumes {@code null}, if it is the next token. */
    public final boolean acceptNull() {
        boolean found = Memory.readInt(dataAddress, cursor) == NULL_BYTES && cursor + 4 <= end;
        cursor += found ? 4 : 0;
        return found;
    }

    /**
     * Consumes string content and writes its unescaped bytes to {@code outputAddress}. Returns their length, which is
     * at most {@code to - from}.
     */
    protected final int unescape(int from, int to, long outputAddress) {
        int length = 0;
        for (cursor = from; cursor < to; ) {
            int escape = findFirstEscape(cursor, to);
            int literalLength = (escape < 0 ? to : escape) - cursor;
            Memory.copyPadded(dataAddress + cursor, outputAddress + length, literalLength);
            length += literalLength;
            cursor += literalLength;
            if (escape >= 0) {
                int escapeIndex = "\"\\/bfnrtu".indexOf(Memory.getByte(dataAddress, cursor + 1));
                if (escapeIndex < 0) {
                    throw createSyntaxError("unknown escape sequence");
                }
                Memory.setByte(outputAddress, length, (byte) "\"\\/\b\f\n\r\tu".charAt(escapeIndex));
                length += escapeIndex < 8 ? 1 : Utf8.encode(outputAddress, length, readEscapedCodePoint(to));
                cursor += escapeIndex < 8 ? 2 : 0;
            }
        }
        return length;
    }

    /** Consumes one or two UTF-16 escapes. An unpaired surrogate is rejected, because UTF-8 cannot encode it. */
    private int readEscapedCodePoint(int to) {
        char first = readCodeUnit(cursor, to);
        boolean isSurrogatePair = Character.isHighSurrogate(first);
        char second = isSurrogatePair ? readCodeUnit(cursor + 6, to) : 0;
        if (Character.isSurrogate(first) && !Character.isSurrogatePair(first, second)) {
            throw createSyntaxError("unpaired surrogate in escape sequence");
        }
        cursor += isSurrogatePair ? 12 : 6;
        return isSurrogatePair ? Character.toCodePoint(first, second) : first;
    }

    private char readCodeUnit(int from, int to) {
        int value = parseCodeUnit(dataAddress, from, to);
        if (value < 0) {
            throw createSyntaxError("incomplete Unicode escape sequence");
        }
        return (char) value;
    }

    /** The value of the UTF-16 escape at {@code from}, or a negative number if there is none before {@code to}. */
    static int parseCodeUnit(long address, int from, int to) {
        int value = from + 6 <= to && Memory.getByte(address, from) == '\\' && Memory.getByte(address, from + 1) == 'u'
                ? 0
                : -1;
        for (int i = 2; i < 6 && value >= 0; i++) {
            value = value << 4 | Character.digit(Memory.getByte(address, from + i), 16);
        }
        return value;
    }

    /** The number of bytes in {@code word} before its first quote, backslash or control character. */
    static int countLiteralBytes(long word) {
        long quotes = word ^ ONES * '"';
        long backslashes = word ^ ONES * '\\';
        return Long.numberOfTrailingZeros(
                        ((word - ONES * ' ') | (quotes - ONES) | (backslashes - ONES)) & ~word & ONES << 7)
                >>> 3;
    }

    /** Consumes a number or keyword, which ends before a comma, a bracket or whitespace. */
    protected final void skipUnquotedToken() {
        int start = cursor;
        int index = start;
        long delimiterBits = findDelimiterBits(index);
        while (delimiterBits == 0 && index + 8 < end) {
            index += 8;
            delimiterBits = findDelimiterBits(index);
        }
        cursor = Math.min(index + (Long.numberOfTrailingZeros(delimiterBits) >>> 3), end);
        if (cursor == start) {
            throw createUnexpectedTokenError("a value");
        }
    }

    /** Tests eight bytes. The lowest set bit is in the first byte that ends a number or keyword. */
    private long findDelimiterBits(int index) {
        long word = Memory.readLong(dataAddress, index);
        long brackets = (word | ONES * 0x20) ^ ONES * '}';
        long commas = word ^ ONES * ',';
        return ((word - ONES * '#') | (brackets - ONES) | (commas - ONES)) & ~word & ONES << 7;
    }

    /** Throws unless the text consumed since {@code start} is a number or keyword. */
    protected final void validateUnquotedToken(int start) {
        if (!isNumber(start) && !KEYWORDS.matcher(getText(start, cursor)).matches()) {
            throw createError(
                    start, "'" + getText(start, Math.min(cursor, start + 40)) + "' is not a JSON value", false);
        }
    }

    private boolean isNumber(int start) {
        int index = start + (getConsumedByte(start) == '-' ? 1 : 0);
        index = getConsumedByte(index) == '0' ? index + 1 : findDigitsEnd(index);
        index = getConsumedByte(index) == '.' ? findDigitsEnd(index + 1) : index;
        if ((getConsumedByte(index) | 0x20) == 'e') {
            index = findDigitsEnd(
                    index + (getConsumedByte(index + 1) == '-' || getConsumedByte(index + 1) == '+' ? 2 : 1));
        }
        return index == cursor;
    }

    private int getConsumedByte(int index) {
        return index < cursor ? Memory.getByte(dataAddress, index) : 0;
    }

    /** The index after the digits at {@code start}, or {@code cursor + 1} if there is no digit. */
    protected final int findDigitsEnd(int start) {
        int index = start;
        for (int digitCount = Long.BYTES; digitCount == Long.BYTES && index < cursor; index += digitCount) {
            digitCount = countLeadingDigits(Memory.readLong(dataAddress, index));
        }
        return index == start ? cursor + 1 : Math.min(index, cursor);
    }

    /** The number of ASCII digits with which eight bytes start. */
    static int countLeadingDigits(long word) {
        long digits = word ^ ONES * '0';
        return Long.numberOfTrailingZeros(((digits + ONES * 0x76) | digits) & ONES << 7) >>> 3;
    }

    /** Consumes a value, and validates its structure. */
    public final void skipValue(int depth) {
        int next = peek();
        if (next == '"') {
            cursor = findStringEnd() + 1;
        } else if ((next | 0x20) == '{') {
            skipItems(next, depth);
        } else {
            skipUnquotedValue(next);
        }
    }

    private void skipItems(int opener, int depth) {
        char closer = (char) (opener + 2);
        for (boolean hasNext = enterContainer(closer, depth); hasNext; hasNext = hasNextItem(closer)) {
            if (opener == '{') {
                skipKey();
            }
            skipValue(depth + 1);
        }
    }

    private void skipUnquotedValue(int first) {
        int start = cursor;
        long word = Memory.readLong(dataAddress, start);
        skipUnquotedToken();
        if (checksNumbers
                ? !isCanonicalLiteral(word, cursor - start)
                : first != '-' && (first < '0' || first > '9') && !isCanonicalLiteral(word, cursor - start)) {
            validateUnquotedToken(start);
        }
    }

    /**
     * Whether the first {@code length} bytes of {@code word} are null, true, false, or digits without a leading zero.
     */
    private static boolean isCanonicalLiteral(long word, int length) {
        return countLeadingDigits(word) == length
                ? length == 1 || (byte) word != '0'
                : length == 4
                        ? (int) word == NULL_BYTES || (int) word == TRUE_BYTES
                        : length == 5 && word << 24 == 0x65_736C_6166L << 24;
    }

    /** The text as a JSON string. */
    public static String quoteString(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }
}
