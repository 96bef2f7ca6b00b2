package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.connector.SystemTable;
import dev.sheaf.connector.Table;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetField;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.BoundingBox;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** {@code parquet_schema} and {@code parquet_metadata}, under DuckDB's column names. */
final class ParquetMetadataFunctions {
    private static final Type BOUNDING_BOX =
            new Type.Struct(Stream.of("xmin", "xmax", "ymin", "ymax", "zmin", "zmax", "mmin", "mmax")
                    .map(name -> new Field(name, Type.Primitive.DOUBLE))
                    .toList());
    private static final Type ENCODING_STATS = new Type.ListType(new Type.Struct(List.of(
            new Field("page_type", Type.Primitive.VARCHAR),
            new Field("encoding", Type.Primitive.VARCHAR),
            new Field("count", Type.Primitive.INTEGER))));

    /** Indexed by the last three digits of a WKB geometry type code. */
    private static final List<String> GEOMETRY_NAMES = List.of(
            "unknown",
            "point",
            "linestring",
            "polygon",
            "multipoint",
            "multilinestring",
            "multipolygon",
            "geometrycollection");

    /** Indexed by the thousands of a WKB geometry type code. */
    private static final List<String> DIMENSION_SUFFIXES = List.of("", "_z", "_m", "_zm");

    private record SchemaRow(
            ParquetMetadata metadata,
            SchemaElement schemaElement,
            int elementIndex,
            @Nullable Type type) {}

    private record ColumnChunkRow(ParquetMetadata metadata, int rowGroupIndex, ParquetField.PrimitiveField leaf) {
        RowGroup getRowGroup() {
            return metadata.getRowGroup(rowGroupIndex);
        }

        ColumnChunk getColumnChunk() {
            return getRowGroup().columns.get(leaf.chunkIndex());
        }

        ColumnMetaData getColumnMetaData() {
            return getColumnChunk().meta_data;
        }

        Statistics getStatistics() {
            return Objects.requireNonNullElseGet(getColumnMetaData().statistics, Statistics::new);
        }

        List<List<ByteString>> getKeyValueMetadata() {
            return Objects.requireNonNullElse(getColumnMetaData().key_value_metadata, List.<KeyValue>of()).stream()
                    .map(pair -> List.of(
                            ByteString.fromUtf8(pair.key),
                            ByteString.fromUtf8(Objects.requireNonNullElse(pair.value, ""))))
                    .toList();
        }

        @Nullable
        List<@Nullable Double> getBoundingBox() {
            if (!getColumnMetaData().isSetGeospatial_statistics()
                    || !getColumnMetaData().geospatial_statistics.isSetBbox()) {
                return null;
            }
            BoundingBox box = Objects.requireNonNull(getColumnMetaData().geospatial_statistics.bbox);
            return Arrays.<@Nullable Double>asList(
                    box.xmin,
                    box.xmax,
                    box.ymin,
                    box.ymax,
                    box.isSetZmin() ? box.zmin : null,
                    box.isSetZmax() ? box.zmax : null,
                    box.isSetMmin() ? box.mmin : null,
                    box.isSetMmax() ? box.mmax : null);
        }

        @Nullable
        List<ByteString> getGeometryTypes() {
            if (!getColumnMetaData().isSetGeospatial_statistics()
                    || !getColumnMetaData().geospatial_statistics.isSetGeospatial_types()) {
                return null;
            }
            return getColumnMetaData().geospatial_statistics.geospatial_types.stream()
                    .map(code -> ByteString.fromUtf8(formatGeometryType(code)))
                    .toList();
        }

        @Nullable
        List<List<Object>> getEncodingStats() {
            return !getColumnMetaData().isSetEncoding_stats()
                    ? null
                    : getColumnMetaData().encoding_stats.stream()
                            .map(stats -> List.<Object>of(
                                    ByteString.fromUtf8(String.valueOf(stats.page_type)),
                                    ByteString.fromUtf8(formatEncoding(stats.encoding)),
                                    (long) stats.count))
                            .toList();
        }

        @Nullable
        String formatBound(byte @Nullable [] bytes) {
            try (Allocator allocator = MemoryPool.createScratchAllocator()) {
                return leaf.mapping().decodeStatisticsValue(bytes, allocator.region()) instanceof Object value
                        ? ValueFormatter.format(leaf.type(), value)
                        : null;
            }
        }
    }

    private ParquetMetadataFunctions() {}

