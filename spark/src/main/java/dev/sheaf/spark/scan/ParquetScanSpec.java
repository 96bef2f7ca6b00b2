package dev.sheaf.spark.scan;

import dev.sheaf.connector.Table;
import dev.sheaf.filesystem.InputFile;
import dev.sheaf.filesystem.local.LocalInputFile;
import dev.sheaf.spark.execution.NodeMetrics;
import dev.sheaf.spark.execution.TaskScanSpec;
import dev.sheaf.spark.scan.ParquetTableBuilder.ParquetFileRange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.Partition;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Describes how a task reads the Parquet files that Spark or Delta has listed.
 *
 * @param pruningEnabled whether the files' statistics and indexes are used
 * @param isLocal whether the files are on Hadoop's default local file system, which is then read directly
 * @param deltaTablePath null unless the scan applies deletion vectors
 * @param hadoopConf null if {@code isLocal} and there are no deletion vectors
 */
@SuppressWarnings("serial") // The broadcast is serializable.
public record ParquetScanSpec(
        FileColumns columns,
        StoredColumns storedColumns,
        boolean pruningEnabled,
        boolean isLocal,
        @Nullable String deltaTablePath,
        @Nullable Broadcast<SerializableConfiguration> hadoopConf)
        implements TaskScanSpec {
    @Override
    public List<Attribute> getColumns() {
        return columns.output();
    }

    @Override
    public int getFileCount(Partition partition) {
        return FileColumns.listFiles(partition).size();
    }

    @Override
    public Partition prepareForSpark(Partition partition) {
        return columns.addInputFileValues(partition);
    }

    @Override
    public @Nullable Table createTable(Partition partition, NodeMetrics metrics) {
        return ParquetTableBuilder.build(
                columns.output(),
                storedColumns,
                findReadColumn(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME()),
                pruningEnabled,
                () -> listRanges(partition));
    }

    private int findReadColumn(String name) {
        return columns.output().stream()
                .limit(columns.readColumnCount())
                .map(Attribute::name)
                .toList()
                .indexOf(name);
    }

    private @Nullable List<ParquetFileRange> listRanges(Partition partition) {
        List<ParquetFileRange> ranges = new ArrayList<>();
        for (PartitionedFile file : FileColumns.listFiles(partition)) {
            Map<Integer, @Nullable Object> constants = columns.getConstants(file);
            Supplier<long[]> deletedRowLoader = ParquetFileRange.NO_DELETED_ROWS;
            if (deltaTablePath != null) {
                deletedRowLoader = DeltaFormat.createDeletedRowLoader(file, deltaTablePath, getHadoopConf());
                // The scan drops the deleted rows itself, so no row that it returns is marked.
                constants.put(findReadColumn(DeltaFormat.IS_DELETED_COLUMN), 0L);
            }
            if (deletedRowLoader == null) {
                return null;
            }
            InputFile inputFile = isLocal
                    ? LocalInputFile.of(Path.of(file.pathUri().getPath()))
                    : RemoteObject.createHadoopFile(file, getHadoopConf());
            ranges.add(new ParquetFileRange(
                    inputFile, file.fileSize(), file.start(), file.length(), constants, deletedRowLoader));
        }
        return ranges;
    }

    private Configuration getHadoopConf() {
        return Objects.requireNonNull(hadoopConf).value().value();
    }
}
