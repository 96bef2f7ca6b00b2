package dev.sheaf.engine.jdbc;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.engine.session.Engine;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The JDBC driver. A connection to {@code jdbc:sheaf:} has a private engine, and connections to {@code jdbc:sheaf:NAME}
 * share one.
 */
public final class SheafDriver implements Driver {
    private static final String URL_PREFIX = "jdbc:sheaf:";

    static final int MINOR_VERSION = 1;

    /** A named engine, which lasts until {@link #closeEngine}. */
    private record NamedEngine(Engine engine, Map<String, String> options) {}

    private static final Map<String, NamedEngine> ENGINES = new HashMap<>();

    static {
        try {
            DriverManager.registerDriver(new SheafDriver());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public @Nullable Connection connect(String url, @Nullable Properties properties) throws SQLException {
        if (!acceptsURL(url)) {
            return null;
        }
        if (!url.matches(URL_PREFIX + "[\\w-]*")) {
            throw new SQLException(
                    "the URL must be \"" + URL_PREFIX
                            + "\", optionally followed by an engine name. Name files in the query: FROM 'data.parquet'",
                    "08001");
        }
        Map<String, String> options = new HashMap<>();
        Properties connectionProperties = Objects.requireNonNullElseGet(properties, Properties::new);
        connectionProperties
                .stringPropertyNames()
                .forEach(name -> options.put(name, connectionProperties.getProperty(name)));
        options.keySet().removeAll(List.of("user", "password"));
        return AbstractJdbcWrapper.callTranslatingErrors(() -> {
            Engine engine = url.equals(URL_PREFIX) ? new Engine(options) : getOrCreateEngine(url, options);
            return new SheafConnection(engine, url, url.equals(URL_PREFIX) ? engine::close : () -> {});
        });
    }

    /** Opens a connection to {@code engine}. Closing it does not close the engine. */
    public static Connection connect(Engine engine) {
        return new SheafConnection(engine, URL_PREFIX, () -> {});
    }

    private static synchronized Engine getOrCreateEngine(String url, Map<String, String> options) {
        NamedEngine namedEngine = ENGINES.get(url);
        if (namedEngine == null || namedEngine.engine.isClosed()) {
            namedEngine = new NamedEngine(new Engine(options), options);
            ENGINES.put(url, namedEngine);
        }
        if (!namedEngine.options.entrySet().containsAll(options.entrySet())) {
            throw SheafException.semantic(
                    url + " is already open with different settings. SheafDriver.closeEngine closes it");
        }
        return namedEngine.engine;
    }

    /**
     * Closes the engine of {@code jdbc:sheaf:NAME}: stops its queries, drops its tables and invalidates its connections. The
     * next connection to that URL opens a new engine.
     *
     * @return whether the engine was open
     */
    public static boolean closeEngine(String name) throws SQLException {
        NamedEngine namedEngine;
        synchronized (SheafDriver.class) {
            namedEngine = ENGINES.get(URL_PREFIX + name);
        }
        if (namedEngine == null) {
            return false;
        }
        AbstractJdbcWrapper.callTranslatingErrors(() -> {
            namedEngine.engine.close();
            return true;
        });
        synchronized (SheafDriver.class) {
            return ENGINES.remove(URL_PREFIX + name, namedEngine);
        }
    }

    @Override
    public boolean acceptsURL(@Nullable String url) throws SQLException {
        if (url == null) {
            throw new SQLException("url is null", "08001");
        }
        return url.startsWith(URL_PREFIX);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
        return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
        return 0;
    }

    @Override
    public int getMinorVersion() {
        return MINOR_VERSION;
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw AbstractJdbcWrapper.createUnsupportedError("getParentLogger");
    }
}
