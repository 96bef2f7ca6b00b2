package dev.sheaf.filesystem.local;

import dev.sheaf.filesystem.PercentEscapes;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Converts between paths and text in any locale. On Unix the JDK encodes file names in the locale's charset, which is
 * ASCII under {@code LC_ALL=C}. Its {@code file:} URIs carry the raw bytes, so they are used to read and write UTF-8 names.
 */
final class PathEncoding {
    private static final char REPLACEMENT_CHARACTER = '\uFFFD';

    private PathEncoding() {}

    /** As {@link FileSystem#getPath}, with UTF-8 for text that the locale's charset cannot encode. */
    static Path toPath(FileSystem fileSystem, String text) {
        try {
            return fileSystem.getPath(text);
        } catch (InvalidPathException e) {
            if (!hasByteNames(fileSystem)
                    || text.indexOf(0) >= 0
                    || !StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
                throw e;
            }
            Path path = fileSystem.getPath(text.startsWith("/") ? "/" : "");
            for (String name : text.split("/", -1)) {
                path = name.isEmpty() ? path : path.resolve(toUtf8Name(name));
            }
            return path;
        }
    }

    private static Path toUtf8Name(String name) {
        String escaped = HexFormat.of().withPrefix("%").formatHex(name.getBytes(StandardCharsets.UTF_8));
        return Path.of(URI.create("file:///" + escaped)).getName(0);
    }

    /** As {@link Path#toString}, with UTF-8 for names that the locale's charset cannot decode. */
    static String toText(Path path) {
        String text = path.toString();
        if (text.indexOf(REPLACEMENT_CHARACTER) < 0 || !hasByteNames(path.getFileSystem())) {
            return text;
        }
        // The URI of a directory ends with a separator.
        String absolute = PercentEscapes.decode(
                Path.of("/").resolve(path).toUri().getRawPath().replaceFirst("/$", ""));
        return path.isAbsolute() ? absolute : absolute.substring(1);
    }

    private static boolean hasByteNames(FileSystem fileSystem) {
        return fileSystem.equals(FileSystems.getDefault())
                && fileSystem.getSeparator().equals("/");
    }
}
