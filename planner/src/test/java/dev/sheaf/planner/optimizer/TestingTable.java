package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantPath;
import dev.sheaf.connector.ElementProjection;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.VariantProjection;
import dev.sheaf.operators.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table that has metadata and no rows. Field {@code i} holds the integers from 1 to {@code distinctCounts.get(i)}.
 * The field after the last is the row number, and the following ones are struct members.
 *
 * @param isFile whether the table offers row numbers and struct members, and whether any filter prunes half its rows
 */
record TestingTable(long rowCount, List<Field> fields, List<Long> distinctCounts, boolean isFile) implements Table {
    @Override
    public String getName() {
        return "testing";
    }

    @Override
    public List<Field> getFields() {
        return fields;
    }

    @Override
    public long getRowCount() {
        return rowCount;
    }

    @Override
    public ColumnStatistics getStatistics(int fieldIndex) {
        if (fieldIndex == fields.size()) {
            return new ColumnStatistics(rowCount, 0L, rowCount - 1, true, 0, rowCount);
        }
        return fieldIndex < fields.size() && fields.get(fieldIndex).type() == Type.Primitive.BIGINT
                ? new ColumnStatistics(
                        rowCount, 1L, distinctCounts.get(fieldIndex), true, 0, distinctCounts.get(fieldIndex))
                : ColumnStatistics.ofUnknown(rowCount);
    }

    @Override
    public int getRowNumberFieldIndex() {
        return isFile ? fields.size() : -1;
    }

    @Override
    public int getMemberFieldIndex(int fieldIndex, int memberIndex) {
        return isFile ? fields.size() + 1 + memberIndex : -1;
    }

    @Override
    public int getElementFieldIndex(ElementProjection projection) {
        return isFile ? fields.size() + 1 : -1;
    }

    @Override
    public int getVariantFieldIndex(VariantProjection projection) {
        return isFile ? fields.size() + 1 : -1;
    }

    /** Only the key {@code shredded} of a VARIANT has a known type. */
    @Override
    public @Nullable Type findShreddedType(int fieldIndex, VariantPath path) {
        return isFile && path.equals(VariantPath.ofKey("shredded")) ? Type.Primitive.BIGINT : null;
    }

    @Override
    public Table prunePartitions(ScanSpec spec) {
        return isFile && !spec.filters().isEmpty()
                ? new TestingTable(rowCount / 2, fields, distinctCounts, true)
                : this;
    }

    @Override
    public Source scan(ScanRequest request) {
        throw new AssertionError("the optimizer must not scan a table");
    }
}
