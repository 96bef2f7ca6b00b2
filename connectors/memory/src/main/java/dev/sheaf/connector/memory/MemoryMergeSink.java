package dev.sheaf.connector.memory;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.MergeRequest;
import dev.sheaf.connector.MergeSink;
import dev.sheaf.connector.RowOperation;
import dev.sheaf.connector.WriteContext;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.Sink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Creates the version of a table in which rows are updated, deleted and inserted. The row id is the BIGINT row number. */
final class MemoryMergeSink implements MergeSink {
    private final MemoryTransaction transaction;
    private final MemoryTable table;
    private final List<Integer> updatedColumns;
    private final List<Integer> columns;
    private final MemoryTableWriter insertWriter;
    private final Map<RowOperation, ChangeBuffer> buffers = new HashMap<>();
    private MemoryTable newVersion;
    private long changedRowCount;
    private @Nullable WriteContext context;

    /** @param projection the indexes of the input columns that are buffered */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or modified.
    private record ChangeBuffer(MaterializingSink sink, Sink.LocalSink localSink, int[] projection) {}

    MemoryMergeSink(MemoryTransaction transaction, MemoryTable table, MergeRequest request) {
        this.transaction = transaction;
        this.table = table;
        updatedColumns = request.updatedColumns();
        columns = request.operations().contains(RowOperation.INSERT)
                ? IntStream.range(0, table.getFields().size()).boxed().toList()
                : updatedColumns;
        insertWriter = new MemoryTableWriter(transaction, table, true);
        newVersion = table;
    }

    @Override
    public String getName() {
        return table.getName();
    }

    @Override
    public List<Integer> getColumns() {
        return columns;
    }

    @Override
    public void open(WriteContext writeContext) {
        context = writeContext;
        insertWriter.open(writeContext);
    }

    /** Buffers the row id of a delete, and the row id and updated columns of an update. */
    private ChangeBuffer createBuffer(RowOperation operation) {
        List<Integer> bufferedColumns = operation == RowOperation.UPDATE ? updatedColumns : List.of();
        List<Type> types = new ArrayList<>(List.of(Type.Primitive.BIGINT));
        int[] projection = new int[1 + bufferedColumns.size()];
        for (int column : bufferedColumns) {
            projection[types.size()] = 1 + columns.indexOf(column);
            types.add(table.getDefinition().columns().get(column).type());
        }
        WriteContext writeContext = Objects.requireNonNull(context);
        MaterializingSink sink = new MaterializingSink(
                types, writeContext.executionContext(), writeContext.allocator().spilling("row change buffer"));
        return new ChangeBuffer(sink, sink.createLocalSink(), projection);
    }

    @Override
    public void append(RowOperation operation, Batch changes) {
        changedRowCount += changes.rowCount();
        if (operation == RowOperation.INSERT) {
            insertWriter.append(changes.withColumns(
                    changes.columns().subList(1, changes.columns().size())));
        } else {
            ChangeBuffer buffer = buffers.computeIfAbsent(operation, this::createBuffer);
            buffer.localSink().accept(changes.project(buffer.projection()));
        }
    }

    private Batch finishBuffer(RowOperation operation) {
        return buffers.get(operation) instanceof ChangeBuffer buffer
                ? buffer.sink().finish()
                : new Batch(0, List.of(), 0);
    }

    @Override
    public long finish() {
        WriteContext writeContext = Objects.requireNonNull(context);
        Batch updates = finishBuffer(RowOperation.UPDATE);
        newVersion = insertWriter.appendTo(
                new SegmentUpdater(transaction, table, updatedColumns, updates, finishBuffer(RowOperation.DELETE))
                        .apply(writeContext.executionContext(), writeContext.allocator()));
        for (List<Integer> key : table.getDefinition().getUniqueKeys()) {
            if (!Collections.disjoint(key, updatedColumns)) {
                new UniqueKeyChecker(newVersion, key, writeContext).checkUpdate(table, updatedColumns, updates);
            }
        }
        return changedRowCount;
    }

    @Override
    public void commit() {
        if (!buffers.isEmpty()) {
            transaction.stage(newVersion);
        } else if (changedRowCount > 0) {
            transaction.stageAppend(newVersion, changedRowCount);
        }
    }

    @Override
    public void close() {
        insertWriter.close();
    }
}
