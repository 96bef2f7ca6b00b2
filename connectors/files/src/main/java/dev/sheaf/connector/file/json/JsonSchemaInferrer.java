package dev.sheaf.connector.file.json;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.file.text.ColumnTypeInferrer;
import dev.sheaf.connector.file.text.FieldParser;
import dev.sheaf.connector.file.text.FieldSlices;
import dev.sheaf.connector.file.text.TypeCandidates;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Infers the {@link JsonSchema} of the values at one path in the records. Not thread-safe. */
final class JsonSchemaInferrer {
    /** A nested object with more distinct keys than this, over all records, is a map. */
    private static final int MAX_STRUCT_FIELD_COUNT = 200;

    private static final int MAX_COLUMN_COUNT = 10_000;
    private static final int MAX_PENDING_COUNT = 64;

    private final TypeCandidates typeCandidates;
    private final ScalarBuffer unquotedValues;
    private final ScalarBuffer strings;
    private final Map<String, JsonSchemaInferrer> members = new LinkedHashMap<>();
    private @Nullable JsonSchemaInferrer elements;

    /** The merged values of all keys, once the key count exceeds the limit. */
    private @Nullable JsonSchemaInferrer mapValues;

    private boolean hasObjects;

    /** Orders members by their first occurrence, regardless of which thread read it. */
    private long firstOffset = Long.MAX_VALUE;

    /** Buffers text slices, so that candidate parsers run on many values at once. */
    private static final class ScalarBuffer {
        final ColumnTypeInferrer inferrer;
        boolean seen;
        long slicesAddress;
        int count;

        ScalarBuffer(List<FieldParser> fieldParsers) {
            inferrer = new ColumnTypeInferrer(fieldParsers);
        }

        int allocateRow(ArenaAllocator scratch) {
            if (count == MAX_PENDING_COUNT) {
                flush(scratch);
            }
            slicesAddress =
                    count == 0 ? scratch.allocate((long) FieldSlices.ENTRY_BYTES * MAX_PENDING_COUNT) : slicesAddress;
            seen = true;
            return count++;
        }

        void flush(ArenaAllocator scratch) {
            if (count > 0) {
                inferrer.add(new FieldSlices(slicesAddress, 0), count, scratch);
            }
            count = 0;
        }

        void add(ScalarBuffer other) {
            inferrer.add(other.inferrer);
            seen |= other.seen;
        }
    }

    JsonSchemaInferrer(TypeCandidates typeCandidates) {
        this.typeCandidates = typeCandidates;
        unquotedValues = new ScalarBuffer(typeCandidates.getUnquotedCandidates());
        strings = new ScalarBuffer(typeCandidates.getStringCandidates());
    }

    /**
     * Consumes the next value. Call {@link #flush} before the block or {@code scratch} is released.
     *
     * @param blockOffset the position of the block in the concatenation of all files
     */
    void add(JsonCursor cursor, long blockOffset, int depth, ArenaAllocator scratch) {
        int next = cursor.peek();
        firstOffset = Math.min(
                firstOffset,
                blockOffset + cursor.getPosition() - cursor.getBlock().from());
        if (next == '{') {
            hasObjects = true;
            long keySliceAddress = scratch.allocatePacked(FieldSlices.ENTRY_BYTES);
            for (boolean hasNext = cursor.enterContainer('}', depth); hasNext; hasNext = cursor.hasNextItem('}')) {
                cursor.readKey(keySliceAddress, 0, scratch);
                getOrCreateMember(FieldSlices.getString(keySliceAddress, 0), depth, scratch)
                        .add(cursor, blockOffset, depth + 1, scratch);
            }
        } else if (next == '[') {
            JsonSchemaInferrer child = getOrCreateElements();
            for (boolean hasNext = cursor.enterContainer(']', depth); hasNext; hasNext = cursor.hasNextItem(']')) {
                child.add(cursor, blockOffset, depth + 1, scratch);
            }
        } else if (next == '"') {
            int row = strings.allocateRow(scratch);
            cursor.readString(strings.slicesAddress, row, scratch);
        } else if (!cursor.acceptNull()) {
            int row = unquotedValues.allocateRow(scratch);
            cursor.readUnquoted(unquotedValues.slicesAddress, row);
        }
    }

    private JsonSchemaInferrer getOrCreateElements() {
        elements = elements != null ? elements : new JsonSchemaInferrer(typeCandidates);
        return elements;
    }

    private JsonSchemaInferrer getOrCreateMember(String key, int depth, ArenaAllocator scratch) {
        if (mapValues == null
                && members.size() == (depth == 0 ? MAX_COLUMN_COUNT : MAX_STRUCT_FIELD_COUNT)
                && !members.containsKey(key)) {
            convertToMap(depth, scratch);
        }
        return mapValues != null
                ? mapValues
                : members.computeIfAbsent(key, _ -> new JsonSchemaInferrer(typeCandidates));
    }

    private JsonSchemaInferrer convertToMap(int depth, ArenaAllocator scratch) {
        flush(scratch);
        JsonSchemaInferrer child = mapValues != null ? mapValues : new JsonSchemaInferrer(typeCandidates);
        members.values().forEach(member -> child.merge(member, depth + 1, scratch));
        members.clear();
        mapValues = child;
        return child;
    }

    void flush(ArenaAllocator scratch) {
        unquotedValues.flush(scratch);
        strings.flush(scratch);
        Stream.concat(
                        members.values().stream(),
                        Stream.of(Optional.ofNullable(elements), Optional.ofNullable(mapValues))
                                .flatMap(Optional::stream))
                .forEach(child -> child.flush(scratch));
    }

