package dev.sheaf.columnar.statistics;

import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/** The statistics of a column in one row group, from the cheapest to read to the most expensive. */
public interface PruningStatistics {
    ColumnStatistics getChunkStatistics();

    /** False only if the column has none of these values. */
    default boolean mayContain(Collection<Object> values) {
        return true;
    }

    /** The statistics of consecutive row ranges that cover the row group. */
    default List<ColumnStatistics> getPageStatistics() {
        return List.of(getChunkStatistics());
    }

    /** The statistics of an expression over the column, where {@code function} derives them from the column's. */
    default PruningStatistics map(UnaryOperator<ColumnStatistics> function) {
        PruningStatistics source = this;
        return new PruningStatistics() {
            @Override
            public ColumnStatistics getChunkStatistics() {
                return function.apply(source.getChunkStatistics());
            }

            @Override
            public List<ColumnStatistics> getPageStatistics() {
                return source.getPageStatistics().stream().map(function).toList();
            }
        };
    }
}
