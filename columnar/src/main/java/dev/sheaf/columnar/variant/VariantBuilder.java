package dev.sheaf.columnar.variant;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;

/**
 * Encodes variants one after another, in buffers that it reuses. The fields of each object are sorted by key, and the last
 * of equal keys is kept. A container is {@link #beginContainer}, then for each child an {@code add} call and a value, and
 * then an {@code end} call.
 */
public final class VariantBuilder {
    private static final int MAX_SIZE = 1 << 30;
    private static final int MAX_SHORT_STRING_LENGTH = 63;
    private static final int MAX_INSERTION_SORT_COUNT = 32;

    /** A byte buffer that grows within the arena. */
    private final class ArenaBytes {
        private long address = arena.allocate(256);
        private int capacity = 256;
        private int size;

        /** Appends {@code byteCount} uninitialized bytes, and returns their address. */
        long extend(long byteCount) {
            if (size + byteCount > capacity) {
                capacity = Math.max(checkSize(size + byteCount), (int) Math.min(2L * capacity, MAX_SIZE));
                long newAddress = arena.allocate(capacity);
                Memory.copy(address, newAddress, size);
                address = newAddress;
            }
            size += (int) byteCount;
            return address + size - byteCount;
        }
    }

    private final ArenaAllocator arena;
    private final ArenaBytes data;
    private final ArenaBytes keyBytes;

    /** The end offset of each key in {@link #keyBytes}, as 32-bit integers after a leading 0. */
    private final ArenaBytes keyOffsets;

    /** For each child of an open container, a word with its key id in the high half and its offset in the low half. */
    private final ArenaBytes children;

    /** An open-addressed table whose slots hold {@link #generation} in the high half and a key id in the low half. */
    private long slotsAddress;

    private int slotCount = 64;
    private int generation = 1;
    private int keyCount;
    private int depth;
    private int finishedSize;
    private boolean retainsKeys;

    /** With {@link #retainsKeys}, the metadata of every variant, once the first is finished. */
    private long sharedMetadataAddress;

    public VariantBuilder(ArenaAllocator arena) {
        this.arena = arena;
        data = new ArenaBytes();
        keyBytes = new ArenaBytes();
        keyOffsets = new ArenaBytes();
        children = new ArenaBytes();
        slotsAddress = arena.allocateZeroed(8L * slotCount);
        reset();
    }

    private static int checkSize(long byteCount) {
        if (byteCount > MAX_SIZE) {
            throw new SheafException(SheafException.Code.LIMIT, "a VARIANT exceeds " + MAX_SIZE + " bytes");
        }
        return (int) byteCount;
    }

    /** Discards the current variant. */
    public void reset() {
        data.size = 0;
        children.size = 0;
        depth = 0;
        if (!retainsKeys) {
            keyBytes.size = 0;
            keyOffsets.size = 0;
            Memory.setInt(keyOffsets.extend(4), 0, 0);
            keyCount = 0;
            generation++;
        }
    }

    /** Gives all variants the same dictionary. Every key must be interned before the first variant is finished. */
    public void retainKeys() {
        retainsKeys = true;
    }

    public boolean isRetainingKeys() {
        return retainsKeys;
    }

    public void appendNull() {
        appendFixed(VariantKind.NULL, 0, 0);
    }

    public void appendBoolean(boolean value) {
        appendFixed(value ? VariantKind.TRUE : VariantKind.FALSE, 0, 0);
    }

    /** Appends a fixed-width primitive other than a decimal, given as {@link VariantScalars#getLow} returns it. */
    public void appendFixed(VariantKind kind, long low, long high) {
        long address = data.extend(1 + kind.getWidth());
        Memory.setByte(address, 0, (byte) (kind.getId() << 2));
        Memory.writeLong(address, 1, kind == VariantKind.UUID ? Long.reverseBytes(high ^ Long.MIN_VALUE) : low);
        Memory.writeLong(address, 9, kind == VariantKind.UUID ? Long.reverseBytes(low) : high);
    }

    public void appendDecimal(VariantKind kind, int scale, long low, long high) {
        long address = data.extend(1 + kind.getWidth());
        Memory.writeLong(address, 0, kind.getId() << 2 | scale << 8);
        Memory.writeLong(address, 2, low);
        Memory.writeLong(address, 10, high);
    }

