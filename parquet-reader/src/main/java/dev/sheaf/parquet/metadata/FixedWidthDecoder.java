package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.parquet.encoding.ByteCursor;
import dev.sheaf.parquet.encoding.ValueDecoder;

/** Parses PLAIN fixed-length byte arrays directly from the page. */
final class FixedWidthDecoder implements ValueDecoder {
    private final ValueConverters.BinaryConverter converter;
    private final int width;
    private long positionAddress;

    FixedWidthDecoder(ValueConverters.BinaryConverter converter, ByteCursor page, int width, int count) {
        this.converter = converter;
        this.width = width;
        positionAddress = page.consume((long) count * width);
    }

    @Override
    public Column.Flat read(int count, ArenaAllocator arena) {
        return select(count, 0, count, arena);
    }

    @Override
    public Column.Flat select(int count, long indicesAddress, int selectedCount, ArenaAllocator arena) {
        Column.Flat values = converter.convertFixedWidth(positionAddress, indicesAddress, selectedCount, arena);
        skip(count);
        return values;
    }

    @Override
    public void skip(int count) {
        positionAddress += (long) count * width;
    }
}
