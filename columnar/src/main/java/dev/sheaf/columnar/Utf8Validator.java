package dev.sheaf.columnar;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;

/** Checks that the strings of a column are valid UTF-8. */
public final class Utf8Validator {
    private static final int ASCII_BLOCK_BYTES = 4096;
    private static final int MAX_QUOTED_BYTES = 40;

    private Utf8Validator() {}

    /** Whether a buffer is all ASCII, in which case any string in it is valid. Stops at the first block that is not. */
    public static boolean isAscii(long dataAddress, long byteCount) {
        return skipAsciiBlocks(dataAddress, byteCount) >= byteCount;
    }

    /** The offset of the first block that is not all ASCII, or at least {@code byteCount} if there is none. */
    @NoInline
    private static long skipAsciiBlocks(long dataAddress, long byteCount) {
        long offset = 0;
        while (offset < byteCount
                && Utf8.isAscii(dataAddress + offset, (int) Math.min(ASCII_BLOCK_BYTES, byteCount - offset))) {
            offset += ASCII_BLOCK_BYTES;
        }
        return offset;
    }

    /**
     * Throws a data error for the first non-null string that is not valid UTF-8.
     *
     * @param advice appended to the error message
     */
    public static void validate(Column.Flat strings, int rowCount, String advice) {
        long viewsAddress = strings.valuesAddress();
        for (int row = 0; row < rowCount; row++) {
            if (!strings.isNull(row)
                    && !isValid(
                            StringViews.getDataAddress(viewsAddress, row), StringViews.getLength(viewsAddress, row))) {
                int quotedLength = Math.min(StringViews.getLength(viewsAddress, row), MAX_QUOTED_BYTES);
                ByteString prefix =
                        new ByteString(Memory.toArray(StringViews.getDataAddress(viewsAddress, row), quotedLength));
                throw SheafException.data("the text '" + ValueFormatter.format(Type.Primitive.BLOB, prefix)
                        + (quotedLength < StringViews.getLength(viewsAddress, row) ? "..." : "")
                        + "' is not valid UTF-8" + advice);
            }
        }
    }

    public static boolean isValid(long dataAddress, int length) {
        long offset = skipAsciiBlocks(dataAddress, length);
        return offset >= length || Utf8.findInvalidOffset(dataAddress, (int) offset, length) < 0;
    }
}
