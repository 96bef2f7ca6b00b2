package dev.sheaf.connector;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.project.FilterOperator;
import dev.sheaf.operators.project.ProjectOperator;
import dev.sheaf.operators.sort.SortKey;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of {@link Table#scan}.
 *
 * @param dynamicFilters predicates over the scan's columns that are known only at run time: the keys of a join's build
 *     side, or the threshold of a top-N. A scan may drop rows that fail one but need not, so an unselective filter can
 *     be skipped. They never throw. They may tighten, so they are read again for each morsel. Of a conjunction, only
 *     the last term should be evaluated on rows; the others are for pruning by statistics.
 * @param preferredOrder if not null, the morsels may be read in any order, and this one is the most efficient
 * @param counters metrics for EXPLAIN ANALYZE, by a name such as "row groups read", in order of first use
 */
public record ScanRequest(
        ScanSpec spec,
        List<Supplier<Expr>> dynamicFilters,
        @Nullable SortKey preferredOrder,
        ExecutionContext context,
        Allocator allocator,
        Function<String, LongAdder> counters) {

    /** The name of the counter of rows that a scan has read or skipped, from which query progress is computed. */
    public static final String ROWS_SCANNED = "rows scanned";

    /** The name of the counter of bytes that a scan has read from storage, which the query log reports. */
    public static final String BYTES_READ = "bytes read";

    /**
     * Adds the scan's filters and output projection to {@code source}, which returns all rows with all the scan's
     * columns.
     */
    public Source applyFiltersAndProjection(Source source) {
        List<Symbol> symbols = spec.symbols();
        LongAdder scannedRowCount = counters.apply(ROWS_SCANNED);
        return source.addOperator(input -> input.map(batch -> {
                    scannedRowCount.add(batch.rowCount());
                    return batch;
                }))
                .addOperator(input -> new ProjectOperator(
                        spec.filters().isEmpty()
                                ? input
                                : new FilterOperator(input, Exprs.and(spec.filters()), symbols, allocator),
                        List.of(List.copyOf(spec.output())),
                        symbols,
                        allocator));
    }
}
