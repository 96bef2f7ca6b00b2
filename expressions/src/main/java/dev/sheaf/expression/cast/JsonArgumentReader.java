package dev.sheaf.expression.cast;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.expression.kernel.RowCursor;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads JSON text token by token, and validates everything that it consumes. {@link JsonIndex} gives random access. */
final class JsonArgumentReader extends JsonScanner {
    static final int MAX_DEPTH = 1000;

    private @Nullable RowCursor row;

    /** The unescaped content of the last consumed string. */
    private long stringAddress;

    private int stringLength;

    JsonArgumentReader() {
        super(MAX_DEPTH, true);
    }

    /** Positions the reader on a row's first argument, and returns its first non-whitespace byte. */
    int startRow(RowCursor currentRow) {
        startText(currentRow, currentRow.getDataAddress(0), currentRow.getLength(0));
        return peek();
    }

    void startText(RowCursor currentRow, long address, int length) {
        row = currentRow;
        dataAddress = address;
        cursor = 0;
        end = length;
    }

    private RowCursor getRow() {
        return Objects.requireNonNull(row);
    }

    void requireEnd() {
        if (peek() != 0 || cursor < end) {
            throw createUnexpectedTokenError("the end");
        }
    }

    @Override
    protected SheafException createError(int position, String reason, boolean isLimitExceeded) {
        return new SheafException(
                isLimitExceeded ? SheafException.Code.LIMIT : SheafException.Code.DATA,
                "this is not JSON: " + getText(0, Math.min(end, 80)) + (end > 80 ? "..." : "") + " (" + reason + ")");
    }

    @Override
    protected int findStringEnd() {
        int start = cursor + 1;
        boolean hasEscapes = false;
        for (int index = start; index < end; ) {
            int literalLength = countLiteralBytes(Memory.readLong(dataAddress, index));
            index += literalLength;
            int stopByte = literalLength == 8 || index >= end ? ' ' : Memory.getByte(dataAddress, index);
            if (stopByte == '"') {
                stringAddress = hasEscapes ? getRow().allocate(index - start) : dataAddress + start;
                stringLength = hasEscapes ? unescape(start, index, stringAddress) : index - start;
                return index;
            }
            if (stopByte < ' ') {
                throw createSyntaxError("a string has a control character");
            }
            hasEscapes |= stopByte == '\\';

            index += stopByte == '\\' ? 2 : 0;
        }
        throw createSyntaxError("a string is never closed");
    }

    @Override
    protected int findFirstEscape(int from, int to) {
        int index = from;
        while (index < to && Memory.getByte(dataAddress, index) != '\\') {
            index++;
        }
        return index < to ? index : -1;
    }

    /** Consumes {@code NULL} in upper case, if it is next. */
    boolean acceptSqlNull() {
        boolean found = peek() == 'N'
                && cursor + 4 <= end
                && getText(cursor, cursor + 4).equals("NULL");
        cursor += found ? 4 : 0;
        return found;
    }

    /** The unescaped bytes of the last consumed string. */
    long getStringAddress() {
        return stringAddress;
    }

    int getStringLength() {
        return stringLength;
    }

    /** Consumes a value, and adds its text to the row's list. */
    void addValue(int depth) {
        peek();
        int start = cursor;
        skipValue(depth);
        getRow().addText(dataAddress + start, cursor - start);
    }

    /** Sets the row's result to the unescaped string at the cursor. */
    void emitString() {
        findStringEnd();
        getRow().setText(stringAddress, stringLength);
    }

    /** Consumes a number, and returns whether it consists of only a sign and digits. */
    boolean skipNumberAndTestInteger() {
        int start = cursor + NumberCodec.getSignLength(dataAddress + cursor);
        skipUnquotedToken();
        return findDigitsEnd(start) == cursor;
    }

    /** Appends the remaining, already validated text, without whitespace and with canonical strings and numbers. */
    void appendMinified() {
        int copyStart = cursor;
        while (cursor < end) {
            int start = cursor;
            String replacement = normalizeToken();
            if (replacement != null) {
                getRow().append(dataAddress + copyStart, start - copyStart);
                getRow().append(replacement);
                copyStart = cursor;
            }
        }
        getRow().append(dataAddress + copyStart, end - copyStart);
    }

    /** Consumes a token or whitespace, and returns its replacement, or null if it is unchanged. */
    private @Nullable String normalizeToken() {
        int start = cursor;
        int next = Memory.getByte(dataAddress, cursor);
        if (next == '"') {
            cursor = findStringEnd() + 1;
            return stringAddress == dataAddress + start + 1
                    ? null
                    : quoteString(new ByteString(Memory.toArray(stringAddress, stringLength)).toString());
        }
        if (next == '-' || (next >= '0' && next <= '9')) {
            if (skipNumberAndTestInteger()) {
                return cursor - start == 2 && next == '-' && Memory.getByte(dataAddress, cursor - 1) == '0'
                        ? "0"
                        : null;
            }
            return Memory.getByte(dataAddress, cursor - 1) > '9' || isShortest(start)
                    ? null
                    : normalizeNumber(getText(start, cursor));
        }
        cursor++;
        boolean isTrailingComma = next == ',' && (peek() | 0x20) == '}';
        cursor = start + 1;
        return next <= ' ' || isTrailingComma ? "" : null;
    }

    /**
     * A double preserves 15 digits, so a short fraction without a trailing zero or an exponent is already canonical.
     */
    private boolean isShortest(int start) {
        int point = start + NumberCodec.findDecimalPoint(dataAddress + start, cursor - start);
        return cursor - start <= 16
                && findDigitsEnd(point + 1) == cursor
                && (cursor == point + 2
                        || (Memory.getByte(dataAddress, cursor - 1) != '0'
                                && Memory.getByte(dataAddress, point + 1) != '0'));
    }

    private static String normalizeNumber(String numberText) {
        double value = Double.parseDouble(numberText);
        return (Double.isInfinite(value) || losesDigits(numberText, value))
                ? numberText
                : JsonValueEncoder.formatDouble(value);
    }

    /** Whether {@code numberText} is in positional notation, and the shortest form of {@code value} is another number. */
    private static boolean losesDigits(String numberText, double value) {
        return numberText.length() > 16
                && numberText.chars().noneMatch(element -> element == 'e' || element == 'E')
                && (numberText.length() > 40 || new BigDecimal(numberText).compareTo(BigDecimal.valueOf(value)) != 0);
    }
}
