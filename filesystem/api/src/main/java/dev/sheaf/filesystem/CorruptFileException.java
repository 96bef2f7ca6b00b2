package dev.sheaf.filesystem;

/**
 * Bytes that violate the Parquet format. A caller that knows the file and column converts this to a user-facing error.
 */
public final class CorruptFileException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CorruptFileException(String message) {
        super(message);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    public static void require(boolean condition, String format, Object... arguments) {
        if (!condition) {
            throw new CorruptFileException(String.format(java.util.Locale.ROOT, format, arguments));
        }
    }

    public static void require(boolean condition, String message) {
        if (!condition) {
            throw new CorruptFileException(message);
        }
    }
}
