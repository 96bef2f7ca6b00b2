package dev.sheaf.connector.file.directory;

import java.util.regex.Pattern;

/** What the name of a file in a data directory says about its purpose, apart from its format. */
public final class DataFileNames {
    private static final Pattern MARKER =
            Pattern.compile("_SUCCESS|_(common_)?metadata|_(started|committed)_\\w+|\\.DS_Store|\\..*\\.crc");

    /** The names that Sheaf and DuckDB, Spark and pyarrow, Hive, and Trino generate. */
    private static final Pattern GENERATED = Pattern.compile(
            "(data_(\\d+|\\p{XDigit}{8}-[\\p{XDigit}-]{27}|\\p{XDigit}{10}_\\p{XDigit}{16}_\\p{XDigit}{8})"
                    + "|part-([mr]-)?\\d[\\w-]*|\\d{6}_\\d+(_copy_\\d+)?|\\d{8}_\\d{6}_\\d{5}_[\\w-]+)(\\..*)?");

    private static final Pattern TEMPORARY =
            Pattern.compile("(?i).*(~|\\.(tmp|temp|bak|old|orig|part|partial|inprogress|crdownload|_COPYING_))");

    private static final Pattern AUXILIARY =
            Pattern.compile("(?i)(readme|license|licence|notice|notes|changelog|copying|makefile|\\w+sums)(\\.\\w+)?"
                    + "|.*\\.(md|rst|html?|pdf|docx?|png|jpe?g|gif|svg|py|ipynb|r|sh|sql|java|ya?ml|toml|ini|properties"
                    + "|log|crc|md5|sha\\d+|lock|db)");

    private DataFileNames() {}

    /** Whether a writer or the operating system leaves such a file beside data files, and it is obsolete without them. */
    public static boolean isMarker(String name) {
        return MARKER.matcher(name).matches();
    }

    /** Whether a query engine gives such a name to the data files that it writes. */
    public static boolean isGenerated(String name) {
        return GENERATED.matcher(name).matches() && !isTemporary(name);
    }

    /** Whether the file is a backup or an incomplete copy. */
    public static boolean isTemporary(String name) {
        return TEMPORARY.matcher(name).matches();
    }

    /** Whether the file is documentation, code or configuration. */
    public static boolean isAuxiliary(String name) {
        return AUXILIARY.matcher(name).matches();
    }
}
