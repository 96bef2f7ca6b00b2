package dev.sheaf.expression.function.json;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.kernel.RowCursor;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The columns of {@code json_each} and {@code json_tree}. Each is computed as a list, with an element for each row. */
public enum JsonTableColumn {
    KEY(Type.Primitive.VARCHAR),
    VALUE(Type.Primitive.JSON),
    TYPE(Type.Primitive.VARCHAR),
    ATOM(Type.Primitive.JSON),
    ID(Type.Primitive.UBIGINT),
    PARENT(Type.Primitive.UBIGINT),
    FULLKEY(Type.Primitive.VARCHAR),
    PATH(Type.Primitive.VARCHAR);

    private static final Pattern PLAIN_KEY = Pattern.compile("[A-Za-z][A-Za-z0-9_]*");

    private final Type.Primitive type;

    JsonTableColumn(Type.Primitive type) {
        this.type = type;
    }

    /** @param isRecursive whether the rows are the value at {@code path} and all its descendants, instead of its children */
    public Expr bindList(Expr json, Expr path, boolean isRecursive) {
        Expr pathText = TypeCoercion.cast(path, Type.Primitive.VARCHAR);
        Type textType = new Type.ListType(type.isText() ? type : Type.Primitive.VARCHAR);
        Expr texts = JsonDocumentFunctions.createCall(
                (isRecursive ? "json_tree " : "json_each ") + this,
                List.of(JsonDocumentFunctions.toText(json), pathText),
                textType,
                tape -> {
                    Function<RowCursor, JsonPath> paths = JsonPath.createReader(pathText, "json_each or json_tree");
                    return row -> addRows(tape, paths.apply(row), isRecursive, row);
                });
        return TypeCoercion.cast(texts, new Type.ListType(type));
    }

    private void addRows(JsonTape tape, JsonPath path, boolean isRecursive, RowCursor row) {
        int root = path.findNode(tape, path.steps().size(), row);
        if (root == JsonTape.NOT_FOUND) {
            return;
        }
        String rootPath = this == FULLKEY || this == PATH ? row.getString(1) : "";
        if (isRecursive || !tape.isContainer(root)) {
            addRow(tape, root, JsonTape.NOT_FOUND, 0, rootPath, isRecursive, row);
        }
        addChildren(tape, root, rootPath, isRecursive, row);
    }

    private void addChildren(JsonTape tape, int parent, String parentPath, boolean isRecursive, RowCursor row) {
        for (int value = tape.getFirstValue(parent), index = 0;
                value < tape.getEnd(parent);
                value = tape.getNextValue(parent, value), index++) {
            addRow(tape, value, parent, index, parentPath, isRecursive, row);
            if (isRecursive && tape.isContainer(value)) {
                addChildren(
                        tape,
                        value,
                        this == FULLKEY || this == PATH ? parentPath + formatStep(tape, value, parent, index) : "",
                        true,
                        row);
            }
        }
    }

    private static String formatStep(JsonTape tape, int node, int parent, int index) {
        if (!tape.isObject(parent)) {
            return parent == JsonTape.NOT_FOUND ? "" : "[" + index + "]";
        }
        String key = tape.getString(node - 1);
        return PLAIN_KEY.matcher(key).matches()
                ? "." + key
                : JsonPath.formatKeyPath(key).substring(1);
    }

    private void addRow(
            JsonTape tape, int node, int parent, int index, String parentPath, boolean isRecursive, RowCursor row) {
        if (this == VALUE || (this == ATOM && !tape.isContainer(node) && !tape.isNull(node))) {
            row.addText(tape.getAddress(node), tape.getLength(node));
            return;
        }
        String text = switch (this) {
            case KEY ->
                parent == JsonTape.NOT_FOUND
                        ? null
                        : tape.isObject(parent) ? tape.getString(node - 1) : Integer.toString(index);
            case TYPE -> tape.getTypeName(node);
            case ID -> Integer.toString(node);
            case PARENT -> isRecursive && parent != JsonTape.NOT_FOUND ? Integer.toString(parent) : null;
            case FULLKEY -> parentPath + formatStep(tape, node, parent, index);
            case PATH -> parentPath;
            case VALUE, ATOM -> null;
        };
        if (text == null) {
            row.addNull();
            return;
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        long dataAddress = row.allocate(bytes.length);
        Memory.copyFromArray(bytes, 0, dataAddress, bytes.length);
        row.addText(dataAddress, bytes.length);
    }
}
