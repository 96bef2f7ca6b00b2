package dev.sheaf.spark.scan;

import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.shim.SparkShim;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.Partition;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The output of a Spark file scan: the columns that the format's reader gives, then the partition columns, then the
 * constant fields of {@code _metadata}.
 *
 * @param metadataExtractors compute those fields, by name
 */
@SuppressWarnings("serial") // The list and Scala's functions are serializable.
public record FileColumns(
        List<Attribute> output,
        int readColumnCount,
        int partitionColumnCount,
        scala.collection.immutable.Map<String, Function1<PartitionedFile, Object>> metadataExtractors)
        implements Serializable {
    /** The metadata fields that replace {@code input_file_name} and the two functions like it. */
    public static final String INPUT_FILE_NAME = "_sheaf_input_file_name";

    public static final String INPUT_FILE_BLOCK_START = "_sheaf_input_file_block_start";
    public static final String INPUT_FILE_BLOCK_LENGTH = "_sheaf_input_file_block_length";

    /** The files of a partition of a V1 or a V2 scan. */
    public static List<PartitionedFile> listFiles(Partition partition) {
        return (partition instanceof FilePartition ? List.of(partition) : SparkShim.getInputPartitions(partition))
                .stream()
                        .flatMap(files -> Stream.of(((FilePartition) files).files()))
                        .toList();
    }

    /** Spark's reader takes a metadata field that has no extractor from the file's own values. */
    Partition addInputFileValues(Partition partition) {
        return partition instanceof FilePartition files
                        && output.stream().anyMatch(column -> column.name().equals(INPUT_FILE_NAME))
                ? new FilePartition(
                        files.index(),
                        Stream.of(files.files())
                                .map(FileColumns::addInputFileValues)
                                .toArray(PartitionedFile[]::new))
                : partition;
    }

    private static PartitionedFile addInputFileValues(PartitionedFile file) {
        Map<String, Object> values =
                new HashMap<>(CollectionConverters.asJava(file.otherConstantMetadataColumnValues()));
        values.put(INPUT_FILE_NAME, file.urlEncodedPath());
        values.put(INPUT_FILE_BLOCK_START, file.start());
        values.put(INPUT_FILE_BLOCK_LENGTH, file.length());
        return file.copy(
                file.partitionValues(),
                file.filePath(),
                file.start(),
                file.length(),
                file.locations(),
                file.modificationTime(),
                file.fileSize(),
                ScalaConverters.toScalaMap(values));
    }

    /** The values of the partition and metadata columns in {@code file}, by column index. */
    Map<Integer, @Nullable Object> getConstants(PartitionedFile file) {
        Map<Integer, @Nullable Object> constants = new HashMap<>();
        for (int index = readColumnCount; index < output.size(); index++) {
            DataType type = output.get(index).dataType();
            int partitionIndex = index - readColumnCount;
            Object value = partitionIndex >= partitionColumnCount
                    ? getMetadataValue(file, output.get(index).name())
                    : file.partitionValues().isNullAt(partitionIndex)
                            ? null
                            : file.partitionValues().get(partitionIndex, type);
            constants.put(index, SparkTypeConverter.convertValue(value, SparkTypeConverter.of(type)));
        }
        return constants;
    }

    private @Nullable Object getMetadataValue(PartitionedFile file, String name) {
        Object value = metadataExtractors.contains(name)
                ? metadataExtractors.apply(name).apply(file)
                : addInputFileValues(file).otherConstantMetadataColumnValues().getOrElse(name, () -> null);
        return value instanceof Literal literal ? literal.value() : CatalystTypeConverters.convertToCatalyst(value);
    }
}
