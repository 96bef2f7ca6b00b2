package dev.sheaf.connector.file.directory;

import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.PercentEscapes;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Converts between partition values and paths of the form {@code key=value/data_0.parquet}.
 *
 * <p>Spark decodes each percent escape as one character, and DuckDB as one byte of UTF-8, so only ASCII is escaped.
 * Spark rejects a directory named {@code key=}, so an empty string goes in the directory for NULL, as it does in Hive,
 * and the file's name has {@code .emptyN}, where N counts directories upwards from the file.
 */
public final class HivePaths {
    private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";

    /** A key and its value, both unescaped. */
    public record PartitionValue(String key, @Nullable String value) {}

    private HivePaths() {}

    /** The unambiguous name of a partition, which has no separator and does not start with a dot. */
    public static String formatName(String key, @Nullable String value) {
        return escape(key) + "=" + (value == null ? NULL_VALUE : escape(value));
    }

    private static String escape(String text) {
        boolean isReserved = text.equalsIgnoreCase("null") || text.startsWith("__") || text.startsWith(".");
        StringBuilder escaped = new StringBuilder();
        for (int index = 0; index < text.length(); index++) {
            char character = text.charAt(index);
            boolean isSafe = character > 0x7F || Character.isLetterOrDigit(character) || "-_.".indexOf(character) >= 0;
            // Windows drops a trailing dot.
            if (!isSafe || (index == 0 && isReserved) || (index == text.length() - 1 && character == '.')) {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) character));
            } else {
                escaped.append(character);
            }
        }
        return escaped.toString();
    }

    /** The path of a data file, given one result of {@link #formatName} for each partition column. */
    public static Location resolveFile(
            Location directory, List<String> partitionNames, String baseName, String extension) {
        Location parent = directory;
        StringBuilder fileName = new StringBuilder(baseName);
        for (int index = 0; index < partitionNames.size(); index++) {
            String name = partitionNames.get(index);
            if (name.endsWith("=")) {
                fileName.append(".empty").append(partitionNames.size() - index);
            }
            parent = parent.resolve(name.endsWith("=") ? name + NULL_VALUE : name);
        }
        return parent.resolve(fileName + "." + extension);
    }

    public static boolean isPartitionDirectory(Location directory) {
        return directory.getFileName().indexOf('=') > 0;
    }

    /** Whether the values of {@code file} can differ from those of the other files in its directory. */
    public static boolean hasEmptyValues(Location file) {
        return file.getFileName().contains(".empty");
    }

    public static String getNameWithoutEmptyMarkers(Location file) {
        return file.getFileName().replaceAll("\\.empty\\d+(?=\\.)", "");
    }

    /** The partition values in the directories of {@code file}, outermost first. */
    public static List<PartitionValue> parseValues(Location file) {
        List<PartitionValue> values = new ArrayList<>();
        List<String> names = file.getNames();
        int directoryCount = names.size() - 1;
        String fileName = file.getFileName();
        for (int index = 0; index < directoryCount; index++) {
            String[] parts = names.get(index).split("=", -1);
            if (parts.length != 2 || parts[0].isEmpty()) {
                continue;
            }
            String value = PercentEscapes.decode(parts[1]);
            if (parts[1].equals(NULL_VALUE) || parts[1].equalsIgnoreCase("NULL")) {
                value = fileName.contains(".empty" + (directoryCount - index) + ".") ? "" : null;
            }
            values.add(new PartitionValue(PercentEscapes.decode(parts[0]), value));
        }
        return values;
    }
}
