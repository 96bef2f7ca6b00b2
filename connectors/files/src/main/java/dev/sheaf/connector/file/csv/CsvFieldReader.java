package dev.sheaf.connector.file.csv;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.connector.file.text.FieldSlices;
import dev.sheaf.connector.file.text.TextBlock;

/** Extracts columns from the records that a {@link CsvRecordReader} has indexed, without their quotes and padding. */
final class CsvFieldReader {
    private final CsvRecordReader records;
    private final CsvDialect dialect;
    private final CsvOptions options;
    private final CsvTokenizer tokenizer;
    private final int columnCount;
    private final long nullStringsAddress;
    private final long separatorsAddress;
    private final long recordsAddress;
    private final long unquoteBitmapAddress;

    /**
     * The addresses of one block's index, whose layout {@link CsvRecordReader} describes.
     *
     * @param unquoteBitmapAddress a bitmap of the fields that have escapes or padded quotes, or 0 for none
     */
    record RecordIndex(long separatorsAddress, long recordsAddress, long unquoteBitmapAddress) {}

    CsvFieldReader(
            CsvRecordReader records,
            RecordIndex index,
            CsvDialect dialect,
            CsvOptions options,
            int columnCount,
            long nullStringsAddress) {
        this.records = records;
        this.dialect = dialect;
        this.options = options;
        this.columnCount = columnCount;
        this.nullStringsAddress = nullStringsAddress;
        tokenizer = records.getTokenizer();
        separatorsAddress = index.separatorsAddress();
        recordsAddress = index.recordsAddress();
        unquoteBitmapAddress = index.unquoteBitmapAddress();
    }

    /**
     * Returns the unquoted slices of {@code field} for {@code rowCount} records starting at {@code from}. An empty
     * field is null.
     *
     * @param quotedNulls whether a quoted field can be null even if the dialect forbids it
     */
    FieldSlices readField(int field, int from, int rowCount, boolean quotedNulls, ArenaAllocator arena) {
        long slicesAddress = arena.allocate((long) FieldSlices.ENTRY_BYTES * rowCount);
        int minLength = locateFields(field, from, rowCount, slicesAddress);
        int minUnquotedLength =
                unquoteBitmapAddress == 0 ? minLength : unquoteFields(field, from, rowCount, slicesAddress, arena);
        if (dialect.padding() != CsvDialect.FieldPadding.NONE) {
            minUnquotedLength = Math.min(minUnquotedLength, trimPadding(field, from, rowCount, slicesAddress));
        }
        long validityAddress = Math.min(minLength, minUnquotedLength) > 0
                        && options.nullStrings().isEmpty()
                ? 0
                : computeValidity(slicesAddress, field, from, rowCount, arena);
        if (quotedNulls || dialect.quotedNulls() == CsvDialect.QuotedNulls.ALL || !tokenizer.hasQuotes()) {
            return new FieldSlices(slicesAddress, validityAddress);
        }
        if (validityAddress != 0) {
            markQuotedFieldsValid(validityAddress, field, from, rowCount);
        }
        return new FieldSlices(
                slicesAddress,
                validityAddress,
                row -> (FieldSlices.getLength(slicesAddress, row) > 0
                                || dialect.quotedNulls() == CsvDialect.QuotedNulls.NONE)
                        && isQuoted(from + row, field));
    }

    boolean isQuoted(int record, int field) {
        int position = records.getFieldStart(record, field);
        int end = records.getFieldStart(record, field + 1) - 1;
        while (position < end && records.getBlock().getByte(position) == ' ') {
            position++;
        }
        return position < end && dialect.quote() != 0 && records.getBlock().getByte(position) == dialect.quote();
    }

    private void markQuotedFieldsValid(long validityAddress, int field, int from, int rowCount) {
        for (int word = 0; word < Bitmaps.getWordCount(rowCount); word++) {
            for (long nullBits = ~Memory.getLong(validityAddress, word); nullBits != 0; nullBits &= nullBits - 1) {
                int row = 64 * word + Long.numberOfTrailingZeros(nullBits);
                if (row < rowCount && isQuoted(from + row, field) && !(field == 0 && isNullRow(from + row))) {
                    Bitmaps.set(validityAddress, row);
                }
            }
        }
    }

    /**
     * Whether a record is two quotes and then only delimiters, which is how a row of several nulls is written. A blank
     * line after it marks the first field as an empty string.
     */
    private boolean isNullRow(int record) {
        return columnCount > 1
                && options.quotedNulls().isEmpty()
                && records.getFieldStart(record, records.getFieldCount(record)) - records.getFieldStart(record, 0)
                        == records.getFieldCount(record) + 2
                && records.getFieldStart(record, 1) - records.getFieldStart(record, 0) == 3
                && !isBlankLineAt(records.getFieldStart(record, records.getFieldCount(record)));
    }

    private boolean isBlankLineAt(int position) {
        return position < records.getBlock().to()
                && records.getBlock().getByte(position - 1) == '\n'
                && records.getBlock().getByte(position) == '\n';
    }

