package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import java.util.List;

/** The function that extracts one field of a struct. */
public record StructExtract(int index) implements ScalarFunction {
    public static Expr of(Expr struct, int index) {
        if (struct instanceof Expr.Call call && call.function() instanceof StructConstructor) {
            return call.arguments().get(index);
        }
        return new Expr.Call(
                new StructExtract(index),
                List.of(struct),
                struct.type().children().get(index));
    }

    /** The name of the field that {@code call} extracts. */
    public String getFieldName(Expr.Call call) {
        return ((Type.Struct) call.arguments().getFirst().type())
                .fields()
                .get(index)
                .name();
    }

    @Override
    public String name() {
        return "struct_extract";
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return (columns, rowCount, _, arena) ->
                Columns.flatten(columns.getFirst(), rowCount, arena).children().get(index);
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
