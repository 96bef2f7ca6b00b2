package dev.sheaf.connector.file.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.connector.file.AbstractFileFormatTest;
import dev.sheaf.connector.file.text.TextBlock;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTokenizerTest extends AbstractFileFormatTest {
    private CsvTokenizer tokenizer;

    /** Tokenizes ASCII {@code text}, and returns it with the ends of fields as "|" and those of records as "$". */
    private String tokenize(String text, char escape, boolean isLast) {
        tokenizer = new CsvTokenizer(new CsvDialect((byte) ',', (byte) '\'', (byte) escape), allocator);
        long dataAddress = allocator.region().allocate(text.length() + 128L);
        Memory.copyFromArray(text.getBytes(StandardCharsets.US_ASCII), 0, dataAddress, text.length());
        tokenizer.getStructuralIndex().indexBuffer(dataAddress, text.length());
        int recordsEnd = tokenizer.split(new TextBlock(null, dataAddress, 0, text.length(), 0, isLast));
        StringBuilder marked = new StringBuilder(text.substring(0, recordsEnd));
        for (int position = 0; position < recordsEnd; position++) {
            if (Bitmaps.get(tokenizer.getFieldEndsAddress(), position)) {
                marked.setCharAt(position, Bitmaps.get(tokenizer.getRecordEndsAddress(), position) ? '$' : '|');
            }
        }
        return marked.toString();
    }

    private String tokenize(String text) {
        return tokenize(text, '\'', true);
    }

    @Test
    void findsFieldAndRecordEnds() {
        assertThat(tokenize("a,,b\r\nc,d,\n")).isEqualTo("a||b$$c|d|$");
        assertThat(tokenizer.hasQuotes()).isFalse();
    }

    @Test
    void ignoresSeparatorsInQuotes() {
        assertThat(tokenize("'a,b','c\nd'\n")).isEqualTo("'a,b'|'c\nd'$");
        assertThat(tokenizer.hasQuotedLineEnds()).isTrue();
        assertThat(tokenizer.getEscapesAddress()).isZero();
    }

    @Test
    void treatsQuoteWithinFieldAsLiteral() {
        assertThat(tokenize("5' disk,6' disk\n")).isEqualTo("5' disk|6' disk$");
        assertThat(tokenizer.getErrorPosition()).isEqualTo(-1);
    }

    @Test
    void acceptsSpacesAroundQuotes() {
        assertThat(tokenize("a, 'b,c' ,d\n")).isEqualTo("a| 'b,c' |d$");
        assertThat(tokenizer.hasPaddedQuotes()).isTrue();
        assertThat(tokenizer.getErrorPosition()).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(chars = {'\'', '\\'})
    void carriesQuoteAndEscapeStateAcrossWords(char escape) {
        for (int prefixLength = 50; prefixLength < 70; prefixLength++) {
            String prefix = "x".repeat(prefixLength);
            String value = "'a" + escape + "',b'";
            assertThat(tokenize(prefix + "," + value + ",c\n", escape, true)).isEqualTo(prefix + "|" + value + "|c$");
            assertThat(tokenizer.getErrorPosition()).isEqualTo(-1);
            assertThat(tokenizer.getEscapesAddress()).isNotZero();
        }
    }

    @Test
    void reportsTextAfterClosingQuote() {
        tokenize("a,'b'c\n");
        assertThat(tokenizer.getErrorPosition()).isEqualTo(5);
    }

    @Test
    void reportsUnclosedQuote() {
        assertThat(tokenize("'a',b\nc,'d\ne\n")).isEqualTo("'a'|b$");
        assertThat(tokenizer.getUnclosedQuotePosition()).isEqualTo(8);
    }

    @Test
    void defersCarriageReturnAtEndOfBlock() {
        assertThat(tokenize("a\r\nb\r", '\'', false)).isEqualTo("a$$");
        assertThat(tokenize("a\r\nb\r", '\'', true)).isEqualTo("a$$b$");
    }
}
