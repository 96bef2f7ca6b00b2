package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.scan.FileColumns;
import dev.sheaf.spark.shim.SparkShim;
import java.util.List;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetScan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.collection.immutable.Map;

/**
 * What the file scans of Spark's two data source APIs have in common.
 *
 * @param dataSchema all the columns of the files
 * @param readSchema those that the format's reader returns
 * @param dataFilters predicates that a parent node applies
 */
record FileScanDescription(
        SparkSession session,
        FileFormat format,
        Map<String, String> options,
        List<Attribute> output,
        StructType dataSchema,
        StructType readSchema,
        int partitionColumnCount,
        List<Expression> dataFilters) {
    /** @throws FallbackException unless {@code node} is a V1 file scan or a V2 scan of plain Parquet rows */
    static FileScanDescription of(SparkPlan node) {
        List<Attribute> output = ScalaConverters.toList(node.output());
        if (node instanceof FileSourceScanExec scan) {
            HadoopFsRelation relation = scan.relation();
            FallbackException.throwIf(SparkShim.usesSingleTaskExecution(scan), "single-task execution");
            FallbackException.throwIf(
                    output.size()
                            != scan.requiredSchema().size()
                                    + relation.partitionSchema().size()
                                    + scan.fileConstantMetadataColumns().size(),
                    "unknown metadata columns");
            return new FileScanDescription(
                    relation.sparkSession(),
                    relation.fileFormat(),
                    relation.options(),
                    output,
                    relation.dataSchema(),
                    scan.requiredSchema(),
                    relation.partitionSchema().size(),
                    ScalaConverters.toList(scan.dataFilters()));
        }
        BatchScanExec batchScan = (BatchScanExec) node;
        FallbackException.throwIf(
                batchScan.scan().getClass() != ParquetScan.class,
                "the data source " + batchScan.scan().getClass().getSimpleName());
        ParquetScan scan = (ParquetScan) batchScan.scan();
        FallbackException.throwIf(
                scan.pushedAggregate().isDefined() || scan.pushedVariantExtractions().length > 0,
                "aggregates or variant paths are pushed into the scan");
        FallbackException.throwIf(
                output.size()
                        != scan.readDataSchema().size()
                                + scan.readPartitionSchema().size(),
                "metadata columns");
        return new FileScanDescription(
                scan.sparkSession(),
                new ParquetFileFormat(),
                ScalaConverters.toScalaMap(scan.options().asCaseSensitiveMap()),
                output,
                scan.dataSchema(),
                scan.readDataSchema(),
                scan.readPartitionSchema().size(),
                List.of());
    }

    SQLConf getSqlConf() {
        return session.sessionState().conf();
    }

    FileColumns getColumns() {
        return new FileColumns(
                output, readSchema.size(), partitionColumnCount, format.fileConstantMetadataExtractors());
    }

    Broadcast<SerializableConfiguration> broadcastHadoopConf() {
        return SerializableConfiguration.broadcast(
                session.sparkContext(), session.sessionState().newHadoopConfWithOptions(options));
    }
}
