package dev.sheaf.parquet.encoding;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.filesystem.CorruptFileException;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Chooses the decoder of a page. */
public final class Decoders {
    private Decoders() {}

    /**
     * @param encodingId as numbered in the format, which has more encodings than {@link Encoding}
     * @param layout STRING for all byte arrays, and for INT96
     * @param width the bytes of each value, or 0 if they vary
     * @param arena holds what has to be decoded a page at a time
     */
    public static ValueDecoder createDecoder(
            int encodingId,
            PhysicalType layout,
            int width,
            ByteCursor page,
            int count,
            @Nullable PreviousPageValue previousValue,
            ArenaAllocator arena) {
        if (encodingId == AlpDecoder.ENCODING_ID) {
            CorruptFileException.require(
                    layout.isFloat(), "encoding ALP requires FLOAT or DOUBLE values, not %s", layout);
            return ValueDecoder.of(new Column.Flat(layout, AlpDecoder.decodePage(page, width, count, arena), 0));
        }
        Encoding encoding = Encoding.findByValue(encodingId);
        if (encoding == null) {
            throw SheafException.unsupported("the encoding number " + encodingId);
        }
        return switch (encoding) {
            case PLAIN -> createPlainDecoder(layout, width, page, count);

            case RLE -> {
                CorruptFileException.require(
                        layout == PhysicalType.BIT, "encoding RLE requires BOOLEAN values, not %s", layout);
                yield ValueDecoder.of(new Column.Flat(
                        layout,
                        new RleBitPackedDecoder(1, page.readLengthPrefixedSection()).readBitmap(count, arena),
                        0));
            }
            case BYTE_STREAM_SPLIT -> {
                CorruptFileException.require(
                        width > 0, "encoding BYTE_STREAM_SPLIT requires fixed-width values, not %s", layout);
                long valuesAddress =
                        ByteStreamSplitDecoder.interleave(page.consume((long) count * width), width, count, arena);
                yield createPlainDecoder(layout, width, new ByteCursor(valuesAddress, count * width), count);
            }
            case DELTA_BINARY_PACKED -> {
                CorruptFileException.require(
                        layout.fitsLong(),
                        "encoding DELTA_BINARY_PACKED requires INT32 or INT64 values, not %s",
                        layout);
                yield ValueDecoder.of(
                        new Column.Flat(layout, DeltaDecoders.decodeIntegers(page, width, count, arena), 0));
            }
            case DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY -> {
                CorruptFileException.require(
                        layout == PhysicalType.STRING, "encoding %s requires byte arrays, not %s", encoding, layout);
                yield ValueDecoder.of(new Column.Flat(
                        layout,
                        DeltaDecoders.decodeStrings(
                                page, encoding == Encoding.DELTA_BYTE_ARRAY, count, previousValue, arena),
                        0));
            }
            default -> throw SheafException.unsupported("the " + encoding + " encoding");
        };
    }

    private static ValueDecoder createPlainDecoder(PhysicalType layout, int width, ByteCursor page, int count) {
        if (layout == PhysicalType.STRING) {
            CorruptFileException.require(
                    (long) count * (width == 0 ? 4 : width) <= page.remaining(),
                    "page of %d bytes is too small for its %d values",
                    page.remaining(),
                    count);
            return new PlainByteArrayDecoder(page, width);
        }
        return ValueDecoder.of(new Column.Flat(
                layout, page.consume(layout == PhysicalType.BIT ? (count + 7L) / 8 : layout.getByteCount(count)), 0));
    }
}