    /** Appends a string or a binary. */
    public void appendBytes(VariantKind kind, long address, int length) {
        if (kind == VariantKind.STRING && length <= MAX_SHORT_STRING_LENGTH) {
            Memory.setByte(data.extend(1), 0, (byte) (length << 2 | 1));
        } else {
            Memory.writeLong(data.extend(5), 0, (long) length << 8 | kind.getId() << 2);
        }
        appendEncoded(address, length);
    }

    /** Appends an encoded value without translating its key ids. */
    public void appendEncoded(long address, int length) {
        Memory.copyPadded(address, data.extend(length), length);
    }

    /** Appends a copy of a valid value. With {@code standardize}, it has only the kinds that Parquet defines. */
    public void appendCopy(VariantReader reader, long value, boolean standardize) {
        VariantKind kind = reader.getKind(value);
        if (!kind.isContainer()) {
            if (standardize && !kind.isStandard()) {
                appendStandardized(kind, value);
            } else {
                appendEncoded(value, reader.getSize(value));
            }
            return;
        }
        long container = beginContainer();
        for (int index = 0, count = reader.getCount(value); index < count; index++) {
            if (kind == VariantKind.OBJECT) {
                int id = reader.getKeyId(value, index);
                addField(reader.getKeyAddress(id), reader.getKeyLength(id));
            } else {
                addElement();
            }
            appendCopy(reader, reader.getChild(value, index), standardize);
        }
        if (kind == VariantKind.OBJECT) {
            endObject(container);
        } else {
            endArray(container);
        }
    }

    private void appendStandardized(VariantKind kind, long value) {
        long low = VariantScalars.getLow(kind, value);
        if (kind.getRank() == VariantKind.Rank.EXACT && VariantScalars.fitsLong(kind, value)) {
            appendFixed(
                    kind == VariantKind.UINT8
                            ? VariantKind.INT16
                            : kind == VariantKind.UINT16 ? VariantKind.INT32 : VariantKind.INT64,
                    low,
                    0);
        } else if (kind.getRank() == VariantKind.Rank.EXACT && VariantScalars.fitsDecimal(kind, value)) {
            appendDecimal(VariantKind.DECIMAL16, 0, low, VariantScalars.getHigh(kind, value));
        } else if (kind.getRank() == VariantKind.Rank.TIMESTAMP) {
            long factor = Math.abs(low) == Long.MAX_VALUE ? 1 : kind == VariantKind.TIMESTAMP_S ? 1_000_000 : 1000;
            appendFixed(VariantKind.TIMESTAMP, low * factor, 0);
        } else if (kind == VariantKind.TIME_NS && low % 1000 == 0) {
            appendFixed(VariantKind.TIME, low / 1000, 0);
        } else {
            throw SheafException.data("Parquet's variant encoding cannot represent this " + kind.getSqlName()
                    + " value. Cast it to VARCHAR before casting it to VARIANT");
        }
    }

    /** Returns the handle that ends the container. */
    public long beginContainer() {
        VariantReader.checkDepth(depth++);
        return (long) children.size << 32 | data.size;
    }

    public void addElement() {
        addFieldById(0);
    }

    public void addField(long keyAddress, int keyLength) {
        addFieldById(internKey(keyAddress, keyLength));
    }

    /** Adds a field whose key is already interned, or is in another dictionary. The object must end with {@link #endSortedObject}. */
    public void addFieldById(int keyId) {
        Memory.setLong(children.extend(8), 0, (long) keyId << 32 | data.size);
    }

    private long getKeyAddress(int id) {
        return keyBytes.address + Memory.getInt(keyOffsets.address, id);
    }

    private int getKeyLength(int id) {
        return Memory.getInt(keyOffsets.address, id + 1) - Memory.getInt(keyOffsets.address, id);
    }

