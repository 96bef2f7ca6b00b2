package dev.sheaf.connector;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The named options of a reader or a COPY. Each getter registers its names, and {@link #rejectUnknownOptions} rejects
 * all others.
 */
public final class FormatOptions {
    /** The key of the target columns of {@code COPY ... FROM}. Option names are lower-case, so none can equal it. */
    private static final String TARGET_COLUMNS = "TARGET_COLUMNS";

    private final Map<String, Object> values;
    private final ZoneId zone;
    private final Function<String, Type> typeParser;
    private final Set<String> suggestedNames = new TreeSet<>();
    private final Set<String> recognizedNames = new HashSet<>();

    /** @param values keyed by lower-case option name; each is a string, a list of strings, or a map of strings */
    public FormatOptions(Map<String, Object> values, Function<String, Type> typeParser) {
        this(values, typeParser, ZoneOffset.UTC);
    }

    private FormatOptions(Map<String, Object> values, Function<String, Type> typeParser, ZoneId zone) {
        this.values = values;
        this.typeParser = typeParser;
        this.zone = zone;
    }

    /** Returns the options for the reader of a {@code COPY ... FROM} into {@code targetColumns}. */
    public FormatOptions withTargetColumns(List<Field> targetColumns) {
        Map<String, Object> readerValues = new LinkedHashMap<>(values);
        readerValues.remove("format");
        readerValues.put(TARGET_COLUMNS, List.copyOf(targetColumns));
        return new FormatOptions(readerValues, typeParser, zone);
    }

    public FormatOptions withOption(String name, String value) {
        Map<String, Object> extendedValues = new LinkedHashMap<>(values);
        extendedValues.put(name, value);
        return new FormatOptions(extendedValues, typeParser, zone);
    }

    public FormatOptions withZone(ZoneId sessionZone) {
        return new FormatOptions(values, typeParser, sessionZone);
    }

    /** The time zone of a {@code TIMESTAMPTZ} value that is written without an offset. */
    public ZoneId getZone() {
        return zone;
    }

    /** The target columns of {@code COPY ... FROM}, or else those of the option {@code columns}. */
    public List<Field> getColumns() {
        return values.get(TARGET_COLUMNS) instanceof List<?> targetColumns
                ? targetColumns.stream().map(Field.class::cast).toList()
                : getFields("columns");
    }

    public boolean hasTargetColumns() {
        return values.containsKey(TARGET_COLUMNS);
    }

    public Map<String, Object> asMap() {
        return values;
    }

    /** {@code names} are aliases. Error messages suggest the first. */
    private @Nullable Object findValue(String... names) {
        suggestedNames.add(names[0]);
        recognizedNames.addAll(List.of(names));
        return Stream.of(names)
                .map(values::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public static SheafException createInvalidValueError(String name, String expected) {
        return SheafException.semantic("the option " + name + " must be " + expected);
    }

    public Optional<String> getString(String... names) {
        Object value = findValue(names);
        if (value != null && !(value instanceof String)) {
            throw createInvalidValueError(names[0], "a single value");
        }
        return Optional.ofNullable((String) value);
    }

    /** Returns the value in lower case, which must be one of {@code choices}. */
    public Optional<String> getChoice(List<String> choices, String... names) {
        Optional<String> choice = getString(names).map(text -> text.toLowerCase(Locale.ROOT));
        if (choice.isPresent() && !choices.contains(choice.get())) {
            throw createInvalidValueError(names[0], "one of " + String.join(", ", choices));
        }
        return choice;
    }

    public Optional<Boolean> getBoolean(String... names) {
        return getChoice(List.of("true", "false", "1", "0"), names)
                .map(choice -> choice.equals("true") || choice.equals("1"));
    }

    public Optional<Integer> getInteger(String name, int min, int max) {
        return getString(name).map(text -> {
            if (!text.matches("-?\\d{1,10}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
                throw createInvalidValueError(name, "an integer from " + min + " to " + max);
            }
            return Integer.valueOf(text);
        });
    }

    /** One ASCII character, or 0 for an empty string. {@code \t} stands for a tab. */
    public Optional<Byte> getCharacter(String... names) {
        return getString(names).map(text -> text.replace("\\t", "\t")).map(text -> {
            if (!text.matches("[\\p{ASCII}&&[^\r\n]]?")) {
                throw createInvalidValueError(names[0], "one ASCII character");
            }
            return (byte) (text.isEmpty() ? 0 : text.charAt(0));
        });
    }

    public List<String> getList(String... names) {
        return switch (findValue(names)) {
            case null -> List.of();
            case String single -> List.of(single);
            case List<?> items -> items.stream().map(String::valueOf).toList();
            default -> throw createInvalidValueError(names[0], "a list");
        };
    }

    /** Names and their values, in order. */
    public Map<String, String> getMap(String... names) {
        Map<String, String> entries = new LinkedHashMap<>();
        switch (findValue(names)) {
            case null -> {}
            case Map<?, ?> map -> map.forEach((key, value) -> entries.put(String.valueOf(key), String.valueOf(value)));
            default -> throw createInvalidValueError(names[0], "like {'name': 'value'}");
        }
        return entries;
    }

    /** Columns and their types, in order. */
    public List<Field> getFields(String... names) {
        return getMap(names).entrySet().stream()
                .map(entry -> new Field(entry.getKey(), typeParser.apply(entry.getValue())))
                .toList();
    }

    /** A list of type names. */
    public List<Type> getTypes(String... names) {
        return getList(names).stream().map(typeParser).toList();
    }

    public void rejectUnknownOptions() {
        for (String name : values.keySet()) {
            if (!recognizedNames.contains(name) && !name.equals(TARGET_COLUMNS)) {
                throw new SheafException(
                        SheafException.Code.UNSUPPORTED,
                        "the option \"" + name + "\" is not supported here. Supported options: "
                                + String.join(", ", suggestedNames));
            }
        }
    }
}
