package dev.sheaf.bench.jmh;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Compares hand-written fused loops for TPC-H Q1 and Q6, on decoded columns, with the engine's one pass per operation.
 */
@State(Scope.Benchmark)
public class FusedLoopBenchmark extends BaseBenchmark {
    private static final int GROUP_COUNT = 4;
    private static final int AGGREGATE_COUNT = 6;

    private final InMemoryFixture fixture = new InMemoryFixture();
    private final Batch items = fixture.addTable(
            "items",
            InMemoryFixture.generateRows(ROW_COUNT, 2520, GROUP_COUNT, 11, 50, 10_000_000, 9),
            "day",
            "flag",
            "discount",
            "quantity",
            "price",
            "tax");
    private final long daysAddress = getColumnAddress(0);
    private final long flagsAddress = getColumnAddress(1);
    private final long discountsAddress = getColumnAddress(2);
    private final long quantitiesAddress = getColumnAddress(3);
    private final long pricesAddress = getColumnAddress(4);
    private final long taxesAddress = getColumnAddress(5);
    private final LogicalPlan q1 = fixture.planQuery("""
            SELECT sum(a + b + c + d + e + f) FROM (
              SELECT sum(quantity) a, sum(price) b, sum(price * (100 - discount)) c,
                     sum(price * (100 - discount) * (100 + tax)) d, sum(discount) e, count(*) f
              FROM items WHERE day <= 2480 GROUP BY flag)""");
    private final LogicalPlan q6 = fixture.planQuery(
            "SELECT sum(price * discount) FROM items WHERE day >= 365 AND day < 730 AND discount BETWEEN 5 AND 7 AND quantity < 24");

    private long getColumnAddress(int index) {
        return items.getColumn(index).base().valuesAddress();
    }

    @Setup
    public void setUp() {
        InMemoryFixture.requireEqual(q1Fused(), q1Engine());
        InMemoryFixture.requireEqual(q6Fused(), q6Engine());
    }

    @Benchmark
    public long q1Fused() {
        long[] states = new long[GROUP_COUNT * AGGREGATE_COUNT];
        for (int i = 0; i < ROW_COUNT; i++) {
            if (Memory.getLong(daysAddress, i) <= 2480) {
                int offset = (int) Memory.getLong(flagsAddress, i) * AGGREGATE_COUNT;
                long discounted =
                        Math.multiplyExact(Memory.getLong(pricesAddress, i), 100 - Memory.getLong(discountsAddress, i));
                states[offset] += Memory.getLong(quantitiesAddress, i);
                states[offset + 1] += Memory.getLong(pricesAddress, i);
                states[offset + 2] += discounted;
                states[offset + 3] += Math.multiplyExact(discounted, 100 + Memory.getLong(taxesAddress, i));
                states[offset + 4] += Memory.getLong(discountsAddress, i);
                states[offset + 5]++;
            }
        }
        return Arrays.stream(states).sum();
    }

    @Benchmark
    public long q1Engine() {
        return fixture.executeForLastValue(q1);
    }

    /** Each difference is negative if its predicate fails, so the loop is branch-free. */
    @Benchmark
    public long q6Fused() {
        long sum = 0;
        for (int i = 0; i < ROW_COUNT; i++) {
            long day = Memory.getLong(daysAddress, i);
            long discount = Memory.getLong(discountsAddress, i);
            long rejectMask = ((day - 365)
                            | (729 - day)
                            | (discount - 5)
                            | (7 - discount)
                            | (23 - Memory.getLong(quantitiesAddress, i)))
                    >> 63;
            sum += Memory.getLong(pricesAddress, i) * discount & ~rejectMask;
        }
        return sum;
    }

    @Benchmark
    public long q6Engine() {
        return fixture.executeForLastValue(q6);
    }

    @TearDown
    public void tearDown() {
        fixture.close();
    }
}
