package dev.sheaf.engine.interop;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.Conjuncts;
import dev.sheaf.connector.PruningPredicateBuilder;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.Table;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Source;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table whose rows the application supplies as Java objects, on one thread at a time. */
public record TableSourceAdapter(String getName, List<Field> getFields, long getRowCount, RowScanner scanner)
        implements Table {
    /** Returns the rows of {@code columns}. It may omit rows that fail any of {@code predicates}. */
    public interface RowScanner {
        Stream<? extends List<?>> scan(
                List<Field> columns, List<PruningPredicate.ComparisonPredicate<Field>> predicates);
    }

    @Override
    public boolean isRowCountExact() {
        return false;
    }

    @Override
    public boolean allowsConcurrentScans() {
        return false;
    }

    @Override
    public Source scan(ScanRequest request) {
        List<Field> columns =
                request.spec().fieldIndexes().stream().map(getFields::get).toList();
        List<Symbol> symbols = request.spec().symbols();
        List<PruningPredicate.ComparisonPredicate<Field>> predicates = Stream.concat(
                        request.spec().filters().stream(),
                        request.dynamicFilters().stream().map(Supplier::get))
                .flatMap(predicate -> Conjuncts.findColumnTests(PruningPredicateBuilder.of(predicate)))
                .map(test -> new PruningPredicate.ComparisonPredicate<>(
                        columns.get(symbols.indexOf(test.operand().column())), test.operator(), test.values()))
                .toList();
        return request.applyFiltersAndProjection(new Source(
                1,
                () -> new RowStreamOperator(
                        columns,
                        FunctionRegistry.callHostCode(getName, () -> scanner.scan(columns, predicates)),
                        request)));
    }

    private final class RowStreamOperator implements Operator {
        private final List<Field> columns;
        private final Stream<? extends List<?>> stream;
        private final Iterator<? extends List<?>> rowIterator;
        private final ExecutionContext executionContext;
        private final ArenaAllocator arena;

        RowStreamOperator(List<Field> columns, Stream<? extends List<?>> stream, ScanRequest request) {
            this.columns = columns;
            this.stream = stream;
            rowIterator = stream.iterator();
            executionContext = request.context();
            arena = request.allocator().region();
        }

        @Override
        public @Nullable Batch next() {
            arena.reset();
            Batch batch = FunctionRegistry.callHostCode(getName, this::readBatch);
            return batch.rowCount() == 0 ? null : batch;
        }

        private Batch readBatch() {
            List<HeapColumn> values = columns.stream()
                    .map(column -> new HeapColumn(column.type(), executionContext.getBatchRowCount()))
                    .toList();
            int rowCount = 0;
            for (; rowCount < executionContext.getBatchRowCount() && rowIterator.hasNext(); rowCount++) {
                executionContext.checkCancelled();
                List<?> row = rowIterator.next();
                if (row.size() != columns.size()) {
                    throw SheafException.data("a row has " + row.size() + " values, for the columns "
                            + columns.stream().map(Field::name).toList());
                }
                for (int c = 0; c < row.size(); c++) {
                    values.get(c).set(rowCount, row.get(c));
                }
            }
            return new Batch(
                    rowCount,
                    values.stream()
                            .<Column>map(column -> column.toColumn(arena))
                            .toList(),
                    0);
        }

        @Override
        public void close() {
            stream.close();
        }
    }
}
