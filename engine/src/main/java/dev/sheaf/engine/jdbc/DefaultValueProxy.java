package dev.sheaf.engine.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;

/** Implements a JDBC interface whose methods mostly return false or another default value. */
final class DefaultValueProxy {
    private DefaultValueProxy() {}

    /**
     * Each method returns the entry for its name in {@code returnValues}; otherwise it invokes the method of
     * {@code delegate} with the same signature; otherwise it returns false, 0 or the empty string.
     */
    @SuppressWarnings("ReferenceEquality") // A proxy is equal only to itself.
    static <T> T of(Class<T> interfaceType, AbstractJdbcWrapper delegate, Map<String, ?> returnValues) {
        return interfaceType.cast(Proxy.newProxyInstance(
                DefaultValueProxy.class.getClassLoader(),
                new Class<?>[] {interfaceType},
                (proxy, method, arguments) -> {
                    Object returnValue = returnValues.get(method.getName());
                    if (returnValue != null) {
                        return returnValue;
                    }
                    if (method.getName().equals("equals") || method.getName().equals("isWrapperFor")) {
                        return arguments[0] == proxy || arguments[0] == interfaceType;
                    }
                    try {
                        return method.getName().equals("unwrap") && arguments[0] == interfaceType
                                ? proxy
                                : delegate.getClass()
                                        .getMethod(method.getName(), method.getParameterTypes())
                                        .invoke(delegate, arguments);
                    } catch (NoSuchMethodException absent) {
                        return getDefaultValue(method);
                    } catch (InvocationTargetException e) {
                        throw Objects.requireNonNullElse(e.getCause(), e);
                    }
                }));
    }

    private static Object getDefaultValue(Method method) throws SQLException {
        return switch (method.getReturnType().getSimpleName()) {
            case "boolean" -> (Object) false;
            case "int" -> (Object) 0;
            case "long" -> (Object) 0L;
            case "String" -> "";
            default -> throw AbstractJdbcWrapper.createUnsupportedError(method.getName());
        };
    }
}
