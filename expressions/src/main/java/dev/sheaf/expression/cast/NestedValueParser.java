package dev.sheaf.expression.cast;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.kernel.RowCursor;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits the text of one list, struct or map into the items that {@link NestedAssembler} takes: {@code [1, 2]},
 * <code>{a: 1}</code>, {@code (1, 2)} or <code>{k=v}</code>.
 *
 * <p>Any part of an item may be in single or double quotes, inside which a backslash escapes the next character. Outside
 * quotes it escapes only a quote. What is in brackets is kept as written, for the cast of that item.
 */
final class NestedValueParser {
    private static final int END = -1;

    private final byte[] text;
    private final Type type;
    private final List<@Nullable ByteString> items = new ArrayList<>();
    private final BitSet assignedFields = new BitSet();
    private int position;

    private NestedValueParser(byte[] text, Type type) {
        this.text = text;
        this.type = type;
    }

    /** Sets the row's result to the items of its argument. Throws before it adds any if the text is malformed. */
    static void splitItems(RowCursor row, Type type) {
        NestedValueParser parser = new NestedValueParser(row.getBytes(0), type);
        parser.readValue();
        long address = row.allocate(parser.text.length);
        for (ByteString item : parser.items) {
            if (item == null) {
                row.addNull();
            } else {
                Memory.copyFromArray(item.getBytes(), 0, address, item.getBytes().length);
                row.addText(address, item.getBytes().length);
                address += item.getBytes().length;
            }
        }
    }

    private void readValue() {
        if (type instanceof Type.Struct struct) {
            items.addAll(
                    Collections.<@Nullable ByteString>nCopies(struct.fields().size(), null));
        }
        int opener = peekToken();
        boolean positional = opener == '(' && type instanceof Type.Struct;
        checkSyntax(positional || opener == (type instanceof Type.ListType ? '[' : '{'));
        position++;
        int closer = getCloser(opener);
        if (peekToken() != closer) {
            int index = 0;
            do {
                readEntry(index++, positional, closer);
            } while (acceptToken(',') && !(positional && peekToken() == closer));
        }
        checkSyntax(acceptToken(closer) && peekToken() == END);
    }

    private void readEntry(int index, boolean positional, int closer) {
        if (type instanceof Type.Struct struct) {
            int field = index;
            if (!positional) {
                ByteString name = readItem(':', ':', false);
                field = name == null || struct.isRow() ? -1 : struct.indexOf(name.toString());
                checkSyntax(acceptToken(':'));
            }
            checkSyntax(field >= 0 && field < items.size() && !assignedFields.get(field));
            assignedFields.set(field);
            items.set(field, readItem(',', closer, true));
            return;
        }
        if (type instanceof Type.MapType) {
            items.add(readItem('=', '=', true));
            checkSyntax(acceptToken('='));
        }
        items.add(readItem(',', closer, true));
    }

    /** Reads up to the next separator or closer outside quotes and, if {@code allowsNesting}, outside brackets. */
    private @Nullable ByteString readItem(int separator, int closer, boolean allowsNesting) {
        peekToken();
        int start = position;
        ByteArrayOutputStream item = new ByteArrayOutputStream();
        int trimmedLength = 0;
        int trimmedEnd = start;
        while (peekByte() != separator && peekByte() != closer) {
            int next = peekByte();
            int tokenStart = position;
            if (allowsNesting && getCloser(next) != END) {
                skipBrackets();
                item.write(text, tokenStart, position - tokenStart);
            } else {
                readToken(item);
            }
            if (!ValueFormatter.isWhitespace(next)) {
                trimmedLength = item.size();
                trimmedEnd = position;
            }
        }
        ByteString value = new ByteString(Arrays.copyOf(item.toByteArray(), trimmedLength));
        boolean isNull = trimmedEnd - start == 4 && value.toString().equalsIgnoreCase("null");
        return isNull ? null : value;
    }

    /** Reads a quoted string, an escaped quote or one byte, and writes it without quotes and escapes. */
    private void readToken(ByteArrayOutputStream output) {
        int first = readByte();
        if (!isQuote(first)) {
            output.write(first == '\\' && isQuote(peekByte()) ? readByte() : first);
            return;
        }
        for (int next = readByte(); next != first; next = readByte()) {
            output.write(next == '\\' ? readByte() : next);
        }
    }

    private void skipBrackets() {
        ByteArrayOutputStream discarded = new ByteArrayOutputStream();
        StringBuilder closers = new StringBuilder();
        do {
            int next = peekByte();
            if (getCloser(next) != END) {
                closers.append((char) getCloser(next));
            } else if (next == closers.charAt(closers.length() - 1)) {
                closers.setLength(closers.length() - 1);
            }
            readToken(discarded);
        } while (!closers.isEmpty());
    }

    private static boolean isQuote(int character) {
        return character == '\'' || character == '"';
    }

    private static int getCloser(int opener) {
        return switch (opener) {
            case '[' -> ']';
            case '{' -> '}';
            case '(' -> ')';
            default -> END;
        };
    }

    private int peekByte() {
        return position < text.length ? text[position] & 0xFF : END;
    }

    private int readByte() {
        checkSyntax(position < text.length);
        return text[position++] & 0xFF;
    }

    /** Skips whitespace, and returns the next byte without consuming it. */
    private int peekToken() {
        while (ValueFormatter.isWhitespace(peekByte())) {
            position++;
        }
        return peekByte();
    }

    private boolean acceptToken(int expected) {
        boolean found = peekToken() == expected;
        position += found ? 1 : 0;
        return found;
    }

    private void checkSyntax(boolean wellFormed) {
        if (!wellFormed) {
            throw SheafException.data(VarcharParser.describeFailure(new ByteString(text).toString(), type));
        }
    }
}
