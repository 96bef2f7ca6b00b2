package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.execution.ColumnarToRowRdd;
import dev.sheaf.spark.execution.SheafParquetOutputWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.BasicWriteJobStatsTracker;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.WriteFilesSpec;
import org.apache.spark.sql.execution.datasources.WriteJobDescription;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import scala.jdk.javaapi.CollectionConverters;

/** Runs Spark's file write with Sheaf's Parquet writer instead of parquet-java's. */
final class WriteSupport {
    private static final Set<String> CODECS = Set.of("uncompressed", "snappy", "zstd", "gzip", "lz4_raw");

    private WriteSupport() {}

    static SparkPlan of(WriteFilesExec write) {
        return new SheafWrite(
                write.child(),
                write.fileFormat(),
                write.partitionColumns(),
                write.bucketSpec(),
                write.options(),
                write.staticPartitions(),
                WriteSupport::executeWrite);
    }

    private static String getCodec(WriteFilesExec write) {
        return new ParquetOptions(write.options(), write.conf())
                .compressionCodecClassName()
                .toLowerCase(Locale.ROOT);
    }

    private static boolean isEnabled(SQLConf sqlConf, String key) {
        return Boolean.parseBoolean(sqlConf.getConfString(key).strip());
    }

    /** Falls back to Spark for any option that Sheaf's writer does not implement, such as encryption. */
    static void checkSupported(WriteFilesExec write) {
        FallbackException.throwIf(
                write.fileFormat().getClass() != ParquetFileFormat.class, "the format " + write.fileFormat());
        SparkTypeConverter.of(ScalaConverters.toList(write.child().output()));
        FallbackException.throwIf(!CODECS.contains(getCodec(write)), "the codec " + getCodec(write));
        SQLConf sqlConf = write.conf();
        for (Map.Entry<String, String> entry :
                write.session().sessionState().newHadoopConfWithOptions(write.options())) {
            String name = entry.getKey().toLowerCase(Locale.ROOT);
            FallbackException.throwIf(
                    name.startsWith("parquet.") && !name.equals("parquet.compression"), "the option " + name);
        }
        for (String name : CollectionConverters.asJava(write.options()).keySet()) {
            FallbackException.throwIf(
                    name.toLowerCase(Locale.ROOT).matches("spark\\.sql\\..*|.*rebasemode"), "the option " + name);
        }
        StructType schema = write.child().schema();
        FallbackException.throwIf(
                schema.existsRecursively(type -> type instanceof StructType struct
                        && List.of(struct.fieldNames()).contains("")),
                "a field without a name");
        FallbackException.throwIf(
                schema.existsRecursively(VariantType.class::isInstance)
                        && !isEnabled(sqlConf, "spark.sql.parquet.variant.annotateLogicalType.enabled"),
                "variants are to be written without their logical type");
        FallbackException.throwIf(sqlConf.writeLegacyParquetFormat(), "the legacy Parquet format");
        FallbackException.throwIf(ParquetUtils.hasFieldIds(schema), "columns with IDs");
        FallbackException.throwIf(
                ScanSupport.hasTemporalColumns(schema)
                        && !ScanSupport.isCorrected(sqlConf.getConf(SQLConf.PARQUET_REBASE_MODE_IN_WRITE())),
                "dates or timestamps are to be rebased");
        FallbackException.throwIf(
                schema.existsRecursively(DataTypes.TimestampType::equals)
                        && !sqlConf.parquetOutputTimestampType().toString().equals("TIMESTAMP_MICROS"),
                "spark.sql.parquet.outputTimestampType is not TIMESTAMP_MICROS");
    }

    /**
     * Spark reads rows only to compute their partitions and buckets. Without those, batches reach the writer
     * unconverted.
     */
    private static RDD<WriterCommitMessage> executeWrite(WriteFilesExec node, WriteFilesSpec spec) {
        WriteJobDescription job = spec.description();
        boolean bypassesRows = job.partitionColumns().isEmpty()
                && job.bucketSpec().isEmpty()
                && ScalaConverters.toList(job.statsTrackers()).stream()
                        .allMatch(tracker -> tracker.getClass() == BasicWriteJobStatsTracker.class);
        SparkPlan input = bypassesRows
                ? new InputPlaceholderExec(
                        node.child().output(),
                        () -> SheafParquetOutputWriter.toRowReferences(ColumnarToRowRdd.executeAsBatches(node.child())))
                : node.child();
        WriteJobDescription sheafJob = new WriteJobDescription(
                job.uuid(),
                job.serializableHadoopConf(),
                new SheafParquetOutputWriter.SheafOutputWriterFactory(
                        job.outputWriterFactory(),
                        getCodec(node),
                        isEnabled(node.conf(), "spark.sql.variant.writeShredding.enabled")
                                && isEnabled(node.conf(), "spark.sql.variant.inferShreddingSchema")),
                job.allColumns(),
                job.dataColumns(),
                job.partitionColumns(),
                job.bucketSpec(),
                job.path(),
                job.customPartitionLocations(),
                job.maxRecordsPerFile(),
                job.timeZoneId(),
                job.statsTrackers());
        return node.copy(
                        input,
                        node.fileFormat(),
                        node.partitionColumns(),
                        node.bucketSpec(),
                        node.options(),
                        node.staticPartitions())
                .doExecuteWrite(new WriteFilesSpec(sheafJob, spec.committer(), spec.concurrentOutputWriterSpecFunc()));
    }
}
