package dev.sheaf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples in the documentation, in a directory that contains the sample as {@code sales.parquet}. */
@Tag("large")
class DocsTest {
    private static final String PROGRAM_TEMPLATE = """
            import dev.sheaf.*;
            import java.sql.*;
            import java.math.*;
            import java.time.*;
            import java.util.*;
            import java.util.stream.*;
            import org.apache.arrow.memory.*;
            import org.apache.arrow.vector.ipc.*;

            class Example {
                public static void main(String[] none) throws Exception {
                    try (Sheaf sheaf = Sheaf.open()) {
                        $
                    }
                }
            }
            """;

    private static List<String> extractCodeBlocks(String page, String language) throws IOException {
        return Pattern.compile("(?ms)^```" + language + "\\n(.*?)^```")
                .matcher(Files.readString(Path.of("..", page)))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @Test
    void theExamplesRun(@TempDir Path directory) throws IOException, InterruptedException {
        Files.copy(Path.of("src/main/resources/dev/sheaf/cli/sales.parquet"), directory.resolve("sales.parquet"));
        StringBuilder body = new StringBuilder();
        for (String page : List.of(
                "README.md",
                "docs/tutorial.md",
                "docs/layout.md",
                "docs/java.md",
                "docs/jdbc.md",
                "docs/hosting.md",
                "docs/shell.md",
                "docs/copy.md")) {
            for (String block : extractCodeBlocks(page, "java")) {
                body.append(
                        block.contains("Sheaf.open")
                                ? "{" + block.replace("sheaf.", "own.").replace("Sheaf sheaf", "Sheaf own") + "}\n"
                                : "{" + block + "}\n");
            }
            for (String block : extractCodeBlocks(page, "sql")) {
                body.append("try (Sheaf own = Sheaf.open()) { own.execute(\"\"\"\n" + block + "\"\"\"); }\n");
            }
        }
        Files.writeString(directory.resolve("Example.java"), PROGRAM_TEMPLATE.replace("$", body));
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "--sun-misc-unsafe-memory-access=allow",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "Example.java")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        assertThat(output).contains("Revenue[city=");
    }
}
