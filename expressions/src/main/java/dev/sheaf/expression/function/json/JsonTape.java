package dev.sheaf.expression.function.json;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.cast.JsonIndex;
import dev.sheaf.expression.kernel.RowCursor;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;

/** Compares, describes and copies the nodes of a document. Text is comparable once minified: equal scalars then have equal bytes. */
final class JsonTape extends JsonIndex {
    boolean hasSameText(int node, JsonTape other, int otherNode) {
        return getLength(node) == other.getLength(otherNode)
                && StringViews.equalBytes(getAddress(node), other.getAddress(otherNode), getLength(node));
    }

    /** The first value in {@code object} with the key of {@code otherValue}. Finds nothing if {@code object} is not one. */
    int findMember(int object, JsonTape other, int otherValue) {
        for (int value = object + 2; isObject(object) && value < getEnd(object); value = getEnd(value) + 1) {
            QueryScope.checkCancelledAt(value);
            if (hasSameText(value - 1, other, otherValue - 1)) {
                return value;
            }
        }
        return NOT_FOUND;
    }

    String getText(int node) {
        QueryScope.checkHeapAllocation(3L * getLength(node), "a JSON value");
        return new String(Memory.toArray(getAddress(node), getLength(node)), StandardCharsets.UTF_8);
    }

    /** The content of a string node. */
    String getString(int node) {
        String text = getText(node);
        return text.indexOf('\\') < 0
                ? text.substring(1, text.length() - 1)
                : text.substring(1, text.length() - 1).transform(JsonTape::unescape);
    }

    /** Minified text has only the escapes of control characters, quotes and backslashes. */
    private static String unescape(String text) {
        StringBuilder result = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) != '\\') {
                result.append(text.charAt(i));
            } else if (text.charAt(++i) == 'u') {
                result.append((char) Integer.parseInt(text, i + 1, i + 5, 16));
                i += 4;
            } else {
                result.append("\"\\\b\f\n\r\t".charAt("\"\\bfnrt".indexOf(text.charAt(i))));
            }
        }
        return result.toString();
    }

    /** As {@code json_type}. */
    String getTypeName(int node) {
        int first = getFirstByte(node);
        if (isContainer(node) || isNull(node)) {
            return isObject(node) ? "OBJECT" : isArray(node) ? "ARRAY" : "NULL";
        }
        if (first == '"' || first == 't' || first == 'f') {
            return first == '"' ? "VARCHAR" : "BOOLEAN";
        }
        for (int i = first == '-' ? 1 : 0; i < getLength(node); i++) {
            int next = Memory.getByte(getAddress(node), i);
            if (next < '0' || next > '9') {
                return "DOUBLE";
            }
        }
        Type.Primitive type = first == '-' ? Type.Primitive.BIGINT : Type.Primitive.UBIGINT;
        return getLength(node) <= 18
                        || (getLength(node) <= 20 && NumericTypes.fits(new BigInteger(getText(node)), type))
                ? type.name()
                : "DOUBLE";
    }

    void append(int node, RowCursor row) {
        row.append(getAddress(node), getLength(node));
    }

    /** Appends a comma unless {@code itemIndex} is 0, and then the key of {@code value} and its colon. */
    void appendKey(int value, int itemIndex, RowCursor row) {
        if (itemIndex > 0) {
            row.appendByte(',');
        }
        row.append(getAddress(value - 1), getLength(value - 1) + 1);
    }

    /** Like {@link #appendKey}, for a value in an object or an array. */
    void appendItemPrefix(int container, int value, int itemIndex, RowCursor row) {
        if (isObject(container)) {
            appendKey(value, itemIndex, row);
        } else if (itemIndex > 0) {
            row.appendByte(',');
        }
    }

    void appendOpener(int container, RowCursor row) {
        row.appendByte(isObject(container) ? '{' : '[');
    }

    void appendCloser(int container, RowCursor row) {
        row.appendByte(isObject(container) ? '}' : ']');
    }
}
