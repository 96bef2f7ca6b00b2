package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.scan.DeltaFormat;
import dev.sheaf.spark.scan.FileColumns;
import dev.sheaf.spark.scan.ParquetScanSpec;
import dev.sheaf.spark.scan.StoredColumns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Plans scans of Parquet files and of Delta tables. */
final class ParquetScanSupport {
    private static final List<String> PARQUET_FILTER_OPTIONS = List.of(
            "parquet.filter.stats.enabled",
            "parquet.filter.dictionary.enabled",
            "parquet.filter.columnindex.enabled",
            "parquet.filter.bloom.enabled");

    private ParquetScanSupport() {}

    static void checkSupported(FileScanDescription scan) {
        SQLConf sqlConf = scan.getSqlConf();
        ParquetOptions options = new ParquetOptions(scan.options(), sqlConf);
        FallbackException.throwIf(
                ScanSupport.hasTemporalColumns(scan.readSchema())
                        && !(ScanSupport.isCorrected(options.datetimeRebaseModeInRead())
                                && ScanSupport.isCorrected(options.int96RebaseModeInRead())
                                && !sqlConf.isParquetINT96TimestampConversion()),
                "dates or timestamps are to be rebased or converted");
        FallbackException.throwIf(
                scan.dataSchema()
                        .exists(field -> field.name().equals(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME())),
                "a column has the reserved name of the row index");
        if (DeltaFormat.isDelta(scan.format())) {
            FallbackException.throwIf(
                    hasColumn(scan, DeltaFormat.ROW_COUNTER_COLUMN), "Delta is set not to use _metadata.row_index");
            boolean hasDeletionVectors = DeltaFormat.findTablePath(scan.format()) != null;
            FallbackException.throwIf(
                    hasDeletionVectors != hasColumn(scan, DeltaFormat.IS_DELETED_COLUMN)
                            || (hasDeletionVectors && !dropsDeletedRows(scan)),
                    "the query reads the rows that deletion vectors mark");
        }
        getStoredColumns(scan).checkSupported();
    }

    private static boolean hasColumn(FileScanDescription scan, String name) {
        return scan.readSchema().getFieldIndex(name).isDefined();
    }

    private static boolean dropsDeletedRows(FileScanDescription scan) {
        return scan.dataFilters().stream()
                .anyMatch(filter -> filter instanceof EqualTo equality
                        && equality.left() instanceof Attribute column
                        && column.name().equals(DeltaFormat.IS_DELETED_COLUMN)
                        && equality.right() instanceof Literal literal
                        && Byte.valueOf((byte) 0).equals(literal.value()));
    }

    private static StoredColumns getStoredColumns(FileScanDescription scan) {
        boolean isDelta = DeltaFormat.isDelta(scan.format());
        StructField[] fields = scan.readSchema().fields();
        List<Integer> indexes = IntStream.range(0, fields.length)
                .filter(index -> !fields[index].name().equals(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME())
                        && !(isDelta && fields[index].name().equals(DeltaFormat.IS_DELETED_COLUMN)))
                .boxed()
                .toList();
        StructType schema =
                new StructType(indexes.stream().map(index -> fields[index]).toArray(StructField[]::new));
        StructType physicalSchema = isDelta ? DeltaFormat.getPhysicalSchema(scan.format(), schema) : schema;
        return new StoredColumns(
                indexes,
                schema,
                physicalSchema,
                scan.getSqlConf().parquetFieldIdReadEnabled() && ParquetUtils.hasFieldIds(physicalSchema),
                scan.getSqlConf().caseSensitiveAnalysis());
    }

    /**
     * Returns the scan that supplies the file partitions. Spark prepares its own reader for every scan, although Sheaf
     * rarely uses it. Most of that time is spent compressing about a thousand Hadoop defaults for a broadcast, which
     * local files do not need.
     */
    static FileSourceScanExec prepareScan(FileSourceScanExec scan) {
        return scan.relation().fileFormat().getClass() == ParquetFileFormat.class
                        && ScalaConverters.toList(scan.relation().location().rootPaths()).stream()
                                .allMatch(path -> "file".equals(path.toUri().getScheme()))
                        && scan.relation().location() instanceof InMemoryFileIndex
                ? new ScanWithSettings(scan, ParquetScanSupport::removeDefaults)
                : scan;
    }

    private static Configuration removeDefaults(Configuration configuration) {
        Configuration overrides = new Configuration(false);
        for (Map.Entry<String, String> entry : configuration) {
            String[] sources = configuration.getPropertySources(entry.getKey());
            if (sources == null || !sources[0].endsWith("-default.xml")) {
                overrides.set(entry.getKey(), entry.getValue());
            }
        }
        return overrides;
    }

    static ParquetScanSpec createScanSpec(FileScanDescription scan, RDD<?> rdd) {
        boolean isLocal = isLocal(scan, rdd);
        String deltaTablePath = DeltaFormat.isDelta(scan.format()) ? DeltaFormat.findTablePath(scan.format()) : null;
        return new ParquetScanSpec(
                scan.getColumns(),
                getStoredColumns(scan),
                isPruningEnabled(scan),
                isLocal,
                deltaTablePath,
                isLocal && deltaTablePath == null ? null : scan.broadcastHadoopConf());
    }

    /**
     * Users disable a kind of pushdown when their files have wrong statistics or indexes, so Sheaf then disables all
     * pruning.
     */
    private static boolean isPruningEnabled(FileScanDescription scan) {
        SQLConf sqlConf = scan.getSqlConf();
        Configuration hadoopConf = scan.session().sparkContext().hadoopConfiguration();
        return sqlConf.parquetFilterPushDown()
                && sqlConf.parquetFilterPushDownDate()
                && sqlConf.parquetFilterPushDownTimestamp()
                && sqlConf.parquetFilterPushDownDecimal()
                && sqlConf.parquetFilterPushDownStringPredicate()
                && sqlConf.parquetFilterPushDownInFilterThreshold() > 0
                && PARQUET_FILTER_OPTIONS.stream()
                        .map(name -> scan.options()
                                .getOrElse(name, () -> sqlConf.getConfString(name, hadoopConf.get(name, "true"))))
                        .noneMatch(value -> value.strip().equalsIgnoreCase("false"));
    }

    private static boolean isLocal(FileScanDescription scan, RDD<?> rdd) {
        try {
            return Stream.of(rdd.partitions())
                            .flatMap(partition -> FileColumns.listFiles(partition).stream())
                            .allMatch(file -> "file".equals(file.pathUri().getScheme())
                                    && file.pathUri().getAuthority() == null)
                    && new Path("file:///")
                                    .getFileSystem(scan.session().sparkContext().hadoopConfiguration())
                                    .getClass()
                            == LocalFileSystem.class;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
