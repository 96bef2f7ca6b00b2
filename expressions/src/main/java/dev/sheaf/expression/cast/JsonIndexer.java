package dev.sheaf.expression.cast;

import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import java.util.Arrays;

/**
 * Validates a JSON text and records its nodes, in one loop without recursion. It accepts exactly what
 * {@link JsonArgumentReader} does, and leaves the description of an error to that class.
 */
final class JsonIndexer {
    /** A node's entry is its start offset, its end offset, the node after its descendants, and its first byte. */
    static final int ENTRY_SIZE = 4;

    static final int END_OFFSET = 1;
    static final int NEXT_NODE = 2;
    static final int FIRST_BYTE = 3;

    /** Set beside the first byte of a string that has an escape sequence. */
    static final int ESCAPED_FLAG = 1 << 8;

    /** The end offset of an invalid token. */
    private static final int INVALID = -1;

    /** The closing bracket outside any container, which equals no byte. */
    private static final int NO_CLOSER = 1 << 8;

    private static final int FALSE_TAIL_BYTES = 0x6573_6C61;

    int[] entries = new int[16 * ENTRY_SIZE];

    /** For each open container, its node or -1 if it is not recorded, and the closing bracket of its parent. */
    private int[] stack = new int[16];

    /** Whether the last text has whitespace, an escape, a trailing comma or a number that is not a canonical integer. */
    boolean needsNormalization;

    /** Whether {@link #index} stopped at a container beyond {@link JsonArgumentReader#MAX_DEPTH}. */
    boolean exceedsMaxDepth;

    private boolean hasEscape;

    /** Returns whether the text is valid. Nodes below {@code maxDepth} are not recorded; the root has depth 0. */
    @NoInline
    boolean index(long address, int length, int maxDepth) {
        needsNormalization = false;
        exceedsMaxDepth = false;
        int position = 0;
        int depth = 0;
        int nodeCount = 0;
        int closer = NO_CLOSER;
        boolean expectsKey = false;
        while (true) {
            position = skipWhitespace(address, position, length);
            if (position >= length) {
                return false;
            }
            int first = Memory.getByte(address, position);
            if (first == closer && (expectsKey || closer == ']')) {
                needsNormalization |= Memory.getByte(address, position - 1) == ',';
            } else {
                int start = position;
                boolean isContainer = (first | 0x20) == '{';
                if (first == '"') {
                    position = findStringEnd(address, start + 1, length);
                    first |= hasEscape ? ESCAPED_FLAG : 0;
                } else if (expectsKey) {
                    return false;
                } else {
                    position = isContainer ? start + 1 : findUnquotedTokenEnd(address, start, length, first);
                }
                if (position == INVALID) {
                    return false;
                }
                int node = depth <= maxDepth ? recordNode(nodeCount++, start, position, first) : -1;
                if (expectsKey) {
                    position = skipWhitespace(address, position, length);
                    if (getByte(address, position++, length) != ':') {
                        return false;
                    }
                    expectsKey = false;
                    continue;
                }
                if (isContainer) {
                    if (!pushContainer(depth++, node, closer)) {
                        return false;
                    }
                    closer = first + 2;
                    expectsKey = first == '{';
                    continue;
                }
            }
            // A value has ended: close containers up to the next comma.
            while (true) {
                position = skipWhitespace(address, position, length);
                if (depth == 0 || position >= length) {
                    return depth == 0 && position == length;
                }
                int separator = Memory.getByte(address, position++);
                if (separator == ',') {
                    break;
                }
                if (separator != closer) {
                    return false;
                }
                int node = stack[2 * --depth];
                closer = stack[2 * depth + 1];
                if (node >= 0) {
                    entries[ENTRY_SIZE * node + END_OFFSET] = position;
                    entries[ENTRY_SIZE * node + NEXT_NODE] = nodeCount;
                }
            }
            expectsKey = closer == '}';
        }
    }

    private int recordNode(int node, int start, int end, int first) {
        int offset = ENTRY_SIZE * node;
        if (offset == entries.length) {
            QueryScope.checkHeapAllocation(12L * entries.length, "the index of a JSON value");
            entries = Arrays.copyOf(entries, Columns.checkRowCount(2L * entries.length));
        }
        entries[offset] = start;
        entries[offset + END_OFFSET] = end;
        entries[offset + NEXT_NODE] = node + 1;
        entries[offset + FIRST_BYTE] = first;
        return node;
    }

    private boolean pushContainer(int depth, int node, int parentCloser) {
        if (depth >= JsonArgumentReader.MAX_DEPTH) {
            exceedsMaxDepth = true;
            return false;
        }
        if (2 * depth == stack.length) {
            stack = Arrays.copyOf(stack, 2 * stack.length);
        }
        stack[2 * depth] = node;
        stack[2 * depth + 1] = parentCloser;
        return true;
    }

