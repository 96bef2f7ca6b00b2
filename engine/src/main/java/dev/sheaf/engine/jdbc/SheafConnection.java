package dev.sheaf.engine.jdbc;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.engine.Engine;
import dev.sheaf.engine.Session;
import dev.sheaf.engine.sql.Fragments;
import java.sql.Array;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A session. There are no transactions: each statement stands alone. */
final class SheafConnection extends PartialConnection {
    private final Session session;
    private final String url;
    private final Runnable release;

    /** Weak, so that a result set that is abandoned with its statement is freed while the connection is open. */
    private final Set<SheafResultSet> results =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private final Properties clientInfo = new Properties();
    private volatile boolean closed;
    private boolean readOnly;

    /** @param release gives up the engine */
    SheafConnection(Engine engine, String url, Runnable release) {
        session = engine.connect();
        this.url = url;
        this.release = release;
    }

    SheafResultSet track(SheafResultSet result) {
        results.add(result);
        if (closed) {
            result.release();
        }
        return result;
    }

    void forget(SheafResultSet result) {
        results.remove(result);
    }

    private static void requireForward(int type, int concurrency) throws SQLException {
        if (type != ResultSet.TYPE_FORWARD_ONLY || concurrency != ResultSet.CONCUR_READ_ONLY) {
            throw unsupported("a result set that scrolls or can be updated");
        }
    }

    @Override
    Session wrapped() {
        return session;
    }

    @Override
    public Statement createStatement() throws SQLException {
        requireOpen(isClosed(), "connection");
        return new SheafStatement(this);
    }

    @Override
    public Statement createStatement(int type, int concurrency) throws SQLException {
        requireForward(type, concurrency);
        return createStatement();
    }

    @Override
    public void close() throws SQLException {
        requireOutsideStatement(statement -> equals(statement.getConnection()), "close the connection");
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        closeResources();
    }

    private void closeResources() {
        session.cancel();
        try {
            Arrays.stream(results.toArray(SheafResultSet[]::new)).forEach(SheafResultSet::release);
        } finally {
            release.run();
        }
    }

    @Override
    public boolean isClosed() {
        return closed || session.engine().isClosed();
    }

    @Override
    public boolean isValid(int seconds) throws SQLException {
        requireNonNegative("timeout", seconds);
        return !isClosed();
    }

    @Override
    public boolean getAutoCommit() throws SQLException {
        requireOpen(isClosed(), "connection");
        return true;
    }

    @Override
    public void setAutoCommit(boolean automatic) throws SQLException {
        requireOpen(isClosed(), "connection");
        if (!automatic) {
            throw unsupported("a transaction");
        }
    }

    @Override
    public int getTransactionIsolation() throws SQLException {
        requireOpen(isClosed(), "connection");
        return TRANSACTION_NONE;
    }

    @Override
    public boolean isReadOnly() throws SQLException {
        requireOpen(isClosed(), "connection");
        return readOnly;
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        requireOpen(isClosed(), "connection");
        return null;
    }

    @Override
    public void clearWarnings() {}

    @Override
    public PreparedStatement prepareStatement(String sql) throws SQLException {
        requireOpen(isClosed(), "connection");
        return new SheafPreparedStatement(this, sql);
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency) throws SQLException {
        requireForward(type, concurrency);
        return prepareStatement(sql);
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int keys) throws SQLException {
        SheafStatement.checkGeneratedKeys(keys);
        return prepareStatement(sql);
    }

    @Override
    public String nativeSQL(String sql) throws SQLException {
        requireOpen(isClosed(), "connection");
        return sql;
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        requireOpen(isClosed(), "connection");
        return Description.of(this, url);
    }

    @Override
    public void setReadOnly(boolean hint) throws SQLException {
        requireOpen(isClosed(), "connection");
        readOnly = hint;
    }

    @Override
    public String getCatalog() throws SQLException {
        requireOpen(isClosed(), "connection");
        return Description.CATALOG;
    }

    @Override
    public void setCatalog(String ignored) throws SQLException {
        requireOpen(isClosed(), "connection");
    }

    @Override
    public String getSchema() throws SQLException {
        requireOpen(isClosed(), "connection");
        return Description.SCHEMA;
    }

    @Override
    public void setSchema(String ignored) throws SQLException {
        requireOpen(isClosed(), "connection");
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        requireOpen(isClosed(), "connection");
        if (level != TRANSACTION_NONE) {
            throw unsupported("a transaction");
        }
    }

    @Override
    public int getHoldability() throws SQLException {
        requireOpen(isClosed(), "connection");
        return ResultSet.HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    public Map<String, Class<?>> getTypeMap() throws SQLException {
        requireOpen(isClosed(), "connection");
        return Map.of();
    }

    @Override
    public Array createArrayOf(String elementType, @Nullable Object[] elements) throws SQLException {
        requireOpen(isClosed(), "connection");
        return translating(() -> {
            Type element = Fragments.type(elementType);
            ZoneId zone = session.getZone();
            List<?> values = Arrays.stream(elements)
                    .map(value -> JdbcConversions.cast(value, element, zone).value())
                    .toList();
            return new SheafArray(new Type.ListOf(element), values, zone);
        });
    }

    @Override
    public void abort(@Nullable Executor executor) throws SQLException {
        if (executor == null) {
            throw new SQLException("executor is null", "HY009");
        }
        requireOutsideStatement(statement -> equals(statement.getConnection()), "abort the connection");
        closed = true;
        executor.execute(this::closeResources);
    }

    @Override
    public Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
        setHoldability(holdability);
        return createStatement(type, concurrency);
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
            throws SQLException {
        setHoldability(holdability);
        return prepareStatement(sql, type, concurrency);
    }

    @Override
    public void setHoldability(int holdability) throws SQLException {
        requireOpen(isClosed(), "connection");
        if (holdability != getHoldability()) {
            throw holdability == ResultSet.CLOSE_CURSORS_AT_COMMIT
                    ? unsupported("CLOSE_CURSORS_AT_COMMIT")
                    : createInvalidArgumentError("holdability", holdability);
        }
    }

    @Override
    public void setTypeMap(Map<String, Class<?>> classes) throws SQLException {
        requireOpen(isClosed(), "connection");
        if (!classes.isEmpty()) {
            throw unsupported("a custom type mapping");
        }
    }

    @Override
    public void commit() throws SQLException {
        requireOpen(isClosed(), "connection");
        throw new SQLException("cannot commit in auto-commit mode", "25000");
    }

    @Override
    public void rollback() throws SQLException {
        requireOpen(isClosed(), "connection");
        throw new SQLException("cannot roll back in auto-commit mode", "25000");
    }

    @Override
    public @Nullable String getClientInfo(String name) throws SQLException {
        requireOpen(isClosed(), "connection");
        return clientInfo.getProperty(name);
    }

    @Override
    public Properties getClientInfo() throws SQLException {
        requireOpen(isClosed(), "connection");
        return (Properties) clientInfo.clone();
    }

    @Override
    public void setClientInfo(String name, @Nullable String value) {
        clientInfo.compute(name, (_, _) -> value);
    }

    @Override
    public void setClientInfo(Properties properties) {
        clientInfo.clear();
        clientInfo.putAll(properties);
    }
}
