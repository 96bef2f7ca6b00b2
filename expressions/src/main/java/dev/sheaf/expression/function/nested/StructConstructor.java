package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The function whose arguments are the fields of its result.
 *
 * @param isRow whether the fields have no names
 */
public record StructConstructor(boolean isRow) implements ScalarFunction {

    /** @param names all empty for a row */
    public static Expr of(List<String> names, List<Expr> values) {
        List<Field> fields = IntStream.range(0, names.size())
                .mapToObj(fieldIndex ->
                        new Field(names.get(fieldIndex), values.get(fieldIndex).type()))
                .toList();
        if (fields.isEmpty()
                || (!names.getFirst().isEmpty()
                        && !Field.withDistinctNames(fields).equals(fields))) {
            throw SheafException.semantic("a struct needs at least one field, and distinct field names");
        }
        return new Expr.Call(new StructConstructor(names.getFirst().isEmpty()), values, new Type.Struct(fields));
    }

    @Override
    public String name() {
        return isRow ? "row" : "struct_pack";
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return (columns, rowCount, _, arena) -> new Column.Flat(
                PhysicalType.STRUCT,
                0,
                0,
                columns.stream()
                        .map(column -> Columns.flatten(column, rowCount, arena))
                        .toList());
    }

    @Override
    public boolean isStrict() {
        return false;
    }

    @Override
    public boolean canFail() {
        return false;
    }

    /** The fields of a row constructor {@code (a, b)}, or an empty list for any other expression. */
    public static List<Expr> getRowArguments(Expr value) {
        return value instanceof Expr.Call call && call.function() instanceof StructConstructor(boolean isRow) && isRow
                ? call.arguments()
                : List.of();
    }
}
