package dev.sheaf.engine.session;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.sql.parser.Parser;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;

/**
 * Has the JIT compile the common paths, by running queries on synthetic files in the temporary directory.
 * Compiled code belongs to the JVM, so the queries run on an engine of their own, and leave no trace in the host's.
 */
public final class WarmUp {
    private static final List<String> FILE_NAMES =
            List.of("facts.parquet", "customers.parquet", "shops.parquet", "days.parquet", "facts.csv", "facts.json");
    private static final int ROUND_COUNT = 100;
    private static final long BUSY_POLL_MILLIS = 100;

    /** Small batches reach the JIT's invocation thresholds with fewer rows. */
    private static final Map<String, String> SETTINGS =
            Map.of("threads", "2", "batch_rows", "1024", "memory_limit", "256MB");

    private final BooleanSupplier isHostBusy;
    private final int roundCount;
    private final String pathPrefix;
    private final FutureTask<Boolean> task = new FutureTask<>(this::run, true);
    private final Thread thread = Thread.ofPlatform()
            .daemon()
            .name("sheaf-warm-up")
            .inheritInheritableThreadLocals(false)
            .unstarted(task);

    /** @param isHostBusy no statement starts while it is true */
    WarmUp(BooleanSupplier isHostBusy, String directory, int roundCount) {
        this.isHostBusy = isHostBusy;
        this.roundCount = roundCount;
        pathPrefix = directory + "/sheaf-warm-up-" + UUID.randomUUID() + "-";
    }

    WarmUp(BooleanSupplier isHostBusy) {
        this(isHostBusy, System.getProperty("java.io.tmpdir"), ROUND_COUNT);
    }

    /** Runs each query once on the calling thread, for a JVM that records the classes that it loads. */
    public static void loadClasses() {
        new WarmUp(() -> false, System.getProperty("java.io.tmpdir"), 1).run();
    }

    void start() {
        thread.start();
    }

    Future<?> getFuture() {
        return task;
    }

    /** Returns once the files have been deleted, unless the caller is interrupted. */
    void stop() {
        task.cancel(true);
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try (Engine engine = new Engine(SETTINGS)) {
            try {
                Session session = engine.connect();
                execute(session, readScript("warm-up-tables.sql").replace("${prefix}", pathPrefix.replace("'", "''")));
                String queries = readScript("warm-up-queries.sql");
                for (int round = 0; round < roundCount; round++) {
                    execute(session, queries);
                }
            } finally {
                deleteFiles(engine.getSettings().getFileSystem());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void execute(Session session, String script) {
        for (var statement : Parser.parse(script).entries()) {
            awaitIdleHost();
            try (QueryResult result = session.execute(statement.statement(), "warm-up")) {
                while (result.readToHeap().getRowCount() > 0) {
                    awaitIdleHost();
                }
            }
        }
    }

    private void awaitIdleHost() {
        try {
            while (!task.isCancelled() && isHostBusy.getAsBoolean()) {
                Thread.sleep(BUSY_POLL_MILLIS);
            }
        } catch (InterruptedException e) {
            throw SheafException.cancelled();
        }
        if (task.isCancelled()) {
            throw SheafException.cancelled();
        }
    }

    private void deleteFiles(FileSystem fileSystem) throws IOException {
        for (String name : FILE_NAMES) {
            fileSystem.delete(fileSystem.parseLocation(pathPrefix + name));
        }
    }

    private static String readScript(String name) throws IOException {
        try (InputStream input = Objects.requireNonNull(WarmUp.class.getResourceAsStream(name), name)) {
            return new String(input.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
