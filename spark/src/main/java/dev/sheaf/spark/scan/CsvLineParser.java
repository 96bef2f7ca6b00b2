package dev.sheaf.spark.scan;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.csv.CSVHeaderChecker;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.csv.UnivocityParser;
import org.apache.spark.sql.catalyst.csv.UnivocityParser$;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.Iterator;

/**
 * Parses the CSV lines that have a value for each column, no control character but tabs, and quotes only around whole values or
 * escaped within them.
 */
final class CsvLineParser implements LineParser {
    private static final long ONES = 0x0101_0101_0101_0101L;

    private record FieldReader(ScalarTextParser parser, Function1<String, Object> sparkConverter) {}

    private final CSVOptions options;
    private final StructType readSchema;
    private final StructType headerSchema;
    private final UnivocityParser sparkParser;
    private final CSVHeaderChecker noHeader;
    private final List<ScalarTextParser> columns = new ArrayList<>();

    /** For each field of a line; null if it is not read. */
    private final @Nullable FieldReader[] fieldReaders;

    private final int delimiter;
    private final int quote;
    private final int escape;
    private final long nullValueAddress;
    private final int nullValueLength;
    private final boolean isQuotedEmptyNull;

    /** The length of the last quoted value. */
    private int valueLength;

    CsvLineParser(CsvLineFormat format, ArenaAllocator arena) {
        options = format.options();
        readSchema = format.readSchema();
        StructType fileSchema = LineFormat.removeColumn(format.dataSchema(), options.columnNameOfCorruptRecord());
        StructType parsedSchema = LineFormat.removeColumn(readSchema, options.columnNameOfCorruptRecord());
        headerSchema = options.isColumnPruningEnabled(readSchema) ? parsedSchema : fileSchema;
        sparkParser = new UnivocityParser(fileSchema, parsedSchema, options, format.filters());
        noHeader = new CSVHeaderChecker(headerSchema, options, "", false);
        TextValueFormats formats = new TextValueFormats(
                options.dateFormatInRead(),
                options.timestampFormatInRead(),
                options.timestampNTZFormatInRead(),
                options.locale(),
                options.zoneId());
        fieldReaders = new FieldReader[fileSchema.size()];
        for (StructField field : readSchema.fields()) {
            columns.add(new ScalarTextParser(field.dataType(), formats, arena));
            if (!field.name().equals(options.columnNameOfCorruptRecord())) {
                fieldReaders[fileSchema.fieldIndex(field.name())] = new FieldReader(
                        columns.getLast(), sparkParser.makeConverter(field.name(), field.dataType(), true));
            }
        }
        delimiter = options.delimiter().charAt(0);
        quote = options.quote();
        escape = options.escape();
        byte[] nullValue = options.nullValue().getBytes(StandardCharsets.UTF_8);
        nullValueLength = nullValue.length;
        nullValueAddress = arena.getAllocator().region().allocate(nullValue.length);
        Memory.copyFromArray(nullValue, 0, nullValueAddress, nullValue.length);
        isQuotedEmptyNull = options.emptyValueInRead().equals(options.nullValue());
    }

    /** Spark reads and checks the header before it returns its lazy iterator of rows. */
    @Override
    public void skipHeader(PartitionedFile file, Iterator<Text> lines) {
        var _ = parseLines(
                lines,
                new CSVHeaderChecker(headerSchema, options, "CSV file: " + file.urlEncodedPath(), file.start() == 0));
    }

    @Override
    public Iterator<InternalRow> parseWithSpark(Text line) {
        return parseLines(Iterator.single(line), noHeader);
    }

    private Iterator<InternalRow> parseLines(Iterator<Text> lines, CSVHeaderChecker headerChecker) {
        return UnivocityParser$.MODULE$.parseIterator(
                lines.map(line -> new String(line.getBytes(), 0, line.getLength(), StandardCharsets.UTF_8)),
                sparkParser,
                headerChecker,
                readSchema);
    }

    @Override
    public boolean parse(long lineAddress, int length, int row) {
        if (isBlank(lineAddress, length)
                || (options.isCommentSet() && Memory.getByte(lineAddress, 0) == options.comment())) {
            return false;
        }
        int position = 0;
        for (FieldReader reader : fieldReaders) {
            if (position > length) {
                return false;
            }
            boolean isQuoted = Memory.getByte(lineAddress, position) == quote;
            int start = isQuoted ? position + 1 : position;
            int end = isQuoted ? unquote(lineAddress, start) : findSpecialByte(lineAddress, start, delimiter);
            if (end < 0 || (end < length && Memory.getByte(lineAddress, end) != delimiter)) {
                return false;
            }
            if (reader != null
                    && !readField(reader, lineAddress + start, isQuoted ? valueLength : end - start, isQuoted, row)) {
                return false;
            }
            position = end + 1;
        }
        return position == length + 1;
    }

    private static boolean isBlank(long lineAddress, int length) {
        int position = 0;
        while (position < length && Byte.toUnsignedInt(Memory.getByte(lineAddress, position)) <= ' ') {
            position++;
        }
        return position == length;
    }

    /** Returns the position of the next quote, {@code other}, or control character that is not a tab. */
    private int findSpecialByte(long lineAddress, int from, int other) {
        for (int offset = from; ; ) {
            long word = Memory.readLong(lineAddress, offset);
            long matchBits = (((word ^ ONES * quote) - ONES) | ((word ^ ONES * other) - ONES) | (word - ONES * ' '))
                    & ~word
                    & ONES << 7;
            offset += Long.numberOfTrailingZeros(matchBits) >>> 3;
            if (matchBits != 0) {
                if (other == '\t' || Memory.getByte(lineAddress, offset) != '\t') {
                    return offset;
                }
                offset++;
            }
        }
    }

    /** Removes the escapes of quotes in place. Returns the position after the closing quote, or -1. */
    private int unquote(long lineAddress, int start) {
        valueLength = 0;
        for (int position = start; ; ) {
            int end = findSpecialByte(lineAddress, position, escape);
            if (position > start) {
                Memory.copy(lineAddress + position, lineAddress + start + valueLength, end - position);
            }
            valueLength += end - position;
            int special = Memory.getByte(lineAddress, end);
            if (special != escape || Memory.getByte(lineAddress, end + 1) != quote) {
                return special == quote ? end + 1 : -1;
            }
            Memory.setByte(lineAddress, start + valueLength++, (byte) quote);
            position = end + 2;
        }
    }

    private boolean readField(FieldReader reader, long textAddress, int length, boolean isQuoted, int row) {
        if (length == 0) {
            return !isQuoted || isQuotedEmptyNull;
        }
        return (length == nullValueLength && StringViews.equalBytes(textAddress, nullValueAddress, length))
                || reader.parser.parse(textAddress, length, row)
                || reader.parser.convert(
                        () -> reader.sparkConverter.apply(
                                new String(Memory.toArray(textAddress, length), StandardCharsets.UTF_8)),
                        row);
    }

    @Override
    public List<Column.Flat> finish(int rowCount) {
        return columns.stream().map(column -> column.finish(rowCount)).toList();
    }
}
