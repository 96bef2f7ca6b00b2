package dev.sheaf.columnar.memory;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** The system's C library, which the JVM has loaded already. */
public final class CLibrary {
    private CLibrary() {}

    @SuppressWarnings("restricted")
    public static MethodHandle getDowncallHandle(String name, FunctionDescriptor signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, options);
    }
}
