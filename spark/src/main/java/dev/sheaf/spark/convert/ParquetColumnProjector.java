package dev.sheaf.spark.convert;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.column.VariantStorage;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetField;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.jspecify.annotations.Nullable;

/**
 * Matches the columns of a Parquet file to the types that Spark requires, at any depth. Struct fields that are not
 * required are pruned, so their column chunks are not read. The scan's cast then widens the leaves, and adds nulls for the
 * fields that the file lacks.
 */
public final class ParquetColumnProjector {
    /** Marks a struct field by which Spark asks its reader to extract a path from a variant. */
    private static final String VARIANT_EXTRACTION_KEY = "__VARIANT_METADATA_KEY";

    private final boolean caseSensitive;
    private final boolean hasLegacyCalendar;

    private ParquetColumnProjector(boolean caseSensitive, boolean hasLegacyCalendar) {
        this.caseSensitive = caseSensitive;
        this.hasLegacyCalendar = hasLegacyCalendar;
    }

    /**
     * Returns the file with only the columns and fields of {@code requiredSchema}, or null if Spark's reader must read it.
     * {@link ParquetMetadata#withOptions} discards the projection, so it must be called first.
     */
    public static @Nullable ParquetMetadata project(
            ParquetMetadata metadata, StructType requiredSchema, boolean caseSensitive) {
        try {
            return metadata.withColumns(new ParquetColumnProjector(caseSensitive, metadata.hasLegacyCalendar())
                    .projectColumns(metadata.getColumns(), requiredSchema));
        } catch (FallbackException incompatible) {
            return null;
        }
    }

    private List<FileColumn> projectColumns(List<FileColumn> stored, StructType required) {
        Map<String, List<FileColumn>> storedByName = stored.stream()
                .collect(Collectors.groupingBy(column -> column.name().toLowerCase(Locale.ROOT)));
        List<FileColumn> projected = new ArrayList<>();
        for (StructField field : required.fields()) {
            List<FileColumn> matches = storedByName.get(field.name().toLowerCase(Locale.ROOT));
            if (matches != null) {
                FallbackException.throwIf(
                        matches.size() > 1
                                || (caseSensitive && !matches.getFirst().name().equals(field.name())),
                        "names that differ only in letter case");
                projected.add(new FileColumn(
                        field.name(), projectField(matches.getFirst().parquetField(), field.dataType())));
            }
        }
        return projected;
    }

    private ParquetField projectField(ParquetField stored, DataType required) {
        return switch (stored) {
            case ParquetField.PrimitiveField leaf when isCompatible(leaf.type(), required) -> leaf;
            case ParquetField.GroupField group when required instanceof VariantType -> projectVariant(group);
            case ParquetField.GroupField group
            when required instanceof StructType struct -> projectStruct(group, struct);
            case ParquetField.RepeatedField list
            when list.type() instanceof Type.ListType && required instanceof ArrayType array -> {
                ParquetField element = projectField(list.element(), array.elementType());
                yield new ParquetField.RepeatedField(
                        new Type.ListType(element.type()), list.definitionLevel(), list.repetitionLevel(), element);
            }
            case ParquetField.RepeatedField(
                    Type.MapType _,
                    int definitionLevel,
                    int repetitionLevel,
                    ParquetField.GroupField entry)
            when entry.fields().size() == 2 && required instanceof MapType map -> {
                ParquetField key = projectField(entry.fields().getFirst(), map.keyType());
                ParquetField value = projectField(entry.fields().getLast(), map.valueType());
                Type type = new Type.MapType(key.type(), value.type());
                yield new ParquetField.RepeatedField(
                        type,
                        definitionLevel,
                        repetitionLevel,
                        new ParquetField.GroupField(
                                type.children().getFirst(), entry.definitionLevel(), List.of(key, value)));
            }
            default -> throw new FallbackException("the type " + stored.type() + " in a file");
        };
    }

    private boolean isCompatible(Type storedType, DataType required) {
        if (!SparkTypeConverter.isSupported(required) || (hasLegacyCalendar && required instanceof DatetimeType)) {
            return false;
        }
        Type requiredType = SparkTypeConverter.of(required);
        return storedType.equals(requiredType)
                || (NumericTypes.isExact(storedType) && Casts.isLossless(storedType, requiredType))
                || (storedType == Type.Primitive.TIMESTAMP && requiredType == Type.Primitive.TIMESTAMPTZ);
    }

    private ParquetField projectStruct(ParquetField.GroupField group, StructType required) {
        StructField firstField = required.fields()[0];
        if (firstField.metadata().contains(VARIANT_EXTRACTION_KEY)) {
            FallbackException.throwIf(
                    required.size() > 1
                            || !(firstField.dataType() instanceof VariantType)
                            || !firstField
                                    .metadata()
                                    .getMetadata(VARIANT_EXTRACTION_KEY)
                                    .getString("path")
                                    .equals("$"),
                    "paths of a variant");
            return new ParquetField.GroupField(
                    SparkTypeConverter.of(required), group.definitionLevel(), List.of(projectVariant(group)));
        }
        List<FileColumn> members = projectColumns(getMembers(group), required);
        List<Field> fields = members.stream().map(FileColumn::toField).toList();
        // Whether such a struct is null depends on Spark's version and settings.
        FallbackException.throwIf(members.isEmpty(), "a struct that has none of the required fields");
        FallbackException.throwIf(
                !Field.withDistinctNames(fields).equals(fields), "names that differ only in letter case");
        return new ParquetField.GroupField(
                new Type.Struct(fields),
                group.definitionLevel(),
                members.stream().map(FileColumn::parquetField).toList());
    }

    /** Reads the two byte strings of a variant that is not shredded. Spark 4.0 writes them without the annotation. */
    private static ParquetField projectVariant(ParquetField.GroupField group) {
        List<FileColumn> members = getMembers(
                group.type() instanceof Type.VariantType
                                && group.fields().getFirst() instanceof ParquetField.GroupField storage
                        ? storage
                        : group);
        List<ParquetField> leaves = Stream.of(VariantStorage.VALUE, VariantStorage.METADATA)
                .flatMap(name -> members.stream().filter(member -> member.name().equals(name)))
                .map(FileColumn::parquetField)
                .filter(leaf -> leaf.type() == Type.Primitive.BLOB && leaf.definitionLevel() == group.definitionLevel())
                .toList();
        FallbackException.throwIf(members.size() != 2 || leaves.size() != 2, "a shredded variant");
        return new ParquetField.GroupField(SparkTypeConverter.VARIANT, group.definitionLevel(), leaves);
    }

    private static List<FileColumn> getMembers(ParquetField.GroupField group) {
        if (!(group.type() instanceof Type.Struct(List<Field> fields))) {
            throw new FallbackException("the type " + group.type() + " in a file");
        }
        return IntStream.range(0, group.fields().size())
                .mapToObj(index ->
                        new FileColumn(fields.get(index).name(), group.fields().get(index)))
                .toList();
    }
}
