package dev.sheaf.expression.function.json;

import dev.sheaf.expression.kernel.RowCursor;
import java.util.Objects;

/** Sets, inserts, replaces or removes the value at a path, by splicing the document's text. */
record JsonEditor(JsonTape tape, JsonPath path, RowCursor row) {
    /** Changes an existing value if {@code replaces}, and adds a missing one, with its missing parents, if {@code inserts}. The value is argument 2. */
    void setValue(boolean replaces, boolean inserts) {
        int node = 0;
        for (int depth = 0; depth < path.steps().size(); depth++) {
            int child = path.steps().get(depth).findChild(tape, node, row);
            if (child == JsonTape.NOT_FOUND) {
                if (inserts && canAppend(node, depth)) {
                    appendItem(node, depth);
                } else {
                    keepDocument();
                }
                return;
            }
            node = child;
        }
        if (replaces) {
            appendPrefix(tape.getAddress(node));
            row.append(row.getDataAddress(2), row.getLength(2));
            finishFrom(tape.getAddress(node) + tape.getLength(node));
        } else {
            keepDocument();
        }
    }

    private boolean canAppend(int container, int depth) {
        JsonPath.PathStep step = path.steps().get(depth);
        return (tape.isObject(container)
                        ? step.key() != null
                        : tape.isArray(container) && step.isAppendIndex(tape.countValues(container)))
                && path.steps().stream().skip(depth + 1L).allMatch(next -> next.key() != null || next.isAppendIndex(0));
    }

    private void appendItem(int container, int depth) {
        long closerAddress = tape.getAddress(container) + tape.getLength(container) - 1;
        appendPrefix(closerAddress);
        if (tape.getLength(container) > 2) {
            row.appendByte(',');
        }
        appendNewItem(depth, tape.isObject(container));
        finishFrom(closerAddress);
    }

    private void appendNewItem(int depth, boolean isMember) {
        if (isMember) {
            for (byte next :
                    Objects.requireNonNull(path.steps().get(depth).quotedKey()).getBytes()) {
                row.appendByte(next);
            }
            row.appendByte(':');
        }
        if (depth + 1 == path.steps().size()) {
            row.append(row.getDataAddress(2), row.getLength(2));
            return;
        }
        boolean isObject = path.steps().get(depth + 1).key() != null;
        row.appendByte(isObject ? '{' : '[');
        appendNewItem(depth + 1, isObject);
        row.appendByte(isObject ? '}' : ']');
    }

    /** Removes an element, or every member with the key. Removing the root gives null. */
    void removeValue() {
        if (path.steps().isEmpty()) {
            row.setNull();
            return;
        }
        int parent = path.findNode(tape, path.steps().size() - 1, row);
        int removed =
                parent == JsonTape.NOT_FOUND ? parent : path.steps().getLast().findChild(tape, parent, row);
        if (removed == JsonTape.NOT_FOUND) {
            keepDocument();
            return;
        }
        appendPrefix(tape.getAddress(parent) + 1);
        for (int value = tape.getFirstValue(parent), count = 0;
                value < tape.getEnd(parent);
                value = tape.getNextValue(parent, value)) {
            if (tape.isObject(parent) ? !tape.hasSameText(value - 1, tape, removed - 1) : value != removed) {
                tape.appendItemPrefix(parent, value, count++, row);
                tape.append(value, row);
            }
        }
        finishFrom(tape.getAddress(parent) + tape.getLength(parent) - 1);
    }

    private void keepDocument() {
        row.setText(tape.getAddress(0), tape.getLength(0));
    }

    private void appendPrefix(long endAddress) {
        row.append(tape.getAddress(0), (int) (endAddress - tape.getAddress(0)));
    }

    private void finishFrom(long startAddress) {
        row.append(startAddress, (int) (tape.getAddress(0) + tape.getLength(0) - startAddress));
        row.finishText();
    }
}
