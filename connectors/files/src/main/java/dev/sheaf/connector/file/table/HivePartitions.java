package dev.sheaf.connector.file.table;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.file.PartitionColumn;
import dev.sheaf.connector.file.directory.HivePaths;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.function.datetime.TimeZones;
import dev.sheaf.filesystem.Location;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The columns that directories named {@code key=value} add to their files. */
final class HivePartitions {
    private HivePartitions() {}

    static List<PartitionColumn> fromLocations(List<Location> files) {
        return fromLocations(files, _ -> null, ZoneOffset.UTC);
    }

    /**
     * A key that some file lacks is null for it. A key that a path repeats has its outermost value.
     *
     * @param specifiedTypes returns a key's type, or null to infer it
     */
    static List<PartitionColumn> fromLocations(
            List<Location> files, Function<String, @Nullable Type> specifiedTypes, ZoneId zone) {
        Map<Location, Map<String, @Nullable Object>> valuesByDirectory = new HashMap<>();
        List<Map<String, @Nullable Object>> valuesByFile = files.stream()
                .map(file -> !HivePaths.hasEmptyValues(file) && file.getParent() instanceof Location parent
                        ? valuesByDirectory.computeIfAbsent(parent, _ -> parseValues(file))
                        : parseValues(file))
                .toList();
        Set<String> keys = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        valuesByFile.forEach(values -> keys.addAll(values.keySet()));
        return keys.stream()
                .map(key -> {
                    List<@Nullable Object> texts = valuesByFile.stream()
                            .<@Nullable Object>map(values -> values.get(key))
                            .toList();
                    Type type = specifiedTypes.apply(key) instanceof Type specified ? specified : inferType(texts);
                    return new PartitionColumn(
                            new Field(key, type),
                            texts.stream()
                                    .<@Nullable Object>map(text -> text == null ? null : convertText(text, type, zone))
                                    .toList(),
                            valuesByFile.stream().allMatch(values -> values.containsKey(key)));
                })
                .toList();
    }

    private static Map<String, @Nullable Object> parseValues(Location file) {
        Map<String, @Nullable Object> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (HivePaths.PartitionValue entry : HivePaths.parseValues(file)) {
            if (!values.containsKey(entry.key())) {
                values.put(entry.key(), entry.value() == null ? null : ByteString.fromUtf8(entry.value()));
            }
        }
        return values;
    }

    /** The first type that every value converts to and back from unchanged, so that {@code 007} stays text. */
    private static Type inferType(List<@Nullable Object> texts) {
        for (Type type : List.of(Type.Primitive.BIGINT, Type.Primitive.DATE, Type.Primitive.TIMESTAMP)) {
            if (texts.stream().distinct().allMatch(text -> text == null || isRoundTripLossless(text, type))) {
                return type;
            }
        }
        return Type.Primitive.VARCHAR;
    }

    private static @Nullable Object convertText(Object text, Type type, ZoneId zone) {
        return type.isInstant()
                ? ConstantFolder.evaluate(TimeZones.localize(
                                TypeCoercion.cast(new Expr.Literal(Type.Primitive.VARCHAR, text), type), zone))
                        .value()
                : type == Type.Primitive.VARCHAR ? text : Casts.convert(text, Type.Primitive.VARCHAR, type);
    }

    private static boolean isRoundTripLossless(Object text, Type type) {
        try {
            return Casts.convert(Casts.convert(text, Type.Primitive.VARCHAR, type), type, Type.Primitive.VARCHAR)
                    .equals(text);
        } catch (SheafException _) {
            return false;
        }
    }
}