    /** The byte at {@code position}, or 0 past the end. */
    private static int getByte(long address, int position, int length) {
        return position < length ? Memory.getByte(address, position) : 0;
    }

    /** The byte after the text is readable padding. */
    private int skipWhitespace(long address, int position, int length) {
        return Memory.getByte(address, position) > ' ' || position == length
                ? position
                : skipWhitespaceRun(address, position, length);
    }

    private int skipWhitespaceRun(long address, int start, int length) {
        int position = start;
        for (; position < length; position++) {
            int next = Memory.getByte(address, position);
            if (next != ' ' && next != '\n' && next != '\r' && next != '\t') {
                break;
            }
        }
        needsNormalization = true;
        return position;
    }

    /** The offset after the closing quote of the string whose content begins at {@code start}. */
    private int findStringEnd(long address, int start, int length) {
        hasEscape = false;
        for (int position = start; position != INVALID && position < length; ) {
            long word = Memory.readLong(address, position);
            int literalLength = JsonScanner.countLiteralBytes(word);
            if (literalLength == Long.BYTES) {
                position += Long.BYTES;
                continue;
            }
            position += literalLength;
            int stopByte = (byte) (word >>> (8 * literalLength));
            if (stopByte != '\\') {
                return stopByte == '"' && position < length ? position + 1 : INVALID;
            }
            hasEscape = true;
            needsNormalization = true;
            position = findEscapeEnd(address, position, length);
        }
        return INVALID;
    }

    private static int findEscapeEnd(long address, int backslashOffset, int length) {
        if ("\"\\/bfnrt".indexOf(getByte(address, backslashOffset + 1, length)) >= 0) {
            return backslashOffset + 2;
        }
        int unit = JsonScanner.parseCodeUnit(address, backslashOffset, length);
        if (unit < 0 || !Character.isSurrogate((char) unit)) {
            return unit < 0 ? INVALID : backslashOffset + 6;
        }
        int lowUnit = JsonScanner.parseCodeUnit(address, backslashOffset + 6, length);
        return lowUnit >= 0 && Character.isSurrogatePair((char) unit, (char) lowUnit) ? backslashOffset + 12 : INVALID;
    }

    /** The caller checks that a separator follows the number or keyword. */
    private int findUnquotedTokenEnd(long address, int start, int length, int first) {
        if (first > '9') {
            return findKeywordEnd(address, start, length);
        }
        int digitsStart = first == '-' ? start + 1 : start;
        int end = findDigitsEnd(address, digitsStart, length);
        if (end == INVALID) {
            return first == '-' ? findNonFiniteEnd(address, digitsStart, length) : INVALID;
        }
        if (end > start + 1 && Memory.getByte(address, digitsStart) == '0') {
            // Only a fraction or an exponent may follow a leading zero, and -0 is not canonical.
            needsNormalization = true;
            end = digitsStart + 1;
        }
        int next = getByte(address, end, length);
        return next == '.' || (next | 0x20) == 'e' ? findRealNumberEnd(address, end, length) : end;
    }

    /** Consumes the fraction and the exponent that follow the integer digits. */
    private int findRealNumberEnd(long address, int integerEnd, int length) {
        needsNormalization = true;
        int end = Memory.getByte(address, integerEnd) == '.'
                ? findDigitsEnd(address, integerEnd + 1, length)
                : integerEnd;
        if (end == INVALID || (getByte(address, end, length) | 0x20) != 'e') {
            return end;
        }
        int sign = getByte(address, end + 1, length);
        return findDigitsEnd(address, end + (sign == '-' || sign == '+' ? 2 : 1), length);
    }

    /** The offset after one or more digits. */
    private static int findDigitsEnd(long address, int start, int length) {
        int position = start;
        for (int count = Long.BYTES; count == Long.BYTES && position < length; position += count) {
            count = JsonScanner.countLeadingDigits(Memory.readLong(address, position));
        }
        return position == start ? INVALID : Math.min(position, length);
    }

    private int findKeywordEnd(long address, int start, int length) {
        long word = Memory.readLong(address, start);
        int keywordLength = (int) word == JsonScanner.NULL_BYTES || (int) word == JsonScanner.TRUE_BYTES
                ? 4
                : (byte) word == 'f' && (int) (word >>> 8) == FALSE_TAIL_BYTES ? 5 : 0;
        return keywordLength == 0
                ? findNonFiniteEnd(address, start, length)
                : keywordLength <= length - start ? start + keywordLength : INVALID;
    }

    private int findNonFiniteEnd(long address, int start, int length) {
        needsNormalization = true;
        for (String keyword : new String[] {"infinity", "inf", "nan"}) {
            int matchedLength = 0;
            while (matchedLength < keyword.length()
                    && (getByte(address, start + matchedLength, length) | 0x20) == keyword.charAt(matchedLength)) {
                matchedLength++;
            }
            if (matchedLength == keyword.length()) {
                return start + matchedLength;
            }
        }
        return INVALID;
    }
}
