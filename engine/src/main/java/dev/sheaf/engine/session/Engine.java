package dev.sheaf.engine.session;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.memory.ResourceCleaner;
import dev.sheaf.columnar.scheduler.Scheduler;
import dev.sheaf.columnar.scheduler.TaskGroup;
import dev.sheaf.connector.AttachRequest;
import dev.sheaf.connector.Connector;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.Table;
import dev.sheaf.engine.interop.FunctionRegistry;
import dev.sheaf.engine.interop.StatementScope;
import dev.sheaf.filesystem.remote.ObjectStore;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Strategies;
import dev.sheaf.sql.parser.FragmentParser;
import dev.sheaf.sql.parser.Parser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The memory pool, worker threads, connectors and catalogs shared by any number of sessions. Thread-safe, and
 * cheap to open.
 */
public final class Engine implements AutoCloseable {
    private static final String ATTACH_OPTION = "attach";

    /** An option that is not a setting, so that SQL cannot start a warm-up. */
    private static final String WARM_UP_OPTION = "warm_up";

    private final MemoryPool memoryPool = new MemoryPool();
    private final EngineSettings settings = new EngineSettings(memoryPool);
    private final List<SettingAssignment> sessionDefaults = new ArrayList<>();
    private final Allocator queryAllocator = memoryPool.createAllocator("the engine");
    private final Allocator tableAllocator = memoryPool.createAllocator("the tables");
    private final HostConnector hostConnector = new HostConnector();

    /** In descending order of priority. */
    private final List<Connector> connectors = new ArrayList<>();

    private final DatabaseRegistry databases = new DatabaseRegistry(connectors);
    private @Nullable ResultCache resultCache;
    private final FunctionRegistry functions = new FunctionRegistry();
    private final QueryLog queryLog = new QueryLog();
    private final Set<QueryCursor> openCursors = ConcurrentHashMap.newKeySet();
    private volatile @Nullable WarmUp warmUp;

    private final Scheduler scheduler = new Scheduler(Runtime.getRuntime().availableProcessors());

    /** Frees an engine that was never closed. A running statement keeps its engine reachable, through its allocator. */
    private record MemoryRelease(Allocator tableAllocator, MemoryPool memoryPool, Allocator queryAllocator)
            implements Runnable {
        @Override
        public void run() {
            tableAllocator.close();
            queryAllocator.close();
            memoryPool.close();
        }
    }

    public Engine() {
        this(Map.of());
    }

