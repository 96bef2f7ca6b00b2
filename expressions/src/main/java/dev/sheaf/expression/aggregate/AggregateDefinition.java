package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.TypeCoercion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An entry in the aggregate function registry.
 *
 * @param names the name, then any aliases
 * @param parameters as the documentation shows them
 * @param binder returns the call with its arguments coerced, or null if they do not match the signature
 */
public record AggregateDefinition(
        List<String> names,
        String parameters,
        String description,
        Function<List<Expr>, @Nullable AggregateCall> binder) {
    /** @param signature the name, any comma-separated aliases, and the parameters: {@code "avg, mean(number)"} */
    public static AggregateDefinition of(
            String signature, String description, Function<List<Expr>, @Nullable AggregateCall> binder) {
        int parenthesisIndex = signature.indexOf('(');
        return new AggregateDefinition(
                List.of(signature.substring(0, parenthesisIndex).split(", ", -1)),
                signature.substring(parenthesisIndex + 1, signature.length() - 1),
                description,
                binder);
    }

    /** An aggregate with fixed parameter types. {@code callFactory} receives the coerced arguments. */
    public static AggregateDefinition of(
            String signature,
            String description,
            List<Type> parameterTypes,
            Function<List<Expr>, AggregateCall> callFactory) {
        return of(
                signature,
                description,
                arguments -> arguments.size() == parameterTypes.size()
                                && TypeCoercion.coerceArguments(arguments, parameterTypes)
                                        instanceof List<Expr> converted
                        ? callFactory.apply(converted)
                        : null);
    }

    /** An aggregate of one argument, which is coerced to {@code parameterType} and passed to {@code callFactory}. */
    static AggregateDefinition createUnary(
            String name, Type parameterType, Function<List<Expr>, AggregateCall> callFactory) {
        return new AggregateDefinition(
                List.of(name),
                parameterType.toString(),
                "",
                arguments -> arguments.size() == 1
                                && TypeCoercion.coerceArguments(arguments, List.of(parameterType))
                                        instanceof List<Expr> converted
                        ? callFactory.apply(converted)
                        : null);
    }

    /** Binds a call under the alias {@code name}. Throws a semantic error if {@code arguments} do not match. */
    public AggregateCall bindCall(String name, List<Expr> arguments) {
        return bindCall(name, List.of(this), arguments);
    }

    /** Binds the first of {@code overloads} that matches {@code arguments}, or throws a semantic error. */
    public static AggregateCall bindCall(String name, Iterable<AggregateDefinition> overloads, List<Expr> arguments) {
        List<String> signatures = new ArrayList<>();
        for (AggregateDefinition overload : overloads) {
            AggregateCall call = overload.binder.apply(arguments);
            if (call != null) {
                return call;
            }
            signatures.add(name + "(" + overload.parameters + ")");
        }
        if (arguments.stream().anyMatch(argument -> argument.type() instanceof Type.VariantType)) {
            return bindCall(
                    name,
                    overloads,
                    arguments.stream().map(TypeCoercion::castVariantToDouble).toList());
        }
        String argumentTypes =
                arguments.stream().map(argument -> argument.type().toString()).collect(Collectors.joining(", "));
        throw SheafException.semantic(
                "cannot call %s(%s). It takes %s".formatted(name, argumentTypes, String.join(" or ", signatures)));
    }
}
