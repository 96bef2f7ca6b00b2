package dev.sheaf.connector.file.parquet;

import java.util.List;
import java.util.Set;

/**
 * What the Parquet writer demands of the values that it is given.
 *
 * @param requiredPaths the schema paths to write as {@code required}, such as {@code [id]}, {@code [s, member]},
 *     {@code [l, list, element]} or {@code [m, key_value, value]}. A null in one is an error. Map keys are always required.
 * @param validatesUtf8 whether text that is not valid UTF-8 is an error. Spark's strings may hold any bytes.
 */
public record ParquetConstraints(Set<List<String>> requiredPaths, boolean validatesUtf8) {
    public static final ParquetConstraints DEFAULT = new ParquetConstraints(Set.of(), true);
}
