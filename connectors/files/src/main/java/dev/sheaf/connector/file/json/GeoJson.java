package dev.sheaf.connector.file.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.file.text.TextFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a {@code FeatureCollection} (RFC 7946) as one row for each feature, with a column for each property. */
final class GeoJson {
    private GeoJson() {}

    static boolean hasExtension(TextFile file) {
        return file.inputFile().getName().toLowerCase(Locale.ROOT).matches("(?s).*\\.geojsonl?(\\.gz|\\.zst)?");
    }

    /**
     * Returns the offset after the opening bracket of the top-level {@code features}, or 0 if there is none.
     *
     * @param prefix the start of a file, with one character for each byte
     */
    static long findFeaturesOffset(String prefix) {
        try (JsonParser parser = new JsonFactory().createParser(prefix.getBytes(StandardCharsets.ISO_8859_1))) {
            for (JsonToken token = parser.nextToken();
                    token != null && parser.nextToken() == JsonToken.FIELD_NAME;
                    parser.skipChildren()) {
                token = parser.nextToken();
                if (token == JsonToken.START_ARRAY && parser.currentName().equals("features")) {
                    return parser.currentTokenLocation().getByteOffset() + 1;
                }
            }
            return 0;
        } catch (IOException invalidOrIncomplete) {
            // The reader of records reports any syntax error, with its position.
            return 0;
        }
    }

    /**
     * Returns the feature schema with {@code geometry} as raw JSON, as its nesting depth depends on the geometry type.
     */
    static JsonSchema.StructSchema keepGeometryAsJson(JsonSchema.StructSchema features) {
        return new JsonSchema.StructSchema(
                features.keys(),
                features.names(),
                IntStream.range(0, features.keys().size())
                        .mapToObj(index -> features.keys().get(index).equals("geometry")
                                ? JsonSchema.RAW
                                : features.values().get(index))
                        .toList(),
                features.rejectsUnknownKeys());
    }

    /** Returns each column's path of member indexes: the geometry, any other members but the type, and the properties. */
    static List<List<Integer>> listColumnPaths(JsonSchema.StructSchema features) {
        List<List<Integer>> paths = new ArrayList<>();
        List<List<Integer>> propertyPaths = new ArrayList<>();
        for (int index = 0; index < features.keys().size(); index++) {
            String key = features.keys().get(index);
            if (key.equals("properties")
                    && features.values().get(index) instanceof JsonSchema.StructSchema properties) {
                for (int property = 0; property < properties.keys().size(); property++) {
                    propertyPaths.add(List.of(index, property));
                }
            } else if (!key.equals("type") || features.keys().size() == 1) {
                paths.add(key.equals("geometry") ? 0 : paths.size(), List.of(index));
            }
        }
        paths.addAll(propertyPaths);
        return paths;
    }

    static boolean hasFeatureKeys(JsonSchemaInferrer sample) {
        return !sample.findKey("geometry").isEmpty()
                && !sample.findKey("properties").isEmpty();
    }

    /** Returns the members of a feature that supply {@code columns}. Those that are not members themselves go into a last one, {@code properties}. */
    static List<Field> nestProperties(List<Field> columns, JsonSchemaInferrer sample) {
        Map<Boolean, List<Field>> byIsProperty = columns.stream()
                .collect(Collectors.partitioningBy(
                        column -> sample.findKey(column.name()).isEmpty()
                                || column.foldedName().equals("type")));
        List<Field> properties = byIsProperty.getOrDefault(true, List.of());
        if (properties.isEmpty() || new Type.Struct(columns).indexOf("properties") >= 0) {
            return columns;
        }
        return Stream.concat(
                        byIsProperty.getOrDefault(false, List.of()).stream(),
                        Stream.of(new Field("properties", new Type.Struct(properties))))
                .toList();
    }

    /** Returns the path of each of {@code columns} in {@code members}, a result of {@link #nestProperties}. */
    static List<List<Integer>> findColumnPaths(List<Field> columns, List<Field> members) {
        List<Field> properties = ((Type.Struct) members.getLast().type()).fields();
        return columns.stream()
                .map(column -> members.contains(column)
                        ? List.of(members.indexOf(column))
                        : List.of(members.size() - 1, properties.indexOf(column)))
                .toList();
    }
}
