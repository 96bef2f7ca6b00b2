package dev.sheaf.expression.cast;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.kernel.TextKernels;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** Encodes values of any type as JSON without whitespace, a column at a time. */
public final class JsonValueEncoder {
    /** A decimal of up to this precision is written as the double that identifies it. */
    private static final int MAX_DOUBLE_DIGITS = 15;

    /** An upper bound on the bytes that an item adds to its key and value: a comma, a colon and {@code null}. */
    private static final int ITEM_OVERHEAD_BYTES = 6;

    private JsonValueEncoder() {}

    /**
     * A strict kernel from {@code type} to JSON. A VARCHAR becomes a JSON string, and a null row stays null.
     *
     * @param zone the time zone in which a TIMESTAMPTZ is written
     */
    public static Kernel createKernel(Type type, ZoneId zone) {
        if (type == Type.Primitive.JSON) {
            return JsonCasts.createMinifier();
        }
        if (type instanceof Type.BinaryEncoded) {
            return Casts.createKernel(type, Type.Primitive.JSON, false, zone);
        }
        if (type instanceof Type.Struct struct) {
            return createStructKernel(struct, zone);
        }
        if (type.layout() == PhysicalType.LIST) {
            return createListKernel(type, zone);
        }
        if (type.layout().isFloat()
                || (type instanceof Type.Decimal decimal && decimal.precision() <= MAX_DOUBLE_DIGITS)) {
            return CastKernels.compose(
                    Casts.createKernel(type, Type.Primitive.DOUBLE, false),
                    RowCursor.createKernel(Type.Primitive.JSON, row -> row.setText(formatDouble(row.getDouble(0)))));
        }
        return NumericTypes.isExact(type) || type == Type.Primitive.BOOLEAN
                ? Casts.createKernel(type, Type.Primitive.VARCHAR, false)
                : createStringKernel(type, zone);
    }

    /** The shortest digits that identify the value, with an exponent below 1e-6 and from 1e21. */
    static String formatDouble(double value) {
        String digits = ValueFormatter.toShortestDigits(value);
        if (digits.indexOf('E') < 0) {
            return digits;
        }
        BigDecimal number = new BigDecimal(digits).stripTrailingZeros();
        int exponent = number.precision() - number.scale() - 1;
        return exponent < -6 || exponent > 20
                ? number.movePointLeft(exponent).stripTrailingZeros().toPlainString() + "e" + exponent
                : number.toPlainString() + (number.scale() <= 0 ? ".0" : "");
    }

    private static Kernel createStringKernel(Type type, ZoneId zone) {
        return CastKernels.compose(
                Casts.createKernel(type, Type.Primitive.VARCHAR, false, zone),
                RowCursor.createKernel(Type.Primitive.JSON, JsonValueEncoder::quoteText));
    }

    static boolean needsEscapes(long textAddress, int length) {
        for (int offset = 0; offset < length; offset += Long.BYTES) {
            if (JsonScanner.countLiteralBytes(Memory.readLong(textAddress, offset))
                    < Math.min(length - offset, Long.BYTES)) {
                return true;
            }
        }
        return false;
    }

    private static void quoteText(RowCursor row) {
        long textAddress = row.getDataAddress(0);
        int length = row.getLength(0);
        if (needsEscapes(textAddress, length)) {
            byte[] escaped = JsonStringEncoder.getInstance().quoteAsUTF8(row.getString(0));
            length = TextKernels.checkLength(escaped.length);
            textAddress = row.allocate(length);
            Memory.copyFromArray(escaped, 0, textAddress, length);
        }
        long resultAddress = row.reserve(length + 2L);
        Memory.setByte(resultAddress, 0, (byte) '"');
        Memory.copyPadded(textAddress, resultAddress + 1, length);
        Memory.setByte(resultAddress, length + 1, (byte) '"');
        row.setText(resultAddress, length + 2);
    }

    /** A tuple becomes an array, and any other struct an object. */
    private static Kernel createStructKernel(Type.Struct struct, ZoneId zone) {
        List<Kernel> encoders = struct.children().stream()
                .map(child -> createKernel(child, zone))
                .toList();
        List<ByteString> names = struct.fields().stream()
                .map(field -> ByteString.fromUtf8(JsonScanner.quoteString(field.name())))
                .toList();
        boolean isObject = !struct.isRow();
        return (arguments, rowCount, validityAddress, arena) -> {
            Column.Flat structs = Columns.flatten(arguments.getFirst(), rowCount, arena);
            long keyViewsAddress =
                    ScalarValues.toColumn(Type.Primitive.JSON, names, arena).valuesAddress();
            List<Column.Flat> fields = new ArrayList<>();
            long capacity = rowCount
                    * (StringViews.getTotalLength(keyViewsAddress, names.size())
                            + (long) ITEM_OVERHEAD_BYTES * names.size());
            for (Kernel encoder : encoders) {
                fields.add(CastKernels.apply(encoder, structs.children().get(fields.size()), rowCount, arena));
                capacity += StringViews.getTotalLength(fields.getLast().valuesAddress(), rowCount);
            }
            ContainerWriter writer = new ContainerWriter(isObject, capacity, rowCount, arena);
            for (int row = 0; row < rowCount; row++) {
                if (Bitmaps.isValid(validityAddress, row)) {
                    for (int field = 0; field < fields.size(); field++) {
                        writer.writeItem(keyViewsAddress, field, fields.get(field), row);
                    }
                    writer.finishRow(row);
                }
            }
            return writer.buildColumn(validityAddress);
        };
    }