    static Table createSchemaTable(List<ParquetMetadata> metadataList) {
        List<SchemaRow> rows = new ArrayList<>();
        for (ParquetMetadata metadata : metadataList) {
            addElements(metadata, 0, rows);
        }
        return new SystemTable<>("parquet_schema", rows)
                .addVarcharColumn("file_name", row -> row.metadata.getFile().getName())
                .addVarcharColumn("name", row -> row.schemaElement.name)
                .addVarcharColumn("type", row -> row.schemaElement.type)
                .addVarcharColumn(
                        "type_length",
                        row -> row.schemaElement.isSetType_length() ? row.schemaElement.type_length : null)
                .addVarcharColumn("repetition_type", row -> row.schemaElement.repetition_type)
                .addBigintColumn(
                        "num_children",
                        row -> row.schemaElement.isSetNum_children() ? row.schemaElement.num_children : null)
                .addVarcharColumn("converted_type", row -> row.schemaElement.converted_type)
                .addBigintColumn("scale", row -> row.schemaElement.isSetScale() ? row.schemaElement.scale : null)
                .addBigintColumn(
                        "precision", row -> row.schemaElement.isSetPrecision() ? row.schemaElement.precision : null)
                .addBigintColumn(
                        "field_id", row -> row.schemaElement.isSetField_id() ? row.schemaElement.field_id : null)
                .addVarcharColumn("logical_type", row -> LogicalTypeText.format(row.schemaElement.logicalType))
                .addVarcharColumn("duckdb_type", SchemaRow::type)
                .addBigintColumn("column_id", SchemaRow::elementIndex);
    }

    /** Adds the element at {@code index} and its descendants, and returns the index that follows them. */
    private static int addElements(ParquetMetadata metadata, int index, List<SchemaRow> rows) {
        List<SchemaElement> schema = metadata.getSchema();
        SchemaElement element = schema.get(index);
        int rowIndex = rows.size();
        int endIndex = index + 1;
        for (int child = 0; child < element.num_children; child++) {
            endIndex = addElements(metadata, endIndex, rows);
        }
        Type type = index == 0 ? null : getType(metadata, schema.subList(index, endIndex));
        if (type != null
                && type.layout() == PhysicalType.LIST
                && element.repetition_type != FieldRepetitionType.REPEATED) {
            // The repeated group inside a list or map reports the type of that list or map.
            SchemaRow wrapper = rows.get(rowIndex);
            rows.set(rowIndex, new SchemaRow(metadata, wrapper.schemaElement, wrapper.elementIndex, type));
        }
        rows.add(rowIndex, new SchemaRow(metadata, element, index, type));
        return endIndex;
    }

    /** Null for a group without leaves. */
    private static @Nullable Type getType(ParquetMetadata metadata, List<SchemaElement> subtree) {
        List<SchemaElement> schema = new ArrayList<>(List.of(new SchemaElement("root").setNum_children(1)));
        schema.addAll(subtree);
        List<FileColumn> columns = metadata.getColumnsForSchema(schema);
        return columns.isEmpty() ? null : columns.getFirst().parquetField().type();
    }

    private static List<ParquetField.PrimitiveField> getLeaves(ParquetMetadata metadata) {
        return metadata.getColumns().stream()
                .flatMap(column -> column.parquetField().getLeaves().stream())
                .toList();
    }

