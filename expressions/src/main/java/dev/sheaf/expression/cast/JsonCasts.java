package dev.sheaf.expression.cast;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.RowCursor;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Casts that parse JSON. {@link JsonValueEncoder} has the casts that write it. */
public final class JsonCasts {
    private JsonCasts() {}

    /** VARCHAR to JSON: valid text is kept as it is. */
    public static Kernel createValidator(boolean lenient) {
        return createKernel(Type.Primitive.JSON, lenient, json -> row -> {
            json.load(row, 0, -1);
            row.setText(row.getDataAddress(0), row.getLength(0));
        });
    }

    /** JSON to JSON without whitespace. */
    static Kernel createMinifier() {
        return createKernel(Type.Primitive.JSON, false, json -> row -> {
            json.load(row, 0, 0);
            json.emitMinified(0, row);
        });
    }

    /** VARCHAR to JSON[]: the text is a JSON array, whose {@code null} is a JSON value and whose {@code NULL} is SQL's. */
    public static Kernel createArrayParser(boolean lenient) {
        Type to = new Type.ListType(Type.Primitive.JSON);
        Kernel splitter = createKernel(NestedAssembler.ITEMS, lenient, json -> row -> {
            JsonArgumentReader reader = json.getReader();
            checkConvertible(reader.startRow(row) == '[', row, to);
            for (boolean hasNext = reader.enterContainer(']', 0); hasNext; hasNext = reader.hasNextItem(']')) {
                if (reader.acceptSqlNull()) {
                    row.addNull();
                } else {
                    reader.addValue(1);
                }
            }
            reader.requireEnd();
        });
        return NestedAssembler.createKernel(splitter, to, lenient, _ -> createMinifier());
    }

    /** From JSON. A JSON null becomes SQL's null, and a string that becomes VARCHAR loses its quotes. */
    public static Kernel createDecoder(Type to, boolean lenient, ZoneId zone) {
        return createDecoder(to, lenient, lenient, zone);
    }

    /** @param skipsUnknownKeys whether an object may have keys that are not fields of its struct */
    public static Kernel createDecoder(Type to, boolean lenient, boolean skipsUnknownKeys, ZoneId zone) {
        if (to instanceof Type.FixedSizeArray || to instanceof Type.BinaryEncoded) {
            return Casts.createKernel(Type.Primitive.JSON, to, lenient, zone);
        }
        if (to.layout().isNested()) {
            return NestedAssembler.createKernel(
                    createSplitter(to, lenient, skipsUnknownKeys),
                    to,
                    lenient,
                    itemType -> createDecoder(itemType, lenient, skipsUnknownKeys, zone));
        }
        if (to == Type.Primitive.JSON) {
            return createKernel(to, lenient, json -> row -> {
                json.load(row, 0, 0);
                if (json.isNull(0)) {
                    row.setNull();
                } else {
                    json.emitMinified(0, row);
                }
            });
        }
        Kernel toText = createKernel(Type.Primitive.VARCHAR, lenient, json -> row -> setScalarText(json, row, to));
        boolean parsesNumberText = to == Type.Primitive.DOUBLE || to instanceof Type.Decimal;
        return CastKernels.compose(
                (arguments, rowCount, validityAddress, arena) -> parsesNumberText
                                && arguments.getFirst() instanceof Column.Flat flat
                                && areAllNumbers(flat.valuesAddress(), rowCount, validityAddress)
                        ? flat.withValidity(validityAddress)
                        : toText.apply(arguments, rowCount, validityAddress, arena),
                Casts.createKernel(Type.Primitive.VARCHAR, to, lenient, zone));
    }

    /** Whether each non-null JSON text starts with a digit or a minus sign. */
    @NoInline
    private static boolean areAllNumbers(long viewsAddress, int rowCount, long validityAddress) {
        for (int row = 0; row < rowCount; row++) {
            // The first byte of a view's prefix follows the length.
            int first = (byte) Memory.getInt(viewsAddress, 4 * row + 1);
            if ((first < '-' || first > '9') && Bitmaps.isValid(validityAddress, row)) {
                return false;
            }
        }
        return true;
    }

    /** Sets the result to text whose cast to {@code to} gives the JSON value. */
    private static void setScalarText(JsonIndex json, RowCursor row, Type to) {
        JsonArgumentReader reader = json.getReader();
        int first = reader.startRow(row);
        boolean numeric = to == Type.Primitive.BOOLEAN || NumericTypes.isNumeric(to);
        boolean container = first == '[' || first == '{';
        if (first == '"') {
            reader.emitString();
            // A string is not rounded to an integer.
            checkConvertible(
                    !NumericTypes.isInteger(to)
                            || NumberCodec.findDecimalPoint(row.getDataAddress(0), row.getLength(0))
                                    == row.getLength(0),
                    row,
                    to);
            return;
        }
        if (reader.acceptNull()) {
            row.setNull();
            return;
        }
        checkConvertible(to.layout() == PhysicalType.STRING || (numeric && !container), row, to);
        if (first == 't' || first == 'f') {
            row.setText(numeric ? (first == 't' ? "1" : "0") : Boolean.toString(first == 't'));
        } else if (container || (!numeric && reader.skipNumberAndTestInteger())) {
            json.load(row, 0, 0);
            json.emitMinified(0, row);
        } else if (to == Type.Primitive.DOUBLE
                || to instanceof Type.Decimal
                || (NumericTypes.isInteger(to) && reader.skipNumberAndTestInteger())) {
            row.setText(row.getDataAddress(0), row.getLength(0));
        } else {
            Object number =
                    Casts.convert(new ByteString(row.getBytes(0)), Type.Primitive.VARCHAR, Type.Primitive.DOUBLE);
            Type textType = numeric ? to : Type.Primitive.DOUBLE;
            row.setText(ValueFormatter.format(textType, Casts.convert(number, Type.Primitive.DOUBLE, textType)));
        }
    }

