package dev.sheaf.spark.scan;

import dev.sheaf.spark.shim.Reflection;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Delta's extension of Spark's Parquet format. Delta's own code maps the columns and loads the deletion vectors. */
public final class DeltaFormat {
    /** The column in which Delta's reader marks the rows of a deletion vector. A filter above the scan drops them. */
    public static final String IS_DELETED_COLUMN = "__delta_internal_is_row_deleted";

    /** The column in which Delta counts rows itself, if it is configured not to use {@code _metadata.row_index}. */
    public static final String ROW_COUNTER_COLUMN = "__delta_internal_row_index";

    private static final String PACKAGE = "org.apache.spark.sql.delta.";

    private DeltaFormat() {}

    public static boolean isDelta(FileFormat format) {
        return format.getClass().getName().equals(PACKAGE + "DeltaParquetFileFormat");
    }

    public static StructType getPhysicalSchema(FileFormat format, StructType schema) {
        return (StructType) Reflection.call(format, "prepareSchemaForRead", schema);
    }

    /** The table's directory, which Delta sets only if the scan has deletion vectors. */
    public static @Nullable String findTablePath(FileFormat format) {
        Option<?> tablePath = (Option<?>) Reflection.call(format, "tablePath");
        return tablePath.isDefined() ? (String) tablePath.get() : null;
    }

    /** Returns null if the vector selects the rows to keep, as in a change data feed. */
    static @Nullable Supplier<long[]> createDeletedRowLoader(
            PartitionedFile file, String tablePath, Configuration hadoopConf) {
        Option<Object> descriptor = file.otherConstantMetadataColumnValues().get("row_index_filter_id_encoded");
        Option<Object> filterType = file.otherConstantMetadataColumnValues().get("row_index_filter_type");
        if (descriptor.isEmpty() && filterType.isEmpty()) {
            return ParquetTableBuilder.ParquetFileRange.NO_DELETED_ROWS;
        }
        if (descriptor.isEmpty() || !filterType.exists(type -> type.toString().equals("IF_CONTAINED"))) {
            return null;
        }
        return () -> {
            Object storedBitmap = Reflection.callStatic(
                    PACKAGE + "deletionvectors.StoredBitmap",
                    "create",
                    Reflection.callStatic(
                            PACKAGE + "actions.DeletionVectorDescriptor", "deserializeFromBase64", descriptor.get()),
                    new Path(tablePath));
            Object store = Reflection.construct(
                    PACKAGE + "storage.dv.HadoopFileSystemDVStore", Configuration.class, hadoopConf);
            return (long[]) Reflection.call(Reflection.call(storedBitmap, "load", store), "toArray");
        };
    }
}
