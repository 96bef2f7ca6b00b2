package dev.sheaf.engine.interop;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A column of one batch, copied to the heap, so that application code can retain it safely after the query is closed.
 */
public final class HeapColumn {
    /** A quarter of the heap leaves room for the objects that the values are converted to. */
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 4;

    private final Type type;
    private final int rowCount;
    private final long[] validity;
    private final ZoneId zone = StatementScope.getCurrentZone();

    /** Whether {@link #validity} can be ignored because there are no nulls. */
    private boolean allValid;

    /** The physical values of integers of up to 64 bits; for strings, each value's end offset in {@link #text}. */
    private long[] longs = {};

    private double[] doubles = {};
    private byte[] text = {};

    /** Whether the strings that came from the engine need no decoding. */
    private boolean ascii;

    /**
     * The number of bytes of {@link #text} that hold results. Each result's long holds its offset in the high half and
     * its length in the low half.
     */
    private int textLength;

    private @Nullable Object[] objects = {};

    /** Creates a writable column. Numeric values are initially zero, and others null. */
    public HeapColumn(Type type, int rowCount) {
        this.type = type;
        this.rowCount = rowCount;
        validity = new long[Bitmaps.getWordCount(rowCount)];
        Arrays.fill(validity, type.layout() == PhysicalType.STRING ? 0 : -1);
        if (type.layout().fitsLong() || type.layout() == PhysicalType.STRING) {
            longs = new long[rowCount];
        } else if (type.layout() == PhysicalType.F64) {
            doubles = new double[rowCount];
        } else {
            objects = new Object[rowCount];
        }
    }

    public HeapColumn(Type type, Column source, int rowCount, ArenaAllocator scratch) {
        this(type, rowCount);
        Column.Flat column = Columns.flatten(source, rowCount, scratch);
        allValid = !column.mayHaveNulls();
        if (column.mayHaveNulls()) {
            MemorySegment.copy(
                    Memory.segment(column.validityAddress(), 8L * validity.length),
                    0,
                    MemorySegment.ofArray(validity),
                    0,
                    8L * validity.length);
        }
        long valuesAddress = column.valuesAddress();
        switch (column.layout()) {
            case I64 ->
                MemorySegment.copy(
                        Memory.segment(valuesAddress, 8L * rowCount),
                        ValueLayout.JAVA_LONG_UNALIGNED,
                        0,
                        longs,
                        0,
                        rowCount);
            case F64 ->
                MemorySegment.copy(
                        Memory.segment(valuesAddress, 8L * rowCount),
                        ValueLayout.JAVA_DOUBLE_UNALIGNED,
                        0,
                        doubles,
                        0,
                        rowCount);
            case I8, I16, I32 -> {
                for (int row = 0, width = column.layout().getWidth(); row < rowCount; row++) {
                    longs[row] = Memory.getInteger(valuesAddress, row, width);
                }
            }
            case STRING -> copyText(valuesAddress, scratch);
            case LIST, STRUCT -> copyNested(column);
            default -> Arrays.setAll(objects, row -> ScalarValues.get(type, column, row));
        }
    }

    private void copyNested(Column.Flat column) {
        long byteCount = 0;
        for (int row = 0; row < rowCount; row++) {
            byteCount += ScalarValues.estimateHeapBytes(column, row);
            checkHeapSize(byteCount);
        }
        for (int row = 0; row < rowCount; row++) {
            QueryScope.checkCancelled();
            objects[row] = ScalarValues.get(type, column, row);
        }
    }

    private void copyText(long viewsAddress, ArenaAllocator scratch) {
        longs = new long[rowCount + 1];
        for (int row = 0; row < rowCount; row++) {
            longs[row + 1] = longs[row] + StringViews.getLength(viewsAddress, row);
        }
        checkTextSize(longs[rowCount]);
        long textAddress = scratch.allocate(longs[rowCount]);
        for (int row = 0; row < rowCount; row++) {
            Memory.copyPadded(
                    StringViews.getDataAddress(viewsAddress, row),
                    textAddress + longs[row],
                    StringViews.getLength(viewsAddress, row));
        }
        text = Memory.toArray(textAddress, (int) longs[rowCount]);
        ascii = Utf8.isAscii(textAddress, text.length);
    }

    public static List<HeapColumn> of(List<Type> types, List<Column> columns, int rowCount, ArenaAllocator scratch) {
        List<HeapColumn> copies = new ArrayList<>(types.size());
        types.forEach(type -> copies.add(new HeapColumn(type, columns.get(copies.size()), rowCount, scratch)));
        return copies;
    }

    public Type getType() {
        return type;
    }

    public int getRowCount() {
        return rowCount;
    }

    public boolean isNull(int row) {
        return !allValid && (validity[row >>> 6] >>> row & 1) == 0;
    }

    /** The values, if the layout is an integer of up to 64 bits. */
    public long[] getLongs() {
        return longs;
    }

    /** The values, if they are doubles. */
    public double[] getDoubles() {
        return doubles;
    }

