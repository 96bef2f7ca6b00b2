package dev.sheaf.spark.convert;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/** Builds a column of any supported type from Spark's values. It has the lifetime of its arena. */
public final class ColumnBuilder {
    private final Type type;
    private final PhysicalType layout;
    private final boolean isVariant;
    private final ArenaAllocator arena;
    private final ColumnBuilder[] children;
    private int capacity;
    private long valuesAddress;
    private long validityAddress;
    private int rowCount;

    /** @param capacity the initial capacity in rows, which doubles when it is reached */
    public ColumnBuilder(Type type, int capacity, ArenaAllocator arena) {
        this.type = type;
        this.capacity = capacity;
        this.arena = arena;
        layout = type.layout();
        isVariant = type.equals(SparkTypeConverter.VARIANT);
        valuesAddress = arena.allocateZeroed(layout.getByteCount(capacity));
        children = type.children().stream()
                .map(child -> new ColumnBuilder(child, capacity, arena))
                .toArray(ColumnBuilder[]::new);
    }

    /** Appends the field or element {@code ordinal} of {@code source}. */
    public void add(SpecializedGetters source, int ordinal) {
        if (source.isNullAt(ordinal)) {
            addNull();
            return;
        }
        int row = allocateRow();
        if (type instanceof Type.Decimal(int precision, int scale)) {
            setDecimal(row, source.getDecimal(ordinal, precision, scale), scale);
            return;
        }
        switch (layout) {
            case BIT -> ScalarValues.set(layout, valuesAddress, row, source.getBoolean(ordinal), arena);
            case I8 -> Memory.setByte(valuesAddress, row, source.getByte(ordinal));
            case I16 -> Memory.setInteger(valuesAddress, row, 2, source.getShort(ordinal));
            case I32 -> Memory.setInt(valuesAddress, row, source.getInt(ordinal));
            case I64 -> Memory.setLong(valuesAddress, row, source.getLong(ordinal));
            case I128 -> throw new IllegalArgumentException("Spark has no type " + type);
            case F32 -> Memory.setFloat(valuesAddress, row, source.getFloat(ordinal));
            case F64 -> Memory.setDouble(valuesAddress, row, source.getDouble(ordinal));
            case STRING ->
                setBytes(
                        row,
                        type == Type.Primitive.BLOB
                                ? UTF8String.fromBytes(source.getBinary(ordinal))
                                : source.getUTF8String(ordinal));
            case LIST -> setElements(row, source, ordinal);
            case STRUCT -> addFields(source, ordinal);
        }
    }

    /** Appends the elements of {@code array}, each as a row. */
    public void addAll(ArrayData array) {
        for (int i = 0, count = array.numElements(); i < count; i++) {
            add(array, i);
        }
    }

    public void addNull() {
        int row = allocateRow();
        validityAddress = validityAddress != 0 ? validityAddress : Bitmaps.allocateFilled(capacity, true, arena);
        Bitmaps.clear(validityAddress, row);
        for (int c = 0; layout == PhysicalType.STRUCT && c < children.length; c++) {
            children[c].addNull();
        }
    }

    public int getRowCount() {
        return rowCount;
    }

    public Column.Flat build() {
        return new Column.Flat(
                layout,
                valuesAddress,
                validityAddress,
                Stream.of(children).map(ColumnBuilder::build).toList());
    }

    private int allocateRow() {
        if (rowCount == capacity) {
            grow();
        }
        return rowCount++;
    }

    private void grow() {
        capacity = Math.clamp(2L * capacity, Columns.checkRowCount(capacity + 1L), Columns.MAX_ROW_COUNT);
        long newValuesAddress = arena.allocateZeroed(layout.getByteCount(capacity));
        Memory.copy(valuesAddress, newValuesAddress, layout.getByteCount(rowCount));
        valuesAddress = newValuesAddress;
        if (validityAddress != 0) {
            long newValidityAddress = Bitmaps.allocateFilled(capacity, true, arena);
            Memory.copy(validityAddress, newValidityAddress, PhysicalType.BIT.getByteCount(rowCount));
            validityAddress = newValidityAddress;
        }
    }

    private void setDecimal(int row, Decimal value, int scale) {
        if (layout == PhysicalType.I64 && value.scale() == scale) {
            Memory.setLong(valuesAddress, row, value.toUnscaledLong());
        } else {
            ScalarValues.set(
                    layout, valuesAddress, row, NumericTypes.toPhysicalValue(value.toJavaBigDecimal(), type), arena);
        }
    }

    private void setBytes(int row, UTF8String bytes) {
        long bytesAddress = arena.allocatePacked(bytes.numBytes());
        bytes.writeToMemory(null, bytesAddress);
        StringViews.set(valuesAddress, row, bytesAddress, bytes.numBytes());
    }

    private void setElements(int row, SpecializedGetters source, int ordinal) {
        ColumnBuilder elements = children[0];
        int offset = elements.rowCount;
        if (type instanceof Type.MapType) {
            MapData map = source.getMap(ordinal);
            elements.children[0].addAll(map.keyArray());
            elements.children[1].addAll(map.valueArray());
            while (elements.rowCount < elements.children[0].rowCount) {
                elements.allocateRow();
            }
        } else {
            elements.addAll(source.getArray(ordinal));
        }
        ListColumns.set(valuesAddress, row, offset, elements.rowCount - offset);
    }

    private void addFields(SpecializedGetters source, int ordinal) {
        if (isVariant) {
            VariantVal variant = source.getVariant(ordinal);
            children[0].setBytes(children[0].allocateRow(), UTF8String.fromBytes(variant.getValue()));
            children[1].setBytes(children[1].allocateRow(), UTF8String.fromBytes(variant.getMetadata()));
            return;
        }
        InternalRow struct = source.getStruct(ordinal, children.length);
        for (int c = 0; c < children.length; c++) {
            children[c].add(struct, c);
        }
    }
}
