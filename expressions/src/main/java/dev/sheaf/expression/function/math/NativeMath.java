package dev.sheaf.expression.function.math;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.sheaf.columnar.memory.CLibrary;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;

/** The functions for which the C library takes about half of the JDK's time. DuckDB calls the same ones. */
final class NativeMath {
    private static final MethodHandle POW = linkFunction("pow", JAVA_DOUBLE, JAVA_DOUBLE);
    private static final MethodHandle ATAN = linkFunction("atan", JAVA_DOUBLE);
    private static final MethodHandle COSH = linkFunction("cosh", JAVA_DOUBLE);

    private NativeMath() {}

    static MethodHandle linkFunction(String name, MemoryLayout... parameters) {
        return CLibrary.getDowncallHandle(
                name, FunctionDescriptor.of(JAVA_DOUBLE, parameters), Linker.Option.critical(false));
    }

    static double pow(double x, double y) {
        try {
            return (double) POW.invokeExact(x, y);
        } catch (Throwable e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    static double atan(double x) {
        return invoke(ATAN, x);
    }

    static double cosh(double x) {
        return invoke(COSH, x);
    }

    /** {@code function} should be a constant, so that the JIT inlines the call. */
    static double invoke(MethodHandle function, double x) {
        try {
            return (double) function.invokeExact(x);
        } catch (Throwable e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
