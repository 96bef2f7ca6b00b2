package dev.sheaf.connector.file.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.AbstractFileFormatTest;
import dev.sheaf.connector.file.text.TextFile;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvSnifferTest extends AbstractFileFormatTest {
    private CsvSniffer sniff(String text, Map<String, Object> values) throws IOException {
        FormatOptions options = createOptions(values);
        return CsvSniffer.of(
                TextFile.of(toInputFile(writeText("a.csv", text)), options), CsvOptions.of(options), allocator);
    }

    private CsvSniffer sniff(String text) throws IOException {
        return sniff(text, Map.of());
    }

    @ParameterizedTest
    @ValueSource(chars = {',', ';', '\t', '|'})
    void detectsDelimiterAndHeader(char delimiter) throws IOException {
        CsvSniffer sniffer = sniff("id,name\n1,a\n2,b\n".replace(',', delimiter));
        assertThat(sniffer.dialect().delimiter()).isEqualTo((byte) delimiter);
        assertThat(sniffer.names()).containsExactly("id", "name");
        assertThat(sniffer.dataRange().start()).isEqualTo(8);
    }

    @Test
    void prefersSemicolonToDecimalCommas() throws IOException {
        assertThat(sniff("a;b\n1,5;2,5\n3,5;4,5\n").dialect().delimiter()).isEqualTo((byte) ';');
    }

    @Test
    void usesSeparatorDeclaration() throws IOException {
        assertThat(sniff("sep=:\na:b,c\n1:2,3\n").names()).containsExactly("a", "b,c");
    }

    @Test
    void generatesNamesIfFirstLineFitsColumnTypes() throws IOException {
        CsvSniffer sniffer = sniff("1,a\n2,b\n");
        assertThat(sniffer.names()).containsExactly("column0", "column1");
        assertThat(sniffer.dataRange().start()).isZero();
    }

    @Test
    void skipsTitleAboveHeader() throws IOException {
        assertThat(sniff("Report\nid,name\n1,a\n2,b\n3,c\n").names()).containsExactly("id", "name");
    }

    @Test
    void detectsBackslashEscapeAndApostropheQuote() throws IOException {
        assertThat(sniff("id,name\n1,\"a \\\"b\\\" c\"\n").dialect().escape()).isEqualTo((byte) '\\');
        assertThat(sniff("id,name\n1,'a,b'\n2,'c'\n").dialect().quote()).isEqualTo((byte) '\'');
    }

    @Test
    void detectsCommentsAndPadding() throws IOException {
        assertThat(sniff("id,name\n# note\n1,a\n2,b\n").dialect().comments().marker())
                .isEqualTo((byte) '#');
        assertThat(sniff("id, name\n1, a\n2, b\n").dialect().padding())
                .isEqualTo(CsvDialect.FieldPadding.AFTER_DELIMITER);
    }

    @Test
    void prefersOptionsToDetection() throws IOException {
        CsvSniffer sniffer = sniff("x\na;b,c\n1;2,3\n", Map.of("skip", "1", "delim", ",", "header", "false"));
        assertThat(sniffer.dialect().delimiter()).isEqualTo((byte) ',');
        assertThat(sniffer.names()).containsExactly("column0", "column1");
        assertThat(sniffer.dataRange().start()).isEqualTo(2);
    }

    @Test
    void returnsNoNamesForEmptyFile() throws IOException {
        assertThat(sniff("").names()).isEmpty();
    }
}
