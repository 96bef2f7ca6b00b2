package dev.sheaf.columnar.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import jdk.internal.misc.Unsafe;

/**
 * Reads and writes off-heap memory by address.
 *
 * <p>Every access goes through one constant segment that spans the address space. The base address is masked and the
 * index is unsigned, so the JIT eliminates the segment's bounds check. The caller is therefore responsible for bounds:
 * lengths, offsets and dictionary codes from a file are validated when they are read. With
 * {@code -Dsheaf.checkMemory=true}, as in all tests, each access is also checked against the live buffers.
 *
 * <p>{@code get} and {@code set} take the index of an element; {@code read} and {@code write} take an offset in bytes.
 * Neither may be negative. Values are little-endian and need no alignment.
 */
public final class Memory {
    /** Bytes past the end of every allocation that a kernel may read or overwrite, so that it needs no exact tail. */
    public static final int PADDING = 64;

    public static final boolean CHECKED = Boolean.getBoolean("sheaf.checkMemory");

    /** The whole address space, for vector loads and stores at an offset given by {@link #span}. */
    @SuppressWarnings("restricted")
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** A longer {@link #copy} or {@link #fill} throws if the current query is cancelled. */
    private static final long BYTES_PER_CANCELLATION_CHECK = 4 << 20;

    /**
     * Whether the host exports the JDK's internal accessors, as the command does. They compile to the same instruction as
     * a handle, which is about twenty calls that must first be interpreted and inlined. Each getter tests this itself: a
     * shared helper would make a first pass a fifth slower. The test would make the others too long for C2 to always inline.
     */
    private static final boolean USES_UNSAFE = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN
            && Object.class.getModule().isExported("jdk.internal.misc", Memory.class.getModule());

    private static final long ADDRESS_MASK = (1L << 56) - 1;
    private static final VarHandle BYTE = createHandle(ValueLayout.JAVA_BYTE);
    private static final VarHandle SHORT = createHandle(ValueLayout.JAVA_SHORT_UNALIGNED);
    private static final VarHandle INT = createHandle(ValueLayout.JAVA_INT_UNALIGNED);
    private static final VarHandle LONG = createHandle(ValueLayout.JAVA_LONG_UNALIGNED);
    private static final VarHandle ATOMIC_INT = ValueLayout.JAVA_INT.varHandle();
    private static final VarHandle ATOMIC_LONG = ValueLayout.JAVA_LONG.varHandle();

    static {
        // Loading a second segment or scope class later, as the Vector API does, would deoptimize every compiled loop.
        // C2 also counts those deoptimizations once for each access that it inlines. Past 200 it stops recompiling a
        // method for a previously untaken branch, and deoptimizes at each use of that branch instead (JDK-8374307).
        try (Arena confined = Arena.ofConfined()) {
            confined.allocate(0)
                    .copyFrom(MemorySegment.ofArray(new byte[0]))
                    .copyFrom(MemorySegment.ofArray(new long[0]));
        }
    }

    private Memory() {}

    private static VarHandle createHandle(ValueLayout layout) {
        return layout.withOrder(ByteOrder.LITTLE_ENDIAN).varHandle();
    }

    private static long getElementAddress(long baseAddress, int index, int width) {
        return checkAccess((baseAddress & ADDRESS_MASK) + (index & 0xFFFF_FFFFL) * width, width);
    }

    /** The offset in {@link #ALL} of {@code byteCount} bytes that start {@code offset} bytes after {@code baseAddress}. */
    public static long span(long baseAddress, int offset, int byteCount) {
        return checkAccess((baseAddress & ADDRESS_MASK) + (offset & 0xFFFF_FFFFL), byteCount);
    }

    private static long checkAccess(long address, long byteCount) {
        if (CHECKED) {
            AllocationTracker.checkAccess(address, byteCount);
        }
        return address;
    }

    public static byte getByte(long baseAddress, int index) {
        long address = getElementAddress(baseAddress, index, 1);
        return USES_UNSAFE ? Unsafe.getUnsafe().getByte(null, address) : (byte) BYTE.get(ALL, address);
    }

    public static short getShort(long baseAddress, int index) {
        long address = getElementAddress(baseAddress, index, 2);
        return USES_UNSAFE ? Unsafe.getUnsafe().getShortUnaligned(null, address) : (short) SHORT.get(ALL, address);
    }

    public static int getInt(long baseAddress, int index) {
        long address = getElementAddress(baseAddress, index, 4);
        return USES_UNSAFE ? Unsafe.getUnsafe().getIntUnaligned(null, address) : (int) INT.get(ALL, address);
    }

    public static long getLong(long baseAddress, int index) {
        long address = getElementAddress(baseAddress, index, 8);
        return USES_UNSAFE ? Unsafe.getUnsafe().getLongUnaligned(null, address) : (long) LONG.get(ALL, address);
    }

    /** One word of a multi-word element. A loop masks {@code baseAddress} once, instead of each element's address. */
    public static long getWord(long baseAddress, int index, int wordsPerElement, int wordIndex) {
        return (long) LONG.get(ALL, getElementAddress(baseAddress, index, 8 * wordsPerElement) + 8L * wordIndex);
    }

    public static void setWord(long baseAddress, int index, int wordsPerElement, int wordIndex, long value) {
        LONG.set(ALL, getElementAddress(baseAddress, index, 8 * wordsPerElement) + 8L * wordIndex, value);
    }

    public static float getFloat(long baseAddress, int index) {
        return Float.intBitsToFloat((int) INT.get(ALL, getElementAddress(baseAddress, index, 4)));
    }

    public static double getDouble(long baseAddress, int index) {
        return Double.longBitsToDouble((long) LONG.get(ALL, getElementAddress(baseAddress, index, 8)));
    }

    public static void setByte(long baseAddress, int index, byte value) {
        BYTE.set(ALL, getElementAddress(baseAddress, index, 1), value);
    }

    public static void setInt(long baseAddress, int index, int value) {
        INT.set(ALL, getElementAddress(baseAddress, index, 4), value);
    }

    public static void setLong(long baseAddress, int index, long value) {
        LONG.set(ALL, getElementAddress(baseAddress, index, 8), value);
    }

    public static void setFloat(long baseAddress, int index, float value) {
        INT.set(ALL, getElementAddress(baseAddress, index, 4), Float.floatToRawIntBits(value));
    }

    public static void setDouble(long baseAddress, int index, double value) {
        LONG.set(ALL, getElementAddress(baseAddress, index, 8), Double.doubleToRawLongBits(value));
    }

    /** A signed integer of 1, 2, 4 or 8 bytes. Where {@code width} is a constant, this compiles to a single load. */
    public static long getInteger(long baseAddress, int index, int width) {
        long address = getElementAddress(baseAddress, index, width);
        if (width == 8) {
            return USES_UNSAFE ? Unsafe.getUnsafe().getLongUnaligned(null, address) : (long) LONG.get(ALL, address);
        }
        if (width == 4) {
            return USES_UNSAFE ? Unsafe.getUnsafe().getIntUnaligned(null, address) : (int) INT.get(ALL, address);
        }
        return width == 2 ? (short) SHORT.get(ALL, address) : (byte) BYTE.get(ALL, address);
    }

    /** Stores the low {@code width} bytes of {@code value}. */
    public static void setInteger(long baseAddress, int index, int width, long value) {
        long address = getElementAddress(baseAddress, index, width);
        if (width == 8) {
            LONG.set(ALL, address, value);
        } else if (width == 4) {
            INT.set(ALL, address, (int) value);
        } else if (width == 2) {
            SHORT.set(ALL, address, (short) value);
        } else {
            BYTE.set(ALL, address, (byte) value);
        }
    }

    public static int readInt(long baseAddress, int offset) {
        long address = span(baseAddress, offset, 4);
        return USES_UNSAFE ? Unsafe.getUnsafe().getIntUnaligned(null, address) : (int) INT.get(ALL, address);
    }

    public static long readLong(long baseAddress, int offset) {
        long address = span(baseAddress, offset, 8);
        return USES_UNSAFE ? Unsafe.getUnsafe().getLongUnaligned(null, address) : (long) LONG.get(ALL, address);
    }

    /**
     * The word at an address on the critical path. It is not masked: the segment's bounds check does not delay the
     * load.
     */
    public static long longAt(long address) {
        checkAccess(address, 8);
        return USES_UNSAFE ? Unsafe.getUnsafe().getLongUnaligned(null, address) : (long) LONG.get(ALL, address);
    }

    public static void writeLong(long baseAddress, int offset, long value) {
        LONG.set(ALL, span(baseAddress, offset, 8), value);
    }

    /** Atomically adds to an aligned int, and returns the previous value. */
    public static int getAndAddInt(long baseAddress, int index, int delta) {
        return (int) ATOMIC_INT.getAndAdd(ALL, getElementAddress(baseAddress, index, 4), delta);
    }

    /** Atomically sets an aligned long if it is zero, and returns the previous value. */
    public static long setLongIfZero(long baseAddress, int index, long value) {
        return (long) ATOMIC_LONG.compareAndExchange(ALL, getElementAddress(baseAddress, index, 8), 0L, value);
    }

    /** Copies exactly {@code byteCount} bytes. The ranges may overlap. */
    public static void copy(long sourceAddress, long targetAddress, long byteCount) {
        if (byteCount > BYTES_PER_CANCELLATION_CHECK
                && (targetAddress <= sourceAddress || targetAddress >= sourceAddress + byteCount)) {
            copyInChunks(sourceAddress, targetAddress, byteCount);
        } else {
            MemorySegment.copy(
                    ALL, checkAccess(sourceAddress, byteCount), ALL, checkAccess(targetAddress, byteCount), byteCount);
        }
    }

    private static void copyInChunks(long sourceAddress, long targetAddress, long byteCount) {
        for (long offset = 0; offset < byteCount; offset += BYTES_PER_CANCELLATION_CHECK) {
            QueryScope.checkCancelled();
            copy(
                    sourceAddress + offset,
                    targetAddress + offset,
                    Math.min(byteCount - offset, BYTES_PER_CANCELLATION_CHECK));
        }
    }

    /** Copies a short run in steps of 16 bytes, so it may overwrite 15 bytes past the end. The ranges do not overlap. */
    public static void copyPadded(long sourceAddress, long targetAddress, int byteCount) {
        for (long offset = 0; offset < byteCount; offset += 16) {
            setLong(targetAddress + offset, 0, getLong(sourceAddress + offset, 0));
            setLong(targetAddress + offset, 1, getLong(sourceAddress + offset, 1));
        }
    }

    /** Prefetches {@code byteCount} bytes into the CPU cache by reading them. */
    public static void touch(long address, int byteCount) {
        long sum = 0;
        for (int offset = 0; offset < byteCount; offset += 64) {
            sum += getByte(address, offset);
        }
        if (sum == Long.MIN_VALUE) {
            throw new AssertionError("unreachable: this check prevents dead-code elimination of the loads");
        }
    }

    public static void fill(long address, long byteCount, int value) {
        if (byteCount > BYTES_PER_CANCELLATION_CHECK) {
            fillInChunks(address, byteCount, value);
        } else {
            segment(address, byteCount).fill((byte) value);
        }
    }

    private static void fillInChunks(long address, long byteCount, int value) {
        for (long offset = 0; offset < byteCount; offset += BYTES_PER_CANCELLATION_CHECK) {
            QueryScope.checkCancelled();
            fill(address + offset, Math.min(byteCount - offset, BYTES_PER_CANCELLATION_CHECK), value);
        }
    }

    public static byte[] toArray(long address, int byteCount) {
        byte[] array = new byte[byteCount];
        MemorySegment.copy(ALL, ValueLayout.JAVA_BYTE, checkAccess(address, byteCount), array, 0, byteCount);
        return array;
    }

    public static void copyFromArray(byte[] source, int offset, long targetAddress, int byteCount) {
        MemorySegment.copy(
                source, offset, ALL, ValueLayout.JAVA_BYTE, checkAccess(targetAddress, byteCount), byteCount);
    }

    /** A bounded view for library calls. It does not keep the memory alive. */
    public static MemorySegment segment(long address, long byteCount) {
        return ALL.asSlice(checkAccess(address, byteCount), byteCount);
    }
}