    /** Adds a key to the dictionary unless it is there, and returns its id. */
    public int internKey(long address, int length) {
        int slot = findSlot(address, length);
        if (Memory.getLong(slotsAddress, slot) >>> 32 == generation) {
            return (int) Memory.getLong(slotsAddress, slot);
        }
        Memory.setLong(slotsAddress, slot, (long) generation << 32 | keyCount++);
        Memory.copyPadded(address, keyBytes.extend(length), length);
        Memory.setInt(keyOffsets.extend(4), 0, keyBytes.size);
        if (2 * keyCount > slotCount) {
            slotCount *= 4;
            slotsAddress = arena.allocateZeroed(8L * slotCount);
            for (int id = 0; id < keyCount; id++) {
                Memory.setLong(
                        slotsAddress, findSlot(getKeyAddress(id), getKeyLength(id)), (long) generation << 32 | id);
            }
        }
        return keyCount - 1;
    }

    /** The slot that holds the key, or else the free slot for it. */
    private int findSlot(long address, int length) {
        long hash = length;
        for (int offset = 0; offset < length; offset += 8) {
            hash = (hash ^ Memory.readLong(address, offset) << (8 * Math.max(0, offset + 8 - length)))
                    * 0x9E37_79B9_7F4A_7C15L;
            hash ^= hash >>> 32;
        }
        for (int slot = (int) ((hash * 0x9E37_79B9_7F4A_7C15L) >>> 32); ; slot++) {
            long entry = Memory.getLong(slotsAddress, slot & (slotCount - 1));
            if (entry >>> 32 != generation
                    || VariantReader.compareKeys(address, length, getKeyAddress((int) entry), getKeyLength((int) entry))
                            == 0) {
                return slot & (slotCount - 1);
            }
        }
    }

    /** Orders two entries of {@link #children} by key, and equal keys by offset. */
    private int compareFields(long left, long right) {
        int leftId = (int) (left >>> 32);
        int rightId = (int) (right >>> 32);
        return leftId == rightId
                ? Long.compare(left, right)
                : VariantReader.compareKeys(
                        getKeyAddress(leftId), getKeyLength(leftId), getKeyAddress(rightId), getKeyLength(rightId));
    }

    /** A merge sort of {@code count} entries, whose scratch space is at {@code scratchAddress}. */
    private void sortFields(long fieldsAddress, int count, long scratchAddress) {
        if (count <= MAX_INSERTION_SORT_COUNT) {
            for (int next = 1; next < count; next++) {
                long field = Memory.getLong(fieldsAddress, next);
                int index = next;
                for (; index > 0 && compareFields(Memory.getLong(fieldsAddress, index - 1), field) > 0; index--) {
                    Memory.setLong(fieldsAddress, index, Memory.getLong(fieldsAddress, index - 1));
                }
                Memory.setLong(fieldsAddress, index, field);
            }
            return;
        }
        int half = count / 2;
        sortFields(fieldsAddress, half, scratchAddress);
        sortFields(fieldsAddress + 8L * half, count - half, scratchAddress);
        Memory.copy(fieldsAddress, scratchAddress, 8L * half);
        for (int left = 0, right = half, index = 0; left < half; index++) {
            boolean takesLeft = right == count
                    || compareFields(Memory.getLong(scratchAddress, left), Memory.getLong(fieldsAddress, right)) < 0;
            Memory.setLong(
                    fieldsAddress,
                    index,
                    takesLeft ? Memory.getLong(scratchAddress, left++) : Memory.getLong(fieldsAddress, right++));
        }
    }

    /** Returns the number of distinct keys. */
    public int endObject(long container) {
        int childrenOffset = (int) (container >>> 32);
        int count = (children.size - childrenOffset) / 8;
        long scratchAddress = children.extend(4L * count);
        long fieldsAddress = children.address + childrenOffset;
        sortFields(fieldsAddress, count, scratchAddress);
        int distinctCount = 0;
        for (int index = 0; index < count; index++) {
            long field = Memory.getLong(fieldsAddress, index);
            if (index + 1 == count || Memory.getLong(fieldsAddress, index + 1) >>> 32 != field >>> 32) {
                Memory.setLong(fieldsAddress, distinctCount++, field);
            }
        }
        children.size = childrenOffset + 8 * distinctCount;
        endContainer(container, true);
        return distinctCount;
    }

    /** Ends an object whose fields were added in order. */
    public void endSortedObject(long container) {
        endContainer(container, true);
    }

