package dev.sheaf.spark.scan;

import dev.sheaf.connector.Table;
import dev.sheaf.spark.execution.BatchTable;
import dev.sheaf.spark.execution.NodeMetrics;
import dev.sheaf.spark.execution.TaskScanSpec;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.util.SerializableConfiguration;

/** Describes how a task reads JSON or CSV files that have a record on each line. */
@SuppressWarnings("serial") // The broadcast is serializable.
public record TextScanSpec(
        FileColumns columns, LineParser.LineFormat format, Broadcast<SerializableConfiguration> hadoopConf)
        implements TaskScanSpec {
    private static final int ESTIMATED_LINE_BYTES = 128;

    @Override
    public List<Attribute> getColumns() {
        return columns.output();
    }

    @Override
    public int getFileCount(Partition partition) {
        return FileColumns.listFiles(partition).size();
    }

    @Override
    public Table createTable(Partition partition, NodeMetrics metrics) {
        List<PartitionedFile> files = FileColumns.listFiles(partition);
        return new BatchTable(
                columns.output(),
                files.stream().mapToLong(PartitionedFile::length).sum() / ESTIMATED_LINE_BYTES + 1,
                allocator -> new TextScanOperator(this, files, metrics, allocator));
    }
}
