package dev.sheaf.expression.function.json;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.expression.kernel.RowCursor;
import java.util.ArrayList;
import java.util.List;

/** Writes a document in another form. */
record JsonFormatter(JsonTape tape, RowCursor row) {
    private static final int INDENT_WIDTH = 4;
    private static final long EIGHT_SPACES = 0x2020_2020_2020_2020L;

    void appendWithoutNullMembers(int node) {
        if (!tape.isContainer(node)) {
            tape.append(node, row);
            return;
        }
        tape.appendOpener(node, row);
        for (int value = tape.getFirstValue(node), count = 0;
                value < tape.getEnd(node);
                value = tape.getNextValue(node, value)) {
            if (tape.isArray(node) || !tape.isNull(value)) {
                tape.appendItemPrefix(node, value, count++, row);
                appendWithoutNullMembers(value);
            }
        }
        tape.appendCloser(node, row);
    }

    void appendWithSortedKeys(int node) {
        if (!tape.isContainer(node)) {
            tape.append(node, row);
            return;
        }
        List<Integer> values = new ArrayList<>();
        for (int value = tape.getFirstValue(node); value < tape.getEnd(node); value = tape.getNextValue(node, value)) {
            values.add(value);
        }
        if (tape.isObject(node)) {
            values.sort((left, right) -> compareKeys(left - 1, right - 1));
        }
        tape.appendOpener(node, row);
        for (int i = 0; i < values.size(); i++) {
            tape.appendItemPrefix(node, values.get(i), i, row);
            appendWithSortedKeys(values.get(i));
        }
        tape.appendCloser(node, row);
    }

    private int compareKeys(int left, int right) {
        return tape.hasEscape(left) || tape.hasEscape(right)
                ? ByteString.fromUtf8(tape.getString(left)).compareTo(ByteString.fromUtf8(tape.getString(right)))
                : StringViews.compareBytes(
                        tape.getAddress(left),
                        tape.getLength(left) - 1,
                        tape.getAddress(right),
                        tape.getLength(right) - 1);
    }

    void appendIndented(int node, int depth) {
        int end = tape.getEnd(node);
        if (end == node + 1) {
            tape.append(node, row);
            return;
        }
        int opener = tape.getFirstByte(node);
        int keyNodeCount = opener == '{' ? 1 : 0;
        for (int value = node + 1 + keyNodeCount, separator = opener;
                value < end;
                value = tape.getEnd(value) + keyNodeCount, separator = ',') {
            // A key is followed by a colon and a space.
            int keyLength = keyNodeCount == 0 ? 0 : tape.getLength(value - 1) + 2;
            long address = row.extendText(2 + INDENT_WIDTH * (depth + 1) + keyLength);
            Memory.setByte(address, 0, (byte) separator);
            long keyAddress = writeLineBreak(address + 1, depth + 1);
            if (keyLength > 0) {
                Memory.copyPadded(tape.getAddress(value - 1), keyAddress, keyLength - 1);
                Memory.setByte(keyAddress, keyLength - 1, (byte) ' ');
            }
            appendIndented(value, depth + 1);
        }
        Memory.setByte(writeLineBreak(row.extendText(2 + INDENT_WIDTH * depth), depth), 0, (byte) (opener + 2));
    }

    /** Writes a line feed and the indentation to a padded buffer, and returns their end address. */
    private static long writeLineBreak(long address, int depth) {
        Memory.setByte(address, 0, (byte) '\n');
        for (int offset = 0; offset < INDENT_WIDTH * depth; offset += Long.BYTES) {
            Memory.writeLong(address, 1 + offset, EIGHT_SPACES);
        }
        return address + 1 + (long) INDENT_WIDTH * depth;
    }
}