    static Table createMetadataTable(List<ParquetMetadata> metadataList) {
        List<ColumnChunkRow> rows = new ArrayList<>();
        for (ParquetMetadata metadata : metadataList) {
            List<ParquetField.PrimitiveField> leaves = getLeaves(metadata);
            IntStream.range(0, metadata.getRowGroupCount())
                    .forEach(rowGroupIndex ->
                            leaves.forEach(leaf -> rows.add(new ColumnChunkRow(metadata, rowGroupIndex, leaf))));
        }
        return new SystemTable<>("parquet_metadata", rows)
                .addVarcharColumn("file_name", row -> row.metadata.getFile().getName())
                .addBigintColumn("row_group_id", ColumnChunkRow::rowGroupIndex)
                .addBigintColumn("row_group_num_rows", row -> row.getRowGroup().num_rows)
                .addBigintColumn(
                        "row_group_num_columns",
                        row -> row.getRowGroup().columns.size())
                .addBigintColumn("row_group_bytes", row -> row.getRowGroup().total_byte_size)
                .addBigintColumn("column_id", row -> row.leaf.chunkIndex())
                .addBigintColumn(
                        "file_offset",
                        row -> row.getRowGroup().isSetFile_offset() ? row.getColumnChunk().file_offset : null)
                .addBigintColumn("num_values", row -> row.getColumnMetaData().num_values)
                .addVarcharColumn("path_in_schema", row -> String.join(", ", row.getColumnMetaData().path_in_schema))
                .addVarcharColumn("type", row -> row.getColumnMetaData().type)
                .addVarcharColumn(
                        "stats_min", row -> row.formatBound(row.getStatistics().getMin()))
                .addVarcharColumn(
                        "stats_max", row -> row.formatBound(row.getStatistics().getMax()))
                .addBigintColumn(
                        "stats_null_count",
                        row -> row.getStatistics().isSetNull_count() ? row.getStatistics().null_count : null)
                .addBigintColumn(
                        "stats_distinct_count",
                        row -> row.getStatistics().isSetDistinct_count() ? row.getStatistics().distinct_count : null)
                .addVarcharColumn(
                        "stats_min_value",
                        row -> row.formatBound(row.getStatistics().getMin_value()))
                .addVarcharColumn(
                        "stats_max_value",
                        row -> row.formatBound(row.getStatistics().getMax_value()))
                .addVarcharColumn("compression", row -> row.getColumnMetaData().codec)
                .addVarcharColumn(
                        "encodings",
                        row -> row.getColumnMetaData().encodings.stream()
                                .map(ParquetMetadataFunctions::formatEncoding)
                                .collect(Collectors.joining(", ")))
                .addBigintColumn(
                        "index_page_offset",
                        row -> row.getColumnMetaData().isSetIndex_page_offset()
                                ? row.getColumnMetaData().index_page_offset
                                : null)
                .addBigintColumn(
                        "dictionary_page_offset",
                        row -> row.getColumnMetaData().isSetDictionary_page_offset()
                                ? row.getColumnMetaData().dictionary_page_offset
                                : null)
                .addBigintColumn("data_page_offset", row -> row.getColumnMetaData().data_page_offset)
                .addBigintColumn("total_compressed_size", row -> row.getColumnMetaData().total_compressed_size)
                .addBigintColumn("total_uncompressed_size", row -> row.getColumnMetaData().total_uncompressed_size)
                .addEncodedColumn(
                        "key_value_metadata",
                        new Type.MapType(Type.Primitive.BLOB, Type.Primitive.BLOB),
                        ColumnChunkRow::getKeyValueMetadata)
                .addBigintColumn(
                        "bloom_filter_offset",
                        row -> row.getColumnMetaData().isSetBloom_filter_offset()
                                ? row.getColumnMetaData().bloom_filter_offset
                                : null)
                .addBigintColumn(
                        "bloom_filter_length",
                        row -> row.getColumnMetaData().isSetBloom_filter_length()
                                ? row.getColumnMetaData().bloom_filter_length
                                : null)
                .addBooleanColumn(
                        "min_is_exact",
                        row -> row.getStatistics().isSetIs_min_value_exact()
                                ? row.getStatistics().is_min_value_exact
                                : null)
                .addBooleanColumn(
                        "max_is_exact",
                        row -> row.getStatistics().isSetIs_max_value_exact()
                                ? row.getStatistics().is_max_value_exact
                                : null)
                .addBigintColumn(
                        "row_group_compressed_bytes",
                        row -> row.getRowGroup().isSetTotal_compressed_size()
                                ? row.getRowGroup().total_compressed_size
                                : null)
                .addEncodedColumn("geo_bbox", BOUNDING_BOX, ColumnChunkRow::getBoundingBox)
                .addEncodedColumn(
                        "geo_types", new Type.ListType(Type.Primitive.VARCHAR), ColumnChunkRow::getGeometryTypes)
                .addEncodedColumn("encoding_stats", ENCODING_STATS, ColumnChunkRow::getEncodingStats)
                .addBigintColumn(
                        "stats_nan_count",
                        row -> row.getStatistics().isSetNan_count() ? row.getStatistics().nan_count : null)
                .addBigintColumn(
                        "column_index_offset",
                        row -> row.getColumnChunk().isSetColumn_index_offset()
                                ? row.getColumnChunk().column_index_offset
                                : null)
                .addBigintColumn(
                        "column_index_length",
                        row -> row.getColumnChunk().isSetColumn_index_length()
                                ? row.getColumnChunk().column_index_length
                                : null)
                .addBigintColumn(
                        "offset_index_offset",
                        row -> row.getColumnChunk().isSetOffset_index_offset()
                                ? row.getColumnChunk().offset_index_offset
                                : null)
                .addBigintColumn(
                        "offset_index_length",
                        row -> row.getColumnChunk().isSetOffset_index_length()
                                ? row.getColumnChunk().offset_index_length
                                : null);
    }

    private static String formatEncoding(@Nullable Encoding encoding) {
        return encoding == null ? "UNKNOWN" : encoding.name();
    }

    private static String formatGeometryType(int code) {
        boolean isKnown = code >= 0 && code % 1000 < GEOMETRY_NAMES.size() && code / 1000 < DIMENSION_SUFFIXES.size();
        return isKnown
                ? GEOMETRY_NAMES.get(code % 1000) + DIMENSION_SUFFIXES.get(code / 1000)
                : GEOMETRY_NAMES.getFirst();
    }
}
