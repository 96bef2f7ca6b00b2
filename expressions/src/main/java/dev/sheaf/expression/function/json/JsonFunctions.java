package dev.sheaf.expression.function.json;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.JsonValueEncoder;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.function.ConditionalFunctions;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.function.nested.ListConstructor;
import dev.sheaf.expression.function.nested.ListLambda;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Functions of JSON. They also take VARCHAR, which they validate, and lists, structs and maps. */
public final class JsonFunctions {
    private static final Type.Primitive TEXT = Type.Primitive.VARCHAR;
    private static final Type.Primitive JSON = Type.Primitive.JSON;

    private static final int MAX_CACHED_PATHS = 256;
    private static final int MAX_CACHED_PATH_BYTES = 256;

    private static final ScalarFunctionDefinition EXTRACT = defineFunction(
            "json_extract, json_extract_path, ->(json, path)",
            "The value at the path, as JSON. A wildcard or a list of paths gives a list.",
            JSON,
            JsonTape::emitMinified);

    static final ScalarFunctionDefinition MINIFY =
            defineFunction("json(json[, path])", "Without spaces.", JSON, JsonTape::emitMinified);

    /** Computes a row's result from the value at a path. */
    private interface NodeFunction {
        void compute(JsonTape tape, int node, RowCursor row);
    }

