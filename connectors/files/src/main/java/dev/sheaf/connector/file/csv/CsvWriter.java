package dev.sheaf.connector.file.csv;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.text.FieldParser;
import dev.sheaf.connector.file.text.LineFormatWriter;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ExpressionExecutor;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Writes RFC 4180, by default with line feeds. A null is an empty field. Text is quoted wherever the reader would not return it as it is. */
public final class CsvWriter extends LineFormatWriter {
    private final List<Field> fields;
    private final CsvDialect dialect;
    private final boolean hasHeader;
    private final boolean escapesFormulas;
    private final ByteString nullText;
    private final boolean[] specialBytes = new boolean[256];

    /** The first bytes of the text values that may need quotes although they have no special byte. */
    private final boolean[] specialFirstBytes = new boolean[256];

    private final boolean[] textColumns;

    private final boolean[] alwaysQuotedColumns;
    private final byte[] delimiter;
    private final byte[] lineEnd;

    public CsvWriter(List<Field> fields, String path, FormatOptions options) {
        super("csv", path, options);
        this.fields = fields;
        byte quote = options.getCharacter("quote").orElse((byte) '"');
        String delimiterText =
                CsvDialect.parseDelimiter(options).orElse(path.matches("(?i).*\\.tsv(\\.\\w+)?") ? "\t" : ",");
        delimiter = delimiterText.getBytes(StandardCharsets.UTF_8);
        lineEnd = CsvDialect.parseLineEnd(options).orElse("\n").getBytes(StandardCharsets.UTF_8);
        for (byte delimiterByte : delimiter) {
            specialBytes[delimiterByte & 0xFF] = true;
        }
        dialect = new CsvDialect(
                CsvDialect.toDelimiterByte(delimiterText),
                quote,
                options.getCharacter("escape")
                        .filter(character -> character != 0)
                        .orElse(quote));
        hasHeader = options.getBoolean("header").orElse(true);
        escapesFormulas = options.getBoolean("escape_formulas").orElse(false);
        nullText = ByteString.fromUtf8(options.getString("nullstr", "null").orElse(""));
        IntStream.of(dialect.delimiter(), dialect.quote(), dialect.escape(), '\r', '\n')
                .forEach(character -> specialBytes[character] = true);
        // Other readers take the comment character anywhere outside quotes for the start of a comment.
        options.getCharacter("comment")
                .or(() -> Optional.of((byte) '#'))
                .filter(marker -> marker != 0)
                .ifPresent(marker -> specialBytes[marker] = true);
        if (!hasHeader || fields.size() == 1) {
            // No header line shows the reader which character is the delimiter.
            CsvSniffer.DELIMITERS
                    .chars()
                    .forEach(character -> specialBytes[character] |= character != ',' || fields.size() == 1);
        }
        "#' Nn<\\".chars().forEach(character -> specialFirstBytes[character] = true);
        textColumns = new boolean[fields.size()];
        IntStream.range(0, fields.size())
                .forEach(column -> textColumns[column] = fields.get(column).type() == Type.Primitive.VARCHAR);
        alwaysQuotedColumns = new boolean[fields.size()];
        List<String> quotedNames = options.getList("force_quote");
        if (quotedNames.equals(List.of("*"))) {
            Arrays.fill(alwaysQuotedColumns, true);
        } else {
            quotedNames.forEach(name -> alwaysQuotedColumns[Field.indexOf(fields, name)] = true);
        }
    }

    @Override
    protected void writeHeader(GrowableBuffer lines, ArenaAllocator scratch) {
        if (hasHeader) {
            addRows(
                    fields.stream()
                            .map(field -> ScalarValues.toColumn(
                                    Type.Primitive.VARCHAR, List.of(ByteString.fromUtf8(field.name())), scratch))
                            .toList(),
                    1,
                    true,
                    lines,
                    scratch);
        }
    }

    @Override
    protected BiConsumer<Batch, ArenaAllocator> createBatchWriter(GrowableBuffer lines, Allocator allocator) {
        List<Symbol> symbols = createSymbols(fields);
        ExpressionExecutor textExecutor =
                new ExpressionExecutor(symbols.stream().map(this::formatColumn).toList(), symbols, allocator);
        return (batch, scratch) -> {
            List<Column.Flat> texts = textExecutor.evaluate(batch, scratch).stream()
                    .map(text -> Columns.flatten(text, batch.rowCount(), scratch))
                    .toList();
            addRows(texts, batch.rowCount(), false, lines, scratch);
        };
    }

