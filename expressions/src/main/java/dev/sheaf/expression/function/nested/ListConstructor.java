package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.cast.TypeCoercion;
import java.util.List;

/** The function {@code [value, ...]}, whose arguments are the elements of its result. */
public record ListConstructor() implements ScalarFunction {
    public static Expr of(List<Expr> items) {
        if (items.isEmpty()) {
            return new Expr.Literal(new Type.ListType(Type.Primitive.NULL), List.of());
        }
        List<Expr> values = TypeCoercion.unify(items);
        return new Expr.Call(
                new ListConstructor(),
                values,
                new Type.ListType(values.getFirst().type()));
    }

    @Override
    public String name() {
        return "list_value";
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return (columns, rowCount, _, arena) -> {
            int width = columns.size();
            int[] sizes = columns.stream()
                    .mapToInt(column -> column instanceof Column.Constant ? 1 : rowCount)
                    .toArray();
            long indexesAddress = SelectionVectors.allocate(Columns.checkRowCount((long) rowCount * width), arena);
            long rangesAddress = arena.allocate(8L * rowCount);
            for (int columnIndex = 0, columnOffset = 0; columnIndex < width; columnOffset += sizes[columnIndex++]) {
                for (int row = 0; row < rowCount; row++) {
                    Memory.setInt(
                            indexesAddress,
                            row * width + columnIndex,
                            columnOffset + Math.min(row, sizes[columnIndex] - 1));
                    ListColumns.set(rangesAddress, row, row * width, width);
                }
            }
            Column.Flat concatenated =
                    Columns.concat(columns.stream().map(Column::base).toList(), sizes, arena);
            return new Column.Flat(
                    PhysicalType.LIST,
                    rangesAddress,
                    0,
                    List.of(Gather.gatherRows(concatenated, indexesAddress, rowCount * width, arena)));
        };
    }

    @Override
    public boolean isStrict() {
        return false;
    }

    @Override
    public boolean canFail() {
        return false;
    }
}
