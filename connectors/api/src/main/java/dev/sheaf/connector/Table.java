package dev.sheaf.connector;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantPath;
import dev.sheaf.operators.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a relation, valid until the {@link Transaction} that resolved it closes. A plan may scan it several
 * times, also concurrently. The optimizer may merge the scans of tables that are equal.
 */
public interface Table {
    /** The name shown in plans and error messages. */
    String getName();

    List<Field> getFields();

    /** The columns with their constraints, and the indexes. By default there are no constraints or indexes. */
    default TableDefinition getDefinition() {
        return TableDefinition.of(getName(), getFields());
    }

    /**
     * Identifies the table's source and state, for caches and materialized views: tables with equal tags have the same
     * fields and rows, even in another transaction or process. It is computed only on demand. Null if there is no such
     * tag, as for a stream or a table with uncommitted changes.
     */
    default @Nullable String getVersionTag() {
        return null;
    }

    long getRowCount();

    /** If false, {@link #getRowCount} is an estimate. */
    default boolean isRowCountExact() {
        return true;
    }

    /** Table-level statistics of a column, available without scanning it. */
    default ColumnStatistics getStatistics(int fieldIndex) {
        return ColumnStatistics.ofUnknown(getRowCount());
    }

    /** The field index under which a struct member can be scanned directly, or -1 if it cannot. */
    default int getMemberFieldIndex(int fieldIndex, int memberIndex) {
        return -1;
    }

    /** The field index under which {@code projection} can be scanned without the other members, or -1. */
    default int getElementFieldIndex(ElementProjection projection) {
        return -1;
    }

    /** The field index under which {@code projection} can be scanned without the rest of its column, or -1. */
    default int getVariantFieldIndex(VariantProjection projection) {
        return -1;
    }

    /** The scalar type of every non-null value at {@code path} of a VARIANT field, or null if that is unknown. */
    default @Nullable Type findShreddedType(int fieldIndex, VariantPath path) {
        return null;
    }

    /**
     * The field index under which row numbers can be scanned, or -1 if late materialization would not benefit this
     * table.
     */
    default int getRowNumberFieldIndex() {
        return -1;
    }

    /** Returns this table without the files or partitions that the scan's filters exclude. */
    default Table prunePartitions(ScanSpec spec) {
        return this;
    }

    /** Returns batches with the scan's output columns, for exactly the rows that pass its filters. */
    Source scan(ScanRequest request);

    /** Whether the operators of a scan may run while those of other scans do, on any thread. */
    default boolean allowsConcurrentScans() {
        return true;
    }

    /**
     * Returns this table with those of the virtual columns {@code names}, such as {@code filename}, that it can supply.
     *
     * @param names lower-case names that no field has
     */
    default Table withVirtualColumns(List<String> names) {
        return this;
    }
}
