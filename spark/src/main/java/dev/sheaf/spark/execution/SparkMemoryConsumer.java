package dev.sheaf.spark.execution;

import dev.sheaf.columnar.memory.MemoryBudget;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;

/**
 * A task's memory budget, acquired from Spark's task memory manager slightly ahead of use. Sheaf's buffers are
 * off-heap. They are charged to Spark's off-heap pool if it is enabled, and otherwise to the on-heap pool.
 *
 * <p>Operators size themselves by the task's fair share of the pool. When Spark grants less or requests a spill, the
 * limit drops to the memory already acquired, and operators that are still buffering input spill at their next batch.
 */
final class SparkMemoryConsumer extends MemoryConsumer implements MemoryBudget {
    /** Reserved for scans and batches, which cannot spill. */
    private static final long HEADROOM_BYTES = 8 << 20;

    private final IntSupplier runningTaskCount;
    private final long poolBytes;
    private final AtomicLong reservedBytes = new AtomicLong();
    private volatile long maxGrantedBytes = Long.MAX_VALUE;

    SparkMemoryConsumer(TaskMemoryManager manager, IntSupplier runningTaskCount) {
        super(manager, manager.getTungstenMemoryMode());
        this.runningTaskCount = runningTaskCount;
        MemoryManager memoryManager = SparkEnv.get().memoryManager();
        poolBytes = getMode() == MemoryMode.OFF_HEAP
                ? memoryManager.maxOffHeapMemory()
                : memoryManager.maxOnHeapStorageMemory() + memoryManager.onHeapExecutionMemoryUsed();
    }

    @Override
    public long getLimit() {
        return Math.min(maxGrantedBytes, poolBytes / Math.max(runningTaskCount.getAsInt(), 1));
    }

    @Override
    public long getFreeBytes() {
        return Math.max(getLimit() - reservedBytes.get(), 0);
    }

    @Override
    public boolean tryReserve(long bytes) {
        long requiredBytes = reservedBytes.addAndGet(bytes);
        if (requiredBytes > getUsed()
                || (requiredBytes + HEADROOM_BYTES / 2 > getUsed() && getUsed() < maxGrantedBytes)) {
            long requestedBytes = requiredBytes + HEADROOM_BYTES - getUsed();
            if (acquireMemory(requestedBytes) < requestedBytes) {
                maxGrantedBytes = getUsed();
            }
        }
        if (requiredBytes > getUsed()) {
            reservedBytes.addAndGet(-bytes);
            return false;
        }
        return true;
    }

    @Override
    public void release(long bytes) {
        long unusedBytes = getUsed() - reservedBytes.addAndGet(-bytes);
        if (unusedBytes > 4 * HEADROOM_BYTES) {
            freeMemory(unusedBytes - 2 * HEADROOM_BYTES);
        }
    }

    @Override
    public long spill(long size, MemoryConsumer trigger) {
        long freedBytes = trigger == this ? 0 : Math.clamp(getUsed() - reservedBytes.get(), 0, size);
        freeMemory(freedBytes);
        if (trigger != this) {
            maxGrantedBytes = Math.max(getUsed() + freedBytes - size, 4 * HEADROOM_BYTES);
        }
        return freedBytes;
    }
}
