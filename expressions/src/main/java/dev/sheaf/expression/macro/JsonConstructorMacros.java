package dev.sheaf.expression.macro;

import static dev.sheaf.expression.macro.MacroExprs.bindCall;
import static dev.sheaf.expression.macro.MacroExprs.createText;
import static dev.sheaf.expression.macro.MacroExprs.defineMacro;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.JsonScanner;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Functions that build JSON from SQL values. */
public final class JsonConstructorMacros {
    private static final Type TEXT = Type.Primitive.VARCHAR;

    private JsonConstructorMacros() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                new ScalarFunctionDefinition(
                        "json_array(value, ...)",
                        "A JSON array of the values.",
                        arguments -> arguments.isEmpty()
                                ? bindContainer("[", createText(""), "]")
                                : bindCall("to_json", ScalarFunctionRegistry.bindCall("row", arguments))),
                new ScalarFunctionDefinition(
                        "json_object(key, value, ...)",
                        "A JSON object. A key is text, and not null.",
                        JsonConstructorMacros::bindObject),
                defineMacro(
                        "array_to_json(list)",
                        "`to_json` of a list.",
                        1,
                        1,
                        arguments -> bindToJson(arguments.getFirst(), Type.ListType.class)),
                defineMacro(
                        "row_to_json(struct)",
                        "`to_json` of a struct.",
                        1,
                        1,
                        arguments -> bindToJson(arguments.getFirst(), Type.Struct.class)));
    }

    private static @Nullable Expr bindToJson(Expr value, Class<? extends Type> expectedKind) {
        return expectedKind.isInstance(value.type()) || value.type() == Type.Primitive.NULL
                ? bindCall("to_json", value)
                : null;
    }

    private static @Nullable Expr bindObject(List<Expr> arguments) {
        List<Expr> parts = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i += 2) {
            if (i + 1 == arguments.size() || !arguments.get(i).type().isText()) {
                return null;
            }
            String separator = i == 0 ? "{" : ",";
            List<Expr> memberParts = bindMemberParts(arguments.get(i), arguments.get(i + 1));
            if (arguments.get(i) instanceof Expr.Literal(var _, ByteString key)) {
                parts.add(createText(separator + JsonScanner.quoteString(key.toString()) + ":"));
                parts.add(memberParts.getLast());
            } else {
                parts.add(createText(separator));
                parts.addAll(memberParts);
            }
        }
        parts.add(createText(arguments.isEmpty() ? "{}" : "}"));
        return retype(ScalarFunctionRegistry.bindCall("concat", parts), Type.Primitive.JSON);
    }

    /** The parts of the text {@code "key":value}. */
    static List<Expr> bindMemberParts(Expr key, Expr value) {
        Expr nullKeyError =
                TypeCoercion.cast(bindCall("error", createText("the key of a JSON object must not be null")), TEXT);
        Expr quotedKey = retype(bindCall("to_json", retype(TypeCoercion.cast(key, TEXT), TEXT)), TEXT);
        return List.of(
                new Expr.Coalesce(List.of(quotedKey, nullKeyError)),
                createText(":"),
                new Expr.Coalesce(List.of(retype(bindCall("to_json", value), TEXT), createText("null"))));
    }

    /** JSON from the text of its items, or null if that is null. */
    static Expr bindContainer(String opener, Expr items, String closer) {
        return retype(
                bindCall("||", bindCall("||", createText(opener), items), createText(closer)), Type.Primitive.JSON);
    }

    /** The same bytes as another text type, without validation. */
    private static Expr retype(Expr text, Type type) {
        return text.type().equals(type)
                ? text
                : BuiltinScalarFunction.createCall(
                        "retype",
                        FunctionProperties.INFALLIBLE,
                        List.of(text),
                        type,
                        _ -> (arguments, _, _, _) -> arguments.getFirst());
    }
}
