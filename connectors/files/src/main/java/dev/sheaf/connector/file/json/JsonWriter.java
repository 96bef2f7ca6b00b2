package dev.sheaf.connector.file.json;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.text.LineFormatWriter;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.JsonScanner;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.expression.time.TemporalTypes;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Writes JSON Lines, or one array. Numbers keep all their digits. As in DuckDB, a column's NaN and infinities are unquoted. */
public final class JsonWriter extends LineFormatWriter {
    private final List<Field> fields;
    private final boolean isArray;
    private final boolean[] specialBytes = new boolean[256];

    public JsonWriter(List<Field> fields, String path, FormatOptions options) {
        super("json", path, options);
        this.fields = fields;
        isArray = options.getBoolean("array").orElse(false);
        if (hasTemporalFormat()) {
            fields.forEach(field -> rejectNestedDates(field.type()));
        }
        IntStream.concat(IntStream.range(0, ' '), IntStream.of('"', '\\'))
                .forEach(character -> specialBytes[character] = true);
    }

    static void rejectNestedDates(Type type) {
        if (type.children().stream().anyMatch(JsonWriter::containsDate)) {
            throw SheafException.unsupported("dateformat or timestampformat for a date inside a list, struct or map");
        }
    }

    static boolean containsDate(Type type) {
        return type == Type.Primitive.TIMESTAMPTZ
                || TemporalTypes.isDateOrTimestamp(type)
                || type.children().stream().anyMatch(JsonWriter::containsDate);
    }

    @Override
    protected void writeHeader(GrowableBuffer lines, ArenaAllocator scratch) {
        if (isArray) {
            lines.write('[');
        }
    }

    @Override
    protected String getChunkSeparator() {
        return isArray ? "," : "";
    }

    @Override
    protected String getFooter() {
        return isArray ? "\n]\n" : "";
    }

    private static boolean isEncodedByToJson(Type type) {
        return type.layout().isNested() || type instanceof Type.VariantType;
    }

    private static boolean isString(Type type) {
        return !isEncodedByToJson(type)
                && !NumericTypes.isNumeric(type)
                && type != Type.Primitive.BOOLEAN
                && type != Type.Primitive.JSON;
    }

    @Override
    protected BiConsumer<Batch, ArenaAllocator> createBatchWriter(GrowableBuffer lines, Allocator allocator) {
        List<Symbol> symbols = createSymbols(fields);
        ExpressionExecutor textExecutor = new ExpressionExecutor(
                symbols.stream()
                        .map(column -> isEncodedByToJson(column.type())
                                ? ScalarFunctionRegistry.bindCall("to_json", List.of(column))
                                : formatColumn(column))
                        .toList(),
                symbols,
                allocator);
        long keysAddress = ScalarValues.toColumn(
                        Type.Primitive.VARCHAR,
                        IntStream.range(0, fields.size())
                                .mapToObj(c -> ByteString.fromUtf8((c == 0 ? "{" : ",")
                                        + JsonScanner.quoteString(fields.get(c).name()) + ":"))
                                .toList(),
                        allocator.region())
                .valuesAddress();
        List<Boolean> stringColumns =
                fields.stream().map(field -> isString(field.type())).toList();
        boolean[] jsonColumns = new boolean[fields.size()];
        IntStream.range(0, fields.size())
                .forEach(column ->
                        jsonColumns[column] = containsJson(fields.get(column).type()));
        return (batch, scratch) -> {
            List<Column> columns = textExecutor.evaluate(batch, scratch);
            for (int row = 0; row < batch.rowCount(); row++) {
                if (isArray) {
                    beginArrayElement(lines);
                }
                for (int c = 0; c < columns.size(); c++) {
                    addBytes(StringViews.getDataAddress(keysAddress, c), StringViews.getLength(keysAddress, c), lines);
                    long valueOffset = lines.size();
                    addValue(
                            columns.get(c),
                            row,
                            stringColumns.get(c),
                            fields.get(c).type().layout().isFloat(),
                            lines);
                    if (jsonColumns[c]) {
                        replaceLineBreaks(lines, valueOffset);
                    }
                }
                lines.appendWord('}' | '\n' << 8, isArray ? 1 : 2);
            }
        };
    }

    private static boolean containsJson(Type type) {
        return type == Type.Primitive.JSON || type.children().stream().anyMatch(JsonWriter::containsJson);
    }

    /** A line break in valid JSON is white space, and would end the record. */
    static void replaceLineBreaks(GrowableBuffer lines, long offset) {
        for (long address = lines.getAddress() + offset; address < lines.getAddress() + lines.size(); address++) {
            if (Memory.getByte(address, 0) == '\n' || Memory.getByte(address, 0) == '\r') {
                Memory.setByte(address, 0, (byte) ' ');
            }
        }
    }

    private static void addBytes(long dataAddress, int length, GrowableBuffer lines) {
        Memory.copyPadded(dataAddress, lines.extend(length), length);
    }

    private void addValue(Column text, int row, boolean isString, boolean isFloatingPoint, GrowableBuffer lines) {
        long dataAddress = StringViews.getDataAddress(text.base().valuesAddress(), text.getBaseIndex(row));
        int length = StringViews.getLength(text.base().valuesAddress(), text.getBaseIndex(row));
        if (text.isNull(row)) {
            lines.appendWord('n' | 'u' << 8 | 'l' << 16 | 'l' << 24, 4);
        } else if (isString) {
            lines.write('"');
            if (containsSpecialByte(dataAddress, length, specialBytes)) {
                lines.write(JsonStringEncoder.getInstance()
                        .quoteAsUTF8(new String(Memory.toArray(dataAddress, length), StandardCharsets.UTF_8)));
            } else {
                addBytes(dataAddress, length, lines);
            }
            lines.write('"');
        } else if (isFloatingPoint && Memory.getByte(dataAddress, length - 1) > '9') {
            lines.write((Memory.getByte(dataAddress, 0) == 'n' ? "NaN" : length == 3 ? "Infinity" : "-Infinity")
                    .getBytes(StandardCharsets.UTF_8));
        } else {
            addBytes(dataAddress, length, lines);
        }
    }

    static void beginArrayElement(GrowableBuffer lines) {
        if (lines.size() > 0) {
            lines.write(',');
        }
        lines.appendWord('\n' | '\t' << 8, 2);
    }
}
