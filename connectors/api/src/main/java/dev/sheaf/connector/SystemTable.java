package dev.sheaf.connector;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.JavaValueEncoder;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Java objects as a table. Each column is a function of them, and is computed only if it is scanned. */
public final class SystemTable<R> implements Table {
    private final String name;
    private final List<R> rows;
    private final List<Field> fields = new ArrayList<>();
    private final List<Function<R, @Nullable Object>> getters = new ArrayList<>();

    public SystemTable(String name, List<R> rows) {
        this.name = name;
        this.rows = rows;
    }

    /** Adds a column whose getter returns Java objects. */
    public SystemTable<R> addColumn(String columnName, Type type, Function<R, ? extends @Nullable Object> getter) {
        return addEncodedColumn(
                columnName,
                type,
                row -> getter.apply(row) instanceof Object value
                        ? JavaValueEncoder.encode(type == Type.Primitive.VARCHAR ? value.toString() : value, type)
                        : null);
    }

    /** Adds a column whose getter returns values in the representation of {@link ScalarValues}. */
    public SystemTable<R> addEncodedColumn(String columnName, Type type, Function<R, @Nullable Object> getter) {
        fields.add(new Field(columnName, type));
        getters.add(getter);
        return this;
    }

    public SystemTable<R> addVarcharColumn(String columnName, Function<R, @Nullable Object> getter) {
        return addColumn(columnName, Type.Primitive.VARCHAR, getter);
    }

    public SystemTable<R> addBigintColumn(String columnName, Function<R, @Nullable Number> getter) {
        return addColumn(columnName, Type.Primitive.BIGINT, getter);
    }

    public SystemTable<R> addBooleanColumn(String columnName, Function<R, @Nullable Boolean> getter) {
        return addColumn(columnName, Type.Primitive.BOOLEAN, getter);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public List<Field> getFields() {
        return fields;
    }

    @Override
    public long getRowCount() {
        return rows.size();
    }

    @Override
    public Source scan(ScanRequest request) {
        return request.applyFiltersAndProjection(Source.ofRows(
                rows.size(), request.context(), request.allocator(), () -> (from, count, arena) -> {
                    List<Column> columns = new ArrayList<>();
                    for (int field : request.spec().fieldIndexes()) {
                        List<@Nullable Object> values = new ArrayList<>();
                        rows.subList(from, from + count)
                                .forEach(row -> values.add(getters.get(field).apply(row)));
                        columns.add(ScalarValues.toColumn(fields.get(field).type(), values, arena));
                    }
                    return new Batch(count, columns, 0);
                }));
    }
}
