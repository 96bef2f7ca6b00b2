package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantReader;
import dev.sheaf.columnar.variant.VariantSortKey;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Encodes values of any type as bytes with the same order and equality under unsigned comparison. A value is a null
 * marker followed by its big-endian bytes. A string or list ends with a terminator byte, with which no element's
 * encoding starts.
 */
public final class SortKeyEncoder {
    static final int TERMINATOR = 0;
    private static final int NON_NULL_MARKER = 1;
    static final int NULL_MARKER = 2;

    private static final VarHandle BIG_ENDIAN_LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final boolean lossless;
    private final int nullMarker;
    private final int nonNullMarker;
    private byte[] bytes = new byte[64];
    private int size;
    private @Nullable VariantSortKey variantKey;
    private @Nullable VariantReader variantReader;

    /**
     * @param lossless whether equal but distinguishable values, such as 0.0 and -0.0, get different encodings, as
     *     {@link SortKeyDecoder} requires
     */
    public SortKeyEncoder(boolean lossless) {
        this(lossless, NULL_MARKER, NON_NULL_MARKER);
    }

    private SortKeyEncoder(boolean lossless, int nullMarker, int nonNullMarker) {
        this.lossless = lossless;
        this.nullMarker = nullMarker;
        this.nonNullMarker = nonNullMarker;
    }

    /** An encoder for {@link #encodeColumn} that orders null fields and elements before other values. */
    public static SortKeyEncoder createWithNullsFirst() {
        return new SortKeyEncoder(false, NON_NULL_MARKER, NULL_MARKER);
    }

    /**
     * The type used to compare or hash values of {@code type}: the type itself, if it is
     * {@linkplain Type#isPhysicallyOrderable physically orderable}.
     */
    public static Type getKeyType(Type type) {
        if (type.isPhysicallyOrderable()) {
            return type;
        }
        return type == Type.Primitive.INTERVAL ? Type.Primitive.HUGEINT : Type.Primitive.BLOB;
    }

    /** The column converted to its {@link #getKeyType}, with the same nulls. */
    public static Column toKeyColumn(Type type, Column column, int rowCount, ArenaAllocator arena) {
        if (type.isPhysicallyOrderable()) {
            return column;
        }
        if (type == Type.Primitive.INTERVAL) {
            return computeTotalMicros(column, rowCount, arena);
        }
        return new SortKeyEncoder(false).encodeColumn(type, column, rowCount, arena);
    }

    /** A BLOB column of the encodings of the values, with the same nulls. */
    public Column encodeColumn(Type type, Column column, int rowCount, ArenaAllocator arena) {
        if (column instanceof Column.Constant constant) {
            return new Column.Constant(
                    encodeColumn(type, constant.base(), 1, arena).base());
        }
        long viewsAddress = arena.allocate(16L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            QueryScope.checkCancelledAt(row);
            add(type, column.base(), column.getBaseIndex(row));
            flush(viewsAddress, row, arena);
        }
        return new Column.Flat(PhysicalType.STRING, viewsAddress, Columns.getValidity(column, rowCount, arena));
    }

    /** The {@link Interval#getTotalMicros} of each interval of a column, as a 128-bit integer. */
    private static Column.Flat computeTotalMicros(Column intervals, int rowCount, ArenaAllocator arena) {
        Column.Flat column = Columns.flatten(intervals, rowCount, arena);
        long totalMicrosAddress = arena.allocate(16L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            long word = Int128.getLow(column.valuesAddress(), row);
            long days = (long) (int) word * Interval.DAYS_PER_MONTH + (word >> 32);
            long micros = Int128.getHigh(column.valuesAddress(), row);
            long low = days * Interval.MICROS_PER_DAY + micros;
            Int128.set(
                    totalMicrosAddress,
                    row,
                    low,
                    Math.multiplyHigh(days, Interval.MICROS_PER_DAY)
                            + (micros >> 63)
                            + Int128.computeCarry(low - micros, micros, low));
        }
        return new Column.Flat(PhysicalType.I128, totalMicrosAddress, column.validityAddress());
    }

    /** Stores the encoded bytes as the string view at {@code row}, and resets the encoder. */
    public void flush(long viewsAddress, int row, ArenaAllocator stringArena) {
        long dataAddress = stringArena.allocatePacked(size);
        Memory.copyFromArray(bytes, 0, dataAddress, size);
        StringViews.set(viewsAddress, row, dataAddress, size);
        size = 0;
    }

    /** Adds one key of an ORDER BY. */
    public void add(Type type, Column column, int row, boolean descending, boolean nullsFirst) {
        int start = size;
        add(type, column.base(), column.getBaseIndex(row));
        bytes[start] = nullsFirst && bytes[start] == NULL_MARKER ? TERMINATOR : bytes[start];
        for (int i = start + 1; descending && i < size; i++) {
            bytes[i] ^= -1;
        }
    }

