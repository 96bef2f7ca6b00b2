package dev.sheaf.connector.file.csv;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.connector.file.text.FieldSlices;
import dev.sheaf.connector.file.text.RecordSplitter;
import dev.sheaf.connector.file.text.StructuralIndex;
import dev.sheaf.connector.file.text.TextBlock;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Indexes the records of one file, a block at a time, and drops or rejects the malformed ones. */
final class CsvRecordReader implements RecordSplitter {
    /** A column count that disables the check of each record's field count. */
    static final int ANY_COLUMN_COUNT = 0;

    private final CsvDialect dialect;
    private final int columnCount;
    private final CsvOptions options;
    private final CsvTokenizer tokenizer;
    private final ArenaAllocator indexArena;
    private final long nullStringsAddress;
    private @Nullable TextBlock block;
    private @Nullable CsvFieldReader fieldReader;
    private CsvRejectLog.@Nullable FileRejects rejects;

    /** The position of the separator that precedes each field and ends the previous one. */
    private long separatorsAddress;

    /** For each record, the index of its first field and its field count. */
    private long recordsAddress;

    CsvRecordReader(CsvDialect dialect, int columnCount, CsvOptions options, Allocator allocator) {
        this.dialect = dialect;
        this.columnCount = columnCount;
        this.options = options;
        tokenizer = new CsvTokenizer(dialect, allocator);
        indexArena = allocator.region();
        nullStringsAddress =
                FieldSlices.of(options.nullStrings(), allocator.region()).entriesAddress();
    }

    @Override
    public StructuralIndex getStructuralIndex() {
        return tokenizer.getStructuralIndex();
    }

    /** Makes {@link #indexRecords} and {@link #rejectField} record the dropped rows. */
    void setRejects(CsvRejectLog.FileRejects fileRejects) {
        rejects = fileRejects;
    }

    @Override
    public boolean acceptsInvalidUtf8() {
        return options.ignoresErrors();
    }

    CsvTokenizer getTokenizer() {
        return tokenizer;
    }

    @Override
    public int split(TextBlock fullBlock) {
        return tokenizer.split(fullBlock);
    }

    /** Whether the most recently split block has no quoting error. */
    boolean hasValidQuoting(TextBlock lastBlock) {
        return (tokenizer.getErrorPosition() < 0 || tokenizer.getErrorPosition() >= lastBlock.to())
                && (!lastBlock.isLast() || tokenizer.getUnclosedQuotePosition() < 0);
    }

    /** Indexes the non-empty records of the most recently split block, and returns their count. */
    int indexRecords(TextBlock nextBlock) {
        block = nextBlock;
        // An unclosed quote hides all later rows, so ignore_errors does not apply to it.
        if (columnCount != ANY_COLUMN_COUNT
                && (options.ignoresErrors()
                        ? nextBlock.isLast() && tokenizer.getUnclosedQuotePosition() >= 0
                        : !hasValidQuoting(nextBlock))) {
            throw tokenizer.getErrorPosition() >= 0 && !options.ignoresErrors()
                    ? nextBlock.createSyntaxError(
                            tokenizer.getErrorPosition(),
                            "a quoted value goes on after its closing quote. Is a quote missing before it, or does the file need the option escape or quote?")
                    : nextBlock.createSyntaxError(
                            tokenizer.getUnclosedQuotePosition(),
                            "this quote is never closed. If the file has no quoting, give quote = ''");
        }
        indexArena.reset();
        int fieldCount = Bitmaps.countSetBits(tokenizer.getFieldEndsAddress(), nextBlock.to());
        separatorsAddress = SelectionVectors.allocate(fieldCount + 1, indexArena);
        Memory.setInt(separatorsAddress, 0, nextBlock.from() - 1);
        SelectionVectors.fromBitmap(tokenizer.getFieldEndsAddress(), nextBlock.to(), separatorsAddress + 4);
        long unquoteBitmapAddress = tokenizer.hasPaddedQuotes()
                ? Bitmaps.allocateFilled(fieldCount, true, indexArena)
                : tokenizer.getEscapesAddress() == 0 ? 0 : findEscapedFields(fieldCount, nextBlock.to());
        long endsAddress = SelectionVectors.allocate(
                Bitmaps.countSetBits(tokenizer.getRecordEndsAddress(), nextBlock.to()), indexArena);
        int lineCount = SelectionVectors.fromBitmap(tokenizer.getRecordEndsAddress(), nextBlock.to(), endsAddress);
        if (columnCount > 1 && tokenizer.hasQuotedLineEnds() && options.quote().isEmpty()) {
            checkStrayQuotes(endsAddress, lineCount);
        }
        recordsAddress = indexArena.allocate(8L * lineCount);
        fieldReader = new CsvFieldReader(
                this,
                new CsvFieldReader.RecordIndex(separatorsAddress, recordsAddress, unquoteBitmapAddress),
                dialect,
                options,
                columnCount,
                nullStringsAddress);
        int recordCount = listRecords(endsAddress, lineCount, fieldCount);
        return options.ignoresErrors()
                        && columnCount != ANY_COLUMN_COUNT
                        && (tokenizer.getErrorPosition() >= 0
                                || Utf8.findInvalidOffset(nextBlock.dataAddress(), nextBlock.from(), nextBlock.to())
                                        >= 0)
                ? dropMalformedRecords(recordCount)
                : recordCount;
    }

