package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** GROUP BY with the tables of an {@link AggregateStrategy}. The output is the keys, then the results. */
public final class PluggableHashAggregate implements Sink<Source> {
    private final AggregateStrategy strategy;
    private final KeyLayout keyLayout;
    private final GroupRowLayout rowLayout;
    private final Supplier<AggregateUpdater> updaterFactory;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final Queue<LocalAggregate> workers = new ConcurrentLinkedQueue<>();

    /** The calls are of primitive functions, without DISTINCT. */
    public PluggableHashAggregate(
            AggregateStrategy strategy,
            List<Expr> keyExpressions,
            List<KeyField> fields,
            List<AggregateCall> calls,
            List<Symbol> inputSymbols,
            ExecutionContext context,
            Allocator allocator) {
        this.strategy = strategy;
        this.context = context;
        this.allocator = allocator;
        keyLayout = new KeyLayout(fields);
        rowLayout = new GroupRowLayout(keyLayout.bytes(), calls);
        updaterFactory = () -> new AggregateUpdater(keyExpressions, calls, rowLayout, inputSymbols, allocator);
    }

    private final class LocalAggregate implements LocalSink {
        private final AggregateUpdater updater = updaterFactory.get();
        private final Groups groups = new Groups(keyLayout.shape(), rowLayout.getStride(), allocator);
        private final AggregateStrategy.Finder finder = strategy.open(groups, allocator);

        @Override
        public void accept(Batch batch) {
            long groupsAddress = findOrAddGroups(updater.loadBatch(batch), batch.rowCount());
            updater.update(groups.getRowAddress(0), groupsAddress);
        }

        private long findOrAddGroups(List<Column> columns, int count) {
            ArenaAllocator scratch = updater.getScratchArena();
            long encodedKeysAddress = keyLayout.encode(columns, count, scratch);
            long groupsAddress = SelectionVectors.allocate(count, scratch);
            groups.reserve(count);
            finder.find(
                    encodedKeysAddress,
                    keyLayout.hash(encodedKeysAddress, keyLayout.bytes(), count, scratch),
                    count,
                    groupsAddress);
            return groupsAddress;
        }

        void merge(Groups other) {
            ArenaAllocator scratch = updater.getScratchArena();
            ArenaAllocator heap = allocator.region();
            for (int processedCount = 0; processedCount < other.size(); processedCount += Batch.DEFAULT_ROW_COUNT) {
                context.checkCancelled();
                scratch.reset();
                int count = Math.min(Batch.DEFAULT_ROW_COUNT, other.size() - processedCount);
                long targetsAddress = findOrAddGroups(
                        keyLayout.decode(
                                other.getRowAddress(processedCount + 1), rowLayout.getStride(), count, scratch),
                        count);
                rowLayout.merge(
                        groups.getRowAddress(0),
                        targetsAddress,
                        other.getRowAddress(processedCount + 1),
                        SelectionVectors.createSequence(0, count, scratch),
                        count,
                        heap);
            }
        }
    }

    @Override
    public LocalSink createLocalSink() {
        LocalAggregate worker = new LocalAggregate();
        workers.add(worker);
        return worker;
    }

    @Override
    public Source finish() {
        LocalAggregate first = Objects.requireNonNullElseGet(workers.poll(), LocalAggregate::new);
        workers.forEach(other -> first.merge(other.groups));
        return Source.ofRows(first.groups.size(), context, allocator, () -> (from, count, arena) -> {
            List<Column> columns =
                    keyLayout.decode(first.groups.getRowAddress(from + 1), rowLayout.getStride(), count, arena);
            columns.addAll(rowLayout.finish(first.groups.getRowAddress(from + 1), count, arena));
            return new Batch(count, columns, 0);
        });
    }

    @Override
    public String describeStrategy() {
        return strategy.name();
    }
}
