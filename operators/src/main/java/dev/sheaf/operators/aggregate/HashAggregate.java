package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import dev.sheaf.operators.spill.PartitionedSpiller;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY, in the two phases of Leis et al., "Morsel-Driven Parallelism". Each worker pre-aggregates
 * ({@link PartialAggregate}). Then each hash partition is merged by one worker, in cache, and passed on while it is
 * still there. The output is the keys, then the results.
 */
public final class HashAggregate implements Sink<Source> {
    private static final int MAX_DIRECT_KEY_BITS = 20;

    /** Up to this total group count, merging the workers' tables on one thread is faster than partitioning them. */
    private static final int MAX_SERIAL_MERGE_GROUP_COUNT = 1 << 15;

    private final List<Expr> keyExpressions;
    private final List<AggregateCall> calls;
    private final List<Symbol> inputSymbols;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final KeyLayout keyLayout;
    private final GroupRowLayout rowLayout;
    private final boolean directMapped;
    private final SharedAggregatePartitions sharedPartitions;
    private @Nullable AggregateSpiller spiller;
    private final Queue<PartialAggregate> workers = new ConcurrentLinkedQueue<>();

    /**
     * @param fields the type, nullability and range of each key
     * @param calls of primitive functions, without DISTINCT
     * @param estimatedRowCount the input estimate, used to decide whether a direct-mapped table is profitable
     */
    public HashAggregate(
            List<Expr> keyExpressions,
            List<KeyField> fields,
            List<AggregateCall> calls,
            List<Symbol> inputSymbols,
            double estimatedRowCount,
            ExecutionContext context,
            Allocator allocator) {
        this.keyExpressions = keyExpressions;
        this.calls = calls;
        this.inputSymbols = inputSymbols;
        this.context = context;
        this.allocator = allocator;
        KeyLayout packedLayout = new KeyLayout(fields);
        directMapped = packedLayout.getBitWidth() <= MAX_DIRECT_KEY_BITS
                && 1 << packedLayout.getBitWidth() <= 4096 + 8 * estimatedRowCount;
        // A single hashed word does not benefit from packing.
        keyLayout = !directMapped
                        && fields.size() == 1
                        && fields.getFirst().physicalType() == PhysicalType.I64
                        && !fields.getFirst().nullable()
                ? new KeyLayout(List.of(new KeyField(PhysicalType.I64, false, null)))
                : packedLayout;
        rowLayout = new GroupRowLayout(keyLayout.bytes(), calls);
        sharedPartitions = new SharedAggregatePartitions(
                () -> new AggregateHashTable(keyLayout, rowLayout, AggregateHashTable.TableKind.COLD, allocator),
                allocator);
    }

    private AggregateHashTable createPartitionTable() {
        return new AggregateHashTable(keyLayout, rowLayout, AggregateHashTable.TableKind.HASHED, allocator);
    }

    @Override
    public LocalSink createLocalSink() {
        AggregateUpdater updater = createUpdater(allocator);
        PartialAggregate worker = new PartialAggregate(
                keyLayout,
                rowLayout,
                updater,
                directMapped,
                sharedPartitions,
                () -> createSpillSink(updater.getTypes()),
                allocator);
        workers.add(worker);
        return worker;
    }

    /** Whether at least {@code count} groups are known to exist. Monotonic and thread-safe. */
    public boolean hasAtLeastGroups(long count) {
        return workers.stream().anyMatch(worker -> worker.getPeakGroupCount() >= count);
    }

    private AggregateUpdater createUpdater(Allocator updaterAllocator) {
        return new AggregateUpdater(keyExpressions, calls, rowLayout, inputSymbols, updaterAllocator);
    }

    private synchronized LocalSink createSpillSink(List<Type> types) {
        spiller = spiller != null
                ? spiller
                : new AggregateSpiller(types, keyExpressions.size(), keyLayout, context, allocator);
        return spiller.createLocalSink();
    }

