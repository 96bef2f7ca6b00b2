package dev.sheaf.bench.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sheaf.Sheaf;
import dev.sheaf.bench.storage.FaultProxy.Fault;
import dev.sheaf.columnar.error.SheafException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class S3WriteTest extends AbstractS3Test {
    /** Three parts. */
    private static final String LARGE = "COPY (SELECT repeat('x', 1000) || %s AS s FROM range(20000)) TO '$/%s.csv'";

    private void writeTable(Sheaf engine, String table, String mode, int value, String partitions) {
        query(
                engine,
                "COPY (SELECT unnest([" + partitions + "]) AS p, " + value + " AS v) TO '$/" + table
                        + "' (FORMAT parquet, PARTITION_BY (p)" + mode + ")");
    }

    private String readTable(String table) {
        return query("SELECT p || ':' || v FROM '$/" + table + "' ORDER BY 1");
    }

    /** Applies {@code fault} to the first request that matches {@code regex}. */
    private void failOnce(String regex, Fault fault) {
        AtomicBoolean hasFailed = new AtomicBoolean();
        proxy.faultSelector = request -> request.matches(regex) && !hasFailed.getAndSet(true) ? fault : Fault.NONE;
    }

    @Test
    void multipartUploadSurvivesEachLostResponse() {
        for (String regex : List.of("POST .*uploads.*", "PUT .*partNumber=2.*", "POST .*uploadId.*")) {
            failOnce(regex, Fault.LOST);
            execute(LARGE.formatted("range", "large"));
            assertThat(query("SELECT count(*), sum(s[1001:]::INT) FROM '$/large.csv'"))
                    .isEqualTo("20000,199990000");
        }
        assertThat(proxy.faultCount).hasValue(3);
    }

    @Test
    void cleanupOfAFailedUploadSparesAConcurrentWriter() throws IOException {
        try (FaultProxy failingProxy = new FaultProxy(server.getPort());
                Sheaf failing = openEngine()) {
            failing.execute(S3Server.formatCreateSecret(failingProxy.getPort()) + "; SET http_retries = 0");
            failingProxy.faultSelector = request -> request.matches("POST .*uploads.*") ? Fault.STATUS_500 : Fault.NONE;
            // The other writer cleans up while this upload exists and has no part.
            FutureTask<Throwable> failure = new FutureTask<>(() -> catchThrowable(
                    () -> failing.execute(LARGE.formatted("range", "shared").replace("$", "s3://" + S3Server.BUCKET))));
            proxy.faultSelector = request -> {
                if (request.contains("partNumber=")) {
                    synchronized (failingProxy.faultCount) {
                        failure.run();
                    }
                }
                return Fault.NONE;
            };
            execute(LARGE.formatted("range", "shared"));
            assertThat(failure.resultNow()).hasMessageContaining("HTTP status 500");
            assertThat(failingProxy.requests).anyMatch(request -> request.startsWith("DELETE"));
        }
        assertThat(query("SELECT count(*) FROM '$/shared.csv'")).isEqualTo("20000");
    }

    @Test
    void failedWriteLeavesTheOldObjectAndNoUpload() {
        execute("COPY (SELECT 'old' AS s) TO '$/failed.csv'");
        proxy.faultSelector = request -> request.contains("partNumber=3") ? Fault.STATUS_500 : Fault.NONE;
        assertThatThrownBy(() -> execute(LARGE.formatted("range", "failed"))).hasMessageContaining("HTTP status 500");
        assertThat(query("FROM read_csv('$/failed.csv', header = true)")).isEqualTo("old");
    }

    @Test
    void modesMatchThoseOfALocalDirectory(@TempDir Path directory) {
        int value = 0;
        for (String mode :
                List.of("", ", APPEND", ", OVERWRITE_OR_IGNORE", ", APPEND", ", OVERWRITE_PARTITIONS", ", OVERWRITE")) {
            value++;
            String copy = "COPY (SELECT unnest([" + value % 2 + ", 2, NULL]) AS p, " + value
                    + " AS v) TO '%s' (FORMAT parquet, PARTITION_BY (p)" + mode + ")";
            execute(copy.formatted("$/modes") + ";" + copy.formatted(directory));
            for (String suffix : List.of("", "/", "/*/*.parquet", "/p=2/*", "/**/*.parquet")) {
                assertThat(query("FROM '$/modes" + suffix + "' ORDER BY ALL"))
                        .as(mode + suffix)
                        .isEqualTo(query("FROM '" + directory + suffix + "' ORDER BY ALL"));
            }
        }
        assertThat(listKeys("modes/p=")).hasSize(3);
        assertThatThrownBy(() -> writeTable(sheaf, "modes", "", 1, "1")).hasMessageContaining("not empty");
        execute(
                "COPY (SELECT p, v * 10 AS v FROM '$/modes') TO '$/modes' (FORMAT parquet, PARTITION_BY (p), OVERWRITE)");
        assertThat(query("SELECT sum(v) FROM '$/modes'")).isEqualTo("180");
    }

    /** A writer whose requests all fail from some point on is a writer that was killed there. */
    @Test
    void overwriteIsAtomicAtEveryPointOfFailure() {
        execute("SET http_retries = 0");
        Set<String> outcomes = new HashSet<>();
        for (int step = 0; step < 8; step++) {
            String table = "killed" + step;
            writeTable(sheaf, table, "", 1, "1, 2");
            AtomicInteger remainingCount = new AtomicInteger(step);
            proxy.faultSelector = request ->
                    (request.matches("(PUT|DELETE) .*") ? remainingCount.decrementAndGet() : remainingCount.get()) < 0
                            ? Fault.STATUS_500
                            : Fault.NONE;
            try {
                writeTable(sheaf, table, ", OVERWRITE", 2, "2, 3");
            } catch (SheafException e) {
                assertThat(e).hasMessageContaining("HTTP status 500");
            }
            proxy.faultSelector = _ -> Fault.NONE;
            String rows = readTable(table);
            outcomes.add(rows);
            writeTable(sheaf, table, ", APPEND", 3, "4");
            assertThat(readTable(table)).isEqualTo(rows + " 4:3");
        }
        assertThat(outcomes).containsExactlyInAnyOrder("1:1 2:1", "2:2 3:2");
    }

    @Test
    void concurrentAppendsWithLostResponsesCommitOnce() throws Exception {
        writeTable(sheaf, "appends", "", 0, "1, 2");
        Random random = new Random(1);
        proxy.faultSelector = request -> request.startsWith("PUT") && random.nextInt(5) == 0 ? Fault.LOST : Fault.NONE;
        execute("SET http_retries = 20");
        try (ExecutorService executor = Executors.newFixedThreadPool(4)) {
            List<Future<?>> writes = IntStream.rangeClosed(1, 12)
                    .<Future<?>>mapToObj(
                            value -> executor.submit(() -> writeTable(sheaf, "appends", ", APPEND", value, "1, 2")))
                    .toList();
            while (!writes.stream().allMatch(Future::isDone)) {
                assertThat(query("SELECT v FROM '$/appends' GROUP BY v HAVING count(*) <> 2"))
                        .isEmpty();
            }
            for (Future<?> write : writes) {
                write.get();
            }
        }
        assertThat(query("SELECT count(*), count(DISTINCT v) FROM '$/appends'")).isEqualTo("26,13");
    }

    @Test
    void overwriteThatWouldLoseAConcurrentAppendFails() {
        writeTable(sheaf, "lost", "", 1, "1");
        AtomicBoolean hasAppended = new AtomicBoolean();
        proxy.faultSelector = request -> {
            if (request.startsWith("PUT") && !hasAppended.getAndSet(true)) {
                writeTable(sheaf, "lost", ", APPEND", 2, "1");
            }
            return Fault.NONE;
        };
        assertThatThrownBy(
                        () -> execute("COPY (FROM '$/lost') TO '$/lost' (FORMAT parquet, PARTITION_BY (p), OVERWRITE)"))
                .hasMessageContaining("would be lost");
        assertThat(readTable("lost")).isEqualTo("1:1 1:2");
        assertThat(listKeys("lost/p=")).hasSize(2);
    }

    @Test
    void onePartitionOfManyIsListedAndOpenedAlone() {
        int partitionCount = Integer.getInteger("storage.partitions", 100);
        execute("COPY (SELECT range AS p, range * 2 AS v FROM range(" + partitionCount
                + ")) TO '$/many' (FORMAT parquet, PARTITION_BY (p))");
        for (String pattern : List.of("$/many/*/*.parquet", "$/many", "$/many/**/*.parquet", "$/many/p=*/*")) {
            assertThat(recordRequests(
                            "SELECT v FROM read_parquet('" + pattern
                                    + "', union_by_name = false) t WHERE v > 0 AND t.p = 77",
                            "154"))
                    .filteredOn(
                            request -> !request.matches(".*p(%3D|=)77(/|%2F).*") && !request.contains("/.sheaf/state-"))
                    .as("the other requests list only the names in a directory above the partition")
                    .allMatch(request -> request.contains("delimiter=") && !request.matches(".*p(%3D|=).*"));
        }
        assertThat(query("SELECT count(*), sum(v - 2 * p) FROM read_parquet('$/many', union_by_name = false)"))
                .isEqualTo(partitionCount + ",0");
    }

    @Test
    void plainFilesOfAManagedTableAreRefused() {
        execute("COPY (SELECT 1 AS i) TO '$/hudi/p=1/a.parquet'; COPY (SELECT 1 AS i) TO '$/hudi/.hoodie/a.csv'");
        for (String sql : List.of(
                "FROM '$/hudi'",
                "FROM '$/hudi/p*/*.parquet'",
                "FROM '$/hudi/p=1/*.parquet'",
                "COPY (SELECT 1) TO '$/hudi/p=1/b.csv'")) {
            assertThatThrownBy(() -> query(sql)).as(sql).hasMessageContaining("Hudi table");
        }
    }
}
