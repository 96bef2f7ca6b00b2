package dev.sheaf.filesystem.local;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.sheaf.columnar.memory.CLibrary;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Creates a hard link within one directory with {@code linkat}, which the JDK lacks. Both names are resolved against one
 * descriptor, so the link is beside its source whatever happens to the directory's path meanwhile.
 */
final class DirectoryLinker {
    /** The same on Linux, macOS and the BSDs. */
    private static final int EEXIST = 17;

    private static final Linker.Option ERRNO = Linker.Option.captureCallState("errno");
    private static final MethodHandle OPENDIR =
            CLibrary.getDowncallHandle("opendir", FunctionDescriptor.of(ADDRESS, ADDRESS), ERRNO);
    private static final MethodHandle DIRFD =
            CLibrary.getDowncallHandle("dirfd", FunctionDescriptor.of(JAVA_INT, ADDRESS));
    private static final MethodHandle CLOSEDIR =
            CLibrary.getDowncallHandle("closedir", FunctionDescriptor.of(JAVA_INT, ADDRESS));
    private static final MethodHandle LINKAT = CLibrary.getDowncallHandle(
            "linkat", FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT), ERRNO);

    private DirectoryLinker() {}

    /** Both paths are absolute, and have the same parent. */
    static void createLink(Path source, Path target) throws IOException {
        int errno;
        try (Arena arena = Arena.ofConfined()) {
            errno = callLinkat(
                    arena,
                    encodePath(Objects.requireNonNull(target.getParent()), arena),
                    encodeFileName(source, arena),
                    encodeFileName(target, arena));
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        if (errno != 0) {
            throw errno == EEXIST
                    ? new FileAlreadyExistsException(target.toString())
                    : new FileSystemException(target.toString(), null, "linkat failed with errno " + errno);
        }
    }

    /** Returns 0 or the error number. */
    private static int callLinkat(
            Arena arena, MemorySegment directory, MemorySegment sourceName, MemorySegment targetName) throws Throwable {
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        long errnoOffset =
                Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno"));
        MemorySegment stream = (MemorySegment) OPENDIR.invokeExact(state, directory);
        if (stream.address() == 0) {
            return state.get(JAVA_INT, errnoOffset);
        }
        try {
            int descriptor = (int) DIRFD.invokeExact(stream);
            return (int) LINKAT.invokeExact(state, descriptor, sourceName, descriptor, targetName, 0) == 0
                    ? 0
                    : state.get(JAVA_INT, errnoOffset);
        } finally {
            int _ = (int) CLOSEDIR.invokeExact(stream);
        }
    }

    private static MemorySegment encodeFileName(Path path, Arena arena) {
        return arena.allocateFrom(
                getRawBytes(path).replaceFirst("(?s).*/(?=.)", "").replace("/", ""), StandardCharsets.ISO_8859_1);
    }

    private static MemorySegment encodePath(Path path, Arena arena) {
        return arena.allocateFrom(getRawBytes(path), StandardCharsets.ISO_8859_1);
    }

    /** One character for each byte of the path, in any locale. */
    private static String getRawBytes(Path path) {
        return URLDecoder.decode(path.toUri().getRawPath().replace("+", "%2B"), StandardCharsets.ISO_8859_1);
    }
}
