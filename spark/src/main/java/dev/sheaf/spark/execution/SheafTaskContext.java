package dev.sheaf.spark.execution;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.spark.convert.NullTerminatedIterator;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.SparkEvaluator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.Utils;

/**
 * The Sheaf state of a Spark task. Execution uses the task's thread, and all resources are released when the task
 * completes, fails or is killed.
 */
public final class SheafTaskContext {
    /** Slabs are reused across tasks. Spark's memory manager enforces the limit. */
    private static final MemoryPool POOL = new MemoryPool();

    private static final Map<TaskContext, SheafTaskContext> RUNNING_TASKS = new ConcurrentHashMap<>();

    static {
        POOL.getConfig().setLimit(Long.MAX_VALUE / 4);
    }

    private final TaskContext context;
    private final SparkMemoryConsumer memoryConsumer;
    private final Allocator allocator;
    private final ExecutionContext executionContext;
    private final List<Operator> operators = new ArrayList<>();
    private boolean completed;

    private SheafTaskContext(TaskContext context) {
        this.context = context;
        POOL.getConfig().setSpillDirectory(Utils.getLocalDir(SparkEnv.get().conf()));
        memoryConsumer = new SparkMemoryConsumer(context.taskMemoryManager(), RUNNING_TASKS::size);
        allocator = POOL.createAllocator("a task", memoryConsumer);
        allocator.cancelBy(context::killTaskIfInterrupted);
        executionContext = ExecutionContext.fromAllocator(allocator);
        SimdSupport.startQuery();
    }

    public static SheafTaskContext of(TaskContext context) {
        SheafTaskContext existing = RUNNING_TASKS.get(context);
        if (existing != null) {
            return existing;
        }
        SheafTaskContext taskContext = new SheafTaskContext(context);
        RUNNING_TASKS.put(context, taskContext);
        context.addTaskCompletionListener((TaskCompletionListener) _ -> taskContext.complete());
        return taskContext;
    }

    /** The bytes allocated by all tasks in this process. */
    public static long getUsedBytes() {
        return POOL.getUsedBytes();
    }

    TaskContext getSparkTaskContext() {
        return context;
    }

    Allocator getAllocator() {
        return allocator;
    }

    ExecutionContext getExecutionContext() {
        return executionContext;
    }

    /** Closes {@code operator} on task completion, which may precede the end of its input. */
    void closeOnCompletion(Operator operator) {
        operators.add(operator);
    }

    /**
     * Adapts {@code items} to a Scala iterator that rethrows Spark's original exceptions. After task completion it is
     * empty, because its memory is freed; a script transformation's feeder thread can outlive the task.
     */
    <T> scala.collection.Iterator<T> toSparkIterator(NullTerminatedIterator<T> items) {
        return ScalaConverters.<T>toScalaIterator(() -> {
            synchronized (this) {
                try {
                    return completed ? null : items.next();
                } catch (SheafException failure) {
                    context.killTaskIfInterrupted();
                    throw SparkEvaluator.rethrowSparkError(failure);
                }
            }
        });
    }

    private synchronized void complete() {
        completed = true;
        try (Allocator taskAllocator = allocator) {
            operators.forEach(Operator::close);
            context.taskMetrics().incDiskBytesSpilled(taskAllocator.spilledBytes());
            context.taskMetrics().incPeakExecutionMemory(taskAllocator.peakBytes());
        } finally {
            memoryConsumer.freeMemory(memoryConsumer.getUsed());
            RUNNING_TASKS.remove(context);
        }
    }
}
