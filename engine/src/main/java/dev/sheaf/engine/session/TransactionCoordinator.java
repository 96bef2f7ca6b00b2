package dev.sheaf.engine.session;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.Catalog;
import dev.sheaf.connector.Connector;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.CopyRequest;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableFunction;
import dev.sheaf.connector.TableWriter;
import dev.sheaf.connector.Transaction;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Presents the transactions of all connectors as one, and resolves each table once. A statement writes to at most one
 * connector, so committing them in sequence is atomic.
 */
final class TransactionCoordinator implements Transaction, Catalog {
    private final List<Transaction> transactions = new ArrayList<>();
    private final Map<String, Table> namedTables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final ZoneId zone;

    /** Keyed by function name, paths and options. */
    private final Map<List<Object>, Table> functionTables = new HashMap<>();

    /** @param connectors in descending order of priority */
    TransactionCoordinator(List<Connector> connectors, ConnectorContext context) {
        zone = context.zone();
        try {
            for (Connector connector : connectors) {
                transactions.add(connector.beginTransaction(context));
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public Catalog getCatalog() {
        return this;
    }

    @Override
    public @Nullable Table findTable(String name) {
        Table table = namedTables.get(name);
        for (int t = 0; table == null && t < transactions.size(); t++) {
            table = transactions.get(t).getCatalog().findTable(name);
        }
        if (table != null) {
            namedTables.put(name, table);
        }
        return table;
    }

    @Override
    public List<String> listTableNames() {
        return transactions.stream()
                .flatMap(transaction -> transaction.getCatalog().listTableNames().stream())
                .toList();
    }

    @Override
    public @Nullable TableFunction findTableFunction(String name) {
        List<TableFunction> candidates = new ArrayList<>();
        for (Transaction transaction : transactions) {
            if (transaction.findTableFunction(name) instanceof TableFunction function) {
                candidates.add(function);
            }
        }
        return candidates.isEmpty() ? null : (paths, options) -> openTable(name, candidates, paths, options);
    }

    private @Nullable Table openTable(
            String name, List<TableFunction> candidates, List<String> paths, FormatOptions options) {
        List<Object> key = List.of(name, paths, options.asMap());
        if (functionTables.get(key) instanceof Table resolved) {
            return resolved;
        }
        for (TableFunction function : candidates) {
            if (function.open(paths, options.withZone(zone)) instanceof Table table) {
                functionTables.put(key, table);
                return table;
            }
        }
        return null;
    }

    @Override
    public @Nullable String findPathFunction(String path) {
        for (Transaction transaction : transactions) {
            if (transaction.findPathFunction(path) instanceof String functionName) {
                return functionName;
            }
        }
        return null;
    }

    @Override
    public void prefetchUrls(List<String> urls) {
        for (Transaction transaction : transactions) {
            transaction.prefetchUrls(urls);
        }
    }

    @Override
    public @Nullable String findCopyFunction(String path, FormatOptions options) {
        for (Transaction transaction : transactions) {
            if (transaction.findCopyFunction(path, options) instanceof String functionName) {
                return functionName;
            }
        }
        return null;
    }

    @Override
    public TableWriter createCopyWriter(CopyRequest request) {
        for (Transaction transaction : transactions) {
            if (transaction.createCopyWriter(request) instanceof TableWriter writer) {
                return writer;
            }
        }
        throw SheafException.semantic("no connector writes the path \"" + request.path() + "\"");
    }

    @Override
    public boolean isSpeculative() {
        for (Transaction transaction : transactions) {
            if (transaction.isSpeculative()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void requireExactTypes(Table table, List<Integer> fieldIndexes) {
        for (Transaction transaction : transactions) {
            transaction.requireExactTypes(table, fieldIndexes);
        }
    }

    @Override
    public void requireExactTypes() {
        for (Transaction transaction : transactions) {
            transaction.requireExactTypes();
        }
    }

    @Override
    public List<Table> getDiagnosticTables() {
        List<Table> tables = new ArrayList<>();
        for (Transaction transaction : transactions) {
            tables.addAll(transaction.getDiagnosticTables());
        }
        return tables;
    }

    @Override
    public void verify() {
        for (Transaction transaction : transactions) {
            transaction.verify();
        }
    }

    @Override
    public void commit() {
        for (Transaction transaction : transactions) {
            transaction.commit();
        }
    }

    @Override
    public void close() {
        closeFrom(0);
    }

    /** Closes the later transactions even if one throws. */
    private void closeFrom(int index) {
        if (index < transactions.size()) {
            try (Transaction _ = transactions.get(index)) {
                closeFrom(index + 1);
            }
        }
    }
}
