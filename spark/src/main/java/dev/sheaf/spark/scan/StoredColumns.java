package dev.sheaf.spark.scan;

import dev.sheaf.connector.file.lakehouse.ColumnMapper;
import dev.sheaf.connector.file.lakehouse.FilePartition;
import dev.sheaf.connector.file.lakehouse.MappedField;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.parquet.metadata.ValueReadOptions;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ParquetColumnProjector;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a scan that are read from Parquet files, and how a file identifies them.
 *
 * @param indexes their indexes in the scan's output
 * @param physicalSchema has the shape of {@code schema}, with the names and field IDs that the files use
 * @param matchesIds whether fields are matched by ID instead of by physical name
 */
@SuppressWarnings("serial") // The list is serializable.
public record StoredColumns(
        List<Integer> indexes, StructType schema, StructType physicalSchema, boolean matchesIds, boolean caseSensitive)
        implements Serializable {
    /** The columns that have one value in a file, whatever the file stores. */
    private record ConstantColumns(List<String> names) implements FilePartition {
        @Override
        public boolean hasValue(MappedField column) {
            return names.contains(column.name());
        }

        @Override
        public @Nullable Object getValue(MappedField column, ZoneId zone) {
            throw new UnsupportedOperationException("the split has the value of " + column.name());
        }
    }

    /** @throws FallbackException if only some fields have IDs */
    public void checkSupported() {
        FallbackException.throwIf(
                matchesIds
                        && physicalSchema.existsRecursively(type -> type instanceof StructType struct
                                && !Stream.of(struct.fields()).allMatch(ParquetUtils::hasFieldId)),
                "only some columns have field IDs");
    }

    /**
     * Returns the file with its columns under the scan's names, or null if Spark must read it.
     *
     * @param constantNames the columns to hide
     */
    @Nullable
    ParquetMetadata resolve(ParquetMetadata file, List<String> constantNames) {
        if (!matchesIds && DataType.equalsIgnoreNullability(schema, physicalSchema)) {
            return ParquetColumnProjector.project(file, schema, caseSensitive);
        }
        if ((matchesIds && !ColumnMapper.hasFieldIds(file))
                || schema.existsRecursively(type -> type instanceof VariantType)) {
            return null;
        }
        ParquetMetadata renamed = new ColumnMapper(
                        mapChildren(schema, physicalSchema), ValueReadOptions.Utf8Policy.UNCHECKED)
                .apply(file, matchesIds ? file.getSchema() : null, new ConstantColumns(constantNames));
        return ParquetColumnProjector.project(renamed, schema, caseSensitive);
    }

    private List<MappedField> mapChildren(DataType type, DataType physicalType) {
        return switch (type) {
            case StructType struct ->
                IntStream.range(0, struct.size())
                        .mapToObj(
                                index -> mapMember(struct.fields()[index], ((StructType) physicalType).fields()[index]))
                        .toList();
            case ArrayType array -> List.of(mapElement(array.elementType(), ((ArrayType) physicalType).elementType()));
            case MapType map ->
                List.of(
                        mapElement(map.keyType(), ((MapType) physicalType).keyType()),
                        mapElement(map.valueType(), ((MapType) physicalType).valueType()));
            default -> List.of();
        };
    }

    /** A field that is matched by ID gets a physical name that no stored field has. */
    private MappedField mapMember(StructField field, StructField physical) {
        int id = matchesIds ? ParquetUtils.getFieldId(physical) : MappedField.NO_ID;
        return mapField(
                field.name(), matchesIds ? "\1" + id : physical.name(), id, field.dataType(), physical.dataType());
    }

    private MappedField mapElement(DataType type, DataType physicalType) {
        return mapField("", "", MappedField.NO_ID, type, physicalType);
    }

    private MappedField mapField(String name, String physicalName, int id, DataType type, DataType physicalType) {
        return new MappedField(
                name, physicalName, id, SparkTypeConverter.of(type), false, mapChildren(type, physicalType), null);
    }
}
