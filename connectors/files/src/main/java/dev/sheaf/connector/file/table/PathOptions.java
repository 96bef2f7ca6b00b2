package dev.sheaf.connector.file.table;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.PartitionColumn;
import dev.sheaf.filesystem.LocatedInputFile;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The options that add columns derived from paths, which all formats accept.
 *
 * @param filenameColumn the name of the column of file names, or null for none
 * @param partitionTypes the specified types of partition keys
 * @param infersPartitionTypes if false, the other keys are VARCHAR
 */
record PathOptions(
        @Nullable String filenameColumn,
        boolean usesHivePartitioning,
        List<Field> partitionTypes,
        boolean infersPartitionTypes) {
    static PathOptions parse(FormatOptions options) {
        String filename = options.getString("filename").orElse("false");
        PathOptions parsed = new PathOptions(
                switch (filename.toLowerCase(Locale.ROOT)) {
                    case "false", "0" -> null;
                    case "true", "1" -> "filename";
                    default -> filename;
                },
                options.getBoolean("hive_partitioning").orElse(true),
                options.getFields("hive_types"),
                options.getBoolean("hive_types_autocast").orElse(true));
        if (!parsed.usesHivePartitioning && !parsed.partitionTypes.isEmpty()) {
            throw SheafException.semantic("hive_types excludes hive_partitioning = false");
        }
        return parsed;
    }

    List<PartitionColumn> findPartitionColumns(List<LocatedInputFile> files, ZoneId zone) {
        if (!usesHivePartitioning) {
            return List.of();
        }
        List<PartitionColumn> columns = HivePartitions.fromLocations(
                files.stream().map(LocatedInputFile::getLocation).toList(), this::findPartitionType, zone);
        partitionTypes.forEach(key ->
                Field.indexOf(columns.stream().map(PartitionColumn::field).toList(), key.name()));
        return columns;
    }

    private @Nullable Type findPartitionType(String key) {
        return partitionTypes.stream()
                .filter(field -> field.name().equalsIgnoreCase(key))
                .findFirst()
                .map(Field::type)
                .orElse(infersPartitionTypes ? null : Type.Primitive.VARCHAR);
    }
}
