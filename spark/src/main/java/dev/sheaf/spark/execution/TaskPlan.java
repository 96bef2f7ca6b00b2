package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.connector.Table;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.operators.Operator;
import dev.sheaf.planner.execution.PlanExecution;
import dev.sheaf.planner.execution.QueryProfiler;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.spark.convert.RowToBatchConverter;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.translate.OperatorTranslators;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.Partition;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Translates a tree of {@link TaskPlanNode}s, executes it as one Sheaf plan, and reports metrics to each Spark node.
 */
final class TaskPlan implements Operator {
    /** A Spark node is implemented by the plan nodes from {@code plan} down to, but excluding, {@code inputs}. */
    private record TranslatedNode(LogicalPlan plan, List<LogicalPlan> inputs, NodeMetrics metrics) {}

    private final List<RDD<?>> rdds;
    private final List<Partition> partitions;
    private final SheafTaskContext taskContext;
    private final QueryProfiler profiler = new QueryProfiler(true);
    private final List<TranslatedNode> translatedNodes = new ArrayList<>();

    /** The final scan node of each table, including the filters pushed down into it. */
    private final Map<Table, LogicalPlan> scans = new IdentityHashMap<>();

    private final Allocator allocator;
    private @Nullable PlanExecution execution;

    TaskPlan(TaskPlanNode root, List<RDD<?>> rdds, List<Partition> partitions, SheafTaskContext taskContext) {
        this.rdds = rdds;
        this.partitions = partitions;
        this.taskContext = taskContext;
        LogicalPlan plan = translate(root).toOutputPlan();
        allocator = taskContext.getAllocator().child("a stage");
        execution = new PlanExecution(plan, taskContext.getExecutionContext(), allocator, profiler);
    }

    private TranslatedPlan translate(TaskPlanNode planNode) {
        return switch (planNode) {
            case TaskPlanNode.RddInput(int rddIndex, List<Attribute> columns, long estimatedRowCount) ->
                createStreamScan(
                        columns,
                        estimatedRowCount,
                        _ -> ScalaConverters.toOperator(this.<Batch>openPartition(rddIndex, partitions.get(rddIndex))));
            case TaskPlanNode.BroadcastInput(var blocks, List<Attribute> columns, long estimatedRowCount) ->
                createStreamScan(
                        columns,
                        estimatedRowCount,
                        scanAllocator -> ShuffleBatchSerde.createReader(
                                CollectionConverters.asScala(
                                        Arrays.asList(blocks.value()).iterator()),
                                SparkTypeConverter.of(columns),
                                scanAllocator));
            case TaskPlanNode.FileScanNode scan -> registerNode(translateScan(scan), List.of(), scan.metrics());
            case TaskPlanNode.OperatorNode(SparkPlan node, List<TaskPlanNode> inputNodes, NodeMetrics metrics) -> {
                List<TranslatedPlan> inputs =
                        inputNodes.stream().map(this::translate).toList();
                yield registerNode(
                        OperatorTranslators.translate(node, inputs),
                        inputs.stream().map(TranslatedPlan::plan).toList(),
                        metrics);
            }
        };
    }

    @SuppressWarnings("unchecked")
    private <T> Iterator<T> openPartition(int rddIndex, Partition partition) {
        return (Iterator<T>) rdds.get(rddIndex).iterator(partition, taskContext.getSparkTaskContext());
    }

    private static TranslatedPlan createStreamScan(
            List<Attribute> columns, long estimatedRowCount, Function<Allocator, Operator> operatorFactory) {
        return TranslatedPlan.createScan(
                new BatchTable(columns, estimatedRowCount, operatorFactory),
                columns,
                ExpressionTranslator.TranslationListener.NONE);
    }

    private TranslatedPlan translateScan(TaskPlanNode.FileScanNode scan) {
        List<Attribute> columns = scan.scanSpec().getColumns();
        Partition partition = partitions.get(scan.rddIndex());
        Table table = scan.scanSpec().createTable(partition, scan.metrics());
        if (table == null) {
            scan.metrics().add(NodeMetrics.FILES_READ_BY_SPARK, scan.scanSpec().getFileCount(partition));
            return createStreamScan(
                    columns,
                    1 << 20,
                    scanAllocator -> RowToBatchConverter.createOperator(
                            openPartition(scan.rddIndex(), scan.scanSpec().prepareForSpark(partition)),
                            SparkTypeConverter.of(columns),
                            scanAllocator.region()));
        }
        TranslatedPlan scanPlan =
                TranslatedPlan.createScan(table, columns, ExpressionTranslator.TranslationListener.NONE);
        List<Expr> filters = scan.filters().stream()
                .map(scanPlan.createTranslator()::translate)
                .filter(filter -> !Casts.canFail(filter))
                .toList();
        return scanPlan.filter(Exprs.and(filters));
    }

    private TranslatedPlan registerNode(TranslatedPlan translated, List<LogicalPlan> inputs, NodeMetrics metrics) {
        translatedNodes.add(new TranslatedNode(translated.plan(), inputs, metrics));
        if ((translated.plan() instanceof LogicalPlan.Filter filter ? filter.input() : translated.plan())
                instanceof LogicalPlan.Scan scan) {
            scans.put(scan.table(), scan);
        }
        return translated;
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = execution == null ? null : execution.next();
        if (batch == null) {
            close();
        }
        return batch;
    }

    @Override
    public void close() {
        if (execution != null) {
            try (Allocator _ = allocator) {
                execution.close();
                translatedNodes.forEach(this::reportMetrics);
            } finally {
                execution = null;
            }
        }
    }

    private QueryProfiler.@Nullable OperatorStats getStats(LogicalPlan node) {
        return profiler.getStats(node instanceof LogicalPlan.Scan scan ? scans.getOrDefault(scan.table(), node) : node);
    }

    private void reportMetrics(TranslatedNode translatedNode) {
        Optional.ofNullable(getStats(translatedNode.plan))
                .ifPresent(stats -> translatedNode.metrics.add(NodeMetrics.OUTPUT_ROWS, stats.getRowCount()));
        addOperatorStats(translatedNode.plan, translatedNode);
        if (translatedNode.inputs.isEmpty()
                && getStats(translatedNode.plan) instanceof QueryProfiler.OperatorStats scanStats
                && scanStats.getCounter(ScanMetrics.ScanCounter.BYTES_READ) > 0) {
            taskContext
                    .getSparkTaskContext()
                    .taskMetrics()
                    .inputMetrics()
                    .incBytesRead(scanStats.getCounter(ScanMetrics.ScanCounter.BYTES_READ));
            taskContext.getSparkTaskContext().taskMetrics().inputMetrics().incRecordsRead(scanStats.getRowCount());
        }
    }

    @SuppressWarnings("ReferenceEquality") // Plan nodes are compared by identity, because distinct nodes can be equal.
    private void addOperatorStats(LogicalPlan node, TranslatedNode translatedNode) {
        if (translatedNode.inputs.stream().noneMatch(input -> input == node || node instanceof LogicalPlan.Scan)) {
            Optional.ofNullable(getStats(node)).ifPresent(translatedNode.metrics::addOperatorStats);
            node.inputs().forEach(input -> addOperatorStats(input, translatedNode));
        }
    }
}
