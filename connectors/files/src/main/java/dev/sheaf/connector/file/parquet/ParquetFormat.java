package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.CopyRequest;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.FileFormat;
import dev.sheaf.connector.file.FormatReader;
import dev.sheaf.connector.file.FormatWriter;
import dev.sheaf.connector.file.ReadRequest;
import dev.sheaf.connector.file.text.TuningOptions;
import dev.sheaf.connector.file.writer.FieldIdParser;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Apache Parquet. A footer is read again only if its file has changed. */
public final class ParquetFormat implements FileFormat {
    private final ParquetMetadataCache metadataCache = new ParquetMetadataCache();

    @Override
    public String getName() {
        return "parquet";
    }

    @Override
    public List<String> getExtensions() {
        return List.of("parquet", "pq", "parq");
    }

    @Override
    public List<String> getFunctionNames() {
        return List.of("read_parquet", "parquet_scan");
    }

    @Override
    public boolean matchesSignature(String header) {
        return header.startsWith("PAR1") || header.startsWith("PARE");
    }

    @Override
    public @Nullable Function<ReadRequest, Table> findMetadataFunction(String name) {
        return switch (name) {
            case "parquet_schema" ->
                request -> ParquetMetadataFunctions.createSchemaTable(
                        ParquetFormatReader.readMetadata(request, metadataCache));
            case "parquet_metadata" ->
                request -> ParquetMetadataFunctions.createMetadataTable(
                        ParquetFormatReader.readMetadata(request, metadataCache));
            default -> null;
        };
    }

    @Override
    public FormatReader openReader(ReadRequest request) {
        return ParquetFormatReader.open(request, metadataCache);
    }

    @Override
    public FormatWriter<?> createWriter(
            List<Field> fields, List<CopyRequest.SortField> sortOrder, String path, FormatOptions options) {
        TuningOptions.acceptParquetWriterOptions(options);
        ParquetWriter writer = new ParquetWriter(fields, sortOrder, options);
        Object fieldIds = options.asMap().get("field_ids");
        // The getters register the name. They flatten nested maps, so the value is taken as it is.
        var _ = fieldIds instanceof Map ? options.getMap("field_ids") : options.getString("field_ids");
        return fieldIds == null ? writer : writer.withFieldIds(FieldIdParser.parseFieldIds(fieldIds, fields));
    }
}
