package dev.sheaf.columnar.variant.column;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.variant.VariantBuilder;
import dev.sheaf.columnar.variant.VariantKind;
import dev.sheaf.columnar.variant.VariantReader;

/** Builds a VARIANT column. A row that is not set, or is set to a variant null, is null. */
public final class VariantColumnWriter {
    /** The bytes of metadata without keys, as a little-endian integer. */
    private static final int EMPTY_METADATA = 1;

    private static final int EMPTY_METADATA_SIZE = 3;

    private final ArenaAllocator arena;
    private final VariantBuilder builder;

    private final long viewsAddress;
    private final long validityAddress;

    public VariantColumnWriter(int rowCount, ArenaAllocator arena) {
        this.arena = arena;

        builder = new VariantBuilder(arena);
        viewsAddress = arena.allocateZeroed(16L * rowCount);
        validityAddress = Bitmaps.allocateFilled(rowCount, false, arena);
    }

    /** Opens the variant of a non-null row, and returns its root. */
    public static long openRow(VariantReader reader, Column.Flat variants, int row) {
        return reader.open(
                StringViews.getDataAddress(variants.valuesAddress(), row),
                StringViews.getLength(variants.valuesAddress(), row));
    }

    /** The root of a non-null row whose metadata has no keys, or {@link VariantReader#MISSING} for any other metadata. */
    static long findKeylessValue(long viewsAddress, int row) {
        return (Memory.getInt(viewsAddress, 4 * row + 1) & 0xFF_FFFF) == EMPTY_METADATA
                ? StringViews.getDataAddress(viewsAddress, row) + EMPTY_METADATA_SIZE
                : VariantReader.MISSING;
    }

    public VariantBuilder getBuilder() {
        return builder;
    }

    /** Sets {@code row} to the builder's variant. */
    public void finishRow(int row) {
        if (builder.isNull()) {
            builder.reset();
        } else {
            long address = builder.finish();
            setBytes(row, address, builder.getFinishedSize());
        }
    }

    /** Sets {@code row} to a copy of a valid or missing value, with only the keys that it uses. */
    public void setValue(int row, VariantReader reader, long value) {
        if (reader.isAbsent(value)) {
            return;
        }
        VariantKind kind = reader.getKind(value);
        if (kind.isContainer()) {
            builder.appendCopy(reader, value, false);
            finishRow(row);
        } else {
            setPrimitive(row, value, reader.getPrimitiveSize(kind, value));
        }
    }

    /** Sets {@code row} to a copy of a valid primitive of {@code size} bytes that is not a variant null. */
    void setPrimitive(int row, long value, int size) {
        int length = EMPTY_METADATA_SIZE + size;
        int prefix = Memory.getByte(value, 0) << 24 | EMPTY_METADATA;
        long tail;
        if (length <= StringViews.INLINE_BYTES) {
            tail = Memory.readLong(value, 1) & StringViews.getLowBytesMask(size - 1);
        } else {
            tail = arena.allocatePacked(length);
            Memory.setInt(tail, 0, prefix);
            Memory.copyPadded(value, tail + EMPTY_METADATA_SIZE, size);
        }
        Int128.set(viewsAddress, row, (long) prefix << 32 | length, tail);
        Bitmaps.set(validityAddress, row);
    }

    /** Sets {@code row} to the reader's metadata and a valid value whose keys are sorted. */
    void setWithMetadata(int row, VariantReader reader, long value) {
        if (!reader.isAbsent(value)) {
            int valueSize = reader.getSize(value);
            int size = Math.addExact(reader.getMetadataSize(), valueSize);
            long address = arena.allocatePacked(size);
            Memory.copyPadded(reader.getMetadataAddress(), address, reader.getMetadataSize());
            Memory.copyPadded(value, address + reader.getMetadataSize(), valueSize);
            setBytes(row, address, size);
        }
    }

    private void setBytes(int row, long address, int size) {
        QueryScope.checkCancelledAt(row);
        StringViews.set(viewsAddress, row, address, size);
        Bitmaps.set(validityAddress, row);
    }

    public Column.Flat build() {

        return new Column.Flat(PhysicalType.STRING, viewsAddress, validityAddress);
    }
}
