package dev.sheaf.engine.session;

import dev.sheaf.connector.Catalog;
import dev.sheaf.connector.Connector;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.Transaction;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The read-only tables that the application has registered. It has no per-transaction state. */
final class HostConnector implements Connector, Catalog {
    private final Map<String, Table> tables = new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);

    void putTable(Table table) {
        tables.put(table.getName(), table);
    }

    @Override
    public Transaction beginTransaction(ConnectorContext context) {
        return new Transaction() {
            @Override
            public Catalog getCatalog() {
                return HostConnector.this;
            }
        };
    }

    @Override
    public @Nullable Table findTable(String name) {
        return tables.get(name);
    }

    @Override
    public List<String> listTableNames() {
        return List.copyOf(tables.keySet());
    }
}
