package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.statistics.PruningStatistics;
import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.connector.PruningPredicateBuilder;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.FilterEvaluator;
import dev.sheaf.operators.Operator;
import dev.sheaf.parquet.scan.RowGroupPrefetcher;
import dev.sheaf.parquet.scan.RowGroupScanner;
import dev.sheaf.parquet.scan.ScanColumn;
import dev.sheaf.parquet.scan.ScanContext;
import dev.sheaf.parquet.scan.ScanFilter;
import dev.sheaf.parquet.scan.ScanMorsel;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's scan: takes morsels from the shared queue, and passes them with the plan's filters to a scanner. */
final class ParquetScan implements Operator, ScanContext {
    /** State shared by all workers of a scan. */
    record GlobalScanState(
            List<ParquetSplitReader.RowGroupMorsel> morsels,
            boolean pruningEnabled,
            AtomicInteger nextMorselIndex,
            Set<FileColumnMapping> filesRead,
            LongAdder fileCount,
            @Nullable RowGroupPrefetcher prefetcher) {}

    private final ScanRequest request;
    private final GlobalScanState globalState;
    private final VariantProjections variantProjections;
    private final List<Symbol> symbols;
    private final RowGroupScanner<PruningPredicateBuilder.Operand> scanner;
    private final Function<PruningPredicateBuilder.Operand, PruningStatistics> statisticsProvider;
    private final List<ExpressionScanFilter> staticFilters = new ArrayList<>();
    private final Map<Supplier<Expr>, ExpressionScanFilter> dynamicFilters = new IdentityHashMap<>();
    private final PruningPredicateBuilder predicateBuilder;
    private final RowGroupPrefetcher.@Nullable PrefetchCursor<PruningPredicateBuilder.Operand> prefetchCursor;

    ParquetScan(ScanRequest request, GlobalScanState globalState, VariantProjections variantProjections) {
        this.variantProjections = variantProjections;
        this.request = request;
        this.globalState = globalState;
        ScanSpec spec = request.spec();
        symbols = spec.symbols();
        scanner = new RowGroupScanner<>(
                symbols.size(),
                Symbol.indexesOf(spec.output(), /* layout= */ symbols),
                globalState.pruningEnabled,
                this,
                request.allocator());
        predicateBuilder = new PruningPredicateBuilder(request.allocator());
        statisticsProvider = predicateBuilder.createStatisticsProvider(
                symbol -> scanner.getPruningStatistics(symbols.indexOf(symbol)));
        prefetchCursor = globalState.prefetcher == null
                ? null
                : globalState.prefetcher
                .new PrefetchCursor<>(
                        scanner,
                        this::createMorsel,
                        statisticsProvider,
                        globalState.pruningEnabled ? this::createFooterStatistics : null);
        for (Expr filter :
                spec.filters().isEmpty() ? List.<Expr>of() : FilterEvaluator.groupConjuncts(spec.filters())) {
            staticFilters.add(new ExpressionScanFilter(filter, false, symbols, request.allocator()));
        }
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = scanner.next();
        while (batch == null && startNextMorsel()) {
            batch = scanner.next();
        }
        return batch;
    }

    private boolean startNextMorsel() {
        int ordinal = globalState.nextMorselIndex.getAndIncrement();
        if (ordinal >= globalState.morsels.size()) {
            return false;
        }
        request.context().startMorsel();
        ParquetSplitReader.RowGroupMorsel morsel = globalState.morsels.get(ordinal);
        FileColumnMapping file = morsel.file();
        request.counters().apply(ScanRequest.ROWS_SCANNED).add(morsel.endRow() - morsel.startRow());
        List<ScanFilter<PruningPredicateBuilder.Operand>> filters = getCurrentFilters();
        boolean isStarted = prefetchCursor == null
                ? scanner.start(createMorsel(ordinal), filters, statisticsProvider)
                : prefetchCursor.start(ordinal, filters);
        if (isStarted && globalState.filesRead.add(file)) {
            globalState.fileCount.increment();
        }
        return true;
    }

    private ScanMorsel createMorsel(int ordinal) {
        ParquetSplitReader.RowGroupMorsel morsel = globalState.morsels.get(ordinal);
        FileColumnMapping file = morsel.file();
        List<ScanColumn> columns = new ArrayList<>();
        for (int fieldIndex : request.spec().fieldIndexes()) {
            columns.add(variantProjections.getScanColumn(file, morsel.rowGroup(), fieldIndex));
        }
        return new ScanMorsel(
                file.getMetadata(),
                morsel.rowGroup(),
                morsel.startRow(),
                morsel.endRow(),
                columns,
                file::getDeletedRowNumbers,
                ordinal);
    }

    private Function<PruningPredicateBuilder.Operand, PruningStatistics> createFooterStatistics(ScanMorsel morsel) {
        return predicateBuilder.createStatisticsProvider(symbol -> () ->
                morsel.columns().get(symbols.indexOf(symbol)).getStatistics(morsel.metadata(), morsel.rowGroup()));
    }

    /** The static filters, and the latest predicate of each dynamic filter. */
    private List<ScanFilter<PruningPredicateBuilder.Operand>> getCurrentFilters() {
        List<ScanFilter<PruningPredicateBuilder.Operand>> filters = new ArrayList<>(staticFilters);
        for (Supplier<Expr> dynamicFilter : request.dynamicFilters()) {
            Expr predicate = dynamicFilter.get();
            ExpressionScanFilter filter = dynamicFilters.get(dynamicFilter);
            if (filter == null || !filter.getPredicate().equals(predicate)) {
                if (filter != null) {
                    filter.close();
                }
                filter = new ExpressionScanFilter(predicate, true, symbols, request.allocator());
                dynamicFilters.put(dynamicFilter, filter);
            }
            filters.add(filter);
        }
        return filters;
    }

    @Override
    public int getBatchRowCount() {
        return request.context().getBatchRowCount();
    }

    @Override
    public void checkCancelled() {
        request.context().checkCancelled();
    }

    @Override
    public boolean mayHaveIdleThreads() {
        int threadCount = request.context().getThreadCount();
        return threadCount > 1 && globalState.morsels.size() - globalState.nextMorselIndex.get() < threadCount;
    }

    @Override
    public void forEach(int count, IntConsumer task) {
        request.context().forEach(count, task);
    }

    @Override
    public void close() {
        scanner.close();
        synchronized (globalState) {
            for (ScanMetrics.ScanCounter kind : ScanMetrics.ScanCounter.values()) {
                request.counters()
                        .apply(kind.toString())
                        .add(scanner.getMetrics().get(kind));
            }
        }
    }
}
