package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.planner.execution.PlanExecution;
import dev.sheaf.planner.execution.QueryProfiler;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.spark.convert.NullTerminatedIterator;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.util.random.XORShiftRandom;
import scala.Enumeration;
import scala.collection.Iterator;

/**
 * Assigns a map task's rows to the partitions in turn, starting at the same partition as Spark. The assignment depends
 * on the row order, which a retried task may not reproduce, so the input goes through {@link #prepareInput}.
 */
public record RoundRobinPartitioner(int partitionCount) implements ShufflePartitioner.PartitionFunction {
    /**
     * @param shouldSort whether to sort each partition into an order that depends only on its rows. Otherwise the result
     *     tells Spark's scheduler that a retry may differ.
     */
    public static RDD<Batch> prepareInput(RDD<Batch> batches, List<Attribute> columns, boolean shouldSort) {
        return shouldSort
                ? new MappedRdd<>(batches, Batch.class, (input, taskContext) -> sortRows(input, columns, taskContext))
                : new OrderSensitiveRdd(batches);
    }

    /** Sorts by the row hash. The other keys are read only to resolve its collisions. */
    private static NullTerminatedIterator<Batch> sortRows(
            Iterator<Batch> input, List<Attribute> columns, SheafTaskContext taskContext) {
        TranslatedPlan scan = TranslatedPlan.createScan(
                new BatchTable(columns, Batch.DEFAULT_ROW_COUNT, _ -> ScalaConverters.toOperator(input)),
                columns,
                ExpressionTranslator.TranslationListener.NONE);
        ProjectionBuilder projection = new ProjectionBuilder();
        Symbol rowHash = projection.addColumn(
                new Expr.Call(RowHashFunction.INSTANCE, List.copyOf(scan.symbols()), Type.Primitive.BIGINT));
        List<SortKey> keys = Stream.concat(Stream.of(rowHash), scan.symbols().stream())
                .filter(symbol -> !symbol.type().layout().isNested())
                .map(symbol -> new SortKey(symbol, false, false))
                .toList();
        Operator execution = new PlanExecution(
                LogicalPlan.Project.of(new LogicalPlan.Sort(projection.build(scan.plan()), keys), scan.symbols()),
                taskContext.getExecutionContext(),
                taskContext.getAllocator().child("a round-robin shuffle"),
                new QueryProfiler(false));
        taskContext.closeOnCompletion(execution);
        return execution::next;
    }

    @Override
    public Expr createPartitionIdExpression(ExpressionTranslator translator) {
        int previousPartition = new XORShiftRandom(TaskContext.getPartitionId()).nextInt(partitionCount);
        return new Expr.Call(
                new NextPartitionFunction(partitionCount, previousPartition), List.of(), Type.Primitive.INTEGER);
    }

    private enum RowHashFunction implements ScalarFunction {
        INSTANCE;

        @Override
        public boolean isStrict() {
            return false;
        }

        @Override
        public Kernel createKernel(Expr.Call call) {
            return (arguments, rowCount, _, arena) ->
                    new Column.Flat(PhysicalType.I64, BlockChecksum.hashRows(arguments, rowCount, arena), 0);
        }
    }

    private static final class NextPartitionFunction implements ScalarFunction {
        private final int partitionCount;
        private int partition;

        NextPartitionFunction(int partitionCount, int previousPartition) {
            this.partitionCount = partitionCount;
            partition = previousPartition;
        }

        @Override
        public String name() {
            return "next_partition";
        }

        @Override
        public boolean isCalledPerRow() {
            return true;
        }

        @Override
        public boolean isStateful() {
            return true;
        }

        @Override
        public Kernel createKernel(Expr.Call call) {
            return (_, rowCount, _, arena) -> {
                long partitionIdsAddress = arena.allocate(4L * rowCount);
                for (int row = 0; row < rowCount; row++) {
                    partition = partition + 1 == partitionCount ? 0 : partition + 1;
                    Memory.setInt(partitionIdsAddress, row, partition);
                }
                return new Column.Flat(PhysicalType.I32, partitionIdsAddress, 0);
            };
        }
    }

    /** Indeterminate if its parent is unordered. Spark then reruns every consumer of a shuffle whose output is lost. */
    private static final class OrderSensitiveRdd extends MappedRdd<Batch, Batch> {
        private static final long serialVersionUID = 1L;

        OrderSensitiveRdd(RDD<Batch> batches) {
            super(batches, Batch.class, (input, _) -> ScalaConverters.toOperator(input)::next);
        }

        @Override
        public Enumeration.Value getOutputDeterministicLevel() {
            Enumeration.Value level = super.getOutputDeterministicLevel();
            return level.equals(DeterministicLevel.UNORDERED()) ? DeterministicLevel.INDETERMINATE() : level;
        }
    }
}
