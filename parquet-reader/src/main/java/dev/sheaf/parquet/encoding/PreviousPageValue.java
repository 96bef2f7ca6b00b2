package dev.sheaf.parquet.encoding;

/** The last value of a chunk's previous DELTA_BYTE_ARRAY page, for writers that share prefixes across pages. */
public final class PreviousPageValue {
    private byte[] bytes = new byte[0];

    byte[] getBytes() {
        return bytes;
    }

    void setBytes(byte[] value) {
        bytes = value;
    }
}
