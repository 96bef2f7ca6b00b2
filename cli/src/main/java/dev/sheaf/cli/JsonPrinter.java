package dev.sheaf.cli;

import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prints one JSON object per line, as an array or as JSON Lines. Numbers keep all their digits; NaN and infinities are
 * strings.
 */
final class JsonPrinter implements ResultPrinter {
    private final List<Field> fields;
    private final JsonGenerator generator;
    private final boolean isJsonLines;

    JsonPrinter(List<Field> fields, boolean isJsonLines, Writer writer) throws IOException {
        this.isJsonLines = isJsonLines;
        this.fields = fields;
        generator = new JsonFactoryBuilder()
                .rootValueSeparator(isJsonLines ? "" : ",\n")
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .build()
                .createGenerator(writer);
        generator.writeRaw(isJsonLines ? "" : "[");
    }

    @Override
    public void printRow(List<@Nullable String> values) throws IOException {
        generator.writeStartObject();
        for (int c = 0; c < values.size(); c++) {
            String value = values.get(c);
            Type type = fields.get(c).type();
            generator.writeFieldName(fields.get(c).name());
            if (value == null) {
                generator.writeNull();
            } else if (type == Type.Primitive.BOOLEAN) {
                generator.writeBoolean(Boolean.parseBoolean(value));
            } else if (type == Type.Primitive.JSON) {
                // In valid JSON, a line break can only be whitespace between tokens.
                generator.writeRawValue(value.replace('\n', ' ').replace('\r', ' '));
            } else if (NumericTypes.isNumeric(type) && Character.isDigit(value.charAt(value.length() - 1))) {
                generator.writeNumber(value);
            } else {
                generator.writeString(value);
            }
        }
        generator.writeEndObject();
        generator.writeRaw(isJsonLines ? "\n" : "");
    }

    @Override
    public void finish() throws IOException {
        generator.writeRaw(isJsonLines ? "" : "]\n");
        generator.close();
    }
}
