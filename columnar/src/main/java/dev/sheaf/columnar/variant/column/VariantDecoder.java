package dev.sheaf.columnar.variant.column;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantKind;
import dev.sheaf.columnar.variant.VariantReader;
import dev.sheaf.columnar.variant.VariantScalars;

/** Builds a column of one scalar type from primitive values of that type. A row that is not set is null. */
public final class VariantDecoder {
    private final PhysicalType layout;
    private final long valuesAddress;
    private final long validityAddress;

    public VariantDecoder(Type type, int rowCount, ArenaAllocator arena) {
        layout = type.layout();
        valuesAddress = layout == PhysicalType.BIT
                ? Bitmaps.allocateFilled(rowCount, false, arena)
                : arena.allocateZeroed(layout.getByteCount(rowCount));
        validityAddress = Bitmaps.allocateFilled(rowCount, false, arena);
    }

    /** A string refers to the bytes of {@code value}. An integer or unscaled decimal may have any width that fits. */
    public void setValue(int row, VariantKind kind, long value) {
        Bitmaps.set(validityAddress, row);
        switch (layout) {
            case BIT -> {
                if (kind == VariantKind.TRUE) {
                    Bitmaps.set(valuesAddress, row);
                }
            }
            case STRING ->
                StringViews.set(
                        valuesAddress, row, VariantScalars.getBytesAddress(value), VariantScalars.getLength(value));
            case I128 ->
                Int128.set(valuesAddress, row, VariantScalars.getLow(kind, value), VariantScalars.getHigh(kind, value));
            default -> Memory.setInteger(valuesAddress, row, layout.getWidth(), VariantScalars.getLow(kind, value));
        }
    }

    /**
     * Sets the rows from {@code from} while they are null or are primitives of {@code kind} with empty metadata, and
     * returns the first that is not. The kind alone must determine the type.
     */
    @NoInline
    public int setRun(Column.Flat variants, long rowValidityAddress, int from, int to, VariantKind kind) {
        long viewsAddress = variants.valuesAddress();
        for (int row = from; row < to; row++) {
            if (Bitmaps.isValid(rowValidityAddress, row)) {
                long value = VariantColumnWriter.findKeylessValue(viewsAddress, row);
                if (value == VariantReader.MISSING || VariantScalars.getKind(value) != kind) {
                    return row;
                }
                setValue(row, kind, value);
            }
        }
        return to;
    }

    public Column.Flat build() {
        return new Column.Flat(layout, valuesAddress, validityAddress);
    }
}