    private void addRows(
            List<Column.Flat> texts, int rowCount, boolean isHeader, GrowableBuffer lines, ArenaAllocator scratch) {
        long nullTextAddress = ScalarValues.toConstantColumn(Type.Primitive.VARCHAR, nullText, scratch)
                .base()
                .valuesAddress();
        long maxByteCount = 0;
        for (Column.Flat text : texts) {
            maxByteCount += 2 * StringViews.getTotalLength(text.valuesAddress(), rowCount)
                    + (9L + delimiter.length + nullText.getBytes().length) * rowCount;
        }
        long writeAddress = lines.reserve(maxByteCount);
        for (int row = 0; row < rowCount; row++) {
            long startAddress = writeAddress;
            for (int c = 0; c < texts.size(); c++) {
                Column.Flat text = texts.get(c);
                writeAddress = text.isNull(row)
                        ? copyBytes(
                                StringViews.getDataAddress(nullTextAddress, 0),
                                StringViews.getLength(nullTextAddress, 0),
                                writeAddress)
                        : addValue(
                                text.valuesAddress(),
                                row,
                                nullTextAddress,
                                isHeader || textColumns[c],
                                !isHeader && alwaysQuotedColumns[c],
                                writeAddress);
                writeAddress = addBytes(delimiter, writeAddress);
            }
            writeAddress = endRow(texts, row, startAddress, writeAddress);
        }
        lines.setEndAddress(writeAddress);
    }

    /** Replaces the delimiter before {@code endAddress} by the line end, and returns the address after the row. */
    private long endRow(List<Column.Flat> texts, int row, long startAddress, long endAddress) {
        long valueByteCount = endAddress - startAddress - (long) texts.size() * delimiter.length;
        long writeAddress = endAddress - delimiter.length;
        if (valueByteCount > 2 || texts.size() == 1 || dialect.quote() == 0) {
            return addBytes(lineEnd, writeAddress);
        }
        if (valueByteCount == 0) {
            // The reader would skip a row of only delimiters as empty.
            Memory.fill(startAddress, 2, dialect.quote());
            writeAddress = startAddress + 2;
            for (int column = 1; column < texts.size(); column++) {
                writeAddress = addBytes(delimiter, writeAddress);
            }
        } else if (!texts.getFirst().isNull(row)
                && StringViews.getLength(texts.getFirst().valuesAddress(), row) == 0) {
            // A blank line, which readers skip, distinguishes an empty string before nulls from a row of nulls.
            writeAddress = addBytes(lineEnd, writeAddress);
        }
        return addBytes(lineEnd, writeAddress);
    }

    private static long addBytes(byte[] bytes, long writeAddress) {
        Memory.setByte(writeAddress, 0, bytes[0]);
        for (int index = 1; index < bytes.length; index++) {
            Memory.setByte(writeAddress, index, bytes[index]);
        }
        return writeAddress + bytes.length;
    }

    private static long copyBytes(long dataAddress, int length, long writeAddress) {
        Memory.copyPadded(dataAddress, writeAddress, length);
        return writeAddress + length;
    }

    /** Whether text could be read as a comment, as quoted by apostrophes, as padded, or as a null. */
    private static boolean needsQuotes(long dataAddress, int length) {
        byte first = Memory.getByte(dataAddress, 0);
        return first == '#' || first == '\'' || first == ' ' || FieldParser.isNullMarker(dataAddress, length);
    }

    private long addValue(
            long viewsAddress,
            int row,
            long nullTextAddress,
            boolean isText,
            boolean isAlwaysQuoted,
            long startAddress) {
        long dataAddress = StringViews.getDataAddress(viewsAddress, row);
        int length = StringViews.getLength(viewsAddress, row);
        boolean isFormula =
                escapesFormulas && isText && length > 0 && "=+-@\t\r".indexOf(Memory.getByte(dataAddress, 0)) >= 0;
        if (length > 0
                && !isAlwaysQuoted
                && !isFormula
                && !containsSpecialByte(dataAddress, length, specialBytes)
                && !(specialFirstBytes[Memory.getByte(dataAddress, 0) & 0xFF] && needsQuotes(dataAddress, length))
                && !StringViews.equal(viewsAddress, row, nullTextAddress, 0)) {
            return copyBytes(dataAddress, length, startAddress);
        }
        if (dialect.quote() == 0) {
            Memory.setByte(startAddress, 0, (byte) '\'');
            return copyBytes(dataAddress, length, startAddress + (isFormula ? 1 : 0));
        }
        long writeAddress = startAddress;
        Memory.setInt(writeAddress, 0, dialect.quote() | '\'' << 8);
        writeAddress += isFormula ? 2 : 1;
        for (int i = 0; i < length; i++) {
            byte next = Memory.getByte(dataAddress, i);
            Memory.setByte(writeAddress, 0, dialect.escape());
            writeAddress += next == dialect.quote() || next == dialect.escape() ? 1 : 0;
            Memory.setByte(writeAddress++, 0, next);
        }
        Memory.setByte(writeAddress, 0, dialect.quote());
        return writeAddress + 1;
    }
}
