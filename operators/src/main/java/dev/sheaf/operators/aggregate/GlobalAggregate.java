package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.Source;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Aggregation without keys: one row of states for each worker, merged at the end. */
public final class GlobalAggregate implements Sink<Source> {
    private final List<AggregateCall> calls;
    private final List<Symbol> inputSymbols;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final GroupRowLayout rowLayout;
    private final Queue<Long> stateAddresses = new ConcurrentLinkedQueue<>();

    /** The calls are of primitive functions, without DISTINCT. */
    public GlobalAggregate(
            List<AggregateCall> calls, List<Symbol> inputSymbols, ExecutionContext context, Allocator allocator) {
        this.calls = calls;
        this.inputSymbols = inputSymbols;
        this.context = context;
        this.allocator = allocator;
        this.rowLayout = new GroupRowLayout(0, calls);
    }

    @Override
    public LocalSink createLocalSink() {
        AggregateUpdater updater = new AggregateUpdater(List.of(), calls, rowLayout, inputSymbols, allocator);
        long rowAddress = allocator.allocateZeroed(rowLayout.getStride()).getAddress();
        stateAddresses.add(rowAddress);
        return new LocalSink() {
            private Buffer zeroIndices = allocator.allocateZeroed(0);

            @Override
            public void accept(Batch batch) {
                if (zeroIndices.getByteCount() < 4L * batch.rowCount()) {
                    zeroIndices = zeroIndices.ensureCapacity(4L * batch.rowCount(), 0);
                    Memory.fill(zeroIndices.getAddress(), zeroIndices.getByteCount(), 0);
                }
                updater.loadBatch(batch);
                updater.updateSingleGroup(rowAddress, zeroIndices.getAddress());
            }
        };
    }

    @Override
    public Source finish() {
        return Source.of(1, context, allocator, () -> (_, arena) -> {
            long mergedStateAddress = arena.allocateZeroed(rowLayout.getStride());
            long zeroAddress = arena.allocateZeroed(4);
            for (long rowAddress : stateAddresses) {
                rowLayout.merge(mergedStateAddress, zeroAddress, rowAddress, zeroAddress, 1, arena);
            }
            return new Batch(1, rowLayout.finish(mergedStateAddress, 1, arena), 0);
        });
    }
}
