package dev.sheaf.columnar.variant.column;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.VariantTypes;
import dev.sheaf.columnar.variant.VariantBuilder;
import dev.sheaf.columnar.variant.VariantKind;
import dev.sheaf.columnar.variant.VariantReader;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/** Appends the values of one typed column to a builder. */
public interface VariantEncoder {
    /** @param row a non-null row */
    void appendValue(int row);

    /** Casts the rows in {@code validityAddress} to VARIANT. {@code type} must contain no JSON or geometry. */
    static Column.Flat encodeColumn(
            Type type, Column.Flat column, int rowCount, long validityAddress, ArenaAllocator arena) {
        VariantColumnWriter writer = new VariantColumnWriter(rowCount, arena);
        if (hasFixedKeys(type, column)) {
            writer.getBuilder().retainKeys();
        }
        VariantEncoder encoder = create(type, column, writer.getBuilder(), arena);
        for (int row = 0; row < rowCount; row++) {
            if (Bitmaps.isValid(validityAddress, row)) {
                encoder.appendValue(row);
                writer.finishRow(row);
            }
        }
        return writer.build();
    }

    /** Whether every non-null row uses all keys of {@code type}, and no other. */
    private static boolean hasFixedKeys(Type type, Column.Flat column) {
        return type instanceof Type.Struct
                && IntStream.range(0, type.children().size()).allMatch(index -> {
                    Column.Flat field = column.children().get(index);
                    Type fieldType = type.children().get(index);
                    return !mayHaveKeys(fieldType) || (!field.mayHaveNulls() && hasFixedKeys(fieldType, field));
                });
    }

    private static boolean mayHaveKeys(Type type) {
        return type instanceof Type.Struct
                || type instanceof Type.VariantType
                || type.children().stream().anyMatch(VariantEncoder::mayHaveKeys);
    }

    /** A tuple becomes an array, and a map an array of objects with the fields {@code key} and {@code value}. */
    static VariantEncoder create(Type type, Column.Flat column, VariantBuilder builder, ArenaAllocator arena) {
        long valuesAddress = column.valuesAddress();
        if (type instanceof Type.VariantType) {
            VariantReader reader = new VariantReader();
            return row -> builder.appendCopy(reader, VariantColumnWriter.openRow(reader, column, row), false);
        }
        if (type instanceof Type.Struct struct) {
            return createForStruct(struct, column, builder, arena);
        }
        if (type.layout() == PhysicalType.LIST) {
            VariantEncoder elements = createNullAware(
                    type.children().getFirst(), column.children().getFirst(), builder, arena);
            return row -> {
                long array = builder.beginContainer();
                int offset = ListColumns.getOffset(valuesAddress, row);
                for (int index = 0; index < ListColumns.getLength(valuesAddress, row); index++) {
                    builder.addElement();
                    elements.appendValue(offset + index);
                }
                builder.endArray(array);
            };
        }
        VariantKind kind = Objects.requireNonNull(VariantTypes.findKind(type));
        int width = type.layout().getWidth();
        int scale = type instanceof Type.Decimal decimal ? decimal.scale() : 0;
        return switch (type.layout()) {
            case BIT -> row -> builder.appendBoolean(Bitmaps.get(valuesAddress, row));
            case STRING ->
                row -> builder.appendBytes(
                        kind,
                        StringViews.getDataAddress(valuesAddress, row),
                        StringViews.getLength(valuesAddress, row));
            default ->
                row -> {
                    long low = width == 16
                            ? Int128.getLow(valuesAddress, row)
                            : Memory.getInteger(valuesAddress, row, width);
                    long high = width == 16 ? Int128.getHigh(valuesAddress, row) : low >> 63;
                    if (kind.isDecimal()) {
                        builder.appendDecimal(kind, scale, low, high);
                    } else {
                        builder.appendFixed(kind, low, high);
                    }
                };
        };
    }

    /** Like {@link #create}, but a null row appends a variant null. */
    static VariantEncoder createNullAware(Type type, Column.Flat column, VariantBuilder builder, ArenaAllocator arena) {
        VariantEncoder encoder = create(type, column, builder, arena);
        return row -> {
            if (column.isNull(row)) {
                builder.appendNull();
            } else {
                encoder.appendValue(row);
            }
        };
    }

    private static VariantEncoder createForStruct(
            Type.Struct struct, Column.Flat column, VariantBuilder builder, ArenaAllocator arena) {
        VariantEncoder[] fields = new VariantEncoder[struct.fields().size()];
        Arrays.setAll(
                fields,
                index -> createNullAware(
                        struct.fields().get(index).type(), column.children().get(index), builder, arena));
        long keysAddress = VariantStorage.createKeyViews(struct, arena);
        boolean isTuple = struct.isRow();
        if (builder.isRetainingKeys() && !isTuple) {
            return createForFixedKeys(fields, keysAddress, builder);
        }
        return row -> {
            long container = builder.beginContainer();
            for (int index = 0; index < fields.length; index++) {
                if (isTuple) {
                    builder.addElement();
                } else {
                    builder.addField(
                            StringViews.getDataAddress(keysAddress, index), StringViews.getLength(keysAddress, index));
                }
                fields[index].appendValue(row);
            }
            if (isTuple) {
                builder.endArray(container);
            } else {
                builder.endObject(container);
            }
        };
    }

    /** Interns and sorts the keys once for all rows. */
    private static VariantEncoder createForFixedKeys(
            VariantEncoder[] fields, long keyViewsAddress, VariantBuilder builder) {
        int[] sortedIndexes = IntStream.range(0, fields.length)
                .boxed()
                .sorted((left, right) -> StringViews.compare(keyViewsAddress, left, keyViewsAddress, right))
                .mapToInt(Integer::intValue)
                .toArray();
        int[] keyIds = new int[fields.length];
        Arrays.setAll(
                keyIds,
                index -> builder.internKey(
                        StringViews.getDataAddress(keyViewsAddress, index),
                        StringViews.getLength(keyViewsAddress, index)));
        return row -> {
            long object = builder.beginContainer();
            for (int index : sortedIndexes) {
                builder.addFieldById(keyIds[index]);
                fields[index].appendValue(row);
            }
            builder.endSortedObject(object);
        };
    }
}
