package dev.sheaf.expression.function.json;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Functions that edit, merge, compare and describe entire JSON documents. */
public final class JsonDocumentFunctions {
    private static final Type JSON = Type.Primitive.JSON;
    private static final Type TEXT = Type.Primitive.VARCHAR;

    private JsonDocumentFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                new ScalarFunctionDefinition(
                        "json_transform, from_json(json, structure)",
                        "The value as the type that a constant structure describes; null where it does not fit.",
                        _ -> null),
                new ScalarFunctionDefinition(
                        "json_transform_strict, from_json_strict(json, structure)",
                        "Like `json_transform`, but a missing key or a value that does not fit is an error.",
                        _ -> null),
                defineFormat(
                        "json_structure(json)",
                        "The names of the types, in the shape of the value.",
                        JSON,
                        formatter -> formatter.row().append(JsonStructure.describe(formatter.tape()))),
                defineFormat("json_pretty(json)", "Indented.", TEXT, formatter -> formatter.appendIndented(0, 0)),
                defineFormat(
                        "json_strip_nulls(json)",
                        "Without the members that are null.",
                        JSON,
                        formatter -> formatter.appendWithoutNullMembers(0)),
                defineFormat(
                        "json_normalize(json)",
                        "With the keys of each object in order.",
                        TEXT,
                        formatter -> formatter.appendWithSortedKeys(0)),
                defineEdit(
                        "json_set(json, path, json)",
                        "With the value at the path replaced or added.",
                        editor -> editor.setValue(true, true)),
                defineEdit(
                        "json_insert(json, path, json)",
                        "With the value added, unless the path has one.",
                        editor -> editor.setValue(false, true)),
                defineEdit(
                        "json_replace(json, path, json)",
                        "With the value replaced, if the path has one.",
                        editor -> editor.setValue(true, false)),
                defineEdit("json_remove(json, path)", "Without the value at the path.", JsonEditor::removeValue),
                defineMerge(
                        "json_merge_patch(json, patch, ...)",
                        "With each merge patch (RFC 7396) applied.",
                        merger -> merger.appendMerged(0, 0, false)),
                defineMerge(
                        "json_deep_merge(json, patch, ...)",
                        "Like `json_merge_patch`, but a null in a patch changes nothing.",
                        merger -> merger.appendMerged(0, 0, true)),
                defineMerge(
                        "json_merge_patch_diff(json, json)",
                        "The merge patch from the first to the second.",
                        merger -> merger.appendDifference(0, 0)),
                new ScalarFunctionDefinition(
                        "json_contains(json, json)",
                        "Whether a value in the first has all that the second has.",
                        arguments -> arguments.size() != 2
                                ? null
                                : bindPair(
                                        "json_contains",
                                        Type.Primitive.BOOLEAN,
                                        toText(arguments.get(0)),
                                        // A constant is minified once.
                                        arguments.get(1) instanceof Expr.Literal
                                                ? minify(arguments.get(1))
                                                : toText(arguments.get(1)),
                                        merger -> merger.row().setBoolean(merger.containsRight(0)))));
    }

    /** The document as VARCHAR or JSON. It is not validated. */
    static Expr toText(Expr json) {
        return json.type().isText() ? json : TypeCoercion.cast(json, JSON);
    }

    private static Expr minify(Expr json) {
        return JsonFunctions.MINIFY.bindCall(List.of(toText(json)));
    }

    /** @param bodyFactory receives a tape that holds the minified first argument whenever the function that it returns runs */
    static Expr createCall(
            String name, List<Expr> arguments, Type type, Function<JsonTape, RowCursor.RowFunction> bodyFactory) {
        return BuiltinScalarFunction.createCall(name, FunctionProperties.NULLABLE, arguments, type, _ -> {
            JsonTape tape = new JsonTape();
            RowCursor.RowFunction body = bodyFactory.apply(tape);
            return RowCursor.createKernel(type, row -> {
                tape.loadMinified(row, 0);
                body.compute(row);
            });
        });
    }

    private static String parseName(String signature) {
        return signature.substring(0, signature.indexOf('('));
    }

    private static ScalarFunctionDefinition defineFormat(
            String signature, String description, Type type, Consumer<JsonFormatter> body) {
        return new ScalarFunctionDefinition(
                signature,
                description,
                arguments -> arguments.size() != 1
                        ? null
                        : createCall(parseName(signature), List.of(toText(arguments.getFirst())), type, tape -> row -> {
                            body.accept(new JsonFormatter(tape, row));
                            row.finishText();
                        }));
    }

    private static ScalarFunctionDefinition defineEdit(
            String signature, String description, Consumer<JsonEditor> body) {
        int argumentCount = signature.split(",", -1).length;
        return new ScalarFunctionDefinition(signature, description, arguments -> {
            if (arguments.size() != argumentCount) {
                return null;
            }
            List<Expr> converted = IntStream.range(0, argumentCount)
                    .mapToObj(index -> index == 0
                            ? toText(arguments.getFirst())
                            : index == 1 ? TypeCoercion.cast(arguments.get(1), TEXT) : minify(arguments.get(index)))
                    .toList();
            return createCall(parseName(signature), converted, JSON, tape -> {
                Function<RowCursor, JsonPath> paths = JsonPath.createReader(converted.get(1), parseName(signature));
                return row -> body.accept(new JsonEditor(tape, paths.apply(row), row));
            });
        });
    }

    /** A null first operand gives the second, and a null second operand gives null. */
    private static ScalarFunctionDefinition defineMerge(
            String signature, String description, Consumer<JsonMerger> body) {
        return new ScalarFunctionDefinition(
                signature,
                description,
                arguments -> arguments.size() < 2 || (arguments.size() > 2 && !signature.contains("..."))
                        ? null
                        : arguments.stream()
                                .map(JsonDocumentFunctions::minify)
                                .reduce((left, right) -> new Expr.Coalesce(List.of(
                                        bindPair(parseName(signature), JSON, left, right, merger -> {
                                            body.accept(merger);
                                            merger.row().finishText();
                                        }),
                                        right)))
                                .orElseThrow());
    }

    private static Expr bindPair(String name, Type type, Expr left, Expr right, Consumer<JsonMerger> body) {
        return createCall(name, List.of(left, right), type, leftTape -> {
            JsonTape rightTape = new JsonTape();
            return row -> {
                rightTape.loadMinified(row, 1);
                body.accept(new JsonMerger(leftTape, rightTape, row));
            };
        });
    }
}