    /** Removes the dialect's padding from the unquoted fields, and returns their minimum length. */
    private int trimPadding(int field, int from, int rowCount, long slicesAddress) {
        int minLength = Integer.MAX_VALUE;
        boolean trimsEnd = dialect.padding() == CsvDialect.FieldPadding.AROUND_DELIMITER;
        for (int row = 0; row < rowCount; row++) {
            if (!isQuoted(from + row, field)) {
                long startAddress = FieldSlices.getAddress(slicesAddress, row);
                long endAddress = startAddress + FieldSlices.getLength(slicesAddress, row);
                while (startAddress < endAddress && (field > 0 || trimsEnd) && Memory.getByte(startAddress, 0) == ' ') {
                    startAddress++;
                }
                while (startAddress < endAddress && trimsEnd && Memory.getByte(endAddress - 1, 0) == ' ') {
                    endAddress--;
                }
                FieldSlices.set(slicesAddress, row, startAddress, (int) (endAddress - startAddress));
                minLength = Math.min(minLength, (int) (endAddress - startAddress));
            }
        }
        return minLength;
    }

    /** Sets each slice to the bytes between the field's quotes, or else its separators. Returns the minimum length. */
    @NoInline
    private int locateFields(int field, int from, int rowCount, long slicesAddress) {
        long dataAddress = records.getBlock().dataAddress();
        long recordRangesAddress = recordsAddress + 8L * from;
        long endsAddress = separatorsAddress;
        int quote = tokenizer.hasQuotes() ? dialect.quote() : 0;
        int minLength = Integer.MAX_VALUE;
        for (int i = 0; i < rowCount; i++) {
            int recordFieldCount = ListColumns.getLength(recordRangesAddress, i);
            long pair = Memory.getLong(
                    endsAddress
                            + 4L
                                    * (ListColumns.getOffset(recordRangesAddress, i)
                                            + Math.min(field, recordFieldCount - 1)),
                    0);
            int start = (int) pair + 1;
            int end = field < recordFieldCount ? (int) (pair >>> 32) : start;
            int quoted =
                    quote == 0 ? 0 : (((Memory.getByte(dataAddress, start) & 0xFF) ^ quote) - 1 & start - end) >>> 31;
            int length = Math.max(end - start - 2 * quoted, 0);
            FieldSlices.set(slicesAddress, i, dataAddress + start + quoted, length);
            minLength = Math.min(minLength, length);
        }
        return minLength;
    }

    /** Unquotes the fields that are set in {@code unquoteBitmapAddress}, and returns their minimum length. */
    @NoInline
    private int unquoteFields(int field, int from, int rowCount, long slicesAddress, ArenaAllocator arena) {
        int minLength = Integer.MAX_VALUE;
        for (int i = 0; i < rowCount; i++) {
            if (field < records.getFieldCount(from + i)
                    && Bitmaps.get(unquoteBitmapAddress, ListColumns.getOffset(recordsAddress, from + i) + field)) {
                minLength = Math.min(
                        minLength,
                        unquote(
                                records.getFieldStart(from + i, field),
                                records.getFieldStart(from + i, field + 1) - 1,
                                slicesAddress,
                                i,
                                arena));
            }
        }
        return minLength;
    }

    /** Rewrites the slice of a quoted field that has escapes or surrounding spaces. Returns its length. */
    private int unquote(int fieldStart, int fieldEnd, long slicesAddress, int row, ArenaAllocator arena) {
        TextBlock textBlock = records.getBlock();
        int start = fieldStart;
        int end = fieldEnd;
        while (start < end && textBlock.getByte(start) == ' ') {
            start++;
        }
        if (start >= end || textBlock.getByte(start) != dialect.quote()) {
            return FieldSlices.getLength(slicesAddress, row);
        }
        while (textBlock.getByte(end - 1) == ' ') {
            end--;
        }
        long dataAddress = textBlock.dataAddress() + start + 1;
        int length = Math.max(end - start - 2, 0);
        if (tokenizer.findNextEscape(start + 1, end - 1) < end - 1) {
            dataAddress = arena.allocatePacked(length);
            length = 0;
            for (int position = start + 1; position < end - 1; ) {
                int escape = tokenizer.findNextEscape(position, end - 1);
                Memory.copyPadded(textBlock.dataAddress() + position, dataAddress + length, escape - position);
                length += escape - position;
                position = escape + 1;
            }
        }
        FieldSlices.set(slicesAddress, row, dataAddress, length);
        return length;
    }

    private long computeValidity(long slicesAddress, int field, int from, int rowCount, ArenaAllocator arena) {
        long validityAddress = Bitmaps.allocate(rowCount, arena);
        for (int firstRow = 0; firstRow < rowCount; firstRow += 64) {
            long word = 0;
            for (int i = firstRow; i < Math.min(rowCount, firstRow + 64); i++) {
                word |= (long) (-FieldSlices.getLength(slicesAddress, i) >>> 31) << i;
            }
            Memory.setLong(
                    validityAddress, firstRow >>> 6, options.nullStrings().isEmpty() ? word : -1);
        }
        for (int i = 0; !options.nullStrings().isEmpty() && i < rowCount; i++) {
            if (field >= records.getFieldCount(from + i) || isNull(slicesAddress, i)) {
                Bitmaps.clear(validityAddress, i);
            }
        }
        return validityAddress;
    }

    private boolean isNull(long slicesAddress, int row) {
        for (int n = 0; n < options.nullStrings().size(); n++) {
            if (FieldSlices.getLength(slicesAddress, row) == FieldSlices.getLength(nullStringsAddress, n)
                    && StringViews.equalBytes(
                            FieldSlices.getAddress(slicesAddress, row),
                            FieldSlices.getAddress(nullStringsAddress, n),
                            FieldSlices.getLength(nullStringsAddress, n))) {
                return true;
            }
        }
        return false;
    }
}
