package dev.sheaf.spark.shim;

import java.lang.reflect.InvocationTargetException;
import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Calls into libraries that are not on the plugin's compile class path, and that a job may load with another class loader.
 * An exception from the callee propagates unchanged.
 */
public final class Reflection {
    private Reflection() {}

    private interface ReflectiveCall {
        @Nullable
        Object run() throws ReflectiveOperationException;
    }

    public static Object call(Object target, String methodName, Object... arguments) {
        return Objects.requireNonNull(callNullable(target, methodName, arguments), methodName);
    }

    public static @Nullable Object callNullable(Object target, String methodName, Object... arguments) {
        return invoke(methodName, () -> MethodUtils.invokeMethod(target, true, methodName, arguments));
    }

    public static Object callStatic(String className, String methodName, Object... arguments) {
        return Objects.requireNonNull(
                invoke(methodName, () -> MethodUtils.invokeStaticMethod(loadClass(className), methodName, arguments)));
    }

    public static <T> Object construct(String className, Class<T> parameterType, T argument) {
        return Objects.requireNonNull(invoke(
                className,
                () -> loadClass(className).getConstructor(parameterType).newInstance(argument)));
    }

    private static Class<?> loadClass(String className) throws ClassNotFoundException {
        return Utils.getContextOrSparkClassLoader().loadClass(className);
    }

    private static @Nullable Object invoke(String memberName, ReflectiveCall call) {
        try {
            return call.run();
        } catch (InvocationTargetException e) {
            throw ExceptionUtils.asRuntimeException(Objects.requireNonNull(e.getCause()));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "cannot call " + memberName + " in this release of the library. Set spark.sheaf.enabled to false",
                    e);
        }
    }
}
