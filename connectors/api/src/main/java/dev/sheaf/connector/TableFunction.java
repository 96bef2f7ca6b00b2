package dev.sheaf.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function in a FROM clause whose arguments are constants, such as {@code read_parquet('*.parquet', filename =
 * true)}. It belongs to the {@link Transaction} that returned it.
 */
@FunctionalInterface
public interface TableFunction {
    /**
     * Resolves a call to a table that is valid until the transaction closes. Called once for each distinct combination
     * of arguments. Throws {@code SheafException} if an argument is invalid.
     *
     * @param paths the first argument, which is a string or a list of strings; empty if the call has no arguments
     * @param options the named arguments
     * @return null to delegate to the function of the same name in a connector with a lower priority, as Delta's
     *     {@code read_parquet} does for a path that is not a Delta table
     */
    @Nullable
    Table open(List<String> paths, FormatOptions options);
}
