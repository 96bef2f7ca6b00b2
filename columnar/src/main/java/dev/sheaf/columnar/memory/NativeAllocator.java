package dev.sheaf.columnar.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;

/**
 * The C library's allocator. An FFM arena would zero its memory, which makes all of it resident at once, on one thread.
 * With malloc, a page becomes resident when a worker first writes to it.
 */
final class NativeAllocator {
    private static final MethodHandle MALLOC =
            CLibrary.getDowncallHandle("malloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    private static final MethodHandle FREE = CLibrary.getDowncallHandle("free", FunctionDescriptor.ofVoid(JAVA_LONG));

    private NativeAllocator() {}

    /** The address of {@code byteCount} bytes, or 0 if malloc fails. */
    static long allocate(long byteCount) {
        try {
            return (long) MALLOC.invokeExact(byteCount);
        } catch (Throwable e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    static void free(long address) {
        try {
            FREE.invokeExact(address);
        } catch (Throwable e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
