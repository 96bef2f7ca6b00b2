package dev.sheaf.connector.file.arrow;

import dev.sheaf.columnar.logging.Slf4jFallback;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.CopyRequest;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.FileFormat;
import dev.sheaf.connector.file.FormatReader;
import dev.sheaf.connector.file.FormatWriter;
import dev.sheaf.connector.file.ReadRequest;
import java.util.List;

/** Arrow IPC files and streams. */
public final class ArrowFormat implements FileFormat {
    @Override
    public String getName() {
        return "arrow";
    }

    @Override
    public List<String> getExtensions() {
        return List.of("arrow", "arrows", "feather", "ipc");
    }

    @Override
    public List<String> getFunctionNames() {
        return List.of("read_arrow");
    }

    @Override
    public boolean matchesSignature(String header) {
        // A stream starts with a continuation marker.
        return header.startsWith("ARROW1") || header.startsWith("\u00FF\u00FF\u00FF\u00FF");
    }

    @Override
    public FormatReader openReader(ReadRequest request) {
        Slf4jFallback.selectIfNoProvider();
        return new ArrowFormatReader(request);
    }

    @Override
    public FormatWriter<?> createWriter(
            List<Field> fields, List<CopyRequest.SortField> sortOrder, String path, FormatOptions options) {
        return new ArrowIpcWriter(fields, path);
    }
}