    public void endArray(long container) {
        endContainer(container, false);
    }

    private static int computeWidth(int maxValue) {
        return Math.max(1, (Integer.SIZE + 7 - Integer.numberOfLeadingZeros(maxValue)) / 8);
    }

    private static long writeUnsigned(long address, int value, int width) {
        Memory.setByte(address, 0, (byte) value);
        for (int offset = 1; offset < width; offset++) {
            Memory.setByte(address, offset, (byte) (value >>> (8 * offset)));
        }
        return address + width;
    }

    /** Moves the children's bytes, and writes the header before them. */
    private void endContainer(long container, boolean isObject) {
        int start = (int) container;
        long childrenAddress = children.address + (container >>> 32);
        int count = (int) (children.size - (container >>> 32)) / 8;
        int dataSize = data.size - start;
        int idBits = 0;
        for (int index = 0; index < count; index++) {
            idBits |= (int) (Memory.getLong(childrenAddress, index) >>> 32);
        }
        int countWidth = count > 255 ? 4 : 1;
        int idWidth = isObject ? computeWidth(idBits) : 0;
        int offsetWidth = computeWidth(dataSize);
        long headerSize = 1 + countWidth + (long) count * idWidth + (count + 1L) * offsetWidth;
        data.extend(headerSize);
        long address = data.address + start;
        Memory.copy(address, address + headerSize, dataSize);
        int flags = isObject ? (countWidth / 4) << 6 | (idWidth - 1) << 4 | 2 : (countWidth / 4) << 4 | 3;
        address = writeUnsigned(address, flags | (offsetWidth - 1) << 2, 1);
        address = writeUnsigned(address, count, countWidth);
        for (int index = 0; isObject && index < count; index++) {
            address = writeUnsigned(address, (int) (Memory.getLong(childrenAddress, index) >>> 32), idWidth);
        }
        for (int index = 0; index < count; index++) {
            address = writeUnsigned(address, (int) Memory.getLong(childrenAddress, index) - start, offsetWidth);
        }
        writeUnsigned(address, dataSize, offsetWidth);
        children.size -= 8 * count;
        depth--;
    }

    /** Whether the current variant is a variant null. */
    public boolean isNull() {
        return Memory.getByte(data.address, 0) == 0;
    }

    private int getKeyOffsetWidth() {
        return computeWidth(Math.max(keyCount, keyBytes.size));
    }

    public int getMetadataSize() {
        return checkSize(1 + (keyCount + 2L) * getKeyOffsetWidth() + keyBytes.size);
    }

    /** Writes the {@link #getMetadataSize} bytes of the current variant's metadata to a padded buffer. */
    public void writeMetadata(long targetAddress) {
        int width = getKeyOffsetWidth();
        long address = writeUnsigned(targetAddress, (width - 1) << 6 | 1, 1);
        address = writeUnsigned(address, keyCount, width);
        for (int id = 0; id <= keyCount; id++) {
            address = writeUnsigned(address, Memory.getInt(keyOffsets.address, id), width);
        }
        Memory.copyPadded(keyBytes.address, address, keyBytes.size);
    }

    /** Copies the metadata and the value to the arena, returns their address, and resets the builder. */
    public long finish() {
        int metadataSize = getMetadataSize();
        finishedSize = checkSize((long) metadataSize + data.size);
        long resultAddress = arena.allocatePacked(finishedSize);
        if (sharedMetadataAddress != 0) {
            Memory.copyPadded(sharedMetadataAddress, resultAddress, metadataSize);
        } else {
            writeMetadata(resultAddress);
            sharedMetadataAddress = retainsKeys ? resultAddress : 0;
        }
        Memory.copyPadded(data.address, resultAddress + metadataSize, data.size);
        reset();
        return resultAddress;
    }

    /** Like {@link #finish}, without the metadata. */
    public long finishValue() {
        finishedSize = data.size;
        long resultAddress = arena.allocatePacked(finishedSize);
        Memory.copyPadded(data.address, resultAddress, finishedSize);
        reset();
        return resultAddress;
    }

    /** The size of the last result of {@link #finish} or {@link #finishValue}. */
    public int getFinishedSize() {
        return finishedSize;
    }
}
