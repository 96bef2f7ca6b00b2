package dev.sheaf.expression.function.json;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.JsonCasts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.cast.ZonedCast;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The type that fits a set of JSON values, in the notation of {@code json_structure} and {@code json_transform}. */
public final class JsonStructure {
    private static final Set<String> NUMERIC_TYPES = Set.of("BIGINT", "UBIGINT", "HUGEINT", "DOUBLE");
    private static final int HEAP_BYTES_PER_NODE = 200;

    private String typeName = "NULL";

    /** The members by their quoted keys, or the elements under the empty string. */
    private @Nullable Map<String, JsonStructure> children;

    private JsonStructure() {}

    static String describe(JsonTape tape) {
        QueryScope.checkHeapAllocation((long) HEAP_BYTES_PER_NODE * tape.getEnd(0), "json_structure");
        JsonStructure root = new JsonStructure();
        root.add(tape, 0);
        StringBuilder text = new StringBuilder();
        root.appendTo(text);
        return text.toString();
    }

    private JsonStructure getChild(String key) {
        if (children == null) {
            children = new LinkedHashMap<>();
        }
        return children.computeIfAbsent(key, _ -> new JsonStructure());
    }

    private void add(JsonTape tape, int node) {
        String name = tape.getTypeName(node);
        if (typeName.equals("NULL")) {
            typeName = name;
        } else if (!name.equals("NULL") && !name.equals(typeName)) {
            typeName = !NUMERIC_TYPES.contains(name) || !NUMERIC_TYPES.contains(typeName)
                    ? "JSON"
                    : name.equals("DOUBLE") || typeName.equals("DOUBLE") ? "DOUBLE" : "HUGEINT";
        }
        for (int value = tape.getFirstValue(node); value < tape.getEnd(node); value = tape.getNextValue(node, value)) {
            getChild(tape.isObject(node) ? tape.getText(value - 1) : "").add(tape, value);
        }
    }

    private void appendTo(StringBuilder text) {
        if (typeName.equals("ARRAY")) {
            getChild("").appendTo(text.append('['));
            text.append(']');
        } else if (typeName.equals("OBJECT") && children != null) {
            text.append('{');
            children.forEach((key, member) -> {
                member.appendTo(text.append(key).append(':'));
                text.append(',');
            });
            text.setCharAt(text.length() - 1, '}');
        } else {
            text.append('"')
                    .append(typeName.equals("OBJECT") ? "JSON" : typeName)
                    .append('"');
        }
    }

    /** Binds {@code json_transform}. A strict call fails on a missing key or a value that does not convert. */
    public static Expr bindTransform(Expr json, Expr structure, boolean isStrict, Function<String, Type> typeParser) {
        if (!Exprs.getSymbols(structure).isEmpty()) {
            throw SheafException.semantic("the structure of json_transform must be a constant");
        }
        Type[] resultType = {Type.Primitive.NULL};
        JsonTape tape = new JsonTape();
        ConstantFolder.evaluate(BuiltinScalarFunction.createCall(
                "json_structure_type",
                FunctionProperties.FALLIBLE,
                List.of(JsonDocumentFunctions.toText(structure)),
                Type.Primitive.BOOLEAN,
                RowCursor.createKernelFactory(row -> {
                    tape.loadMinified(row, 0);
                    resultType[0] = parseType(tape, 0, typeParser);
                })));
        Type type = resultType[0];
        Expr document = TypeCoercion.cast(json, Type.Primitive.JSON);
        if (type == Type.Primitive.NULL) {
            return new Expr.Literal(type, null);
        }
        boolean isSplit = type instanceof Type.Struct || type instanceof Type.ListType;
        // A strict cast would reject the keys that are not fields, and any cast would validate VARCHAR a second time.
        if ((isStrict && hasStruct(type)) || (isSplit && !ZonedCast.dependsOnZone(Type.Primitive.JSON, type))) {
            return BuiltinScalarFunction.createCall(
                    isStrict ? "json_transform_strict" : "json_transform",
                    FunctionProperties.NULLABLE,
                    List.of(isSplit ? JsonDocumentFunctions.toText(json) : document),
                    type,
                    _ -> JsonCasts.createDecoder(type, !isStrict, true, ZoneOffset.UTC));
        }
        return type.isText()
                ? BuiltinScalarFunction.createCall(
                        "json_transform",
                        FunctionProperties.NULLABLE,
                        List.of(document),
                        type,
                        _ -> JsonCasts.createDecoder(type, true, ZoneOffset.UTC))
                : TypeCoercion.cast(document, type, !isStrict);
    }

    private static boolean hasStruct(Type type) {
        return type instanceof Type.Struct || type.children().stream().anyMatch(JsonStructure::hasStruct);
    }

    private static Type parseType(JsonTape tape, int node, Function<String, Type> typeParser) {
        if (tape.isArray(node) && tape.countValues(node) == 1) {
            return new Type.ListType(parseType(tape, node + 1, typeParser));
        }
        if (tape.getTypeName(node).equals("VARCHAR")) {
            return tape.getString(node).equalsIgnoreCase("null")
                    ? Type.Primitive.NULL
                    : typeParser.apply(tape.getString(node));
        }
        List<Field> fields = new ArrayList<>();
        for (int value = node + 2; tape.isObject(node) && value < tape.getEnd(node); value = tape.getEnd(value) + 1) {
            fields.add(new Field(tape.getString(value - 1), parseType(tape, value, typeParser)));
        }
        if (fields.isEmpty()
                || fields.stream().anyMatch(field -> field.name().isEmpty())
                || !Field.withDistinctNames(fields).equals(fields)) {
            throw SheafException.semantic(
                    "a JSON structure is a type name, an array of one structure, or an object with distinct, nonempty keys, but found "
                            + tape.getText(node));
        }
        return new Type.Struct(fields);
    }
}
