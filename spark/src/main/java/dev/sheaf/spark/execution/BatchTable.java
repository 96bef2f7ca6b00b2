package dev.sheaf.spark.execution;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.Table;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Source;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * A table over a single-use stream of batches, which is opened only if the plan scans it.
 *
 * @param getRowCount an estimate
 */
public record BatchTable(List<Attribute> columns, long getRowCount, Function<Allocator, Operator> operatorFactory)
        implements Table {
    @Override
    public String getName() {
        return "an input";
    }

    @Override
    public List<Field> getFields() {
        return TranslatedPlan.toFields(columns);
    }

    @Override
    public boolean isRowCountExact() {
        return false;
    }

    @Override
    public ColumnStatistics getStatistics(int field) {
        return new ColumnStatistics(
                getRowCount, null, null, false, columns.get(field).nullable() ? -1 : 0, 0);
    }

    @Override
    public Source scan(ScanRequest request) {
        return request.applyFiltersAndProjection(new Source(1, () -> operatorFactory.apply(request.allocator())));
    }
}
