package dev.sheaf.expression.function;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.cast.ArrayCasts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * An entry in the scalar function registry.
 *
 * @param signature the name, any comma-separated aliases, and the parameters: {@code "length, len(text)"}
 * @param binder returns the call with coerced arguments, or null if they do not match
 */
public record ScalarFunctionDefinition(
        String signature, String description, Function<List<Expr>, @Nullable Expr> binder) {
    /** A function with fixed types. Parameters in brackets in {@code signature} are optional. */
    public static ScalarFunctionDefinition of(
            String signature,
            String description,
            List<Type> parameterTypes,
            Type resultType,
            FunctionProperties properties,
            Function<Expr.Call, Kernel> kernelFactory) {
        int requiredCount = parameterTypes.size()
                - (int) signature.chars().filter(c -> c == '[').count();
        return new ScalarFunctionDefinition(signature, description, arguments -> {
            List<Expr> converted =
                    arguments.size() < requiredCount ? null : TypeCoercion.coerceArguments(arguments, parameterTypes);
            return converted == null
                    ? null
                    : BuiltinScalarFunction.createCall(
                            parseNames(signature).getFirst(), properties, converted, resultType, kernelFactory);
        });
    }

    /** A function with fixed types that works on Java objects, and may fail. */
    public static ScalarFunctionDefinition ofBoxed(
            String signature,
            String description,
            List<Type> parameterTypes,
            Type resultType,
            BoxedKernel.BoxedFunction body) {
        return of(
                signature, description, parameterTypes, resultType, FunctionProperties.FALLIBLE, BoxedKernel.of(body));
    }

    /** A function with fixed types that reads a row's values in place, and may fail. */
    public static ScalarFunctionDefinition ofRowFunction(
            String signature,
            String description,
            List<Type> parameterTypes,
            Type resultType,
            RowCursor.RowFunction body) {
        return of(
                signature,
                description,
                parameterTypes,
                resultType,
                FunctionProperties.FALLIBLE,
                RowCursor.createKernelFactory(body));
    }

    /** This definition, restricted to arguments that satisfy {@code predicate}. */
    public ScalarFunctionDefinition restrictTo(Predicate<List<Expr>> predicate) {
        return new ScalarFunctionDefinition(
                signature, description, arguments -> predicate.test(arguments) ? binder.apply(arguments) : null);
    }

    /** This definition, with each bound call replaced by the result of {@code rewrite}. */
    public ScalarFunctionDefinition mapCall(Function<Expr.Call, Expr> rewrite) {
        return new ScalarFunctionDefinition(signature, description, arguments -> {
            Expr bound = binder.apply(arguments);
            return bound instanceof Expr.Call call ? rewrite.apply(call) : bound;
        });
    }

    /** A binder that receives fixed-size arrays as they are. Any other receives them as lists. */
    private record ArrayAwareBinder(Function<List<Expr>, @Nullable Expr> delegate)
            implements Function<List<Expr>, @Nullable Expr> {
        @Override
        public @Nullable Expr apply(List<Expr> arguments) {
            return delegate.apply(arguments);
        }
    }

    /** This definition, with fixed-size array arguments not converted to lists. */
    public ScalarFunctionDefinition keepArrays() {
        return new ScalarFunctionDefinition(signature, description, new ArrayAwareBinder(binder));
    }

    public List<String> getNames() {
        return parseNames(signature);
    }

    private static List<String> parseNames(String signature) {
        return List.of(signature.substring(0, signature.indexOf('(')).split(", ", -1));
    }

    /** Binds a call of this definition alone. Throws a semantic error if {@code arguments} do not match. */
    public Expr bindCall(List<Expr> arguments) {
        return bindCall(getNames().getFirst(), List.of(this), arguments);
    }

    /** Binds the first of {@code overloads} that matches {@code arguments}, or throws a semantic error. */
    public static Expr bindCall(String name, Iterable<ScalarFunctionDefinition> overloads, List<Expr> arguments) {
        if ((name.equals("*") || name.equals("/") || name.equals("+") || name.equals("-"))
                && hasOnlyVariantsAndNumbers(arguments)) {
            // The overloads for dates and intervals would accept the VARIANT too.
            return bindCall(
                    name,
                    overloads,
                    arguments.stream().map(TypeCoercion::castVariantToDouble).toList());
        }
        List<Expr> lists = arguments.stream().map(ArrayCasts::toList).toList();
        for (ScalarFunctionDefinition overload : overloads) {
            Expr call = overload.binder().apply(overload.binder() instanceof ArrayAwareBinder ? arguments : lists);
            if (call != null) {
                return call;
            }
        }
        if (arguments.stream().anyMatch(argument -> argument.type() instanceof Type.EnumType)) {
            return bindCall(
                    name,
                    overloads,
                    arguments.stream()
                            .map(argument -> argument.type() instanceof Type.EnumType
                                    ? TypeCoercion.cast(argument, Type.Primitive.VARCHAR)
                                    : argument)
                            .toList());
        }
        // A VARIANT is tried as a number, and JSON as the GeoJSON of a geometry.
        List<Expr> converted = arguments.stream()
                .map(argument -> argument.type() == Type.Primitive.JSON
                        ? TypeCoercion.cast(argument, new Type.GeometryType(false, null))
                        : TypeCoercion.castVariantToDouble(argument))
                .toList();

        for (ScalarFunctionDefinition overload : overloads) {
            if ((hasVariant(arguments) || overload.signature().contains("geom"))
                    && overload.binder().apply(converted) instanceof Expr call) {
                return call;
            }
        }
        String actualTypes =
                arguments.stream().map(argument -> argument.type().toString()).collect(Collectors.joining(", "));
        String expectedSignatures = StreamSupport.stream(overloads.spliterator(), false)
                .map(overload ->
                        overload.signature().substring(overload.signature().indexOf('(')))
                .collect(Collectors.joining(" or "));
        throw SheafException.semantic(
                "\"" + name + "\" cannot take (" + actualTypes + "). It takes " + expectedSignatures);
    }

    private static boolean hasVariant(List<Expr> arguments) {
        for (Expr argument : arguments) {
            if (argument.type() instanceof Type.VariantType) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasOnlyVariantsAndNumbers(List<Expr> arguments) {
        return hasVariant(arguments)
                && arguments.stream()
                        .allMatch(argument ->
                                argument.type() instanceof Type.VariantType || NumericTypes.isNumeric(argument.type()));
    }
}
