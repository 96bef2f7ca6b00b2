package dev.sheaf.connector.file.text;

import dev.sheaf.connector.ByteSizes;
import dev.sheaf.connector.FormatOptions;
import java.util.List;
import java.util.stream.Stream;

/** Options that tune DuckDB's readers and writers. They are validated and have no effect. */
public final class TuningOptions {
    private TuningOptions() {}

    /** @param integerNames the format's own integer options */
    public static void acceptTextReaderOptions(FormatOptions options, String... integerNames) {
        options.getBoolean("parallel");
        for (String name : Stream.concat(Stream.of("sample_size", "buffer_size"), Stream.of(integerNames))
                .toList()) {
            if (!options.getString(name).orElse("1").matches("-1|\\d+")) {
                throw FormatOptions.createInvalidValueError(name, "an integer of -1 or more");
            }
        }
    }

    /** Sheaf chooses dictionaries, page sizes and the size of Bloom filters from the values. */
    public static void acceptParquetWriterOptions(FormatOptions options) {
        for (String name :
                List.of("dictionary_size_limit", "string_dictionary_page_size_limit", "data_page_size_limit")) {
            if (ByteSizes.parseBytes(options.getString(name).orElse("1")).isEmpty()) {
                throw FormatOptions.createInvalidValueError(name, "a size of 0 or more");
            }
        }
        for (String name : List.of("dictionary_compression_ratio_threshold", "bloom_filter_false_positive_ratio")) {
            if (!options.getString(name).orElse("1").matches("-1(\\.0)?|\\d*\\.?\\d+(e-?\\d+)?")) {
                throw FormatOptions.createInvalidValueError(name, "a ratio, such as 0.01");
            }
        }
    }
}
