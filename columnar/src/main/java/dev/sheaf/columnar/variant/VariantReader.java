package dev.sheaf.columnar.variant;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.StackGuard;
import java.nio.charset.StandardCharsets;

/**
 * Navigates one variant in place. A value is identified by the address of its header byte, and every access is checked
 * against the variant's bounds. An instance is reused for all rows of a batch.
 */
public final class VariantReader {
    /** The maximum nesting depth of arrays and objects. */
    public static final int MAX_DEPTH = 500;

    /** The address that stands for a missing value. */
    public static final long MISSING = 0;

    private long metadataAddress;
    private int metadataSize;
    private int keyCount;
    private int keyOffsetWidth;
    private long keyOffsetsAddress;
    private long keyBytesAddress;
    private long keyByteCount;
    private long endAddress;

    public static SheafException createError(String reason) {
        return SheafException.data("invalid VARIANT: " + reason);
    }

    /** Throws if a container at {@code depth}, where the root is at 0, exceeds {@link #MAX_DEPTH}. */
    public static void checkDepth(int depth) {
        if (depth >= MAX_DEPTH) {
            throw new SheafException(
                    SheafException.Code.LIMIT, "a VARIANT nests more than " + MAX_DEPTH + " levels deep");
        }
        StackGuard.checkDepth(depth);
    }

    /** Opens metadata that is directly followed by its value, and returns the root. */
    public long open(long address, int length) {
        openMetadata(address, length);
        return openValue(address + metadataSize, length - metadataSize);
    }

    public void openMetadata(long address, int length) {
        int header = length < 2 ? 0 : Memory.getByte(address, 0);
        if ((header & 15) != 1) {
            throw createError(
                    length < 2
                            ? "metadata of " + length + " bytes is truncated"
                            : "unsupported metadata version " + (header & 15));
        }
        keyOffsetWidth = (header >>> 6 & 3) + 1;
        long count = readUnsigned(address + 1, keyOffsetWidth);
        long headerSize = 1 + (count + 2) * keyOffsetWidth;
        keyByteCount = headerSize > length ? 0 : readUnsigned(address + headerSize - keyOffsetWidth, keyOffsetWidth);
        if (headerSize + keyByteCount > length) {
            throw createError("a dictionary of " + count + " keys exceeds the metadata length " + length);
        }
        metadataAddress = address;
        metadataSize = (int) (headerSize + keyByteCount);
        keyCount = (int) count;
        keyOffsetsAddress = address + 1 + keyOffsetWidth;
        keyBytesAddress = address + headerSize;
    }

    /** Opens a value that uses the current metadata, and returns its root. */
    public long openValue(long address, int length) {
        endAddress = address + length;
        return address;
    }

    public long getMetadataAddress() {
        return metadataAddress;
    }

    public int getMetadataSize() {
        return metadataSize;
    }

    private static long readUnsigned(long address, int width) {
        return Memory.readInt(address, 0) & ~(-1L << (8 * width));
    }

    boolean isInRange(long address, long byteCount) {
        return byteCount <= endAddress - address;
    }

    private void checkRange(long address, long byteCount) {
        if (!isInRange(address, byteCount)) {
            throw createError("a range of " + byteCount + " bytes exceeds the " + (endAddress - address)
                    + " bytes that remain in the value");
        }
    }

    int getHeader(long value) {
        checkRange(value, 1);
        return Memory.getByte(value, 0) & 0xFF;
    }

    public VariantKind getKind(long value) {
        return VariantKind.fromHeader(getHeader(value));
    }

    /** Whether {@code value} is missing or a variant null. */
    public boolean isAbsent(long value) {
        return value == MISSING || getHeader(value) == 0;
    }

    /** The size in bytes, including the header. The whole range is within bounds. */
    public int getSize(long value) {
        VariantKind kind = getKind(value);
        if (!kind.isContainer()) {
            return getPrimitiveSize(kind, value);
        }
        int header = getHeader(value);
        int count = getCount(value);
        long size = getDataOffset(header, count) + readChildOffset(value, header, count, count);
        checkRange(value, size);
        return (int) size;
    }

    /** Like {@link #getSize}, for a {@code kind} that is not a container. */
    public int getPrimitiveSize(VariantKind kind, long value) {
        long size = kind.getWidth() >= 0
                ? 1 + kind.getWidth()
                : VariantScalars.getBytesAddress(value)
                        - value
                        + Integer.toUnsignedLong(VariantScalars.getLength(value));
        checkRange(value, size);
        return (int) size;
    }

