package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.Sheaf;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.helpers.NOP_FallbackServiceProvider;

@Tag("server")
class Slf4jFallbackTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"arrow", "ipc", "delta"})
    void printsNothingWithoutProvider(String library) throws IOException, InterruptedException {
        assertThat(runApplication(library)).isEmpty();
    }

    @Test
    void startsProviderOfApplication() throws IOException, InterruptedException {
        Files.writeString(
                Files.createDirectories(directory.resolve("META-INF/services"))
                        .resolve("org.slf4j.spi.SLF4JServiceProvider"),
                PrintingProvider.class.getName());
        assertThat(runApplication("arrow")).isEqualTo("provider started");
    }

    /** Returns the output of {@link #main}, on a class path whose only provider is any in {@link #directory}. */
    private String runApplication(String library) throws IOException, InterruptedException {
        String classPath = Stream.concat(
                        Stream.of(directory.toString()),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .filter(entry -> !entry.contains("slf4j-nop")))
                .collect(Collectors.joining(File.pathSeparator));
        Process process = ChildJvm.createBuilder(
                        List.of(
                                "-cp",
                                classPath,
                                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                                "--sun-misc-unsafe-memory-access=allow"),
                        Slf4jFallbackTest.class,
                        library,
                        directory.resolve("catalog").toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    public static final class PrintingProvider extends NOP_FallbackServiceProvider {
        @Override
        public void initialize() {
            System.out.print("provider started");
        }
    }

    public static void main(String[] arguments) throws IOException {
        try (Sheaf sheaf = Sheaf.open()) {
            if (arguments[0].equals("arrow")) {

                try (BufferAllocator allocator = Sheaf.newArrowAllocator();
                        ArrowReader reader = sheaf.query("SELECT 1").toArrow(allocator)) {
                    reader.loadNextBatch();
                }
            } else if (arguments[0].equals("ipc")) {
                sheaf.execute("COPY (SELECT 1 AS id) TO '" + arguments[1] + ".arrow'");
            } else {
                Files.createDirectories(Path.of(arguments[1]));
                sheaf.execute("ATTACH '" + arguments[1] + "' AS lake (TYPE " + arguments[0]
                        + "); CREATE SCHEMA lake.s; CREATE TABLE lake.s.t AS SELECT 1 AS id");
            }
        }
    }
}
