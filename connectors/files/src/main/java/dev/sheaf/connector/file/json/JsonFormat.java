package dev.sheaf.connector.file.json;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.CopyRequest;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.FileFormat;
import dev.sheaf.connector.file.FileFormats;
import dev.sheaf.connector.file.FormatReader;
import dev.sheaf.connector.file.FormatWriter;
import dev.sheaf.connector.file.ReadRequest;
import java.util.List;

/** JSON arrays, newline-delimited JSON and GeoJSON. */
public final class JsonFormat implements FileFormat {
    private static final JsonFormat RAW_RECORDS = new JsonFormat(true);

    private final boolean readsRawRecords;

    public JsonFormat() {
        this(false);
    }

    private JsonFormat(boolean readsRawRecords) {
        this.readsRawRecords = readsRawRecords;
    }

    @Override
    public FileFormat getVariant(String functionName) {
        return functionName.contains("_objects") ? RAW_RECORDS : this;
    }

    @Override
    public String getName() {
        return "json";
    }

    @Override
    public List<String> getExtensions() {
        return List.of("json", "jsonl", "ndjson", "geojson", "geojsonl");
    }

    @Override
    public List<String> getFunctionNames() {
        return List.of(
                "read_json",
                "read_json_auto",
                "read_ndjson",
                "read_ndjson_auto",
                "read_json_objects",
                "read_json_objects_auto",
                "read_ndjson_objects");
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public boolean matchesSignature(String header) {
        return header.matches("(?s)(\u00EF\u00BB\u00BF)?\\s*[\\[{].*");
    }

    @Override
    public FormatReader openReader(ReadRequest request) {
        return new JsonFormatReader(request, readsRawRecords);
    }

    @Override
    public FormatWriter<?> createWriter(
            List<Field> fields, List<CopyRequest.SortField> sortOrder, String path, FormatOptions options) {
        String format = options.getString("format").orElse(path);
        String extension = FileFormats.getExtension(format);
        return extension.startsWith("geojson")
                ? new GeoJsonWriter(fields, extension, path, options)
                : new JsonWriter(fields, path, options);
    }
}
