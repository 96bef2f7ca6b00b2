package dev.sheaf.bench.jmh;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.Catalog;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.Transaction;
import dev.sheaf.engine.interop.FunctionRegistry;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Source;
import dev.sheaf.planner.execution.PlanExecution;
import dev.sheaf.planner.execution.QueryProfiler;
import dev.sheaf.planner.optimizer.Optimizer;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.sql.ast.Statement;
import dev.sheaf.sql.binder.BindContext;
import dev.sheaf.sql.binder.Binder;
import dev.sheaf.sql.binder.RelationResolver;
import dev.sheaf.sql.parser.Parser;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** In-memory tables of BIGINT columns, with single-threaded SQL execution over them. */
final class InMemoryFixture implements AutoCloseable {
    private final MemoryPool pool = new MemoryPool();
    private final Allocator storage = pool.createAllocator("the tables");
    private final Map<String, Table> tables = new HashMap<>();

    private record SingleBatchTable(
            String getName, List<Field> getFields, List<ColumnStatistics> columnStatistics, Batch batch)
            implements Table {
        @Override
        public long getRowCount() {
            return batch.rowCount();
        }

        @Override
        public ColumnStatistics getStatistics(int field) {
            return columnStatistics.get(field);
        }

        @Override
        public Source scan(ScanRequest request) {
            int[] requiredColumns = request.spec().fieldIndexes().stream()
                    .mapToInt(Integer::intValue)
                    .toArray();
            return request.applyFiltersAndProjection(
                    Source.of(batch.project(requiredColumns), request.context(), request.allocator()));
        }
    }

    /** Seeded rows, in which each column is uniform from 0 up to its bound. */
    static List<long[]> generateRows(int rowCount, long... bounds) {
        SplittableRandom random = new SplittableRandom(rowCount);
        return Stream.generate(() -> Arrays.stream(bounds).map(random::nextLong).toArray())
                .limit(rowCount)
                .toList();
    }

    Batch addTable(String name, List<long[]> rows, String... names) {
        List<Column> columns = new ArrayList<>();
        List<ColumnStatistics> columnStatistics = new ArrayList<>();
        for (int c = 0; c < names.length; c++) {
            long valuesAddress = storage.allocate(8L * rows.size()).getAddress();
            for (int row = 0; row < rows.size(); row++) {
                Memory.setLong(valuesAddress, row, rows.get(row)[c]);
            }
            IntegerRange range = IntegerRange.of(PhysicalType.I64, valuesAddress, rows.size());
            columnStatistics.add(new ColumnStatistics(rows.size(), range.min(), range.max(), false, 0, 0));
            columns.add(new Column.Flat(PhysicalType.I64, valuesAddress, 0));
        }
        Batch batch = new Batch(rows.size(), columns, 0);
        tables.put(
                name,
                new SingleBatchTable(
                        name,
                        Arrays.stream(names)
                                .map(columnName -> new Field(columnName, Type.Primitive.BIGINT))
                                .toList(),
                        columnStatistics,
                        batch));
        return batch;
    }

    LogicalPlan planQuery(String sql) {
        Binder binder = new Binder(new BindContext(
                new FixtureTransaction(tables),
                RelationResolver.of(new FixtureTransaction(tables)),
                new FunctionRegistry(),
                List.of(),
                null,
                _ -> List.of(),
                Instant::now));
        return Optimizer.optimize(binder.bind(((Statement.SelectStatement)
                                Parser.parse(sql).entries().getFirst().statement())
                        .query())
                .toProjectedPlan());
    }

    /** Executes {@code plan}, and returns the first column of its last row. */
    long executeForLastValue(LogicalPlan plan) {
        Object lastValue = null;
        try (Allocator allocator = pool.createAllocator("the query");
                PlanExecution rows = new PlanExecution(
                        plan, new ExecutionContext(Batch.DEFAULT_ROW_COUNT), allocator, new QueryProfiler(false))) {
            for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                Column firstColumn = Columns.flatten(batch.getColumn(0), batch.rowCount(), allocator.region());
                lastValue = ScalarValues.get(plan.output().getFirst().type(), firstColumn, batch.rowCount() - 1);
            }
        }
        return ((Number) Objects.requireNonNull(lastValue)).longValue();
    }

    static void requireEqual(long expected, long actual) {
        if (expected != actual) {
            throw new IllegalStateException("the results differ: " + expected + " and " + actual);
        }
    }

    @Override
    public void close() {
        storage.close();
        pool.close();
    }

    private record FixtureTransaction(Map<String, Table> tables) implements Transaction, Catalog {
        @Override
        public Catalog getCatalog() {
            return this;
        }

        @Override
        public @Nullable Table findTable(String name) {
            return tables.get(name);
        }

        @Override
        public List<String> listTableNames() {
            return List.copyOf(tables.keySet());
        }
    }
}
