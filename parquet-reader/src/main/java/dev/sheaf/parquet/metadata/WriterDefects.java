package dev.sheaf.parquet.metadata;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The defects of old parquet-mr and parquet-cpp versions that a reader must work around.
 *
 * @param omitsDictionaryHeaderSize a chunk's size leaves out the header of its dictionary page (PARQUET-816)
 * @param sharesPrefixesAcrossPages the first value of a DELTA_BYTE_ARRAY page may take its prefix from the last value of the
 *     previous page (PARQUET-246)
 * @param hasWrongDictionaryStatistics the statistics of byte arrays may describe an Arrow dictionary instead of the rows
 */
record WriterDefects(
        boolean omitsDictionaryHeaderSize, boolean sharesPrefixesAcrossPages, boolean hasWrongDictionaryStatistics) {
    private static final String VERSION_MARKER = " version ";

    /** A missing writer counts as parquet-mr, and a missing version as the oldest. */
    static WriterDefects parse(@Nullable String createdBy) {
        String writer = createdBy == null || createdBy.isEmpty() ? "parquet-mr" : createdBy;
        boolean isJava = writer.startsWith("parquet-mr");
        int[] version = parseVersion(writer);
        // Release candidates of 1.8.0 shared prefixes too.
        return new WriterDefects(
                isJava && Arrays.compare(version, new int[] {1, 2, 9}) < 0,
                isJava && Arrays.compare(version, new int[] {1, 8, 0}) <= 0,
                writer.startsWith("parquet-cpp") && version[0] < 6);
    }

    /** The major, minor and patch numbers, without a regular expression, which is slow to load. */
    private static int[] parseVersion(String writer) {
        int[] version = new int[3];
        int markerOffset = writer.indexOf(VERSION_MARKER);
        int part = markerOffset < 0 ? version.length : 0;
        for (int offset = markerOffset + VERSION_MARKER.length();
                offset < writer.length() && part < version.length;
                offset++) {
            int digit = Character.digit(writer.charAt(offset), 10);
            if (digit < 0) {
                part++;
            } else {
                version[part] = 10 * version[part] + digit;
            }
        }
        return version;
    }
}
