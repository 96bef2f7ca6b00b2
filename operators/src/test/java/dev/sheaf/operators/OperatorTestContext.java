package dev.sheaf.operators;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.scheduler.Scheduler;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Symbol;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Threads and memory for running operators on rows of Java objects. Closing it checks that nothing leaked. */
public final class OperatorTestContext implements AutoCloseable {
    private final MemoryPool pool = new MemoryPool();
    private final Scheduler scheduler = new Scheduler(1);
    private final Allocator allocator = pool.createAllocator("a test");
    private final ExecutionContext context;

    public OperatorTestContext(int threadCount, int batchRows) {
        context = new ExecutionContext(
                scheduler.createGroup(threadCount, task -> task), batchRows, Strategies.DEFAULTS, null);
    }

    public ExecutionContext getExecutionContext() {
        return context;
    }

    public Allocator createAllocator() {
        return allocator.child("an operator");
    }

    /** Creates a pipeline of {@code count} rows. {@code rowGenerator} must be deterministic. */
    public Pipeline createPipeline(List<Symbol> inputSymbols, int count, IntFunction<List<Object>> rowGenerator) {
        Allocator sourceAllocator = createAllocator();
        Source source = Source.ofRows(count, context, sourceAllocator, () -> (from, size, arena) -> {
            List<List<Object>> rows =
                    IntStream.range(from, from + size).mapToObj(rowGenerator).toList();
            List<Column> columns = new ArrayList<>();
            for (Symbol symbol : inputSymbols) {
                int c = columns.size();
                columns.add(ScalarValues.toColumn(
                        symbol.type(),
                        rows.stream().map(rowValues -> rowValues.get(c)).toList(),
                        arena));
            }
            return new Batch(size, columns, 0);
        });
        return Pipeline.of(source, sourceAllocator);
    }

    /** All the rows of a pipeline, in its order. */
    public List<List<Object>> readRows(Pipeline pipeline, List<Type> types) {
        List<List<Object>> rows = new ArrayList<>();
        try (OrderPreservingExchange reader =
                new OrderPreservingExchange(pipeline, context.createChild(), createAllocator())) {
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                for (int r = 0; r < batch.rowCount(); r++) {
                    List<Object> row = new ArrayList<>();
                    for (int c = 0; c < types.size(); c++) {
                        row.add(ScalarValues.get(types.get(c), batch.getColumn(c), r));
                    }
                    rows.add(row);
                }
            }
        }
        return rows;
    }

    @Override
    public void close() {
        scheduler.close();
        allocator.close();
        assertThat(pool.getUsedBytes()).isZero();
        pool.close();
    }
}