    @Override
    public Source finish() {
        List<PartialAggregate> partials = List.copyOf(workers);
        long groupCount = partials.stream()
                .mapToLong(partial -> partial.getTable().size())
                .sum();
        if (spiller == null
                && partials.stream().noneMatch(PartialAggregate::hasPartitioned)
                && (partials.size() == 1 || groupCount <= MAX_SERIAL_MERGE_GROUP_COUNT)) {
            return mergeTables(partials);
        }
        context.forEach(partials.size(), p -> {
            partials.get(p).flushTableToPartitions();
            partials.get(p).getTable().close();
        });
        AtomicInteger nextPartition = new AtomicInteger();
        AtomicIntegerArray finishedCounts = new AtomicIntegerArray(PartitionedGroupRows.PARTITION_GROUP_COUNT);
        return new Source(
                PartitionedSpiller.PARTITION_COUNT, () -> new PartitionReader(partials, nextPartition, finishedCounts));
    }

    @Override
    public String describeStrategy() {
        return (directMapped ? "direct-mapped table" : "hash table")
                + (workers.stream().anyMatch(PartialAggregate::hasPartitioned) ? " with partitioned merge" : "");
    }

    private Source mergeTables(List<PartialAggregate> partials) {
        AggregateHashTable table = partials.isEmpty()
                ? createPartitionTable()
                : partials.getFirst().getTable();
        for (int p = 1; p < partials.size(); p++) {
            AggregateHashTable other = partials.get(p).getTable();
            table.merge(other, new AggregateHashTable.MergeContext(allocator));
            other.close();
        }
        if (!rowLayout.isHolistic()) {
            return Source.ofRows(
                    table.size(),
                    context,
                    allocator,
                    () -> (from, count, arena) -> table.readGroups(from, count, 0, arena));
        }
        // Holistic results are expensive to compute, so even a few groups are distributed across threads.
        int morselRowCount = Math.clamp(table.size() / (8 * context.getThreadCount()), 1, context.getBatchRowCount());
        return Source.of(
                Math.ceilDiv(table.size(), morselRowCount),
                context,
                allocator,
                () -> (morsel, arena) -> table.readGroups(
                        morsel * morselRowCount,
                        Math.min(morselRowCount, table.size() - morsel * morselRowCount),
                        0,
                        arena));
    }

    /** Merges one partition at a time and outputs its groups, then frees its memory for downstream operators. */
    private final class PartitionReader implements Operator {
        private final List<PartialAggregate> partials;
        private final AtomicInteger nextPartition;

        /** For each partition group, the number of its partitions that have been output. */
        private final AtomicIntegerArray finishedCounts;

        private final AggregateHashTable reusableTable = createPartitionTable();
        private final AggregateHashTable.MergeContext mergeContext = new AggregateHashTable.MergeContext(allocator);
        private final ArenaAllocator arena = allocator.region();
        private AggregateHashTable table = reusableTable;
        private @Nullable Allocator replayAllocator;
        private int partition = PartitionedSpiller.PARTITION_COUNT;
        private int position;

        PartitionReader(
                List<PartialAggregate> partials, AtomicInteger nextPartition, AtomicIntegerArray finishedCounts) {
            this.finishedCounts = finishedCounts;
            this.partials = partials;
            this.nextPartition = nextPartition;
        }

        @Override
        public @Nullable Batch next() {
            while (position == table.size()) {
                if (partition < PartitionedSpiller.PARTITION_COUNT) {
                    releasePartition();
                }
                partition = nextPartition.getAndIncrement();
                if (partition >= PartitionedSpiller.PARTITION_COUNT) {
                    return null;
                }
                mergePartition();
            }
            arena.reset();
            int count = Math.min(context.getBatchRowCount(), table.size() - position);
            position += count;
            return table.readGroups(position - count, count, partition, arena);
        }

        private void releasePartition() {
            sharedPartitions.release(partition);
            int partitionGroup = partition / PartitionedGroupRows.PARTITIONS_PER_GROUP;
            if (finishedCounts.incrementAndGet(partitionGroup) == PartitionedGroupRows.PARTITIONS_PER_GROUP) {
                partials.forEach(partial -> partial.getPartitions().release(partitionGroup));
            }
        }

        private void mergePartition() {
            context.startMorsel();
            if (table == reusableTable) {
                reusableTable.clear();
            }
            table = Objects.requireNonNullElse(sharedPartitions.getTable(partition), reusableTable);
            position = 0;
            for (PartialAggregate partial : partials) {
                table.merge(partial.getPartitions(), partition, mergeContext, null);
            }
            if (spiller != null) {
                Optional.ofNullable(replayAllocator).ifPresent(Allocator::close);
                replayAllocator = allocator.child(allocator.owner());
                spiller.replayPartition(partition, table, createUpdater(replayAllocator), replayAllocator);
            }
        }
    }
}
