package dev.sheaf.connector;

import dev.sheaf.columnar.error.SheafException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The engine's check of a unique key by a parallel join, for a change that is too large for a connector's own indexes.
 * Call it on the statement's thread.
 */
public interface UniqueKeyValidator {
    /**
     * @param writtenRows has the same fields as {@code table}
     * @throws SheafException if a key occurs in {@code writtenRows}, and more than once in {@code table}
     */
    void requireUnique(Table table, Table writtenRows, List<Integer> keyColumns);

    /** @param keyText the values of the duplicate key, separated by commas */
    static SheafException createDuplicateKeyError(Table table, List<Integer> keyColumns, String keyText) {
        String names = keyColumns.stream()
                .map(column -> table.getFields().get(column).name())
                .collect(Collectors.joining(", "));
        return new SheafException(
                        SheafException.Code.CONSTRAINT,
                        "duplicate key: table \"" + table.getName() + "\" would have two rows in which " + names
                                + " is " + keyText)
                .withSqlState("23505");
    }
}