    /** Text that is not JSON is an error even if {@code lenient}. */
    private static Kernel createSplitter(Type to, boolean lenient, boolean skipsUnknownKeys) {
        byte[][] fieldNames = (to instanceof Type.Struct struct ? struct.fields() : List.<Field>of())
                .stream()
                        .map(field -> ByteString.fromUtf8(field.name()).getBytes())
                        .toArray(byte[][]::new);
        boolean isTuple = to instanceof Type.Struct struct && struct.isRow();
        return createKernel(NestedAssembler.ITEMS, false, json -> {
            int[] fieldNodes = new int[fieldNames.length];
            RowCursor.RowFunction splitter = CastKernels.catchDataErrors(lenient, row -> {
                if (json.isNull(0)) {
                    row.setNull();
                } else if (to instanceof Type.Struct struct) {
                    Arrays.fill(fieldNodes, JsonIndex.NOT_FOUND);
                    boolean matches = isTuple ? json.isArray(0) : json.isObject(0);
                    checkConvertible(matches || (lenient && !isTuple), row, struct);
                    if (matches) {
                        findFields(json, row, struct, fieldNames, fieldNodes, lenient, skipsUnknownKeys);
                    }
                    addFields(json, row, struct, fieldNodes, lenient);
                } else {
                    checkConvertible(to instanceof Type.MapType ? json.isObject(0) : json.isArray(0), row, to);
                    for (int node = 1; node < json.getEnd(0); node++) {
                        json.addText(node, row);
                    }
                }
            });
            return row -> {
                json.load(row, 0, 1);
                splitter.compute(row);
            };
        });
    }

    /** Stores each field's node in {@code fieldNodes}. A strict cast rejects repeated and unknown keys. A tuple is read from an array. */
    private static void findFields(
            JsonIndex json,
            RowCursor row,
            Type.Struct struct,
            byte[][] fieldNames,
            int[] fieldNodes,
            boolean lenient,
            boolean skipsUnknownKeys) {
        boolean isTuple = json.isArray(0);
        for (int value = json.getFirstValue(0), index = 0;
                value < json.getEnd(0);
                value = json.getNextValue(0, value), index++) {
            int field = isTuple ? index : findField(json, value - 1, row, fieldNames, index);
            boolean isField = field < fieldNodes.length;
            if (isField && fieldNodes[field] == JsonIndex.NOT_FOUND) {
                fieldNodes[field] = value;
            } else if (!lenient && (isField || !skipsUnknownKeys)) {
                String item = isTuple
                        ? "element " + index
                        : "key "
                                + new ByteString(Memory.toArray(json.getAddress(value - 1), json.getLength(value - 1)));
                throw createError(row, struct, ": " + item + " is " + (isField ? "repeated" : "not a field"));
            }
        }
    }

    /** The index of {@code key} in {@code names}, or their count. The search starts at {@code likelyIndex}. */
    private static int findField(JsonIndex json, int key, RowCursor row, byte[][] names, int likelyIndex) {
        for (int i = 0, index = likelyIndex; i < names.length; i++, index++) {
            index = index < names.length ? index : 0;
            if (json.hasContent(key, names[index], row)) {
                return index;
            }
        }
        return names.length;
    }

    /** A strict cast requires every field. */
    private static void addFields(
            JsonIndex json, RowCursor row, Type.Struct struct, int[] fieldNodes, boolean lenient) {
        for (int field = 0; field < fieldNodes.length; field++) {
            if (fieldNodes[field] != JsonIndex.NOT_FOUND) {
                json.addText(fieldNodes[field], row);
            } else if (lenient) {
                row.addNull();
            } else {
                String item = struct.isRow()
                        ? "element " + field
                        : "key \"" + struct.fields().get(field).name() + "\"";
                throw createError(row, struct, ": " + item + " is missing");
            }
        }
    }

    private static void checkConvertible(boolean convertible, RowCursor row, Type to) {
        if (!convertible) {
            throw createError(row, to, "");
        }
    }

    private static SheafException createError(RowCursor row, Type to, String reason) {
        return SheafException.data(VarcharParser.describeFailure(row.getString(0), to) + reason);
    }

    /** The index is created for each batch, so threads can share the kernel. */
    private static Kernel createKernel(
            Type resultType, boolean lenient, Function<JsonIndex, RowCursor.RowFunction> bodyFactory) {
        return (arguments, rowCount, validityAddress, arena) -> RowCursor.createKernel(
                        resultType, CastKernels.catchDataErrors(lenient, bodyFactory.apply(new JsonIndex())))
                .apply(arguments, rowCount, validityAddress, arena);
    }
}
