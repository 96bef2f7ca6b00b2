package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/**
 * Access to one row's arguments and result, for a function that reads its values in place. All integer arguments are
 * BIGINT.
 */
public final class RowCursor {
    private static final KernelSpecializer<Class<?>, RowLoop> LOOPS =
            new KernelSpecializer<>(MethodHandles.lookup(), RowLoop.class, RowKernelTemplate.class);
    private static final int BUFFER_BYTES = 16 << 10;

    /** Up to this length, an ASCII string is copied without an intermediate array. */
    private static final int MAX_SHORT_TEXT_LENGTH = 16;

    public interface RowFunction {
        void compute(RowCursor row);
    }

    interface RowLoop {
        void run(RowFunction body, RowCursor cursor, int rowCount, long validityAddress);
    }

    private final long[] argumentAddresses;
    private final int[] indexMasks;
    private final Type resultType;
    private final int rowCount;
    private final long resultAddress;
    private final ArenaAllocator arena;

    /** The validity bitmap of the results, or 0 if none was set to null. */
    private long resultValidityAddress;

    /** The start of the unused part of the text buffer. */
    private long bufferAddress;

    private long bufferEndAddress;
    private int appendedLength;

    /** The child values of list results. */
    private long elementsAddress;

    private int elementCapacity;
    private int elementCount;
    private final BitSet nullElements = new BitSet();

    int row;

    private RowCursor(List<Column> arguments, Type resultType, int rowCount, ArenaAllocator arena) {
        argumentAddresses = new long[arguments.size()];
        indexMasks = new int[argumentAddresses.length];
        for (int i = 0; i < argumentAddresses.length; i++) {
            argumentAddresses[i] = arguments.get(i).base().valuesAddress();
            indexMasks[i] = arguments.get(i) instanceof Column.Constant ? 0 : -1;
        }
        this.resultType = resultType;
        this.rowCount = rowCount;
        this.arena = arena;
        resultAddress = arena.allocateZeroed(resultType.layout().getByteCount(rowCount));
        elementsAddress = resultAddress;
    }

    public static Function<Expr.Call, Kernel> createKernelFactory(RowFunction body) {
        return call -> createKernel(call.type(), body);
    }

    /** The loop is specialized for each class of {@code body}, so that the JIT inlines it. */
    public static Kernel createKernel(Type resultType, RowFunction body) {
        RowLoop loop = LOOPS.get(body.getClass());
        return (arguments, rowCount, validityAddress, arena) -> {
            RowCursor cursor = new RowCursor(arguments, resultType, rowCount, arena);
            try {
                loop.run(body, cursor, rowCount, validityAddress);
            } catch (ArithmeticException | DateTimeException e) {
                throw BoxedKernel.createOutOfRangeException(resultType, e);
            }
            return cursor.buildResult(validityAddress);
        };
    }

    private Column buildResult(long validityAddress) {
        if (resultType.layout() == PhysicalType.STRING) {
            StringViews.fromPairs(resultAddress, resultAddress, rowCount);
        }
        List<Column.Flat> children = List.of();
        if (resultType instanceof Type.ListType(Type elementType)) {
            long elementValidityAddress =
                    nullElements.isEmpty() ? 0 : Bitmaps.allocateFilled(elementCount, true, arena);
            nullElements.stream().forEach(index -> Bitmaps.clear(elementValidityAddress, index));
            children = List.of(new Column.Flat(elementType.layout(), elementsAddress, elementValidityAddress));
        }
        return new Column.Flat(
                resultType.layout(),
                resultAddress,
                Bitmaps.and(validityAddress, resultValidityAddress, rowCount, arena),
                children);
    }

    public int getArgumentCount() {
        return argumentAddresses.length;
    }

    public long getDataAddress(int argumentIndex) {
        return StringViews.getDataAddress(argumentAddresses[argumentIndex], row & indexMasks[argumentIndex]);
    }

    public int getLength(int argumentIndex) {
        return StringViews.getLength(argumentAddresses[argumentIndex], row & indexMasks[argumentIndex]);
    }

    public byte[] getBytes(int argumentIndex) {
        QueryScope.checkHeapAllocation(getLength(argumentIndex), "a function argument");
        return Memory.toArray(getDataAddress(argumentIndex), getLength(argumentIndex));
    }

    public String getString(int argumentIndex) {
        // The bytes, their UTF-16 form, and a result of that size in both forms.
        QueryScope.checkHeapAllocation(6L * getLength(argumentIndex), "a function argument");
        return new String(getBytes(argumentIndex), StandardCharsets.UTF_8);
    }

    public long getLong(int argumentIndex) {
        return Memory.getLong(argumentAddresses[argumentIndex], row & indexMasks[argumentIndex]);
    }

    public double getDouble(int argumentIndex) {
        return Double.longBitsToDouble(getLong(argumentIndex));
    }

    public Interval getInterval(int argumentIndex) {
        int index = row & indexMasks[argumentIndex];
        return Interval.of(
                Int128.getLow(argumentAddresses[argumentIndex], index),
                Int128.getHigh(argumentAddresses[argumentIndex], index));
    }

    /**
     * Returns the address of a padded buffer for a result. Only the length later passed to {@link #setText} is
     * consumed.
     */
    public long reserve(long byteCount) {
        if (byteCount >= bufferEndAddress - bufferAddress) {
            arena.getAllocator().checkCancelled();
            bufferAddress = arena.allocate(Math.max(byteCount, BUFFER_BYTES));
            bufferEndAddress = bufferAddress + Math.max(byteCount, BUFFER_BYTES);
        }
        return bufferAddress;
    }

