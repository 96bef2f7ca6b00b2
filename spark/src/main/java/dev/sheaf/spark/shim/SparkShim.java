package dev.sheaf.spark.shim;

import java.lang.invoke.MethodHandles;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The members that Spark has added since 4.1. The plugin is compiled against the newest release. The JVM resolves a
 * method when it is first called, so a call behind a version check is safe on older releases.
 */
public final class SparkShim {
    private static final int MINOR_VERSION =
            Integer.parseInt(org.apache.spark.package$.MODULE$.SPARK_VERSION().split("\\.", -1)[1]);

    /** The classes of {@code dev.sheaf.spark.plan} whose superclass constructor has gained a flag. */
    private static final List<String> SUBCLASS_NAMES =
            List.of("SheafShuffle", "ScanWithSettings", "ColumnarShuffle$BlockDependency");

    private SparkShim() {}

    /**
     * Must be called once, before any of {@link #SUBCLASS_NAMES} is loaded. An executor need not call it, because
     * deserialization runs no constructor.
     *
     * @param lookup of a class in their package
     */
    public static void adaptSubclasses(MethodHandles.Lookup lookup) {
        if (MINOR_VERSION < 3) {
            SUBCLASS_NAMES.forEach(name -> SuperConstructorAdapter.defineClass(lookup, name));
        }
    }

    public static boolean isPipelined(ShuffleExchangeExec exchange) {
        return MINOR_VERSION >= 3 && exchange.pipelined();
    }

    public static boolean usesSingleTaskExecution(FileSourceScanExec scan) {
        return MINOR_VERSION >= 3 && scan.useSingleTaskExecution();
    }

    public static boolean readsArchives(FileSourceOptions options) {
        return MINOR_VERSION >= 3 && options.archiveFormatEnabled();
    }

    /** The input partitions of a partition of a V2 scan's RDD. Spark 4.1 may put several in one. */
    @SuppressWarnings("unchecked")
    public static List<InputPartition> getInputPartitions(Partition partition) {
        if (!(partition instanceof DataSourceRDDPartition dataSourcePartition)) {
            return List.of();
        }
        return CollectionConverters.asJava(
                MINOR_VERSION >= 2
                        ? dataSourcePartition.inputPartition().toList()
                        : (Seq<InputPartition>) Reflection.call(partition, "inputPartitions"));
    }

    public static boolean isQueryLevelRollbackEnabled(SQLConf sqlConf) {
        return MINOR_VERSION >= 2 && sqlConf.shuffleChecksumMismatchQueryLevelRollbackEnabled();
    }
}