    public void add(Type type, Column.Flat column, int row) {
        put(column.isNull(row) ? nullMarker : nonNullMarker, 1);
        if (column.isNull(row)) {
            return;
        }
        long valuesAddress = column.valuesAddress();
        if (!lossless && type instanceof Type.VariantType) {
            addVariant(valuesAddress, row);
            return;
        }
        switch (column.layout()) {
            case BIT -> put(Bitmaps.getBit(valuesAddress, row), 1);
            case I8, I16, I32, I64 ->
                putSigned(
                        Memory.getInteger(valuesAddress, row, column.layout().getWidth()),
                        column.layout().getWidth());
            case F32, F64 -> {
                double doubleValue = column.layout() == PhysicalType.F32
                        ? Memory.getFloat(valuesAddress, row)
                        : Memory.getDouble(valuesAddress, row);
                putSigned(NumericTypes.toSortableLong(lossless ? doubleValue : doubleValue + 0.0), 8);
            }
            case I128 -> {
                BigInteger length = type == Type.Primitive.INTERVAL && !lossless
                        ? Interval.of(Int128.getLow(valuesAddress, row), Int128.getHigh(valuesAddress, row))
                                .getTotalMicros()
                        : null;
                putSigned(
                        length == null
                                ? Int128.getHigh(valuesAddress, row)
                                : length.shiftRight(64).longValue(),
                        8);
                put(length == null ? Int128.getLow(valuesAddress, row) : length.longValue(), 8);
            }
            case STRING ->
                addString(StringViews.getDataAddress(valuesAddress, row), StringViews.getLength(valuesAddress, row));
            case LIST -> {
                Type element = type instanceof Type.ListType list
                        ? list.element()
                        : type.children().getFirst();
                addElements(
                        element,
                        column.children().getFirst(),
                        ListColumns.getOffset(valuesAddress, row),
                        ListColumns.getLength(valuesAddress, row));
                put(TERMINATOR, 1);
            }
            case STRUCT -> {
                for (int f = 0; f < column.children().size(); f++) {
                    add(
                            ((Type.Struct) type).fields().get(f).type(),
                            column.children().get(f),
                            row);
                }
            }
        }
    }

    /** The bytes 0 and 1 follow an escape byte of 1. A word without them is copied at once. */
    private void addString(long dataAddress, int length) {
        for (int offset = 0; offset < length; ) {
            long word = Memory.readLong(dataAddress, offset);
            // The lowest set bit is in the first byte that is less than 2.
            long escapedBytes = (word - 0x0202_0202_0202_0202L) & ~word & 0x8080_8080_8080_8080L;
            int plainCount = Math.min(Long.numberOfTrailingZeros(escapedBytes) >>> 3, length - offset);
            if (plainCount == 0) {
                put(0x100 | (word & 0xFF), 2);
                offset++;
            } else {
                put(Long.reverseBytes(word) >>> (-8 * plainCount), plainCount);
                offset += plainCount;
            }
        }
        put(TERMINATOR, 1);
    }

    private void addVariant(long viewsAddress, int row) {
        if (variantKey == null || variantReader == null) {
            variantKey = new VariantSortKey();
            variantReader = new VariantReader();
        }
        variantKey.encode(
                variantReader,
                variantReader.open(
                        StringViews.getDataAddress(viewsAddress, row), StringViews.getLength(viewsAddress, row)));
        for (int i = 0; i < variantKey.getSize(); i++) {
            put(variantKey.getBytes()[i], 1);
        }
    }

    private void addElements(Type type, Column.Flat elements, int offset, int count) {
        PhysicalType layout = elements.layout();
        for (int i = offset; i < offset + count; i++) {
            if (layout.fitsLong() && !elements.isNull(i)) {
                put(nonNullMarker, 1);
                putSigned(Memory.getInteger(elements.valuesAddress(), i, layout.getWidth()), layout.getWidth());
            } else {
                add(type, elements, i);
            }
        }
    }

    private void putSigned(long value, int width) {
        put(value ^ 1L << (8 * width - 1), width);
    }

    private void put(long value, int width) {
        if (size + Long.BYTES > bytes.length) {
            QueryScope.checkHeapAllocation(3L * size, "the sort key of a nested value");
            bytes = Arrays.copyOf(bytes, 2 * Columns.checkRowCount(size + 1L));
        }
        BIG_ENDIAN_LONG.set(bytes, size, value << (-8 * width));
        size += width;
    }

    /** Whether equal values of {@code type} are always identical, so that lossless encoding is unnecessary. */
    public static boolean isAlwaysLossless(Type type) {
        return !type.layout().isFloat()
                && type != Type.Primitive.INTERVAL
                && !(type instanceof Type.VariantType)
                && type.children().stream().allMatch(SortKeyEncoder::isAlwaysLossless);
    }

    /** Decodes keys that were encoded losslessly. The result's strings may point into the keys. */
    public static Column.Flat decode(
            Type type, long viewsAddress, long validityAddress, int rowCount, ArenaAllocator arena) {
        return SortKeyDecoder.decode(type, viewsAddress, validityAddress, rowCount, arena);
    }
}