    /** {@code dataAddress} must point into reserved memory or into an argument. */
    public void setText(long dataAddress, int length) {
        Int128.set(resultAddress, row, length, dataAddress);
        bufferAddress += dataAddress == bufferAddress ? length : 0;
    }

    public void setText(byte[] bytes) {
        long dataAddress = reserve(bytes.length);
        Memory.copyFromArray(bytes, 0, dataAddress, bytes.length);
        setText(dataAddress, bytes.length);
    }

    public void setText(String text) {
        if (text.length() <= MAX_SHORT_TEXT_LENGTH && writeAscii(text, reserve(text.length()))) {
            setText(bufferAddress, text.length());
        } else {
            setText(text.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** Writes one byte for each character, and returns whether all are ASCII. */
    private static boolean writeAscii(String text, long address) {
        int unionBits = 0;
        for (int i = 0; i < text.length(); i++) {
            unionBits |= text.charAt(i);
            Memory.setByte(address, i, (byte) text.charAt(i));
        }
        return unionBits < 0x80;
    }

    /** Allocates padded memory with the lifetime of the result. */
    public long allocate(int byteCount) {
        return arena.allocate(byteCount);
    }

    /**
     * Appends to the text that {@link #finishText} sets as the result. {@link #reserve} must not be called in between.
     */
    public void append(long dataAddress, int length) {
        Memory.copyPadded(dataAddress, extendText(length), length);
    }

    public void appendByte(int value) {
        Memory.setByte(extendText(1), 0, (byte) value);
    }

    public void append(String text) {
        if (text.length() <= MAX_SHORT_TEXT_LENGTH) {
            if (writeAscii(text, extendText(text.length()))) {
                return;
            }
            appendedLength -= text.length();
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        Memory.copyFromArray(bytes, 0, extendText(bytes.length), bytes.length);
    }

    /** Call before the first {@link #append} of a result whose length is known, to avoid growing the buffer. */
    public void reserveForAppend(long byteCount) {
        reserve(TextKernels.checkLength(byteCount) + 1L);
    }

    /** Appends {@code length} uninitialized bytes, and returns their padded address, which is valid until the next append. */
    public long extendText(int length) {
        if ((long) appendedLength + length >= bufferEndAddress - bufferAddress) {
            long startAddress = bufferAddress;
            Memory.copy(
                    startAddress,
                    reserve((long) appendedLength + TextKernels.checkLength((double) appendedLength + length)),
                    appendedLength);
        }
        appendedLength += length;
        return bufferAddress + appendedLength - length;
    }

    public void finishText() {
        setText(reserve(appendedLength), TextKernels.checkLength(appendedLength));
        appendedLength = 0;
    }

    /** The length of the text appended since the last result. */
    public int getAppendedLength() {
        return appendedLength;
    }

    /** Ends the appended text without making it the result, and returns its address. */
    public long detachText() {
        long dataAddress = reserve(appendedLength);
        bufferAddress += appendedLength;
        appendedLength = 0;
        return dataAddress;
    }

    public void setNull() {
        resultValidityAddress =
                resultValidityAddress != 0 ? resultValidityAddress : Bitmaps.allocateFilled(rowCount, true, arena);
        Bitmaps.clear(resultValidityAddress, row);
    }

    /** Ensures capacity for {@code additionalCount} more list elements of {@code width} bytes. */
    public void reserveElements(long additionalCount, int width) {
        if (elementCount + additionalCount > elementCapacity) {
            elementCapacity = Columns.checkRowCount(
                    Math.max(elementCount + additionalCount, Math.max(2L * elementCapacity, 4L * rowCount)));
            long newElementsAddress = arena.allocate((long) width * elementCapacity);
            Memory.copy(elementsAddress, newElementsAddress, (long) width * elementCount);
            elementsAddress = newElementsAddress;
        }
    }

    /** Adds an element to a list result, and returns its index. */
    private int addElement(int width) {
        if (elementCount == elementCapacity) {
            reserveElements(1, width);
        }
        if ((elementCount & 0xFFFF) == 0xFFFF) {
            arena.getAllocator().checkCancelled();
        }
        int length = ListColumns.getLength(resultAddress, row);
        ListColumns.set(resultAddress, row, elementCount - length, length + 1);
        return elementCount++;
    }

    /** The bytes must have the lifetime of the result. */
    public void addText(long dataAddress, int length) {
        int index = addElement(16);
        StringViews.set(elementsAddress, index, dataAddress, length);
    }

    /** Adds a null element to a list of strings. */
    public void addNull() {
        nullElements.set(elementCount);
        addText(resultAddress, 0);
    }

    public void addLong(long value) {
        int index = addElement(8);
        Memory.setLong(elementsAddress, index, value);
    }

    /** For a result of 128 bits. */
    public void setInt128(long value) {
        Int128.set(resultAddress, row, value, value >> 63);
    }

    public void setLong(long value) {
        Memory.setLong(resultAddress, row, value);
    }

    /** For a result of 32 bits. */
    public void setInt(long value) {
        Memory.setInt(resultAddress, row, Math.toIntExact(value));
    }

    public void setInterval(Interval value) {
        Int128.set(resultAddress, row, value.getLowWord(), value.micros());
    }

    public void setBoolean(boolean value) {
        Memory.setLong(resultAddress, row >>> 6, Memory.getLong(resultAddress, row >>> 6) | (value ? 1L : 0) << row);
    }
}
