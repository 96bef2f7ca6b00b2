package dev.sheaf.connector.file;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.FormatOptions;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The file formats of one engine, with lookups by extension, signature and function name. Thread-safe. */
public record FileFormats(List<FileFormat> all) {
    private static final String DEFAULT_COPY_FORMAT = "csv";
    private static final String DEFAULT_PATH_FORMAT = "parquet";

    /** Returns the lower-case text after the last dot, ignoring a compression suffix, or all of a name without a dot. */
    public static String getExtension(String fileName) {
        String name = fileName.toLowerCase(Locale.ROOT);
        int end = name.endsWith(".gz") || name.endsWith(".zst") ? name.lastIndexOf('.') : name.length();
        return name.substring(name.lastIndexOf('.', end - 1) + 1, end);
    }

    /** @param fileName a file name, or an extension alone */
    public @Nullable FileFormat findByFileName(String fileName) {
        String extension = getExtension(fileName);
        for (FileFormat format : all) {
            if (format.getExtensions().contains(extension)) {
                return format;
            }
        }
        return null;
    }

    /** @param header the first bytes of a file, one character for each byte */
    public @Nullable FileFormat findBySignature(String header) {
        for (FileFormat format : all) {
            if (format.matchesSignature(header)) {
                return format;
            }
        }
        return null;
    }

    /** Returns the format of a path in {@code FROM}: that of its extension, or else Parquet. */
    public FileFormat getForPath(String path) {
        return findByFileName(path) instanceof FileFormat format ? format : getByName(DEFAULT_PATH_FORMAT);
    }

    /** Returns the format of a {@code COPY}: that of the option {@code format}, or of the extension, or else CSV. */
    public FileFormat getForCopy(FormatOptions options, String path) {
        if (options.getString("format").orElse(null) instanceof String name) {
            return getByName(name);
        }
        return findByFileName(path) instanceof FileFormat format ? format : getByName(DEFAULT_COPY_FORMAT);
    }

    private FileFormat getByName(String name) {
        if (name.equalsIgnoreCase("blob")) {
            throw SheafException.unsupported("FORMAT blob");
        }
        if (findByFileName(name) instanceof FileFormat format) {
            return format;
        }
        List<String> names = all.stream().map(FileFormat::getName).toList();
        throw FormatOptions.createInvalidValueError(
                "format", String.join(", ", names.subList(0, names.size() - 1)) + " or " + names.getLast());
    }
}
