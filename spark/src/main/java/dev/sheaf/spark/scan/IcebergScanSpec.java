package dev.sheaf.spark.scan;

import static dev.sheaf.spark.shim.Reflection.call;
import static dev.sheaf.spark.shim.Reflection.callNullable;
import static dev.sheaf.spark.shim.Reflection.callStatic;

import dev.sheaf.connector.Table;
import dev.sheaf.filesystem.InputFile;
import dev.sheaf.filesystem.local.LocalInputFile;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.execution.NodeMetrics;
import dev.sheaf.spark.execution.TaskScanSpec;
import dev.sheaf.spark.scan.ParquetTableBuilder.ParquetFileRange;
import dev.sheaf.spark.shim.Reflection;
import dev.sheaf.spark.shim.SparkShim;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.Partition;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Describes how a task reads the files that Iceberg has planned. Iceberg's own code opens them, gives their partition
 * values and loads their position deletes.
 *
 * @param fieldIds of {@code getColumns}
 */
@SuppressWarnings("serial") // The lists are serializable.
public record IcebergScanSpec(List<Attribute> getColumns, List<Integer> fieldIds, StoredColumns storedColumns)
        implements TaskScanSpec {
    private static final String PACKAGE = "org.apache.iceberg.";

    // The reserved field IDs of the Iceberg specification.
    private static final int MIN_METADATA_ID = Integer.MAX_VALUE - 200;
    private static final int FILE_PATH_ID = Integer.MAX_VALUE - 1;
    private static final int ROW_POSITION_ID = Integer.MAX_VALUE - 2;
    private static final int SPEC_ID = Integer.MAX_VALUE - 4;

    public static boolean isIceberg(Scan scan) {
        return scan.getClass().getName().equals(PACKAGE + "spark.source.SparkBatchQueryScan");
    }

    /** @throws FallbackException if Spark must run {@code scan} */
    public static IcebergScanSpec create(Scan scan, List<Attribute> columns) {
        StructType schema = new StructType(columns.stream()
                .map(column -> new StructField(column.name(), column.dataType(), true, column.metadata()))
                .toArray(StructField[]::new));
        StructType withIds = (StructType) addFieldIds(schema, call(call(scan, "projection"), "asStruct"));
        List<Integer> fieldIds =
                Stream.of(withIds.fields()).map(ParquetUtils::getFieldId).toList();
        FallbackException.throwIf(
                fieldIds.stream()
                        .anyMatch(id -> id >= MIN_METADATA_ID
                                && !Set.of(FILE_PATH_ID, ROW_POSITION_ID, SPEC_ID)
                                        .contains(id)),
                "Iceberg metadata columns other than _file, _pos and _spec_id");
        List<Integer> storedIndexes = IntStream.range(0, columns.size())
                .filter(index -> fieldIds.get(index) < MIN_METADATA_ID)
                .boxed()
                .toList();
        StructType stored = new StructType(
                storedIndexes.stream().map(index -> withIds.fields()[index]).toArray(StructField[]::new));
        return new IcebergScanSpec(columns, fieldIds, new StoredColumns(storedIndexes, stored, stored, true, true));
    }

    private static DataType addFieldIds(DataType type, Object icebergType) {
        String typeName = call(icebergType, "typeId").toString();
        FallbackException.throwIf(Set.of("UUID", "VARIANT").contains(typeName), "the Iceberg type " + typeName);
        return switch (type) {
            case StructType struct ->
                new StructType(Stream.of(struct.fields())
                        .map(field -> addFieldId(field, call(icebergType, "field", field.name())))
                        .toArray(StructField[]::new));
            case ArrayType array ->
                new ArrayType(addFieldIds(array.elementType(), call(icebergType, "elementType")), array.containsNull());
            case MapType map ->
                new MapType(
                        addFieldIds(map.keyType(), call(icebergType, "keyType")),
                        addFieldIds(map.valueType(), call(icebergType, "valueType")),
                        map.valueContainsNull());
            default -> type;
        };
    }

    private static StructField addFieldId(StructField field, Object icebergField) {
        FallbackException.throwIf(callNullable(icebergField, "initialDefault") != null, "columns with default values");
        return new StructField(
                field.name(),
                addFieldIds(field.dataType(), call(icebergField, "type")),
                field.nullable(),
                new MetadataBuilder()
                        .putLong(ParquetUtils.FIELD_ID_METADATA_KEY(), (Integer) call(icebergField, "fieldId"))
                        .build());
    }

    private static Collection<?> listTasks(InputPartition partition) {
        return (Collection<?>) call(call(partition, "taskGroup"), "tasks");
    }

    @Override
    public int getFileCount(Partition partition) {
        return SparkShim.getInputPartitions(partition).stream()
                .mapToInt(inputPartition -> listTasks(inputPartition).size())
                .sum();
    }

    @Override
    public @Nullable Table createTable(Partition partition, NodeMetrics metrics) {
        return ParquetTableBuilder.build(
                getColumns, storedColumns, fieldIds.indexOf(ROW_POSITION_ID), true, () -> listRanges(partition));
    }

    private @Nullable List<ParquetFileRange> listRanges(Partition partition) {
        List<ParquetFileRange> ranges = new ArrayList<>();
        for (InputPartition inputPartition : SparkShim.getInputPartitions(partition)) {
            Object fileIo = call(inputPartition, "io");
            for (Object task : listTasks(inputPartition)) {
                if (!isSupported(task)) {
                    return null;
                }
                Object file = call(task, "file");
                List<?> deleteFiles = (List<?>) call(task, "deletes");
                ranges.add(new ParquetFileRange(
                        openFile(fileIo, file),
                        (Long) call(file, "fileSizeInBytes"),
                        (Long) call(task, "start"),
                        (Long) call(task, "length"),
                        getConstants(task),
                        deleteFiles.isEmpty()
                                ? ParquetFileRange.NO_DELETED_ROWS
                                : () -> loadDeletedRows(fileIo, file, deleteFiles)));
            }
        }
        return ranges;
    }

    /** A data task has the rows of a metadata table. */
    private static boolean isSupported(Object task) {
        return !(Boolean) call(task, "isDataTask")
                && call(call(task, "file"), "format").toString().equals("PARQUET")
                && Stream.concat(Stream.of(call(task, "file")), ((List<?>) call(task, "deletes")).stream())
                        .allMatch(file -> callNullable(file, "keyMetadata") == null
                                && !call(file, "content").toString().equals("EQUALITY_DELETES"));
    }

    private Map<Integer, @Nullable Object> getConstants(Object task) {
        BiFunction<Object, @Nullable Object, @Nullable Object> toCatalystValue = (type, value) ->
                value == null ? null : callStatic(PACKAGE + "spark.SparkUtil", "internalToSpark", type, value);
        Map<?, ?> valuesById =
                (Map<?, ?>) callStatic(PACKAGE + "util.PartitionUtil", "constantsMap", task, toCatalystValue);
        Map<Integer, @Nullable Object> constants = new HashMap<>();
        for (int index = 0; index < fieldIds.size(); index++) {
            if (valuesById.containsKey(fieldIds.get(index))) {
                constants.put(
                        index,
                        SparkTypeConverter.convertValue(
                                valuesById.get(fieldIds.get(index)),
                                SparkTypeConverter.of(getColumns.get(index).dataType())));
            }
        }
        return constants;
    }

    private static Object createIcebergInputFile(Object fileIo, Object file) {
        return call(fileIo, "newInputFile", call(file, "location"), call(file, "fileSizeInBytes"));
    }

    /** Iceberg never replaces a data file, so its location identifies its content. */
    private static InputFile openFile(Object fileIo, Object file) {
        Object inputFile = createIcebergInputFile(fileIo, file);
        Path path = new Path((String) call(file, "location"));
        if (inputFile.getClass().getName().equals(PACKAGE + "hadoop.HadoopInputFile")
                && call(inputFile, "getFileSystem").getClass() == LocalFileSystem.class) {
            return LocalInputFile.of(java.nio.file.Path.of(path.toUri().getPath()));
        }
        return RemoteObject.createInputFile(path.toUri(), (Long) call(file, "fileSizeInBytes"), 0, (offset, _) -> {
            InputStream stream = (InputStream) call(inputFile, "newStream");
            try {
                callNullable(stream, "seek", offset);
                return stream;
            } catch (RuntimeException e) {
                IOUtils.closeQuietly(stream);
                throw e;
            }
        });
    }

    private static long[] loadDeletedRows(Object fileIo, Object file, List<?> deleteFiles) {
        Function<Object, Object> opener = deleteFile -> createIcebergInputFile(fileIo, deleteFile);
        Object loader = Reflection.construct(PACKAGE + "data.BaseDeleteLoader", Function.class, opener);
        LongStream.Builder positions = LongStream.builder();
        callNullable(call(loader, "loadPositionDeletes", deleteFiles, call(file, "location")), "forEach", (LongConsumer)
                positions);
        return positions.build().toArray();
    }
}