    /** The value, if the column is one of strings that came from the engine. */
    @SuppressWarnings("deprecation") // This constructor only copies, and is small enough to be inlined.
    public String getString(int row) {
        int start = (int) longs[row];
        int length = (int) longs[row + 1] - start;
        return ascii ? new String(text, 0, start, length) : new String(text, start, length, StandardCharsets.UTF_8);
    }

    /** Returns the value in the representation that {@code ScalarValues} describes. */
    public @Nullable Object getPhysicalValue(int row) {
        if (isNull(Objects.checkIndex(row, rowCount))) {
            return null;
        }
        return longs.length > rowCount
                ? new ByteString(Arrays.copyOfRange(text, (int) longs[row], (int) longs[row + 1]))
                : longs.length > 0 ? (Object) longs[row] : doubles.length > 0 ? (Object) doubles[row] : objects[row];
    }

    /** Converts and stores a Java object. */
    public void set(int row, @Nullable Object value) {
        if (value instanceof String string && type == Type.Primitive.VARCHAR) {
            appendString(row, string.getBytes(StandardCharsets.UTF_8));
        } else {
            setPhysicalValue(row, value == null ? null : JavaTypeConverter.toPhysicalValue(value, type, zone));
        }
    }

    private void setPhysicalValue(int row, @Nullable Object physicalValue) {
        validity[Objects.checkIndex(row, rowCount) >>> 6] &= ~(1L << row);
        validity[row >>> 6] |= physicalValue == null ? 0 : 1L << row;
        if (objects.length > 0) {
            objects[row] = physicalValue;
        } else if (physicalValue instanceof Long integer) {
            longs[row] = integer;
        } else if (physicalValue instanceof Double doubleValue) {
            doubles[row] = doubleValue;
        } else if (physicalValue instanceof ByteString bytes) {
            appendString(row, bytes.getBytes());
        }
    }

    private void appendString(int row, byte[] bytes) {
        if (bytes.length > text.length - textLength) {
            checkTextSize((long) textLength + bytes.length);
            text = Arrays.copyOf(text, (int)
                    Math.min(Columns.MAX_ROW_COUNT, Math.max(16L * rowCount, 2L * (textLength + bytes.length))));
        }
        System.arraycopy(bytes, 0, text, textLength, bytes.length);
        longs[row] = (long) textLength << 32 | bytes.length;
        validity[row >>> 6] |= 1L << row;
        textLength += bytes.length;
    }

    private static void checkTextSize(long byteCount) {
        checkHeapSize(byteCount);
        if (byteCount > Columns.MAX_ROW_COUNT) {
            throw new SheafException(
                    SheafException.Code.LIMIT, "the strings of one batch exceed 1 GiB. Lower batch_rows");
        }
    }

    private static void checkHeapSize(long byteCount) {
        QueryScope.checkHeapAllocation(byteCount, "one column of a batch");
        if (byteCount > MAX_HEAP_BYTES) {
            throw new SheafException(
                    SheafException.Code.LIMIT,
                    String.format(
                            Locale.ROOT,
                            "out of memory: one column of a batch needs %,d bytes of Java heap, and the limit is %,d. Lower batch_rows, or raise -Xmx",
                            byteCount,
                            MAX_HEAP_BYTES));
        }
    }

    /** Copies the values that were set to an off-heap column. */
    public Column.Flat toColumn(ArenaAllocator arena) {
        PhysicalType physicalType = type.layout();
        if (objects.length > 0) {
            return ScalarValues.toColumn(type, Arrays.asList(objects), arena);
        }
        long valuesAddress = arena.allocate(physicalType.getByteCount(rowCount));
        if (physicalType == PhysicalType.STRING) {
            long textAddress = arena.allocate(textLength);
            Memory.copyFromArray(text, 0, textAddress, textLength);
            for (int row = 0; row < rowCount; row++) {
                StringViews.set(valuesAddress, row, textAddress + (longs[row] >>> 32), (int) longs[row]);
            }
        } else if (physicalType.getWidth() == 8) {
            Memory.segment(valuesAddress, 8L * rowCount)
                    .copyFrom(
                            physicalType == PhysicalType.F64
                                    ? MemorySegment.ofArray(doubles)
                                    : MemorySegment.ofArray(longs));
        }
        for (int row = 0; physicalType.getWidth() < 8 && row < rowCount; row++) {
            Memory.setInteger(valuesAddress, row, physicalType.getWidth(), longs[row]);
            if (Memory.getInteger(valuesAddress, row, physicalType.getWidth()) != longs[row] && !isNull(row)) {
                throw SheafException.data(longs[row] + " is out of range for " + type);
            }
        }
        long bitmapAddress = Bitmaps.allocate(rowCount, arena);
        Memory.segment(bitmapAddress, 8L * validity.length).copyFrom(MemorySegment.ofArray(validity));
        return new Column.Flat(
                physicalType,
                valuesAddress,
                Bitmaps.countSetBits(bitmapAddress, rowCount) == rowCount ? 0 : bitmapAddress);
    }
}