    /** Merges the state of {@code other}, which must be flushed. */
    void merge(JsonSchemaInferrer other, int depth, ArenaAllocator scratch) {
        unquotedValues.add(other.unquotedValues);
        strings.add(other.strings);
        hasObjects |= other.hasObjects;
        firstOffset = Math.min(firstOffset, other.firstOffset);
        other.members.forEach(
                (key, member) -> getOrCreateMember(key, depth, scratch).merge(member, depth + 1, scratch));
        if (other.elements != null) {
            getOrCreateElements().merge(other.elements, depth + 1, scratch);
        }
        if (other.mapValues != null) {
            convertToMap(depth, scratch).merge(other.mapValues, depth + 1, scratch);
        }
    }

    /** Values of mixed types are kept as JSON. Null markers such as "NA" among numbers are ignored. */
    JsonSchema inferSchema(String name, boolean isSampled) {
        boolean hasStrings = strings.seen && (strings.inferrer.hasValue() || !unquotedValues.seen);
        if (Stream.of(unquotedValues.seen, hasStrings, hasObjects, elements != null)
                        .filter(isPresent -> isPresent)
                        .count()
                > 1) {
            return JsonSchema.RAW;
        }
        if (elements != null) {
            return new JsonSchema.ArraySchema(elements.inferElementSchema(name, isSampled));
        }
        if (hasObjects) {
            List<Map.Entry<String, JsonSchemaInferrer>> ordered = members.entrySet().stream()
                    .sorted(Comparator.comparingLong(member -> member.getValue().firstOffset))
                    .toList();
            return members.isEmpty()
                    ? new JsonSchema.MapSchema(
                            mapValues == null ? FieldParser.createNullOnly(Type.Primitive.VARCHAR) : FieldParser.TEXT,
                            getOrEmpty(mapValues).inferElementSchema(name, isSampled))
                    : new JsonSchema.StructSchema(
                            ordered.stream().map(Map.Entry::getKey).toList(),
                            ordered.stream().map(Map.Entry::getKey).toList(),
                            ordered.stream()
                                    .map(member -> member.getValue().inferSchema(member.getKey(), isSampled))
                                    .toList(),
                            true);
        }
        if (isEmpty()) {
            return createNullSchema(Type.Primitive.NULL);
        }
        FieldParser fieldParser = typeCandidates.chooseParser(
                name,
                unquotedValues.seen ? unquotedValues.inferrer : strings.inferrer,
                isSampled,
                TypeCandidates.SeparatorHint.NONE);
        return unquotedValues.seen && fieldParser.type() == Type.Primitive.VARCHAR
                ? JsonSchema.RAW
                : new JsonSchema.ScalarSchema(
                        fieldParser,
                        unquotedValues.seen ? JsonSchema.JsonTokenKind.UNQUOTED : JsonSchema.JsonTokenKind.STRING);
    }

    /** Whether there has been no value but null. */
    boolean isEmpty() {
        return !unquotedValues.seen && !strings.seen && !hasObjects && elements == null;
    }

    private JsonSchema inferElementSchema(String name, boolean isSampled) {
        return isEmpty() ? createNullSchema(Type.Primitive.JSON) : inferSchema(name, isSampled);
    }

    private static JsonSchema createNullSchema(Type type) {
        return new JsonSchema.ScalarSchema(FieldParser.createNullOnly(type), JsonSchema.JsonTokenKind.NONE);
    }

    private JsonSchemaInferrer getOrEmpty(@Nullable JsonSchemaInferrer child) {
        return Objects.requireNonNullElseGet(child, () -> new JsonSchemaInferrer(typeCandidates));
    }

    boolean hasObjects() {
        return hasObjects;
    }

    /** Returns the key that has been seen for a field name, preferring the same letter case. */
    Optional<String> findKey(String name) {
        return members.containsKey(name)
                ? Optional.of(name)
                : members.keySet().stream().filter(name::equalsIgnoreCase).min(Comparator.naturalOrder());
    }

    /**
     * Returns the schema for a specified {@code type}. The observed values determine only date formats and the letter
     * case of keys.
     */
    JsonSchema createSchema(Type type, String name, boolean ignoresCase) {
        return switch (type) {
            case Type.ListType list ->
                new JsonSchema.ArraySchema(getOrEmpty(elements).createSchema(list.element(), name, ignoresCase));
            case Type.Struct struct -> {
                List<String> names = struct.fields().stream().map(Field::name).toList();
                List<String> keys = names.stream()
                        .map(fieldName -> ignoresCase ? findKey(fieldName).orElse(fieldName) : fieldName)
                        .toList();
                yield new JsonSchema.StructSchema(
                        keys,
                        names,
                        IntStream.range(0, keys.size())
                                .mapToObj(index -> getOrEmpty(members.get(keys.get(index)))
                                        .createSchema(struct.fields().get(index).type(), names.get(index), ignoresCase))
                                .toList(),
                        false);
            }
            case Type.MapType map ->
                new JsonSchema.MapSchema(
                        getOrEmpty(null).createFieldParser(map.key(), name),
                        getOrEmpty(mapValues).createSchema(map.value(), name, ignoresCase));
            case Type.Primitive scalar when scalar == Type.Primitive.JSON -> JsonSchema.RAW;
            default -> new JsonSchema.ScalarSchema(createFieldParser(type, name), JsonSchema.JsonTokenKind.SCALAR);
        };
    }

    private FieldParser createFieldParser(Type type, String name) {
        return typeCandidates.createParser(type, name, strings.inferrer, false, TypeCandidates.SeparatorHint.NONE);
    }
}