    static boolean isObject(int header) {
        return (header & 3) == 2;
    }

    private static int getCountWidth(int header) {
        return (header >>> (isObject(header) ? 6 : 4) & 1) == 0 ? 1 : 4;
    }

    private static int getIdWidth(int header) {
        return isObject(header) ? (header >>> 4 & 3) + 1 : 0;
    }

    static int getOffsetWidth(int header) {
        return (header >>> 2 & 3) + 1;
    }

    static long getDataOffset(int header, long count) {
        return 1 + getCountWidth(header) + count * getIdWidth(header) + (count + 1) * getOffsetWidth(header);
    }

    private static long readChildOffset(long container, int header, long count, long index) {
        return readUnsigned(
                container + 1 + getCountWidth(header) + count * getIdWidth(header) + index * getOffsetWidth(header),
                getOffsetWidth(header));
    }

    /** The number of elements or fields. */
    public int getCount(long container) {
        int header = getHeader(container);
        long count = readUnsigned(container + 1, getCountWidth(header));
        checkRange(container, getDataOffset(header, count));
        return (int) count;
    }

    /** @param index less than {@link #getCount} */
    public long getChild(long container, int index) {
        int header = getHeader(container);
        long count = readUnsigned(container + 1, getCountWidth(header));
        return container + getDataOffset(header, count) + readChildOffset(container, header, count, index);
    }

    /** @param index less than {@link #getCount} */
    public int getKeyId(long object, int index) {
        int header = getHeader(object);
        return readKeyId(object + 1 + getCountWidth(header), getIdWidth(header), index);
    }

    private int readKeyId(long idsAddress, int idWidth, int index) {
        long id = readUnsigned(idsAddress + (long) index * idWidth, idWidth);
        if (id >= keyCount) {
            throw createError("field id " + id + " exceeds the dictionary size " + keyCount);
        }
        return (int) id;
    }

    private long readKeyOffset(int id) {
        return readUnsigned(keyOffsetsAddress + (long) id * keyOffsetWidth, keyOffsetWidth);
    }

    /** The key's bytes. {@link #getKeyLength} checks their range. */
    public long getKeyAddress(int id) {
        return keyBytesAddress + readKeyOffset(id);
    }

    public int getKeyLength(int id) {
        long start = readKeyOffset(id);
        long end = readKeyOffset(id + 1);
        if (start > end || end > keyByteCount) {
            throw createError("key " + id + " has the offsets " + start + " to " + end + " in a dictionary of "
                    + keyByteCount + " bytes");
        }
        return (int) (end - start);
    }

    public String getKey(int id) {
        return new String(Memory.toArray(getKeyAddress(id), getKeyLength(id)), StandardCharsets.UTF_8);
    }

    /** The field named {@code key}, or {@link #MISSING} if there is none or {@code value} is no object. */
    public long findField(long value, byte[] key) {
        int index = isObject(getHeader(value)) ? findFieldIndex(value, key) : -1;
        return index < 0 ? MISSING : getChild(value, index);
    }

    /** The index of the last field named {@code key}, or -1. */
    int findFieldIndex(long object, byte[] key) {
        int header = getHeader(object);
        // The search is linear because some writers do not sort fields by their UTF-8 bytes.
        long idsAddress = object + 1 + getCountWidth(header);
        int idWidth = getIdWidth(header);
        for (int index = getCount(object) - 1; index >= 0; index--) {
            int id = readKeyId(idsAddress, idWidth, index);
            if (getKeyLength(id) == key.length && startsWith(getKeyAddress(id), key)) {
                return index;
            }
        }
        return -1;
    }

    private static boolean startsWith(long address, byte[] prefix) {
        int offset = 0;
        while (offset < prefix.length && Memory.getByte(address, offset) == prefix[offset]) {
            offset++;
        }
        return offset == prefix.length;
    }

    /** Orders keys by their unsigned bytes. */
    public static int compareKeys(long leftAddress, int leftLength, long rightAddress, int rightLength) {
        for (int offset = 0; offset < Math.min(leftLength, rightLength); offset++) {
            int order = Byte.compareUnsigned(Memory.getByte(leftAddress, offset), Memory.getByte(rightAddress, offset));
            if (order != 0) {
                return order;
            }
        }
        return leftLength - rightLength;
    }
}
