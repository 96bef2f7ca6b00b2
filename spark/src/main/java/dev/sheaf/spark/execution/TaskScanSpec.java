package dev.sheaf.spark.execution;

import dev.sheaf.connector.Table;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.jspecify.annotations.Nullable;

/** Describes how a task reads its partition of a Spark scan's RDD. */
public interface TaskScanSpec extends Serializable {
    List<Attribute> getColumns();

    /**
     * Returns the files of {@code partition} as a table, or null if any is unsupported or unreadable. Spark's reader then
     * reads all of them and produces its own result or error.
     */
    @Nullable
    Table createTable(Partition partition, NodeMetrics metrics);

    int getFileCount(Partition partition);

    /** The partition to pass to Spark's reader. */
    default Partition prepareForSpark(Partition partition) {
        return partition;
    }
}
