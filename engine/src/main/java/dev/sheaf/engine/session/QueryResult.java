package dev.sheaf.engine.session;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.arrow.BatchArrowReader;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.ResourceCleaner;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.engine.Metrics;
import dev.sheaf.engine.interop.HeapBatch;
import dev.sheaf.engine.interop.HeapColumn;
import dev.sheaf.planner.execution.PlanExecution;
import dev.sheaf.planner.explain.QueryProfile;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** The rows of a statement, as a stream of batches. Any thread may close it, which stops the query and frees its memory. An unreachable result is closed automatically. */
public final class QueryResult implements AutoCloseable {
    private final List<Field> fields;
    private final @Nullable PlanExecution planExecution;
    private final long updateCount;

    private final QueryContext queryContext;
    private final QueryCursor cursor;
    private final Cleaner.Cleanable cleanable;
    private final ArenaAllocator scratch;

    QueryResult(
            List<Field> fields,
            @Nullable PlanExecution planExecution,
            long updateCount,
            QueryContext queryContext,
            Set<QueryCursor> openCursors) {
        this.fields = fields;
        this.planExecution = planExecution;
        this.updateCount = updateCount;
        scratch = queryContext.getAllocator().region();
        this.queryContext = queryContext;
        cursor = new QueryCursor(planExecution, queryContext, openCursors);
        cleanable = ResourceCleaner.register(this, cursor::closeIfOpen);
    }

    /** The columns. There are none if the statement is not a query. */
    public List<Field> getFields() {
        return fields;
    }

    /** Runs the statement to completion, and returns the number of rows inserted, updated or deleted. */
    public long finish() {
        while (read(Batch::rowCount) != null) {
            // Discard the rows; only errors matter.
        }
        return updateCount;
    }

    public Metrics getMetrics() {
        return queryContext.getMetrics();
    }

    /** Returns the statistics of each operator, if the setting {@code profiling} is on. */
    public Optional<QueryProfile> getProfile() {
        return Optional.ofNullable(queryContext.getProfile());
    }

    /** Returns the session's time zone, in which TIMESTAMPTZ values are displayed. */
    public ZoneId getZone() {
        return queryContext.getSettings().getZone();
    }

    /**
     * Applies {@code reader} to the next batch and returns its result, or null at the end. The batch is in memory owned
     * by the engine, and must not be used after {@code reader} returns.
     */
    public <T> @Nullable T read(Function<Batch, T> reader) {
        try {
            return cursor.read(reader);
        } finally {
            if (cursor.isReleased()) {
                cleanable.clean();
            }
            Reference.reachabilityFence(this);
        }
    }

    /** Returns a heap copy of the next batch, or an empty batch at the end. */
    public HeapBatch readToHeap() {
        return Objects.requireNonNullElse(
                read(batch -> {
                    scratch.reset();
                    return new HeapBatch(
                            HeapColumn.of(
                                    fields.stream().map(Field::type).toList(),
                                    batch.columns(),
                                    batch.rowCount(),
                                    scratch),
                            batch.rowCount());
                }),
                HeapBatch.END);
    }

    /** The remaining rows as Arrow batches on the caller's allocator. Closing the reader closes this. */
    public ArrowReader toArrow(BufferAllocator allocator) {
        return BatchArrowReader.create(
                fields,
                allocator,
                () -> read(batch ->
                        Objects.requireNonNull(planExecution).retainBatch(batch).detach()),
                this::close);
    }

    /** Requests cancellation of the query. The reader receives an error. */
    public void cancel() {
        queryContext.getExecutionContext().cancel();
    }

    @Override
    public void close() {
        cursor.close();
        cleanable.clean();
    }
}
