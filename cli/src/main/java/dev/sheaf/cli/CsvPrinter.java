package dev.sheaf.cli;

import dev.sheaf.columnar.type.Field;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** RFC 4180 with a header and line feeds. A null is an empty field, and an empty string is {@code ""}. */
final class CsvPrinter implements ResultPrinter {
    private final Writer writer;
    private final StringBuilder line = new StringBuilder();

    CsvPrinter(List<Field> fields, Writer writer) throws IOException {
        this.writer = writer;
        printRow(fields.stream().<@Nullable String>map(Field::name).toList());
    }

    @Override
    public void printRow(List<@Nullable String> values) throws IOException {
        line.setLength(0);
        for (int c = 0; c < values.size(); c++) {
            String value = values.get(c);
            if (c > 0) {
                line.append(',');
            }
            if (value != null) {
                line.append(needsQuotes(value) ? '"' + value.replace("\"", "\"\"") + '"' : value);
            }
        }
        writer.append(line.append('\n'));
    }

    private static boolean needsQuotes(String value) {
        for (int i = 0; i < value.length(); i++) {
            char character = value.charAt(i);
            if (character == ',' || character == '"' || character == '\r' || character == '\n') {
                return true;
            }
        }
        return value.isEmpty();
    }
}
