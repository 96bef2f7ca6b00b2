package dev.sheaf.cli;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints a GitHub Flavored Markdown table. Markup characters in values are escaped. */
final class MarkdownPrinter implements ResultPrinter {
    private final Writer writer;

    MarkdownPrinter(List<Field> fields, Writer writer) throws IOException {
        this.writer = writer;
        printRow(fields.stream().<@Nullable String>map(Field::name).toList());
        writer.write(fields.stream()
                .map(field -> NumericTypes.isNumeric(field.type()) ? "--:" : "---")
                .collect(Collectors.joining("|", "|", "|\n")));
    }

    @Override
    public void printRow(List<@Nullable String> values) throws IOException {
        for (String value : values) {
            writer.write("| "
                    + (value == null
                            ? "NULL"
                            : OutputTarget.escapeControlCharacters(value).replaceAll("[\\\\|`*_\\[\\]<>&~$]", "\\\\$0"))
                    + " ");
        }
        writer.write("|\n");
    }
}
