package dev.sheaf.expression.macro;

import static dev.sheaf.expression.macro.MacroExprs.bindCall;
import static dev.sheaf.expression.macro.MacroExprs.createInteger;
import static dev.sheaf.expression.macro.MacroExprs.defineMacro;
import static dev.sheaf.expression.macro.MacroExprs.propagateNull;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.function.nested.StructConstructor;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.TextKernels;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Named forms of operators, and other functions that expand to a few calls. */
public final class UtilityMacros {
    private static final Type TEXT = Type.Primitive.VARCHAR;
    private static final Type BIGINT = Type.Primitive.BIGINT;

    private UtilityMacros() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                defineOperator("add", "+"),
                defineOperator("subtract", "-"),
                defineOperator("multiply", "*"),
                defineOperator("divide", "//"),
                defineMacro(
                        "fdiv(x, y)",
                        "`floor(x / y)`.",
                        2,
                        2,
                        arguments -> bindCall("floor", ScalarFunctionRegistry.bindCall("/", arguments))),
                defineMacro(
                        "bit_length(text)",
                        "The number of bits.",
                        1,
                        1,
                        arguments -> bindCall("*", bindCall("strlen", arguments.getFirst()), createInteger(8))),
                defineMacro(
                        "overlay(text, replacement, start[, count])",
                        "With count characters replaced, by default as many as the replacement has.",
                        3,
                        4,
                        UtilityMacros::bindOverlay),
                defineLike("like_escape", "like", false),
                defineLike("ilike_escape", "ilike", false),
                defineLike("not_like_escape", "like", true),
                defineLike("not_ilike_escape", "ilike", true),
                defineMacro(
                        "array_pop_back(list)",
                        "Without its last element.",
                        1,
                        1,
                        arguments -> bindCall("list_slice", arguments.getFirst(), createInteger(1), createInteger(-2))),
                defineMacro(
                        "array_pop_front(list)",
                        "Without its first element.",
                        1,
                        1,
                        arguments -> bindCall("list_slice", arguments.getFirst(), createInteger(2), createInteger(-1))),
                defineMacro(
                        "array_push_back(list, value)",
                        "With the value at its end.",
                        2,
                        2,
                        arguments -> ScalarFunctionRegistry.bindCall("list_append", arguments)),
                defineMacro(
                        "array_push_front(list, value)",
                        "With the value at its start.",
                        2,
                        2,
                        arguments -> ScalarFunctionRegistry.bindCall("list_prepend", arguments.reversed())),
                defineMacro(
                        "map_contains_value(map, value)",
                        "Whether it has the value.",
                        2,
                        2,
                        arguments -> bindCall(
                                "list_contains", bindCall("map_values", arguments.getFirst()), arguments.get(1))),
                defineMacro(
                        "map_contains_entry(map, key, value)",
                        "Whether it has the key with the value.",
                        3,
                        3,
                        arguments -> bindCall(
                                "list_contains",
                                bindCall("map_entries", arguments.getFirst()),
                                StructConstructor.of(List.of("key", "value"), arguments.subList(1, 3)))),
                defineMacro(
                        "is_histogram_other_bin(value)",
                        "Whether it is the key under which `histogram` counts the values in no bin.",
                        1,
                        1,
                        arguments -> bindIsOverflowLabel(arguments.getFirst())),
                defineMacro(
                        "assert_true(condition[, message])",
                        "Null, or an error unless the condition is true.",
                        1,
                        2,
                        arguments -> bindCall(
                                "if",
                                arguments.getFirst(),
                                new Expr.Literal(Type.Primitive.NULL, null),
                                bindCall(
                                        "error",
                                        arguments.size() == 1
                                                ? MacroExprs.createText("assertion failed")
                                                : bindCall(
                                                        "concat",
                                                        MacroExprs.createText("assertion failed: "),
                                                        arguments.get(1))))),
                defineMacro(
                        "constant_or_null(value, other, ...)",
                        "The value, or null if any other argument is.",
                        2,
                        Integer.MAX_VALUE,
                        arguments -> bindCall(
                                "if",
                                Exprs.and(arguments.stream()
                                        .skip(1)
                                        .map(Exprs::isNotNull)
                                        .toList()),
                                arguments.getFirst(),
                                new Expr.Literal(arguments.getFirst().type(), null))),
                defineMacro(
                                "cast_to_type(value, other)",
                                "The value, cast to the type of the other.",
                                2,
                                2,
                                arguments -> arguments.get(1).type() == Type.Primitive.NULL
                                        ? null
                                        : TypeCoercion.cast(
                                                arguments.get(0),
                                                arguments.get(1).type()))
                        .keepArrays());
    }

    private static ScalarFunctionDefinition defineOperator(String name, String operator) {
        return defineMacro(
                name + "(a, b)",
                "`a " + operator + " b`.",
                1,
                2,
                arguments -> ScalarFunctionRegistry.bindCall(operator, arguments));
    }

    private static ScalarFunctionDefinition defineLike(String name, String operator, boolean isNegated) {
        String description =
                "`text " + (isNegated ? "NOT " : "") + operator.toUpperCase(Locale.ROOT) + " pattern ESCAPE escape`.";
        return defineMacro(name + "(text, pattern, escape)", description, 3, 3, arguments -> {
            Expr matches = ScalarFunctionRegistry.bindCall(operator, arguments);
            return isNegated ? new Expr.Not(matches) : matches;
        });
    }

    private static @Nullable Expr bindOverlay(List<Expr> rawArguments) {
        List<Expr> arguments = TypeCoercion.coerceArguments(rawArguments, List.of(TEXT, TEXT, BIGINT, BIGINT));
        if (arguments == null) {
            return null;
        }
        Expr text = arguments.getFirst();
        Expr start = arguments.get(2);
        Expr count = bindCall("length", arguments.get(1));
        if (arguments.size() == 4) {
            count = bindCall(
                    "if",
                    TypeCoercion.bindComparison(Comparison.LESS, arguments.get(3), createInteger(0)),
                    count,
                    arguments.get(3));
        }
        Expr prefix =
                bindCall("left", text, bindCall("-", bindCall("greatest", start, createInteger(1)), createInteger(1)));
        Expr end = bindCall("+", start, count);
        Expr suffix = bindCall("substring", text, propagateNull(end, bindCall("greatest", end, createInteger(1))));
        return BuiltinScalarFunction.createCall(
                "overlay",
                FunctionProperties.FALLIBLE,
                List.of(prefix, arguments.get(1), suffix),
                TEXT,
                _ -> TextKernels.createConcatKernel());
    }

    private static Expr bindIsOverflowLabel(Expr value) {
        Expr label = new Expr.Literal(value.type(), HistogramAggregates.findOverflowLabel(value.type()));
        return propagateNull(value, TypeCoercion.bindComparison(Comparison.NOT_DISTINCT, value, label));
    }
}
