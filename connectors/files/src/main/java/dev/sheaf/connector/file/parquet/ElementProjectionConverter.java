package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.ElementProjection;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetField;
import dev.sheaf.parquet.scan.ColumnConverter;
import dev.sheaf.parquet.scan.ScanColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Drops members from the elements of a list after it has been decoded and cast, for a file whose type differs from the
 * table's.
 */
record ElementProjectionConverter(@Nullable ColumnConverter listConverter, List<Integer> memberIndexes)
        implements ColumnConverter {
    /** Returns the source of {@code projection}, given that of its complete list, which has {@code listType}. */
    static ScanColumn createScanColumn(ScanColumn list, Type listType, ElementProjection projection) {
        Type.ListType type = projection.projectType(listType);
        if (list instanceof ScanColumn.ConstantScanColumn(var _, var value)) {
            return new ScanColumn.ConstantScanColumn(type, value == null ? null : Casts.convert(value, listType, type));
        }
        ScanColumn.Stored stored = (ScanColumn.Stored) list;
        if (stored.column().parquetField() instanceof ParquetField.RepeatedField repeated
                && repeated.type().equals(listType)
                && repeated.element() instanceof ParquetField.GroupField element
                && projection.memberIndexes().getLast() < element.fields().size()) {
            ParquetField projectedElement = new ParquetField.GroupField(
                    type.children().getFirst(),
                    element.definitionLevel(),
                    projection.memberIndexes().stream()
                            .map(element.fields()::get)
                            .toList());
            ParquetField projectedList = new ParquetField.RepeatedField(
                    type, repeated.definitionLevel(), repeated.repetitionLevel(), projectedElement);
            return CastingColumnConverter.createScanColumn(
                    new FileColumn(stored.column().name(), projectedList), type);
        }
        return new ScanColumn.Stored(
                stored.column(), new ElementProjectionConverter(stored.converter(), projection.memberIndexes()));
    }

    @Override
    public Column convertValues(Column values, int rowCount, ArenaAllocator arena) {
        Column.Flat lists = Columns.flatten(
                listConverter == null ? values : listConverter.convertValues(values, rowCount, arena), rowCount, arena);
        Column.Flat elements = lists.children().getFirst();
        Column.Flat projectedElements = new Column.Flat(
                PhysicalType.STRUCT,
                0,
                elements.validityAddress(),
                memberIndexes.stream().map(elements.children()::get).toList());
        return new Column.Flat(
                PhysicalType.LIST, lists.valuesAddress(), lists.validityAddress(), List.of(projectedElements));
    }

    @Override
    public ColumnStatistics convertStatistics(ColumnStatistics statistics) {
        return ColumnStatistics.ofUnknown(statistics.rowCount());
    }

    @Override
    public boolean changesType() {
        return true;
    }
}
