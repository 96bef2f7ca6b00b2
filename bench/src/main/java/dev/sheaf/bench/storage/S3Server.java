package dev.sheaf.bench.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Properties;

/** S3Proxy on 127.0.0.1, with one bucket. It runs in a child process, because its libraries conflict with Sheaf's. */
public final class S3Server implements AutoCloseable {
    public static final String BUCKET = "sheaf";
    public static final String KEY_ID = "test-key";
    public static final String SECRET = "test-secret-value";
    private static final Duration START_TIMEOUT = Duration.ofMinutes(1);
    private static final String LOG_CONFIGURATION = """
            <configuration>
              <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
                <encoder><pattern>%level %logger %message%n</pattern></encoder>
              </appender>
              <root level="warn"><appender-ref ref="console"/></root>
            </configuration>
            """;

    private final Process process;
    private final int port;

    /**
     * @param directory holds the objects, the configuration and the log
     * @param latencyMillis is added to each operation
     */
    public S3Server(Path projectRoot, Path directory, int latencyMillis) throws IOException, InterruptedException {
        Path objects = directory.resolve("objects").toAbsolutePath();
        Files.createDirectories(objects.resolve(BUCKET));
        try (ServerSocket probe = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"))) {
            port = probe.getLocalPort();
        }
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "s3proxy.endpoint",
                "http://127.0.0.1:" + port,
                "s3proxy.authorization",
                "aws-v4",
                "s3proxy.identity",
                KEY_ID,
                "s3proxy.credential",
                SECRET,
                "s3proxy.ignore-unknown-headers",
                "true",
                "s3proxy.latency-blobstore",
                Boolean.toString(latencyMillis > 0),
                "s3proxy.latency-blobstore.*.latency",
                Integer.toString(latencyMillis),
                "jclouds.provider",
                "filesystem",
                "jclouds.filesystem.basedir",
                objects.toString()));
        Path configuration = directory.resolve("s3proxy.conf");
        try (OutputStream output = Files.newOutputStream(configuration)) {
            properties.store(output, null);
        }
        // Without a configuration, Logback logs every buffer that Jetty writes, which limits the server's throughput.
        Path logConfiguration = Files.writeString(directory.resolve("logback.xml"), LOG_CONFIGURATION);
        Path log = directory.resolve("s3proxy.log");
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-Dlogback.configurationFile=" + logConfiguration,
                        "-cp",
                        resolveClassPath(projectRoot),
                        "org.gaul.s3proxy.Main",
                        "--properties",
                        configuration.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        for (Instant deadline = Instant.now().plus(START_TIMEOUT); !isListening(); Thread.sleep(100)) {
            if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                close();
                throw new IOException("S3Proxy did not start: " + Files.readString(log));
            }
        }
    }

    private static String resolveClassPath(Path projectRoot) throws IOException, InterruptedException {
        Path pom = projectRoot.resolve("bench/s3proxy/pom.xml").toAbsolutePath().normalize();
        Path file = pom.resolveSibling("target/classpath.txt");
        if (!Files.exists(file) || Files.getLastModifiedTime(file).compareTo(Files.getLastModifiedTime(pom)) < 0) {
            Files.deleteIfExists(file);
            var _ = runCommand(
                    "mvn",
                    "--batch-mode",
                    "--quiet",
                    "--file",
                    pom.toString(),
                    "dependency:build-classpath",
                    "-Dmdep.outputFile=" + file);
        }
        return Files.readString(file).strip();
    }

    /** Returns the command's output. No AWS client in it looks for instance metadata. */
    static String runCommand(String... command) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        Process child = builder.start();
        String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (child.waitFor() != 0) {
            throw new IOException(command[0] + " failed: " + output);
        }
        return output;
    }

    private boolean isListening() {
        try (Socket _ = new Socket(InetAddress.ofLiteral("127.0.0.1"), port)) {
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    public int getPort() {
        return port;
    }

    /** The statement that sends every S3 URL to {@code endpointPort} on 127.0.0.1. */
    public static String formatCreateSecret(int endpointPort) {
        return "CREATE OR REPLACE SECRET (TYPE s3, KEY_ID '" + KEY_ID + "', SECRET '" + SECRET
                + "', REGION 'us-east-1', ENDPOINT '127.0.0.1:" + endpointPort + "', URL_STYLE 'path', USE_SSL false)";
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