    /** A list becomes an array, and a map an object whose keys are the text of the map's. */
    private static Kernel createListKernel(Type type, ZoneId zone) {
        Kernel keyEncoder = type instanceof Type.MapType map ? createStringKernel(map.key(), zone) : null;
        Kernel valueEncoder = createKernel(
                type instanceof Type.MapType map ? map.value() : type.children().getFirst(), zone);
        return (arguments, rowCount, validityAddress, arena) -> {
            Column.Flat lists = ListColumns.pack(arguments.getFirst(), rowCount, arena);
            int itemCount = ListColumns.getMaxEndOffset(lists.valuesAddress(), rowCount);
            Column.Flat items = lists.children().getFirst();
            long keyViewsAddress = 0;
            long capacity = (long) ITEM_OVERHEAD_BYTES * itemCount;
            if (keyEncoder != null) {
                keyViewsAddress = CastKernels.apply(keyEncoder, items.children().getFirst(), itemCount, arena)
                        .valuesAddress();
                capacity += StringViews.getTotalLength(keyViewsAddress, itemCount);
                items = items.children().getLast();
            }
            Column.Flat values = CastKernels.apply(valueEncoder, items, itemCount, arena);
            capacity += StringViews.getTotalLength(values.valuesAddress(), itemCount);
            ContainerWriter writer = new ContainerWriter(keyEncoder != null, capacity, rowCount, arena);
            for (int row = 0, item = 0; row < rowCount; row++) {
                for (int end = item + ListColumns.getLength(lists.valuesAddress(), row); item < end; item++) {
                    writer.writeItem(keyViewsAddress, item, values, item);
                }
                writer.finishRow(row);
            }
            return writer.buildColumn(validityAddress);
        };
    }

    /** Writes one array or object for each row, back to back. */
    private static final class ContainerWriter {
        private static final int NULL_BYTES = 'n' | 'u' << 8 | 'l' << 16 | 'l' << 24;

        private final boolean isObject;
        private final int rowCount;
        private final long viewsAddress;
        private long rowAddress;
        private long nextAddress;

        /** @param itemBytes an upper bound on the bytes of all rows, without their brackets */
        ContainerWriter(boolean isObject, long itemBytes, int rowCount, ArenaAllocator arena) {
            this.isObject = isObject;
            this.rowCount = rowCount;
            viewsAddress = arena.allocateZeroed(16L * rowCount);
            rowAddress = arena.allocate(itemBytes + 2L * rowCount);
            nextAddress = rowAddress;
        }

        /** An array ignores the key. */
        void writeItem(long keyViewsAddress, int keyIndex, Column.Flat values, int valueIndex) {
            writeByte(nextAddress > rowAddress ? ',' : isObject ? '{' : '[');
            if (isObject) {
                writeText(keyViewsAddress, keyIndex);
                writeByte(':');
            }
            if (values.isNull(valueIndex)) {
                Memory.setInt(nextAddress, 0, NULL_BYTES);
                nextAddress += Integer.BYTES;
            } else {
                writeText(values.valuesAddress(), valueIndex);
            }
        }

        void finishRow(int row) {
            if (nextAddress == rowAddress) {
                writeByte(isObject ? '{' : '[');
            }
            writeByte(isObject ? '}' : ']');
            Int128.set(viewsAddress, row, TextKernels.checkLength(nextAddress - rowAddress), rowAddress);
            rowAddress = nextAddress;
        }

        Column.Flat buildColumn(long validityAddress) {
            StringViews.fromPairs(viewsAddress, viewsAddress, rowCount);
            return new Column.Flat(PhysicalType.STRING, viewsAddress, validityAddress);
        }

        private void writeText(long viewsAddress, int index) {
            Memory.copyPadded(
                    StringViews.getDataAddress(viewsAddress, index),
                    nextAddress,
                    StringViews.getLength(viewsAddress, index));
            nextAddress += StringViews.getLength(viewsAddress, index);
        }

        private void writeByte(char character) {
            Memory.setByte(nextAddress++, 0, (byte) character);
        }
    }
}
