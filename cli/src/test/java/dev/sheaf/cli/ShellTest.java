package dev.sheaf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.engine.session.Engine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jline.reader.Candidate;
import org.jline.reader.Parser;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellTest {
    @Test
    void runsMultilineStatementsAndTruncatesTables(@TempDir Path directory) throws IOException {
        String input =
                "SELECT ';\n' AS a,\n'日本語のとても長い文章がここに続いていきます' AS b, 12345678901234567 AS n;\nSELECT oops;\nCREATE SECRET (TYPE s3, KEY_ID 'id',\nSECRET 'hunter2');\nCREAT SECRET (TYPE s3, SECRET 'hunter2');\n.mode csv\nSELECT chr(27) || '[2J' AS c;\n.quit\n";
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (Engine engine = new Engine();
                Terminal terminal = new DumbTerminal(
                        "test",
                        "dumb",
                        new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                        output,
                        StandardCharsets.UTF_8)) {
            terminal.setSize(Size.of(50, 20));
            new Shell(engine.connect(), terminal, OutputFormat.TABLE).run(directory.resolve("history"));
        }
        assertThat(output.toString(StandardCharsets.UTF_8))
                .contains("│ ;\\n │ 日本語のとても長い…  │ 12345678901234567 │", "Error: no column \"oops\"", "\\x1b[2J")
                .doesNotContain("\u001b[2J");
        assertThat(directory.resolve("history"))
                .content()
                .contains("SELECT oops", "CREATE SECRET")
                .doesNotContain("hunter2");
    }

    @Test
    void completesKeywordsTablesColumnsAndPaths() {
        try (Engine engine = new Engine()) {
            SqlLineSupport lineSupport = new SqlLineSupport(engine.connect());
            lineSupport
                    .session()
                    .execute("CREATE TABLE pets (nickname VARCHAR)")
                    .close();
            Function<String, List<String>> completions = line -> {
                List<Candidate> candidates = new ArrayList<>();
                lineSupport.complete(
                        null, lineSupport.parse(line, line.length(), Parser.ParseContext.COMPLETE), candidates);
                return candidates.stream().map(Candidate::value).toList();
            };
            assertThat(completions.apply("SEL")).contains("SELECT", "pets", "nickname");
            assertThat(completions.apply("FROM 'src/main/resources/dev/sheaf/cli/s"))
                    .containsExactly("src/main/resources/dev/sheaf/cli/sales.parquet'");
            assertThat(completions.apply("FROM 'src/main/resources/dev/sheaf/cli/sales.parquet' SELECT ci"))
                    .contains("city");
        }
    }
}
