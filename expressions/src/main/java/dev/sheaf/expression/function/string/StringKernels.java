package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.kernel.TextKernels;

/** Trimming, splitting and replacing on UTF-8 bytes in place. In UTF-8, no character can match inside another. */
final class StringKernels {
    /** A replacement whose result could be longer than this counts its matches first, and allocates once. */
    private static final long MAX_UNMEASURED_BYTES = 1 << 20;

    private StringKernels() {}

    /** Without a second argument, it drops Unicode's space separators. */
    static void trim(RowCursor row, boolean leading, boolean trailing) {
        long dataAddress = row.getDataAddress(0);
        int start = 0;
        int end = row.getLength(0);
        for (int next;
                leading
                        && start < end
                        && isTrimCharacter(
                                row,
                                dataAddress + start,
                                (next = Utf8.advance(dataAddress, end, start, 1)) - start); ) {
            start = next;
        }
        for (int previous;
                trailing
                        && start < end
                        && isTrimCharacter(
                                row,
                                dataAddress + (previous = Utf8.findPreviousCodePointOffset(dataAddress, start, end)),
                                end - previous); ) {
            end = previous;
        }
        row.setText(dataAddress + start, end - start);
    }

    private static boolean isTrimCharacter(RowCursor row, long characterAddress, int size) {
        if (row.getArgumentCount() > 1) {
            SubstringSearch.checkCancelledIfLong(row.getLength(1));
            return SubstringSearch.find(row.getDataAddress(1), 0, row.getLength(1), characterAddress, size) >= 0;
        }
        return size == 1
                ? Memory.getByte(characterAddress, 0) == ' '
                : Character.getType(Utf8.getFirstCodePoint(characterAddress, size)) == Character.SPACE_SEPARATOR;
    }

    private static int findNext(RowCursor row, int from) {
        return SubstringSearch.find(
                row.getDataAddress(0), from, row.getLength(0), row.getDataAddress(1), row.getLength(1));
    }

    private static int countOccurrences(RowCursor row) {
        int count = 0;
        for (int offset = findNext(row, 0); offset >= 0; offset = findNext(row, offset + row.getLength(1))) {
            count++;
        }
        return count;
    }

    static void replace(RowCursor row) {
        if (row.getLength(1) > 0 && (long) row.getLength(0) * Math.max(row.getLength(2), 1) > MAX_UNMEASURED_BYTES) {
            long matchCount = countOccurrences(row);
            row.reserveForAppend(
                    matchCount == 0 ? 0 : row.getLength(0) + matchCount * (row.getLength(2) - row.getLength(1)));
        }
        int from = 0;
        for (int matchOffset = row.getLength(1) == 0 ? -1 : findNext(row, 0);
                matchOffset >= 0;
                matchOffset = findNext(row, from)) {
            row.append(row.getDataAddress(0) + from, matchOffset - from);
            row.append(row.getDataAddress(2), row.getLength(2));
            from = matchOffset + row.getLength(1);
        }
        appendTail(row, from);
    }

    /** Sets the result to the appended text followed by the input starting at offset {@code from}. */
    private static void appendTail(RowCursor row, int from) {
        if (from == 0) {
            row.setText(row.getDataAddress(0), row.getLength(0));
        } else {
            row.append(row.getDataAddress(0) + from, row.getLength(0) - from);
            row.finishText();
        }
    }

    static void translate(RowCursor row) {
        // One bit per byte to replace, indexed by its low six bits. It rejects most characters.
        long byteFilter = 0;
        for (int i = 0; i < row.getLength(1); i++) {
            byteFilter |= 1L << Memory.getByte(row.getDataAddress(1), i);
        }
        long dataAddress = row.getDataAddress(0);
        int length = row.getLength(0);
        int from = 0;
        for (int offset = 0; offset < length; offset++) {
            int first = Memory.getByte(dataAddress, offset);
            if ((byteFilter >>> first & 1) == 0 || (first & 0xC0) == 0x80) {
                continue;
            }
            SubstringSearch.checkCancelledIfLong(row.getLength(1));
            int end = Utf8.advance(dataAddress, length, offset, 1);
            int matchOffset = SubstringSearch.find(
                    row.getDataAddress(1), 0, row.getLength(1), dataAddress + offset, end - offset);
            if (matchOffset >= 0) {
                int start = Utf8.advance(
                        row.getDataAddress(2),
                        row.getLength(2),
                        0,
                        Utf8.countCodePoints(row.getDataAddress(1), matchOffset));
                row.append(dataAddress + from, offset - from);
                row.append(
                        row.getDataAddress(2) + start,
                        Utf8.advance(row.getDataAddress(2), row.getLength(2), start, 1) - start);
                from = end;
                offset = end - 1;
            }
        }
        appendTail(row, from);
    }

