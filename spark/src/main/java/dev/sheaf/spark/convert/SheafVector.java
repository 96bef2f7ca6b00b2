package dev.sheaf.spark.convert;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.math.BigDecimal;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Exposes a Sheaf column of any encoding as a Spark {@link ColumnVector}. Strings are not copied. */
final class SheafVector extends ColumnVector {
    /** The fields of a struct or variant, the elements of an array, or the keys and values of a map. */
    private final SheafVector[] children;

    private long valuesAddress;
    private long validityAddress;
    private long dictionaryIndexesAddress;

    /** ANDed with the row index: all bits set, or 0 for a constant column. */
    private int rowMask;

    SheafVector(DataType type) {
        super(type);
        children = SparkTypeConverter.getChildTypes(type).stream()
                .map(SheafVector::new)
                .toArray(SheafVector[]::new);
    }

    void setColumn(Column column) {
        valuesAddress = column.base().valuesAddress();
        validityAddress = column.base().validityAddress();
        dictionaryIndexesAddress = column instanceof Column.DictionaryEncoded encoded ? encoded.codesAddress() : 0;
        rowMask = column instanceof Column.Constant ? 0 : -1;
        for (int c = 0; c < children.length; c++) {
            List<Column.Flat> childColumns = column.base().children();
            children[c].setColumn(
                    (type instanceof MapType ? childColumns.getFirst().children() : childColumns).get(c));
        }
        if (column.layout() == PhysicalType.STRUCT) {
            propagateEncoding();
        }
    }

    /** Spark reads the fields of a struct at the struct's row index. */
    private void propagateEncoding() {
        for (SheafVector field : children) {
            field.dictionaryIndexesAddress = dictionaryIndexesAddress;
            field.rowMask = rowMask;
            if (field.type instanceof StructType || field.type instanceof VariantType) {
                field.propagateEncoding();
            }
        }
    }

    private int getBaseIndex(int row) {
        return dictionaryIndexesAddress == 0 ? row & rowMask : Memory.getInt(dictionaryIndexesAddress, row);
    }

    @Override
    public boolean isNullAt(int row) {
        return validityAddress != 0 && !Bitmaps.get(validityAddress, getBaseIndex(row));
    }

    @Override
    public boolean getBoolean(int row) {
        return Bitmaps.get(valuesAddress, getBaseIndex(row));
    }

    @Override
    public byte getByte(int row) {
        return Memory.getByte(valuesAddress, getBaseIndex(row));
    }

    @Override
    public short getShort(int row) {
        return Memory.getShort(valuesAddress, getBaseIndex(row));
    }

    @Override
    public int getInt(int row) {
        return Memory.getInt(valuesAddress, getBaseIndex(row));
    }

    @Override
    public long getLong(int row) {
        return Memory.getLong(valuesAddress, getBaseIndex(row));
    }

    @Override
    public float getFloat(int row) {
        return Memory.getFloat(valuesAddress, getBaseIndex(row));
    }

    @Override
    public double getDouble(int row) {
        return Memory.getDouble(valuesAddress, getBaseIndex(row));
    }

    @Override
    public @Nullable Decimal getDecimal(int row, int precision, int scale) {
        return isNullAt(row)
                ? null
                : precision <= Type.Decimal.MAX_LONG_PRECISION
                        ? Decimal.createUnsafe(getLong(row), precision, scale)
                        : Decimal.apply(
                                new BigDecimal(Int128.get(valuesAddress, getBaseIndex(row)), scale), precision, scale);
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
        return isNullAt(row)
                ? null
                : UTF8String.fromAddress(
                        null,
                        StringViews.getDataAddress(valuesAddress, getBaseIndex(row)),
                        StringViews.getLength(valuesAddress, getBaseIndex(row)));
    }

    @Override
    public byte @Nullable [] getBinary(int row) {
        return isNullAt(row) ? null : StringViews.toArray(valuesAddress, getBaseIndex(row));
    }

    @Override
    public boolean hasNull() {
        return validityAddress != 0;
    }

    @Override
    public int numNulls() {
        throw new UnsupportedOperationException("numNulls is not supported: SheafVector is only read row by row");
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
        return isNullAt(row) ? null : new ColumnarArray(children[0], getElementOffset(row), getElementCount(row));
    }

    @Override
    public @Nullable ColumnarMap getMap(int row) {
        return isNullAt(row)
                ? null
                : new ColumnarMap(children[0], children[1], getElementOffset(row), getElementCount(row));
    }

    private int getElementOffset(int row) {
        return ListColumns.getOffset(valuesAddress, getBaseIndex(row));
    }

    private int getElementCount(int row) {
        return ListColumns.getLength(valuesAddress, getBaseIndex(row));
    }

    @Override
    public ColumnVector getChild(int ordinal) {
        return children[ordinal];
    }

    @Override
    public void close() {}
}
