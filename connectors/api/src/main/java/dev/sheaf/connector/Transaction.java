package dev.sheaf.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One statement's view of a {@link Connector}. The engine resolves each table once for each transaction, so that a
 * self-join reads one snapshot.
 *
 * <p>The call order is: name resolution and {@code requireExactTypes}; scans and writes; {@link #verify}; {@link
 * #commit}, if the statement changes tables; and always {@link #close}. A statement that runs several plans repeats
 * the steps before the commit. Calls may come from different threads, but never concurrently. Failures are reported as
 * {@code SheafException}.
 *
 * <p>A transaction is <em>speculative</em> if it has returned a table whose column types are unverified, such as types
 * inferred from a sample of a file. If a speculative transaction fails with a {@code DATA} or {@code SEMANTIC} error,
 * the engine restarts the statement with {@link ConnectorContext#speculationEnabled} set to false.
 */
public interface Transaction extends AutoCloseable {
    /** Returns the connector's named tables. */
    default Catalog getCatalog() {
        return Catalog.EMPTY;
    }

    /** Returns the table function with the lower-case {@code name}, or null if the connector does not define it. */
    default @Nullable TableFunction findTableFunction(String name) {
        return null;
    }

    /**
     * Returns the name of the table function that reads {@code path} in {@code FROM 'path'}, or null if the connector
     * does not claim the path.
     */
    default @Nullable String findPathFunction(String path) {
        return null;
    }

    /** Announces URLs that the statement is about to read, so that the connector can look them up concurrently. */
    default void prefetchUrls(List<String> urls) {}

    /**
     * Returns the name of the table function that reads {@code path} in {@code COPY ... FROM}, or null if the connector
     * does not claim the path. The function receives {@code options} without {@code format}, and with the target
     * columns.
     */
    default @Nullable String findCopyFunction(String path, FormatOptions options) {
        return null;
    }

    /** Returns the writer for {@code COPY ... TO}, or null if the connector does not claim the request's path. */
    default @Nullable TableWriter createCopyWriter(CopyRequest request) {
        return null;
    }

    /** Whether the transaction is speculative. May be called after {@link #close}. */
    default boolean isSpeculative() {
        return false;
    }

    /**
     * Makes {@link #verify} check the types of {@code fieldIndexes}, even if the optimizer removes their scan. {@code
     * table} may belong to another connector.
     */
    default void requireExactTypes(Table table, List<Integer> fieldIndexes) {}

    /** Makes {@link #verify} check every column, for a statement that uses types as values, as {@code typeof} does. */
    default void requireExactTypes() {}

    /** Called before a result or a write takes effect. Throws a {@code DATA} error if a speculated type is wrong. */
    default void verify() {}

    /**
     * Returns rows that describe the statement, such as the rejects of a CSV scan, which the engine appends to the
     * session's tables of the same names. They are complete only if the transaction is speculative or has committed.
     */
    default List<Table> getDiagnosticTables() {
        return List.of();
    }

    /** Makes all changes visible to later transactions, or throws and leaves none visible. */
    default void commit() {}

    /** Discards uncommitted changes, and releases the snapshots that the transaction has read. */
    @Override
    default void close() {}
}
