package dev.sheaf.connector.file.csv;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.connector.file.text.TextBlock;

/**
 * The comment syntax of a CSV file.
 *
 * @param marker 0 for none
 * @param detected whether the marker was detected and not specified. It then starts a comment only at the start of a
 *     line, and not if that line parses as a row.
 * @param columnCount the table's column count, or 0 if no line is to be treated as a row
 */
record CsvComments(byte marker, boolean detected, int columnCount) {
    static final CsvComments NONE = new CsvComments((byte) 0, false, 0);

    static CsvComments createDetected(int columnCount) {
        return new CsvComments((byte) '#', true, columnCount);
    }

    /**
     * Clears the bits within comments, and marks each comment's marker as a line end, so that its text is a record of one
     * field. Returns the number of comments that could not be rows.
     */
    int maskComments(
            TextBlock block,
            int to,
            CsvDialect dialect,
            long delimitersAddress,
            long lineEndsAddress,
            long quotesAddress) {
        int nonRowCount = 0;
        boolean lineStart = true;
        boolean fieldStart = true;
        for (int position = block.from(); position < to; position++) {
            byte currentByte = block.getByte(position);
            if (currentByte == marker && (lineStart || !detected)) {
                int lineEnd = Bitmaps.findFirstSetBit(lineEndsAddress, position, to);
                boolean isRow = lineEnd >= 0 && isRowShaped(block, position, lineEnd, dialect);
                if (!isRow || block.getByte(position + 1) == ' ') {
                    for (int index = position; index < (lineEnd < 0 ? to : lineEnd); index++) {
                        Bitmaps.clear(delimitersAddress, index);
                        Bitmaps.clear(quotesAddress, index);
                    }
                    if (lineEnd < 0) {
                        break;
                    }
                    Bitmaps.set(lineEndsAddress, position);
                    nonRowCount += isRow ? 0 : 1;
                    position = lineEnd - 1;
                    continue;
                }
            } else if (currentByte == dialect.quote() && currentByte != 0 && fieldStart) {
                position = findClosingQuote(block, position, to, dialect);
            }
            boolean lineBreak = currentByte == '\n' || currentByte == '\r';
            lineStart = lineBreak || (lineStart && currentByte == ' ' && currentByte != dialect.delimiter());
            fieldStart = lineBreak || currentByte == dialect.delimiter() || (fieldStart && currentByte == ' ');
        }
        return nonRowCount;
    }

    private boolean isRowShaped(TextBlock block, int from, int to, CsvDialect dialect) {
        if (columnCount == 0) {
            return false;
        }
        int fieldCount = 1;
        for (int position = from; position < to; position++) {
            if (block.getByte(position) == dialect.delimiter()) {
                fieldCount++;
                if (block.getByte(position + 1) == dialect.quote()) {
                    position = findClosingQuote(block, position + 1, to, dialect);
                    if (position >= to) {
                        return true;
                    }
                }
            }
        }
        // A delimiter at the end of a row is allowed.
        return fieldCount == columnCount
                || (fieldCount == columnCount + 1 && block.getByte(to - 1) == dialect.delimiter());
    }

    /** Returns at least {@code to} if there is none. */
    private static int findClosingQuote(TextBlock block, int openingQuote, int to, CsvDialect dialect) {
        int position = openingQuote + 1;
        for (; position < to; position++) {
            byte currentByte = block.getByte(position);
            if (currentByte == dialect.quote()
                    ? position + 1 < to && block.getByte(position + 1) == currentByte
                    : currentByte == dialect.escape() && dialect.hasDistinctEscape()) {
                position++;
            } else if (currentByte == dialect.quote()) {
                break;
            }
        }
        return position;
    }
}
