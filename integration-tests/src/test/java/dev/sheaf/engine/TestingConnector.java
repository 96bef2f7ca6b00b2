package dev.sheaf.engine;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.Catalog;
import dev.sheaf.connector.Connector;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.SystemTable;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableFunction;
import dev.sheaf.connector.Transaction;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A complete connector in one class, listed in the test resources' {@code META-INF/services}. Each table that it
 * resolves has one row with a new version number. It defines nothing in an engine that is opened while {@link #EVENTS}
 * is unbound.
 */
public final class TestingConnector implements Connector {
    /** Receives the calls that the engine makes. */
    static final ScopedValue<List<String>> EVENTS = ScopedValue.newInstance();

    private static final String SCHEME = "testing:";

    private final @Nullable List<String> events = EVENTS.isBound() ? EVENTS.get() : null;
    private final AtomicLong lastVersion = new AtomicLong();

    @Override
    public int getPriority() {
        return 1;
    }

    @Override
    public Transaction beginTransaction(ConnectorContext context) {
        return events == null ? new Transaction() {} : new TestingTransaction(events, context.speculationEnabled());
    }

    @Override
    public void close() {
        if (events != null) {
            events.add("close connector");
        }
    }

    private final class TestingTransaction implements Transaction, Catalog {
        private final List<String> calls;
        private final boolean speculationEnabled;
        private boolean speculative;

        TestingTransaction(List<String> calls, boolean speculationEnabled) {
            this.calls = calls;
            this.speculationEnabled = speculationEnabled;
        }

        private Table resolveTable(String name) {
            calls.add("resolve " + name);
            return new SystemTable<>(name, List.of(lastVersion.incrementAndGet()))
                    .addBigintColumn("version", version -> version);
        }

        @Override
        public Catalog getCatalog() {
            return this;
        }

        @Override
        public @Nullable Table findTable(String name) {
            return name.equalsIgnoreCase("versions") ? resolveTable("versions") : null;
        }

        @Override
        public List<String> listTableNames() {
            return List.of("versions");
        }

        @Override
        public @Nullable TableFunction findTableFunction(String name) {
            return name.equals("read_testing") || name.equals("read_csv") ? this::openTable : null;
        }

        private @Nullable Table openTable(List<String> paths, FormatOptions options) {
            if (paths.size() != 1 || !paths.getFirst().startsWith(SCHEME)) {
                return null;
            }
            speculative |= options.getBoolean("speculate").orElse(false) && speculationEnabled;
            options.rejectUnknownOptions();
            return resolveTable(paths.getFirst());
        }

        @Override
        public @Nullable String findPathFunction(String path) {
            return path.startsWith(SCHEME) ? "read_testing" : null;
        }

        @Override
        public @Nullable String findCopyFunction(String path, FormatOptions options) {
            return findPathFunction(path);
        }

        @Override
        public boolean isSpeculative() {
            return speculative;
        }

        @Override
        public void verify() {
            calls.add("verify");
            if (speculative) {
                throw new SheafException(SheafException.Code.DATA, "the speculated type is wrong");
            }
        }

        @Override
        public void commit() {
            calls.add("commit");
        }

        @Override
        public void close() {
            calls.add("close");
        }
    }
}
