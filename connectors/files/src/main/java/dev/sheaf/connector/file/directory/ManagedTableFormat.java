package dev.sheaf.connector.file.directory;

import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Formats in which metadata says which files belong to a table, so that a listing would return deleted or repeated rows. */
public enum ManagedTableFormat {
    DELTA("Delta table", "_delta_log"),
    ICEBERG("Iceberg table", "metadata"),
    HUDI("Hudi table", ".hoodie"),
    PAIMON("Paimon table", "snapshot"),
    SPARK_STREAMING("Spark Structured Streaming sink", "_spark_metadata");

    private final String description;
    private final String metadataDirectory;

    ManagedTableFormat(String description, String metadataDirectory) {
        this.description = description;
        this.metadataDirectory = metadataDirectory;
    }

    public String getMetadataDirectory() {
        return metadataDirectory;
    }

    /** For error messages. */
    public String describeTable(Location root) {
        return "the " + description + " \"" + root + "\"";
    }

    /** Whether a directory with an entry of this name can be the root of a table. */
    public static boolean isMetadataDirectory(String name) {
        for (ManagedTableFormat format : values()) {
            if (format.metadataDirectory.equals(name)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the format of the table whose root is {@code directory}, or null. */
    public static @Nullable ManagedTableFormat detectFormat(FileSystem fileSystem, Location directory)
            throws IOException {
        for (ManagedTableFormat format : values()) {
            if (format.isTableRoot(fileSystem, directory)) {
                return format;
            }
        }
        return null;
    }

    private boolean isTableRoot(FileSystem fileSystem, Location directory) throws IOException {
        Location metadata = directory.resolve(metadataDirectory);
        return fileSystem.isDirectory(metadata)
                && switch (this) {
                    case DELTA, HUDI, SPARK_STREAMING -> true;
                    case ICEBERG ->
                        hasEntry(
                                fileSystem,
                                metadata,
                                "(v\\d+|\\d+-[\\p{XDigit}-]+)(\\.gz)?\\.metadata\\.json(\\.gz)?|snap-.*\\.avro");
                    case PAIMON ->
                        fileSystem.isDirectory(directory.resolve("manifest"))
                                && hasEntry(fileSystem, metadata, "snapshot-\\d+");
                };
    }

    private static boolean hasEntry(FileSystem fileSystem, Location directory, String namePattern) throws IOException {
        Pattern pattern = Pattern.compile(namePattern);
        try {
            return fileSystem.list(directory).stream()
                    .anyMatch(entry ->
                            pattern.matcher(entry.getLocation().getFileName()).matches());
        } catch (FileOperationException.PermissionDenied unreadable) {
            return false;
        }
    }
}
