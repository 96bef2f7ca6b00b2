package dev.sheaf.bench.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.Rows;
import dev.sheaf.Sheaf;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.S3Client;

/** An engine whose S3 requests go through a {@link FaultProxy} to S3Proxy. In SQL, {@code $} is the bucket's URL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AbstractS3Test {
    S3Server server;
    FaultProxy proxy;
    Sheaf sheaf;

    @BeforeAll
    void startServer(@TempDir Path directory) throws IOException, InterruptedException {
        System.setProperty("aws.disableEc2Metadata", "true");
        server = new S3Server(Path.of(".."), directory, 0);
    }

    @AfterAll
    void stopServer() {
        server.close();
    }

    @BeforeEach
    void connect() throws IOException {
        proxy = new FaultProxy(server.getPort());
        sheaf = openEngine();
    }

    Sheaf openEngine() {
        Sheaf engine = Sheaf.open(Map.of("http_retry_wait_ms", "1", "threads", "3"));
        engine.execute(S3Server.formatCreateSecret(proxy.getPort()));
        return engine;
    }

    @AfterEach
    void checkLeaks() throws IOException, InterruptedException {
        sheaf.close();
        try (FaultProxy _ = proxy;
                S3Client client = StorageBenchmark.createClient(server.getPort())) {
            waitUntil(() -> proxy.openConnectionCount.get() == 0);
            assertThat(client.listMultipartUploads(request -> request.bucket(S3Server.BUCKET))
                            .uploads())
                    .isEmpty();
        }
    }

    static void waitUntil(BooleanSupplier condition) throws InterruptedException {
        for (Instant deadline = Instant.now().plusSeconds(180); !condition.getAsBoolean(); Thread.sleep(5)) {
            assertThat(Instant.now())
                    .as("the condition holds before the timeout")
                    .isBefore(deadline);
        }
    }

    void execute(String sql) {
        sheaf.execute(sql.replace("$", "s3://" + S3Server.BUCKET));
    }

    String query(String sql) {
        return query(sheaf, sql);
    }

    /** Values are separated by commas, and rows by spaces. */
    static String query(Sheaf engine, String sql) {
        try (Rows rows = engine.query(sql.replace("$", "s3://" + S3Server.BUCKET))) {
            int columnCount = rows.columns().size();
            return rows.stream()
                    .map(row -> IntStream.range(0, columnCount)
                            .mapToObj(index -> String.valueOf(row.get(index)))
                            .collect(Collectors.joining(",")))
                    .collect(Collectors.joining(" "));
        }
    }

    /** Asserts the result of {@code sql}, and returns its requests. */
    List<String> recordRequests(String sql, String expected) {
        proxy.requests.clear();
        assertThat(query(sql)).isEqualTo(expected);
        return List.copyOf(proxy.requests);
    }

    List<String> listKeys(String prefix) {
        try (S3Client client = StorageBenchmark.createClient(server.getPort())) {
            return client
                    .listObjectsV2Paginator(
                            request -> request.bucket(S3Server.BUCKET).prefix(prefix))
                    .contents()
                    .stream()
                    .map(object -> object.key())
                    .filter(key -> !key.endsWith("/"))
                    .toList();
        }
    }
}
