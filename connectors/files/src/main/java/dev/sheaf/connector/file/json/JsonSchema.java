package dev.sheaf.connector.file.json;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.file.text.FieldParser;
import java.util.List;
import java.util.stream.IntStream;

/** The schema of the values at one path in the records. */
sealed interface JsonSchema {
    /** Any value, as raw JSON text. */
    JsonSchema RAW = new ScalarSchema(FieldParser.JSON, JsonTokenKind.ANY);

    Type getType();

    /** The tokens that a scalar accepts. */
    enum JsonTokenKind {
        /** Only null. */
        NONE,
        UNQUOTED,
        STRING,
        /** A string or an unquoted token, as when the type was specified. */
        SCALAR,
        ANY
    }

    record ScalarSchema(FieldParser fieldParser, JsonTokenKind token) implements JsonSchema {
        @Override
        public Type getType() {
            return fieldParser.type();
        }
    }

    record ArraySchema(JsonSchema element) implements JsonSchema {
        @Override
        public Type getType() {
            return new Type.ListType(element.getType());
        }
    }

    /**
     * @param names the field name for each key
     * @param rejectsUnknownKeys whether an unlisted key is a schema mismatch. If false, it is skipped.
     */
    record StructSchema(List<String> keys, List<String> names, List<JsonSchema> values, boolean rejectsUnknownKeys)
            implements JsonSchema {
        @Override
        public Type.Struct getType() {
            return new Type.Struct(Field.withDistinctNames(IntStream.range(0, keys.size())
                    .mapToObj(k -> new Field(
                            names.get(k).isEmpty() ? "column" + k : names.get(k),
                            values.get(k).getType()))
                    .toList()));
        }
    }

    /** An object whose keys are data. */
    record MapSchema(FieldParser key, JsonSchema value) implements JsonSchema {
        @Override
        public Type getType() {
            return new Type.MapType(key.type(), value.getType());
        }
    }
}