    /**
     * @param options settings, as accepted by {@code SET}. List items are separated by the platform's path separator. The option {@code attach} holds the arguments of ATTACH statements, separated by semicolons.
     */
    public Engine(Map<String, String> options) {
        ResourceCleaner.register(this, new MemoryRelease(tableAllocator, memoryPool, queryAllocator));
        loadConnectors();
        options.forEach((name, value) -> {
            if (name.equalsIgnoreCase(ATTACH_OPTION)) {
                return;
            }
            SettingAssignment assignment = new SettingAssignment(
                    name.toLowerCase(Locale.ROOT),
                    name.equalsIgnoreCase("allowed_directories")
                            ? EngineSettings.splitDirectories(value)
                            : List.of(value));
            if (assignment.name().equals(WARM_UP_OPTION)) {
                return;
            }
            new SessionSettings(settings).set(assignment);
            if (!EngineSettings.NAMES.contains(assignment.name())) {
                sessionDefaults.add(assignment);
            }
        });
        try {
            attachInitialCatalogs(options);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
        options.forEach((name, value) -> {
            if (name.equalsIgnoreCase(WARM_UP_OPTION)
                    && new SettingAssignment(WARM_UP_OPTION, List.of(value)).asBoolean(false)) {
                var _ = warmUp();
            }
        });
    }

    /** Starts the {@link WarmUp}, unless it has been started before. It pauses while a query holds memory. */
    public synchronized Future<?> warmUp() {
        requireOpen();
        if (warmUp == null) {
            Allocator allocator = queryAllocator;
            warmUp = new WarmUp(() -> allocator.usedBytes() > 0);
            warmUp.start();
        }
        return warmUp.getFuture();
    }

    private void attachInitialCatalogs(Map<String, String> options) {
        SessionSettings defaults = new SessionSettings(settings);
        try (Allocator allocator = createQueryAllocator()) {
            ConnectorContext context = createConnectorContext(
                    0, defaults, new ExecutionContext(defaults.getBatchRowCount()), allocator, false);
            databases.attach(
                    new AttachRequest(
                            "memory",
                            SchemaPath.DEFAULT.catalog(),
                            "",
                            false,
                            new FormatOptions(Map.of(), FragmentParser::parseType)),
                    false,
                    context);
            for (Map.Entry<String, String> option : options.entrySet()) {
                if (option.getKey().equalsIgnoreCase(ATTACH_OPTION)) {
                    Parser.parseAttachments(option.getValue())
                            .forEach(attach -> AttachExecutor.attach(this, attach, context));
                }
            }
        }
    }

    /** Uses Sheaf's own class loader, because the context class loader of a host's thread may not contain Sheaf. */
    private void loadConnectors() {
        addConnector(new SystemConnector(queryLog, settings));
        addConnector(hostConnector);
        for (Connector connector : ServiceLoader.load(Connector.class, Engine.class.getClassLoader())) {
            addConnector(connector);
        }
    }

    private void addConnector(Connector connector) {
        int index = connectors.size();
        while (index > 0 && connectors.get(index - 1).getPriority() < connector.getPriority()) {
            index--;
        }
        connectors.add(index, connector);
    }

    public Session connect() {
        SessionSettings sessionSettings = new SessionSettings(settings);
        sessionDefaults.forEach(sessionSettings::set);
        return new Session(this, sessionSettings);
    }

    public Scheduler getScheduler() {
        return scheduler;
    }

    EngineSettings getSettings() {
        return settings;
    }

    /** The off-heap bytes that running queries hold. */
    public long getUsedBytes() {
        return queryAllocator.usedBytes();
    }

    /** The off-heap bytes that queries and tables hold together. */
    public long getTotalBytes() {
        return memoryPool.getUsedBytes();
    }

    /** Stops every query, and frees all memory. */
    @Override
    public void close() {
        if (StatementScope.isInside(owner -> owner instanceof QueryContext statement && statement.isRunningOn(this))) {
            throw SheafException.reentrantCall("close the engine that called it");
        }
        scheduler.close();
        if (warmUp instanceof WarmUp running) {
            running.stop();
        }
        try {
            openCursors.forEach(QueryCursor::close);
        } finally {
            try (memoryPool) {
                settings.getRootFileSystem().shutDown();
                databases.close();
                synchronized (this) {
                    if (resultCache != null) {
                        resultCache.close();
                    }
                }
                for (Connector connector : connectors) {
                    connector.close();
                }
            }
        }
    }

    public boolean isClosed() {
        return scheduler.isClosed();
    }

    /** @param runningWorkerCount tracks the number of pool threads that are running tasks of the execution */
    ExecutionContext createExecutionContext(int requestedThreadCount, int batchRows, AtomicInteger runningWorkerCount) {
        int threadCount = memoryPool.getConfig().limitThreadCount(requestedThreadCount);
        requireOpen();
        TaskGroup taskGroup = scheduler.createGroup(
                threadCount,
                task -> StatementScope.propagate(() -> {
                    runningWorkerCount.incrementAndGet();
                    try {
                        task.run();
                    } finally {
                        runningWorkerCount.decrementAndGet();
                    }
                }));
        return new ExecutionContext(taskGroup, batchRows, Strategies.DEFAULTS, this::requireOpen);
    }

    private void requireOpen() {
        if (scheduler.isClosed()) {
            throw new SheafException(SheafException.Code.CLOSED, "the engine is closed");
        }
    }

    Allocator createQueryAllocator() {
        return queryAllocator.child("the query");
    }

    public Allocator getTableAllocator() {
        return tableAllocator;
    }

    List<Connector> getConnectors() {
        return connectors;
    }

    synchronized ResultCache getResultCache() {
        if (resultCache == null) {
            resultCache = new ResultCache(tableAllocator);
        }
        return resultCache;
    }

    DatabaseRegistry getDatabases() {
        return databases;
    }

    /** Whether {@code access_mode} forbids writes. */
    boolean isReadOnly() {
        return settings.isReadOnly();
    }

    ConnectorContext createConnectorContext(
            long sessionId,
            SessionSettings sessionSettings,
            ExecutionContext executionContext,
            Allocator allocator,
            boolean speculationEnabled) {
        return new ConnectorContext(
                settings.getFileSystem(),
                executionContext,
                allocator,
                tableAllocator,
                sessionId,
                sessionSettings.getZone(),
                sessionSettings.isSkippingEnabled(),
                speculationEnabled);
    }

    /** Returns the sorted names of the views and tables of the default schema. */
    private Set<String> getTableNames() {
        return connect().getTableNames();
    }

    /** Adds or replaces an application-provided table. */
    public void addTable(Table table) {
        if (hostConnector.findTable(table.getName()) == null && getTableNames().contains(table.getName())) {
            throw SheafException.semantic("\"" + table.getName() + "\" already exists");
        }
        hostConnector.putTable(table);
    }

    /** Serves the URLs of {@code scheme} from {@code store}. */
    public void addObjectStore(String scheme, ObjectStore store) {
        settings.addObjectStore(scheme, store);
    }

    public FunctionRegistry getFunctions() {
        return functions;
    }

    QueryLog getQueryLog() {
        return queryLog;
    }

    public Set<QueryCursor> getOpenCursors() {
        return openCursors;
    }
}
