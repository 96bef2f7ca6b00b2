package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.expression.kernel.NormalizedKeys;
import dev.sheaf.operators.Operator;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.translate.OperatorTranslators;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;

/**
 * Assigns rows to partitions that are ranges of a sort order. Keys are normalized: their unsigned byte order is the
 * sort order.
 */
@SuppressWarnings({"serial", "ArrayRecordComponent"}) // The list is serializable, and instances are not compared.
public record RangePartitioner(List<SortOrder> order, byte[][] upperBounds)
        implements ShufflePartitioner.PartitionFunction {
    /** A sampled key that represents {@code weight} input rows. */
    private record WeightedKey(byte[] createSortKey, long weight) implements Serializable {}

    public static Expr createSortKey(List<SortOrder> order, ExpressionTranslator translator) {
        return NormalizedKeys.of(order.stream()
                .map(key -> OperatorTranslators.translateSortOrder(key, translator))
                .toList());
    }

    /**
     * Samples {@code batches} in one pass to compute bounds that divide the rows evenly into at most
     * {@code partitionCount} partitions.
     */
    public static RangePartitioner of(
            RDD<Batch> batches,
            List<Attribute> columns,
            List<SortOrder> order,
            int partitionCount,
            int samplesPerPartition) {
        int maxSampleCount = Math.ceilDiv(
                3 * (int) Math.min((long) samplesPerPartition * partitionCount, 1_000_000),
                Math.max(batches.getNumPartitions(), 1));
        List<WeightedKey> samples = new ArrayList<>(new MappedRdd<Batch, WeightedKey>(
                        batches,
                        WeightedKey.class,
                        (input, taskContext) -> new ArrayDeque<>(sampleKeys(
                                ScalaConverters.toOperator(input),
                                TranslatedPlan.createEmpty(columns, ExpressionTranslator.TranslationListener.NONE),
                                order,
                                maxSampleCount,
                                taskContext))::poll)
                .toJavaRDD()
                .collect());
        samples.sort(Comparator.comparing(WeightedKey::createSortKey, Arrays::compareUnsigned));
        double rowsPerPartition =
                (double) samples.stream().mapToLong(WeightedKey::weight).sum() / partitionCount;
        List<byte[]> bounds = new ArrayList<>();
        long cumulativeWeight = 0;
        for (WeightedKey sample : samples) {
            cumulativeWeight += sample.weight;
            if (bounds.size() < partitionCount - 1
                    && cumulativeWeight >= rowsPerPartition * (bounds.size() + 1)
                    && (bounds.isEmpty() || !Arrays.equals(bounds.getLast(), sample.createSortKey))) {
                bounds.add(sample.createSortKey);
            }
        }
        return new RangePartitioner(order, bounds.toArray(byte[][]::new));
    }

    /**
     * Samples rows at random intervals with mean {@code stride}. When there are more than {@code maxSampleCount}
     * samples, every second one is dropped and the stride doubles.
     */
    private static List<WeightedKey> sampleKeys(
            Operator input,
            TranslatedPlan inputPlan,
            List<SortOrder> order,
            int maxSampleCount,
            SheafTaskContext taskContext) {
        ExpressionExecutor keys = new ExpressionExecutor(
                List.of(createSortKey(order, inputPlan.createTranslator())),
                inputPlan.symbols(),
                taskContext.getAllocator());
        ArenaAllocator scratch = taskContext.getAllocator().region();
        SplittableRandom random =
                new SplittableRandom(taskContext.getSparkTaskContext().partitionId());
        List<byte[]> sampledKeys = new ArrayList<>();
        long stride = 1;
        long nextRow = 0;
        for (Batch batch = input.next(); batch != null; batch = input.next()) {
            scratch.reset();
            long selectionAddress = SelectionVectors.allocate(batch.rowCount(), scratch);
            int selectedCount = 0;
            for (; nextRow < batch.rowCount(); nextRow += random.nextLong(1, 2 * stride)) {
                Memory.setInt(selectionAddress, selectedCount++, (int) nextRow);
            }
            nextRow -= batch.rowCount();
            if (selectedCount > 0) {
                Column keyColumn = keys.evaluate(batch.select(selectionAddress, selectedCount, scratch), scratch)
                        .getFirst();
                for (int row = 0; row < selectedCount; row++) {
                    sampledKeys.add(StringViews.toArray(keyColumn.base().valuesAddress(), keyColumn.getBaseIndex(row)));
                }
            }
            for (; sampledKeys.size() > maxSampleCount; stride *= 2) {
                sampledKeys = new ArrayList<>(IntStream.iterate(0, i -> i + 2)
                        .limit((sampledKeys.size() + 1) / 2)
                        .mapToObj(sampledKeys::get)
                        .toList());
            }
        }
        long weight = stride;
        return sampledKeys.stream().map(key -> new WeightedKey(key, weight)).toList();
    }

    public int getPartitionCount() {
        return upperBounds.length + 1;
    }

    @Override
    public Expr createPartitionIdExpression(ExpressionTranslator translator) {
        return new Expr.Call(
                new RangePartitionFunction(this), List.of(createSortKey(order, translator)), Type.Primitive.INTEGER);
    }

    private record RangePartitionFunction(RangePartitioner partitioner) implements ScalarFunction {
        @Override
        public String name() {
            return "range_partition";
        }

        @Override
        public Kernel createKernel(Expr.Call call) {
            return new Kernel() {
                private long boundsAddress;

                @Override
                public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
                    if (boundsAddress == 0) {
                        boundsAddress = ScalarValues.toColumn(
                                        Type.Primitive.BLOB,
                                        Stream.of(partitioner.upperBounds)
                                                .map(ByteString::new)
                                                .toList(),
                                        arena.getAllocator().region())
                                .valuesAddress();
                    }
                    long keysAddress = Columns.flatten(arguments.getFirst(), rowCount, arena)
                            .valuesAddress();
                    long partitionIdsAddress = arena.allocate(4L * rowCount);
                    for (int row = 0; row < rowCount; row++) {
                        int low = 0;
                        for (int high = partitioner.upperBounds.length; low < high; ) {
                            int middle = (low + high) >>> 1;
                            if (StringViews.compare(boundsAddress, middle, keysAddress, row) < 0) {
                                low = middle + 1;
                            } else {
                                high = middle;
                            }
                        }
                        Memory.setInt(partitionIdsAddress, row, low);
                    }
                    return new Column.Flat(PhysicalType.I32, partitionIdsAddress, 0);
                }
            };
        }
    }
}
