package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Kernel;
import java.util.ArrayList;
import java.util.List;

/** Calls a kernel. It combines the arguments' validity for a strict one, and computes only once what is constant. */
record CallEvaluator(Kernel kernel, List<ExpressionEvaluator> arguments, boolean strict, boolean perRow, Type type)
        implements ExpressionEvaluator {
    @Override
    public Column compute(EvaluationContext context) {
        List<Column> columns = new ArrayList<>(arguments.size());
        boolean constant = !perRow;
        long validityAddress = 0;
        for (ExpressionEvaluator argument : arguments) {
            Column column = context.getOperand(argument);
            columns.add(column);
            constant &= column instanceof Column.Constant;
            if (strict && column instanceof Column.Flat flat) {
                validityAddress =
                        Bitmaps.and(validityAddress, flat.validityAddress(), context.getRowCount(), context.getArena());
            } else if (strict && column.isNull(0)) {
                return ScalarValues.toConstantColumn(type, null, context.getArena());
            }
        }
        Column result =
                kernel.apply(columns, constant ? 1 : context.getRowCount(), validityAddress, context.getArena());
        return constant ? new Column.Constant(Columns.flatten(result, 1, context.getArena())) : result;
    }
}