    /** An empty separator splits between all characters, so an empty string has no parts. */
    static void split(RowCursor row) {
        int length = row.getLength(0);
        for (int start = 0, end = row.getLength(1) == 0 ? 0 : -1; end < length; start = end + row.getLength(1)) {
            end = row.getLength(1) == 0 ? Utf8.advance(row.getDataAddress(0), length, start, 1) : findNext(row, start);
            end = end < 0 ? length : end;
            row.addText(row.getDataAddress(0) + start, end - start);
        }
    }

    static void repeat(RowCursor row) {
        int length = TextKernels.checkLength((double) Math.max(row.getLong(1), 0) * row.getLength(0));
        long outputAddress = row.reserve(length);
        fillRepeated(outputAddress, length, row.getDataAddress(0), row.getLength(0));
        row.setText(outputAddress, length);
    }

    /** May write past {@code length}, within the buffer's padding. */
    private static void fillRepeated(long outputAddress, int length, long patternAddress, int size) {
        for (int offset = 0; offset < length; offset += size) {
            // A fixed copy length improves branch prediction.
            Memory.copyPadded(patternAddress, outputAddress + offset, 32);
            if (size > 32) {
                Memory.copyPadded(
                        patternAddress + 32, outputAddress + offset + 32, Math.min(size, length - offset) - 32);
            }
        }
    }

    static void pad(RowCursor row, boolean padsLeft) {
        int prefixLength = Utf8.advance(row.getDataAddress(0), row.getLength(0), 0, row.getLong(1));
        long missingCount = Math.max(row.getLong(1), 0) - Utf8.countCodePoints(row.getDataAddress(0), prefixLength);
        if (missingCount <= 0) {
            row.setText(row.getDataAddress(0), prefixLength);
            return;
        }
        int fillCharacterCount = Utf8.countCodePoints(row.getDataAddress(2), row.getLength(2));
        if (fillCharacterCount == 0) {
            throw SheafException.data("cannot pad with an empty string");
        }
        long copies = missingCount / fillCharacterCount;
        int padding = TextKernels.checkLength((double) copies * row.getLength(2)
                + Utf8.advance(row.getDataAddress(2), row.getLength(2), 0, missingCount % fillCharacterCount));
        long outputAddress = row.reserve((long) prefixLength + padding);
        Memory.copyPadded(row.getDataAddress(0), outputAddress, padsLeft ? 0 : prefixLength);
        fillRepeated(
                padsLeft ? outputAddress : outputAddress + prefixLength,
                padding,
                row.getDataAddress(2),
                row.getLength(2));
        Memory.copyPadded(row.getDataAddress(0), outputAddress + padding, padsLeft ? prefixLength : 0);
        row.setText(outputAddress, prefixLength + padding);
    }

    /** An empty separator splits between all characters. A negative number counts from the end. */
    static void splitPart(RowCursor row) {
        int length = row.getLength(0);
        boolean splitsCharacters = row.getLength(1) == 0;
        long number = row.getLong(2);
        long index = number >= 0
                ? number - 1
                : number
                        + (splitsCharacters
                                ? Utf8.countCodePoints(row.getDataAddress(0), length)
                                : countOccurrences(row) + 1);
        int start = splitsCharacters ? Utf8.advance(row.getDataAddress(0), length, 0, index) : 0;
        for (; !splitsCharacters && index > 0; index--) {
            int matchOffset = findNext(row, start);
            if (matchOffset < 0) {
                return;
            }
            start = matchOffset + row.getLength(1);
        }
        int end = splitsCharacters ? Utf8.advance(row.getDataAddress(0), length, start, 1) : findNext(row, start);
        row.setText(row.getDataAddress(0) + start, index < 0 ? 0 : (end < 0 ? length : end) - start);
    }
}
