package dev.sheaf.columnar.logging;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.util.List;

/**
 * Starts SLF4J for the libraries that log through it. Without a provider, SLF4J falls back to discarding all events, and prints a notice.
 * This class selects that same fallback without the notice. SLF4J has no API for that, other than system properties, and a provider in
 * Sheaf's jars would compete with the application's.
 */
public final class Slf4jFallback {
    private Slf4jFallback() {}

    /** Call before the first use of Arrow, Delta Kernel, Iceberg or the AWS SDK. Does nothing if SLF4J has started or has a provider. */
    public static void selectIfNoProvider() {
        try {
            Class<?> factory = Class.forName("org.slf4j.LoggerFactory");
            MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(factory, MethodHandles.lookup());
            VarHandle state = lookup.findStaticVarHandle(factory, "INITIALIZATION_STATE", int.class);
            // SLF4J initializes under this monitor.
            synchronized (factory) {
                if (state.getVolatile()
                                .equals(lookup.findStaticVarHandle(factory, "UNINITIALIZED", int.class)
                                        .get())
                        && !hasProvider(factory)) {
                    state.setVolatile(
                            (int) lookup.findStaticVarHandle(factory, "NOP_FALLBACK_INITIALIZATION", int.class)
                                    .get());
                }
            }
        } catch (ReflectiveOperationException | InaccessibleObjectException _) {
            // Another version of SLF4J, or one on the module path, starts by itself.
        }
    }

    /** A binding for SLF4J 1.x counts, because the notice explains why it is ignored. */
    private static boolean hasProvider(Class<?> factory) throws ReflectiveOperationException {
        Method findProviders = factory.getDeclaredMethod("findServiceProviders");
        findProviders.setAccessible(true);
        return System.getProperty("slf4j.provider") != null
                || factory.getResource("/org/slf4j/impl/StaticLoggerBinder.class") != null
                || !((List<?>) findProviders.invoke(null)).isEmpty();
    }
}