    /** Removes the records with text after a closing quote or with invalid UTF-8, and returns the remaining count. */
    private int dropMalformedRecords(int recordCount) {
        int count = 0;
        for (int record = 0, quoteError = tokenizer.getErrorPosition(); record < recordCount; record++) {
            int start = getFieldStart(record, 0);
            int end = getFieldStart(record, getFieldCount(record)) - 1;
            quoteError = quoteError >= 0 && quoteError < start ? tokenizer.findErrorPosition(start) : quoteError;
            boolean hasQuoteError = quoteError >= 0 && quoteError < end;
            int position = hasQuoteError
                    ? quoteError
                    : Utf8.findInvalidOffset(getBlock().dataAddress(), start, end);
            if (position < 0) {
                Memory.setLong(recordsAddress, count++, Memory.getLong(recordsAddress, record));
                continue;
            }
            int field = 0;
            while (getFieldStart(record, field + 1) <= position) {
                field++;
            }
            rejectField(
                    record,
                    field,
                    hasQuoteError ? "UNQUOTED VALUE" : "INVALID ENCODING",
                    hasQuoteError ? "a quoted value goes on after its closing quote" : "the text is not UTF-8");
        }
        return count;
    }

    void rejectField(int record, int field, String errorType, String message) {
        if (rejects != null) {
            rejects.add(
                    getBlock(),
                    getFieldStart(record, 0),
                    getFieldStart(record, getFieldCount(record)) - 1,
                    getFieldStart(record, field),
                    field,
                    errorType,
                    message);
        }
    }

    @NoInline
    private int listRecords(long endsAddress, int lineCount, int fieldCount) {
        int count = 0;
        boolean hasComments = dialect.comments().marker() != 0;
        for (int line = 0, firstField = 0; line < lineCount; line++) {
            int end = Memory.getInt(endsAddress, line);
            int recordFieldCount = columnCount > 0
                            && firstField + columnCount <= fieldCount
                            && Memory.getInt(separatorsAddress, firstField + columnCount) == end
                    ? columnCount
                    : 1;
            while (Memory.getInt(separatorsAddress, firstField + recordFieldCount) != end) {
                recordFieldCount++;
            }
            ListColumns.set(recordsAddress, count, firstField, recordFieldCount);
            boolean empty = end - Memory.getInt(separatorsAddress, firstField) == recordFieldCount;
            if (!hasComments || !isComment(firstField, end)) {
                count += (empty
                                ? shouldKeepEmptyRecord(end, recordFieldCount)
                                : recordFieldCount == columnCount
                                        || shouldKeepRaggedRecord(firstField, recordFieldCount))
                        ? 1
                        : 0;
            }
            firstField += recordFieldCount;
        }
        return count;
    }

    /** Whether a record is the text of a comment, or the empty text before one. */
    private boolean isComment(int firstField, int end) {
        int separatorPosition = Memory.getInt(separatorsAddress, firstField);
        byte marker = dialect.comments().marker();
        return (firstField > 0 && getBlock().getByte(separatorPosition) == marker)
                || (end == separatorPosition + 1 && getBlock().getByte(end) == marker);
    }

    int getNonRowCommentCount() {
        return tokenizer.getNonRowCommentCount();
    }

    /**
     * Tab-separated files often have no quoting, and apostrophes are often text. In those dialects, a multi-line record
     * is rejected if each of its lines would be a valid row.
     */
    private void checkStrayQuotes(long recordEndsAddress, int recordCount) {
        if (dialect.delimiter() != '\t' && dialect.quote() == '"') {
            return;
        }
        TextBlock textBlock = getBlock();
        for (int record = 0, start = textBlock.from(); record < recordCount; record++) {
            int end = Memory.getInt(recordEndsAddress, record);
            int rowCount = 0;
            int fieldCount = 1;
            for (int position = start, lineStart = start; position <= end && rowCount >= 0; position++) {
                byte currentByte = textBlock.getByte(position);
                fieldCount += currentByte == dialect.delimiter() ? 1 : 0;
                if (currentByte == '\n' || currentByte == '\r') {
                    rowCount = position == lineStart ? rowCount : fieldCount >= columnCount ? rowCount + 1 : -1;
                    fieldCount = 1;
                    lineStart = position + 1;
                }
            }
            if (rowCount > 1) {
                throw textBlock.createSyntaxError(
                        start,
                        "a quoted value spans " + rowCount + " lines that could each be a row. Give quote = '' if "
                                + (char) dialect.quote()
                                + " is an ordinary character, or else name it with the option quote");
            }
            start = end + 1;
        }
    }

