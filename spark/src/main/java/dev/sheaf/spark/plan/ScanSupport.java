package dev.sheaf.spark.plan;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.execution.TaskScanSpec;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.scan.DeltaFormat;
import dev.sheaf.spark.scan.IcebergScanSpec;
import dev.sheaf.spark.shim.SparkShim;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns$;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.StructType;

/**
 * Decides which Spark scans Sheaf supports, and creates their task inputs. Spark or the table format lists, prunes and
 * splits the files.
 */
final class ScanSupport {
    private ScanSupport() {}

    static boolean isScan(SparkPlan node) {
        return node instanceof FileSourceScanExec || node instanceof BatchScanExec;
    }

    static void checkSupported(SparkPlan node) {
        List<Attribute> output = ScalaConverters.toList(node.output());
        SparkTypeConverter.of(output);
        if (node instanceof BatchScanExec scan) {
            FallbackException.throwIf(!scan.outputOrdering().isEmpty(), "the data source sorts its rows");
            if (IcebergScanSpec.isIceberg(scan.scan())) {
                checkDistinctNames(output);
                var _ = IcebergScanSpec.create(scan.scan(), output);
                return;
            }
        }
        FileScanDescription scan = FileScanDescription.of(node);
        FileSourceOptions options = new FileSourceOptions(scan.options());
        FallbackException.throwIf(
                options.ignoreCorruptFiles() || options.ignoreMissingFiles(),
                "ignoreCorruptFiles or ignoreMissingFiles is set");
        FallbackException.throwIf(SparkShim.readsArchives(options), "files may be in archives");
        checkDistinctNames(output.subList(0, scan.readSchema().size()));
        FallbackException.throwIf(
                ResolveDefaultColumns$.MODULE$.hasExistenceDefaultValues(scan.readSchema()),
                "columns with default values");
        if (isParquet(scan)) {
            ParquetScanSupport.checkSupported(scan);
        } else {
            TextScanSupport.checkSupported(scan);
        }
    }

    private static void checkDistinctNames(List<Attribute> columns) {
        List<Field> fields = TranslatedPlan.toFields(columns);
        FallbackException.throwIf(
                !Field.withDistinctNames(fields).equals(fields), "columns whose names differ only in letter case");
    }

    private static boolean isParquet(FileScanDescription scan) {
        return scan.format().getClass() == ParquetFileFormat.class || DeltaFormat.isDelta(scan.format());
    }

    static boolean hasTemporalColumns(StructType schema) {
        return schema.existsRecursively(type -> type instanceof DatetimeType);
    }

    static boolean isCorrected(Object mode) {
        return mode.toString().equalsIgnoreCase("CORRECTED");
    }

    /** The RDD that has the partitions of the scan {@code node}, and reads one if Sheaf cannot. */
    static RDD<?> getInputRdd(SparkPlan node) {
        return node instanceof BatchScanExec scan
                ? scan.inputRDD()
                : ParquetScanSupport.prepareScan((FileSourceScanExec) node).inputRDD();
    }

    static TaskScanSpec createScanSpec(SparkPlan node, RDD<?> inputRdd) {
        if (node instanceof BatchScanExec scan && IcebergScanSpec.isIceberg(scan.scan())) {
            return IcebergScanSpec.create(scan.scan(), ScalaConverters.toList(node.output()));
        }
        FileScanDescription scan = FileScanDescription.of(node);
        return isParquet(scan)
                ? ParquetScanSupport.createScanSpec(scan, inputRdd)
                : TextScanSupport.createScanSpec(scan, ((FileSourceScanExec) node).pushedDownFilters());
    }

    /** The data filters of {@code node} that Sheaf can evaluate and that cannot throw. */
    static List<Expression> getSupportedFilters(SparkPlan node) {
        if (!(node instanceof FileSourceScanExec scan)) {
            return List.of();
        }
        ExpressionTranslator translator = TranslatedPlan.createEmpty(
                        ScalaConverters.toList(scan.output()), ExpressionTranslator.TranslationListener.NONE)
                .createTranslator();
        return ScalaConverters.toList(scan.dataFilters()).stream()
                .filter(filter -> filter.references().subsetOf(scan.outputSet()))
                .filter(filter -> {
                    try {
                        return !Casts.canFail(translator.translate(filter));
                    } catch (FallbackException unsupported) {
                        return false;
                    }
                })
                .toList();
    }
}