    private JsonFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                EXTRACT,
                defineFunction(
                        "json_extract_string, json_extract_path_text, ->>(json, path)",
                        "The value at the path, with a string unquoted.",
                        TEXT,
                        JsonFunctions::emitUnquoted),
                new ScalarFunctionDefinition(
                        "list_extract, array_extract(json, key)",
                        "`json[index]`, from 0 or back from -1, or `json['key']`; null if there is none.",
                        arguments -> bindSubscript(arguments, JsonPath::formatPointer)),
                new ScalarFunctionDefinition(
                        "struct_extract(json, key)",
                        "`json.key`.",
                        arguments -> bindSubscript(arguments, JsonPath::formatKeyPath)),
                MINIFY,
                defineFunction(
                        "json_value(json, path)",
                        "The value at the path as JSON text, or null unless it is a string, number or boolean.",
                        TEXT,
                        (tape, node, row) -> {
                            if (tape.isContainer(node) || tape.isNull(node)) {
                                row.setNull();
                            } else {
                                tape.emitMinified(node, row);
                            }
                        }),
                new ScalarFunctionDefinition(
                        "json_exists(json, path)", "Whether there is a value at the path.", JsonFunctions::bindExists),
                defineFunction(
                        "json_type(json[, path])",
                        "OBJECT, ARRAY, VARCHAR, BOOLEAN, NULL, UBIGINT, BIGINT or DOUBLE.",
                        TEXT,
                        (tape, node, row) -> row.setText(tape.getTypeName(node))),
                defineFunction(
                        "json_array_length(json[, path])",
                        "The number of elements, or 0.",
                        Type.Primitive.UBIGINT,
                        1,
                        (tape, node, row) -> row.setInt128(tape.isArray(node) ? tape.countValues(node) : 0)),
                defineFunction(
                        "json_keys(json[, path])",
                        "The keys of an object.",
                        new Type.ListType(TEXT),
                        1,
                        JsonFunctions::addKeys),
                ScalarFunctionDefinition.of(
                        "json_valid(text)",
                        "Whether it is JSON.",
                        List.of(TEXT),
                        Type.Primitive.BOOLEAN,
                        FunctionProperties.FALLIBLE,
                        createKernelFactory(tape -> row -> row.setBoolean(tape.isValid(row)))),
                new ScalarFunctionDefinition(
                        "to_json, json_quote(value)",
                        "Any value as JSON.",
                        arguments -> arguments.size() != 1 ? null : toJson(arguments.getFirst())));
    }

    private static Function<Expr.Call, Kernel> createKernelFactory(
            Function<JsonTape, RowCursor.RowFunction> bodyFactory) {
        return call -> RowCursor.createKernel(call.type(), bodyFactory.apply(new JsonTape()));
    }

    private static @Nullable Expr bindExists(List<Expr> arguments) {
        Expr matches = defineFunction(
                        "json_exists(json, path)", "", Type.Primitive.BOOLEAN, (_, _, row) -> row.setBoolean(true))
                .binder()
                .apply(arguments);
        if (matches == null) {
            return null;
        }
        if (matches.type() instanceof Type.ListType(Type elementType)) {
            Symbol match = Symbol.create("match", elementType);
            return elementType == Type.Primitive.BOOLEAN
                    ? ListLambda.createCall(
                            ListLambda.LambdaKind.TRANSFORM, matches, List.of(match), Exprs.isNotNull(match))
                    : matches;
        }
        Expr unknown = new Expr.Literal(Type.Primitive.BOOLEAN, null);
        return ConditionalFunctions.branchOnNull(
                arguments.get(0),
                ConditionalFunctions.branchOnNull(arguments.get(1), Exprs.isNotNull(matches), unknown),
                unknown);
    }

    /** A string without its quotes, null for a JSON null, and any other value minified. */
    private static void emitUnquoted(JsonTape tape, int node, RowCursor row) {
        if (tape.getFirstByte(node) == '"') {
            tape.emitString(node, row);
        } else if (tape.isNull(node)) {
            row.setNull();
        } else {
            tape.emitMinified(node, row);
        }
    }

    private static void addKeys(JsonTape tape, int node, RowCursor row) {
        for (int key = node + 1; tape.isObject(node) && key < tape.getEnd(node); key = tape.getEnd(key + 1)) {
            tape.addString(key, row);
        }
    }

    /** @param formatPath returns the path for a constant string. Any other subscript is itself a path. */
    private static @Nullable Expr bindSubscript(List<Expr> arguments, UnaryOperator<String> formatPath) {
        if (arguments.size() != 2 || arguments.getFirst().type() != JSON) {
            return null;
        }
        Expr path = arguments.get(1) instanceof Expr.Literal(var _, ByteString key)
                ? new Expr.Literal(TEXT, ByteString.fromUtf8(formatPath.apply(key.toString())))
                : arguments.get(1);
        return EXTRACT.bindCall(List.of(arguments.getFirst(), path));
    }

    private static ScalarFunctionDefinition defineFunction(
            String signature, String description, Type type, NodeFunction body) {
        return defineFunction(signature, description, type, 0, body);
    }

    /** @param extraDepth the number of levels below the value that {@code body} navigates */
    private static ScalarFunctionDefinition defineFunction(
            String signature, String description, Type type, int extraDepth, NodeFunction body) {
        String name = signature.split("[,(]", 2)[0];
        return new ScalarFunctionDefinition(signature, description, rawArguments -> {
            Expr path =
                    rawArguments.size() > 1 ? rawArguments.get(1) : new Expr.Literal(TEXT, ByteString.fromUtf8("$"));
            if (rawArguments.size() > 2 || rawArguments.size() < (signature.contains("[") ? 1 : 2)) {
                return null;
            }
            Expr json = rawArguments.getFirst().type().layout().isNested()
                    ? TypeCoercion.cast(rawArguments.getFirst(), JSON)
                    : rawArguments.getFirst();
            if (path.type() instanceof Type.ListType) {
                return bindPaths(defineFunction(signature, description, type, extraDepth, body), json, path, type);
            }
            List<Expr> arguments = TypeCoercion.coerceArguments(
                    List.of(json, path),
                    List.of(
                            json.type() == JSON ? JSON : TEXT,
                            NumericTypes.isInteger(path.type()) ? Type.Primitive.BIGINT : TEXT));
            if (arguments == null) {
                return null;
            }
            JsonPath constantPath = arguments.getLast() instanceof Expr.Literal(var _, Object value) && value != null
                    ? JsonPath.of(value)
                    : null;
            if (constantPath == null || !constantPath.hasWildcard()) {
                return createCall(
                        name,
                        rawArguments.size() == 1 ? arguments.subList(0, 1) : arguments,
                        type,
                        constantPath,
                        extraDepth,
                        body);
            }
            Symbol match = Symbol.create("value", TEXT);
            return ListLambda.createCall(
                    ListLambda.LambdaKind.TRANSFORM,
                    bindMatches(arguments, constantPath),
                    List.of(match),
                    createCall(name, List.of(match), type, new JsonPath(List.of()), extraDepth, body));
        });
    }

    /** @param constantPath a path without wildcards, or null if the second argument has each row's path */
    private static Expr createCall(
            String name,
            List<Expr> arguments,
            Type type,
            @Nullable JsonPath constantPath,
            int extraDepth,
            NodeFunction body) {
        boolean isTextPath = arguments.getLast().type() == TEXT;
        return BuiltinScalarFunction.createCall(
                name, FunctionProperties.NULLABLE, arguments, type, createKernelFactory(tape -> {
                    Map<Object, JsonPath> pathCache = new HashMap<>();
                    return row -> {
                        JsonPath path = constantPath != null ? constantPath : getRowPath(row, isTextPath, pathCache);
                        tape.load(row, 0, path.steps().size() + extraDepth);
                        int node = path.findNode(tape, path.steps().size(), row);
                        if (node == JsonTape.NOT_FOUND) {
                            row.setNull();
                        } else {
                            body.compute(tape, node, row);
                        }
                    };
                }));
    }

    /** The list of a function's results for a constant list of paths, or null for a null document. */
    private static @Nullable Expr bindPaths(ScalarFunctionDefinition function, Expr json, Expr paths, Type resultType) {
        if (!Exprs.getSymbols(paths).isEmpty()) {
            throw SheafException.unsupported("a list of JSON paths that is not a constant");
        }
        if (!(ConstantFolder.evaluate(paths).value() instanceof List<?> values)) {
            return null;
        }
        Type pathType = paths.type().children().getFirst();
        Expr results = ListConstructor.of(values.stream()
                .map(path -> function.bindCall(List.of(json, new Expr.Literal(pathType, path))))
                .toList());
        results = values.isEmpty() ? TypeCoercion.cast(results, new Type.ListType(resultType)) : results;
        return new Expr.Case(
                List.of(new Expr.When(new Expr.IsNull(json), new Expr.Literal(results.type(), null))), results);
    }

    /** The list of the texts that match {@code path}, which is the second argument and has a wildcard. */
    private static Expr bindMatches(List<Expr> arguments, JsonPath path) {
        Type listType = new Type.ListType(TEXT);
        if (path.isRecursive()) {
            return JsonDocumentFunctions.createCall(
                    "json_find_recursive",
                    List.of(JsonDocumentFunctions.toText(arguments.getFirst()), arguments.getLast()),
                    listType,
                    tape -> row -> path.collectMatches(tape, row));
        }
        return BuiltinScalarFunction.createCall(
                "json_find", FunctionProperties.NULLABLE, arguments, listType, createKernelFactory(tape -> row -> {
                    tape.load(row, 0, path.steps().size());
                    path.addWildcardMatches(tape, 0, 0, row);
                }));
    }

    private static JsonPath getRowPath(RowCursor row, boolean isText, Map<Object, JsonPath> cache) {
        // At most one long path is retained.
        if (cache.size() > MAX_CACHED_PATHS || (isText && row.getLength(1) > MAX_CACHED_PATH_BYTES)) {
            cache.clear();
        }
        return cache.computeIfAbsent(isText ? row.getString(1) : (Object) row.getLong(1), JsonFunctions::parseRowPath);
    }

    private static JsonPath parseRowPath(Object pathValue) {
        JsonPath path = JsonPath.of(pathValue);
        if (path.hasWildcard()) {
            throw SheafException.unsupported("a wildcard in a JSON path that is not a constant");
        }
        return path;
    }

    /** A cast to JSON, except that text is encoded and not parsed. */
    private static Expr toJson(Expr value) {
        return value.type().isText()
                ? BuiltinScalarFunction.createCall(
                        "to_json",
                        FunctionProperties.INFALLIBLE,
                        List.of(value),
                        JSON,
                        _ -> JsonValueEncoder.createKernel(value.type(), ZoneOffset.UTC))
                : TypeCoercion.cast(value, JSON);
    }
}