    private long findEscapedFields(int fieldCount, int byteCount) {
        long positionsAddress =
                SelectionVectors.allocate(Bitmaps.countSetBits(tokenizer.getEscapesAddress(), byteCount), indexArena);
        int count = SelectionVectors.fromBitmap(tokenizer.getEscapesAddress(), byteCount, positionsAddress);
        SelectionVectors.computeRanks(
                tokenizer.getFieldEndsAddress(), byteCount, positionsAddress, count, positionsAddress, indexArena);
        long escapedAddress = Bitmaps.allocateFilled(fieldCount + 1, false, indexArena);
        for (int i = 0; i < count; i++) {
            Bitmaps.set(escapedAddress, Memory.getInt(positionsAddress, i));
        }
        return escapedAddress;
    }

    TextBlock getBlock() {
        return Objects.requireNonNull(block);
    }

    /** With one column, an empty line is a null, unless it is the LF of a CRLF. */
    private boolean shouldKeepEmptyRecord(int end, int recordFieldCount) {
        if (recordFieldCount > 1 || columnCount != 1) {
            return recordFieldCount == columnCount && options.keepsEmptyRows();
        }
        TextBlock textBlock = getBlock();
        return !(textBlock.getByte(end) == '\n' && end > textBlock.from() && textBlock.getByte(end - 1) == '\r');
    }

    /**
     * Whether to keep a record whose field count differs from {@code columnCount}. Extra blank trailing fields are
     * accepted.
     */
    private boolean shouldKeepRaggedRecord(int firstField, int recordFieldCount) {
        int start = Memory.getInt(separatorsAddress, firstField) + 1;
        int end = Memory.getInt(separatorsAddress, firstField + recordFieldCount);
        if (recordFieldCount == 1
                && IntStream.range(start, end).allMatch(position -> getBlock().getByte(position) == ' ')) {
            return false;
        }
        if (columnCount == ANY_COLUMN_COUNT
                || (recordFieldCount < columnCount
                        ? options.padsRows()
                        : (options.truncatesRows() && options.rejects() == null)
                                || areFieldsBlank(Memory.getInt(separatorsAddress, firstField + columnCount), end))) {
            return true;
        }
        if (rejects != null) {
            int field = Math.min(recordFieldCount, columnCount);
            rejects.add(
                    getBlock(),
                    start,
                    end,
                    Math.min(Memory.getInt(separatorsAddress, firstField + field) + 1, end),
                    field,
                    recordFieldCount < columnCount ? "MISSING COLUMNS" : "TOO MANY COLUMNS",
                    "the row has " + recordFieldCount + " fields, and the table " + columnCount);
        }
        if (options.ignoresErrors()) {
            return false;
        }
        throw getBlock()
                .createError(
                        SheafException.Code.FILE,
                        start,
                        Integer.toString(Math.min(recordFieldCount, columnCount) + 1),
                        "the row has " + recordFieldCount + " fields, and the table " + columnCount
                                + ". Correct it, or give delim, skip, comment"
                                + (recordFieldCount < columnCount ? ", quote or null_padding = true" : " or quote"));
    }

    private boolean areFieldsBlank(int from, int to) {
        for (int position = from; position < to; position++) {
            if (getBlock().getByte(position) != ' ' && getBlock().getByte(position) != dialect.delimiter()) {
                return false;
            }
        }
        return true;
    }

    int getFieldCount(int record) {
        return ListColumns.getLength(recordsAddress, record);
    }

    /**
     * Returns the position of a field in the block; for the index after the last field, the position of the next line.
     */
    int getFieldStart(int record, int field) {
        return Memory.getInt(
                        separatorsAddress,
                        ListColumns.getOffset(recordsAddress, record) + Math.min(field, getFieldCount(record)))
                + 1;
    }

    /** Returns the reader of the fields of the indexed records. It is valid until the next {@link #indexRecords}. */
    CsvFieldReader getFieldReader() {
        return Objects.requireNonNull(fieldReader);
    }
}
