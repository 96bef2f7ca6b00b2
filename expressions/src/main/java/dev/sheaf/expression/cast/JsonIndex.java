package dev.sheaf.expression.cast;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.kernel.RowCursor;

/**
 * The nodes of one JSON argument, which is validated and then navigated in place. An instance is reused from row to row.
 * Nodes are numbered in document order from 0, and a key is the node before its value.
 */
public class JsonIndex {
    public static final int NOT_FOUND = -1;

    private final JsonIndexer indexer = new JsonIndexer();
    private final JsonArgumentReader reader = new JsonArgumentReader();
    private int[] entries = indexer.entries;
    private long dataAddress;

    /** The string with escapes whose content is at {@link #contentAddress}, as one key is compared with several names. */
    private int unescapedNode;

    private long contentAddress;
    private int contentLength;

    /**
     * Indexes an argument, or throws if it is not JSON.
     *
     * @param maxDepth the depth of the deepest nodes to record, where the root has 0. A container there appears empty.
     */
    public final void load(RowCursor row, int argumentIndex, int maxDepth) {
        dataAddress = row.getDataAddress(argumentIndex);
        unescapedNode = NOT_FOUND;
        if (!indexer.index(dataAddress, row.getLength(argumentIndex), maxDepth)) {
            throwParseError(row, argumentIndex);
        }
        entries = indexer.entries;
    }

    /** Indexes all nodes of the minified form of an argument. The row must have no appended text. */
    public final void loadMinified(RowCursor row, int argumentIndex) {
        load(row, argumentIndex, Integer.MAX_VALUE);
        if (indexer.needsNormalization) {
            reader.startText(row, getAddress(0), getLength(0));
            reader.appendMinified();
            int length = row.getAppendedLength();
            dataAddress = row.detachText();
            // The number of nodes is unchanged, so the entries are overwritten in place.
            indexer.index(dataAddress, length, Integer.MAX_VALUE);
        }
    }

    /** Whether the first argument is JSON. Throws only if it nests too deeply. */
    public final boolean isValid(RowCursor row) {
        boolean isValid = indexer.index(row.getDataAddress(0), row.getLength(0), -1);
        if (indexer.exceedsMaxDepth) {
            throwParseError(row, 0);
        }
        return isValid;
    }

    private void throwParseError(RowCursor row, int argumentIndex) {
        reader.startText(row, row.getDataAddress(argumentIndex), row.getLength(argumentIndex));
        reader.skipValue(0);
        reader.requireEnd();
        throw new IllegalStateException("JsonIndexer rejects a text that JsonArgumentReader accepts");
    }

    /** The sequential reader. Any method that takes a row may reposition it. */
    final JsonArgumentReader getReader() {
        return reader;
    }

    private int getField(int node, int fieldOffset) {
        return entries[JsonIndexer.ENTRY_SIZE * node + fieldOffset];
    }

    public final long getAddress(int node) {
        return dataAddress + getField(node, 0);
    }

    public final int getLength(int node) {
        return getField(node, JsonIndexer.END_OFFSET) - getField(node, 0);
    }

    /** The node after {@code node} and its descendants. */
    public final int getEnd(int node) {
        return getField(node, JsonIndexer.NEXT_NODE);
    }

    public final int getFirstByte(int node) {
        return (byte) getField(node, JsonIndexer.FIRST_BYTE);
    }

    /** Whether {@code node} is a string with an escape sequence. */
    public final boolean hasEscape(int node) {
        return (getField(node, JsonIndexer.FIRST_BYTE) & JsonIndexer.ESCAPED_FLAG) != 0;
    }

    public final boolean isObject(int node) {
        return node != NOT_FOUND && getFirstByte(node) == '{';
    }

    public final boolean isArray(int node) {
        return getFirstByte(node) == '[';
    }

    public final boolean isContainer(int node) {
        return isObject(node) || isArray(node);
    }

    public final boolean isNull(int node) {
        return getFirstByte(node) == 'n' && getLength(node) == 4;
    }

    /** The first value in a container. A loop over the values ends at the first node not below {@link #getEnd}. */
    public final int getFirstValue(int container) {
        return container + (isObject(container) ? 2 : 1);
    }

    public final int getNextValue(int container, int value) {
        return getEnd(value) + (isObject(container) ? 1 : 0);
    }

    public final int countValues(int container) {
        int count = 0;
        for (int value = getFirstValue(container); value < getEnd(container); value = getNextValue(container, value)) {
            count++;
        }
        return count;
    }

    /** Whether the unescaped content of the string {@code node} equals {@code expected}. */
    public final boolean hasContent(int node, byte[] expected, RowCursor row) {
        if (!hasEscape(node)) {
            return getLength(node) - 2 == expected.length && startsWith(getAddress(node) + 1, expected);
        }
        unescape(node, row);
        return contentLength == expected.length && startsWith(contentAddress, expected);
    }

    private static boolean startsWith(long address, byte[] prefix) {
        for (int i = 0; i < prefix.length; i++) {
            if (Memory.getByte(address, i) != prefix[i]) {
                return false;
            }
        }
        return true;
    }

    private void unescape(int node, RowCursor row) {
        if (node != unescapedNode) {
            reader.startText(row, getAddress(node), getLength(node));
            reader.findStringEnd();
            unescapedNode = node;
            contentAddress = reader.getStringAddress();
            contentLength = reader.getStringLength();
        }
    }

    /** Sets the row's result to the unescaped content of the string {@code node}. */
    public final void emitString(int node, RowCursor row) {
        if (hasEscape(node)) {
            unescape(node, row);
            row.setText(contentAddress, contentLength);
        } else {
            row.setText(getAddress(node) + 1, getLength(node) - 2);
        }
    }

    /** Like {@link #emitString}, for an element of the row's list. */
    public final void addString(int node, RowCursor row) {
        if (hasEscape(node)) {
            unescape(node, row);
            row.addText(contentAddress, contentLength);
        } else {
            row.addText(getAddress(node) + 1, getLength(node) - 2);
        }
    }

    /** Adds the text of {@code node} to the row's list. */
    public final void addText(int node, RowCursor row) {
        row.addText(getAddress(node), getLength(node));
    }

    /** Sets the row's result to the text of {@code node}, without whitespace and with canonical strings and numbers. */
    public final void emitMinified(int node, RowCursor row) {
        if (indexer.needsNormalization) {
            reader.startText(row, getAddress(node), getLength(node));
            reader.appendMinified();
            row.finishText();
        } else {
            row.setText(getAddress(node), getLength(node));
        }
    }
}
