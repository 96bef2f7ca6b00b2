package dev.sheaf.connector.file.writer;

import dev.sheaf.connector.ByteSizes;
import dev.sheaf.connector.FormatOptions;
import java.util.Optional;

/**
 * How {@code COPY} divides its rows among files, apart from partitioning.
 *
 * @param maxFileBytes the size at which a file ends, or {@link Long#MAX_VALUE}
 * @param isDirectory whether the destination is a directory even without partition columns
 * @param extension replaces the format's extension
 */
record OutputLayout(long maxFileBytes, boolean isDirectory, FileNamePattern namePattern, Optional<String> extension) {

    static OutputLayout parse(FormatOptions options) {
        // Every write is atomic and keeps the row order.
        options.getBoolean("use_tmp_file");
        options.getBoolean("preserve_order");
        Optional<Long> maxFileBytes = options.getString("file_size_bytes").map(OutputLayout::parseByteSize);
        Optional<String> extension = options.getString("file_extension");
        if (!extension.orElse("csv").matches("\\w+(\\.\\w+)*")) {
            throw FormatOptions.createInvalidValueError("file_extension", "like 'tsv' or 'csv.gz'");
        }
        return new OutputLayout(
                maxFileBytes.orElse(Long.MAX_VALUE),
                options.getBoolean("per_thread_output").orElse(false) || maxFileBytes.isPresent(),
                options.getString("filename_pattern")
                        .map(FileNamePattern::parse)
                        .orElse(FileNamePattern.DEFAULT),
                extension);
    }

    private static long parseByteSize(String text) {
        long bytes = ByteSizes.parseBytes(text).orElse(0);
        if (bytes == 0) {
            throw FormatOptions.createInvalidValueError(
                    "file_size_bytes", "a positive size, such as 1000000, '100MB' or '1GiB'");
        }
        return bytes;
    }
}
