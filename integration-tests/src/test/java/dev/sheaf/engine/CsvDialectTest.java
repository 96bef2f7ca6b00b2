package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Comments, padding, quoting, headers and blank lines. */
class CsvDialectTest extends AbstractFileTest {
    private List<String> readCsv(String text, String options) throws IOException, SQLException {
        writeTextFile("a.csv", text);
        return queryRows("FROM read_csv('$/a.csv'" + (options.isEmpty() ? "" : ", " + options) + ")");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id, city\n1, Oslo\n2, \"Rome\"\n",
                "id | city\n1 | Oslo\n2 | Rome\n",
                "id,city,\n1,Oslo,\n2,Rome,\n",
                "id, city, \n1, Oslo, \n2, Rome, \n",
                "id;city;;\r\n1;Oslo;;\r\n2;Rome;;\r\n",
                "id,city,\n1,Oslo\n2,Rome\n",
                "# one\nid,city\n1,Oslo\n#two\n2,Rome\n# end",
                "# by me, today\nid,city\n1,Oslo\n2,Rome\n",
                "#a,\"b,c\r\nid,city\r\n1,Oslo\r\n# x,\"y\r\n2,Rome\r\n#\r\n",
                "id,city\n1,Oslo\n  # note\n2,Rome\n",
                "'id'|'city'\n1|'Oslo'\n'2'|Rome\n"
            })
    void readsDialectVariantsAsCanonicalFile(String text) throws IOException, SQLException {
        assertThat(readCsv(text, "")).containsExactly("BIGINT|VARCHAR", "1|Oslo", "2|Rome");
        assertThat(queryRows("SELECT id, city FROM '$/a.csv'")).hasSize(3);
    }

    @Test
    void keepsRowsThatStartWithHash() throws IOException, SQLException {
        assertThat(readCsv("#id,color\n#1,#FF0000\n#2,\"a,\n#b\"\n", ""))
                .containsExactly("VARCHAR|VARCHAR", "#1|#FF0000", "#2|a,\n#b");
        assertThat(readCsv("##meta\n#id,color\n#1,#FF0000\n", "")).containsExactly("VARCHAR|VARCHAR", "#1|#FF0000");
        assertThat(readCsv("tag\n#a\n#b\n", "")).containsExactly("VARCHAR", "#a", "#b");
        assertThat(readCsv("# note\nn\n1\n# more\n2\n", "")).containsExactly("BIGINT", "1", "2");
    }

    @Test
    void appliesTheCommentOption() throws IOException, SQLException {
        assertThat(readCsv("%x\na,b%names\n1,\"x%y\" %z\n%2,\"\n3,w%\n", "comment = '%'"))
                .containsExactly("BIGINT|VARCHAR", "1|x%y", "3|w");
        assertThat(readCsv("# one\n1;2\n# two\n3;4\n5;6", "")).containsExactly("BIGINT|BIGINT", "1|2", "3|4", "5|6");
        assertThat(readCsv("# one\nx\n", "comment = ''")).containsExactly("VARCHAR", "x");
    }

    @Test
    void skipsLongRunsOfCommentsAndBlankLines() throws IOException, SQLException {
        String comments = "# \"note\r\n".repeat(30_000);
        writeTextFile("a.csv", comments + "a,b\r\n" + "1,\"x\r\n#\"\r\n# c,\"d\r\n".repeat(30_000) + comments);
        assertThat(queryRows("SELECT count(*), sum(a), min(b) = max(b) FROM '$/a.csv'"))
                .endsWith("30000|30000|true");
        String blanks = "\n".repeat(200_000);
        assertThat(readCsv(blanks + "a,b\n" + blanks + "1,2\n" + blanks, "")).containsExactly("BIGINT|BIGINT", "1|2");
        assertThat(readCsv("Note\n".repeat(60) + "a,b,c\n" + "1,2,3\n".repeat(2), ""))
                .containsExactly("BIGINT|BIGINT|BIGINT", "1|2|3", "1|2|3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void readsBlankLinesOfOneColumnAsNulls(String lineEnd) throws IOException, SQLException {
        writeTextFile("a.csv", "n" + lineEnd + "7" + lineEnd + lineEnd.repeat(200_000));
        assertThat(queryRows("SELECT count(*), count(n) FROM '$/a.csv'")).endsWith("200001|1");
        assertThat(readCsv("n" + lineEnd, "")).containsExactly("VARCHAR");
        assertThat(readCsv("", "")).containsExactly("VARCHAR");
        assertThat(readCsv("\n1\n".replace("\n", lineEnd), "")).containsExactly("BIGINT", "1", "NULL");
        assertThat(readCsv("\nx\ny".replace("\n", lineEnd), "skip = 1, auto_detect = false, columns = {a: 'VARCHAR'}"))
                .containsExactly("VARCHAR", "x", "y");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a\tb\n1\t\"x\n2\ty\n3\tz\"\n",
                "a\tb\n\"1\tx\n2\ty\n3\tz\"\n",
                "a\tb\n1\t\"x\n2\ty\n3\t\"z\n",
                "a\tb\n1\t\"x\n2\ty\n3\tz\n"
            })
    void rejectsUnbalancedQuotesInTabSeparatedFiles(String text) throws IOException, SQLException {
        writeTextFile("a.tsv", text);
        assertQueryFails("FROM '$/a.tsv'", "a.tsv", "quote");
        assertThat(queryRows("SELECT count(*) FROM read_csv('$/a.tsv', quote = '')"))
                .endsWith("3");
    }

    @Test
    void keepsApostrophesThatAreText() throws IOException, SQLException {
        assertThat(readCsv("a,b\n1,'90s\n2,dogs'\n", "")).containsExactly("BIGINT|VARCHAR", "1|'90s", "2|dogs'");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '~',
            quoteCharacter = '`',
            value = {
                "pear,plum/fig,lime ~ columns = {a: 'VARCHAR', b: 'VARCHAR'}, auto_detect = false",
                "pear,plum/fig,lime ~ columns = {a: 'VARCHAR', b: 'VARCHAR'}",
                "\"[1, 2]\",x/[3],y ~ columns = {a: 'INT[]', b: 'VARCHAR'}",
                "list,name/[3],y ~ columns = {a: 'INT[]', b: 'VARCHAR'}",
                "ab,x/cd,y ~ columns = {a: 'BLOB', b: 'VARCHAR'}",
                "a,b/cd,y ~ columns = {a: 'BLOB', b: 'VARCHAR'}",
                "{'k': 1},x/{'k': 2},y ~ columns = {a: 'STRUCT(k INT)', b: 'VARCHAR'}",
                "a,b/1,2,3/4,5,6 ~ null_padding = true, ignore_errors = true",
                "a,b/1,2 ~ names = ['p', 'q', 'r'], null_padding = true"
            })
    void detectsHeaderAndWidthAsDuckDbDoes(String text, String options) throws IOException {
        writeTextFile("a.csv", text.replace('/', '\n'));
        assertMatchesDuckDb("FROM read_csv('$/a.csv', " + options + ")");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "('1'), (''), ('NA'), ('NULL'), (NULL)",
                "('1'), ('N/A')",
                "('2020-01-01'), ('\\N')",
                "(''), ('')",
                "(NULL), ('x'), (NULL)",
                "('a;b;c'), ('d;e;f'), ('g;h;i')",
                "('''a'''), ('''b''')",
                "('# a', ' b'), ('#c', ' '), (NULL, NULL), (NULL, ''), ('', '')",
                "('true', 1), ('null', NULL), ('', 2)"
            })
    void readsWrittenTextUnchanged(String values) throws SQLException {
        executeSql("COPY (FROM (VALUES " + values + ")) TO '$/a.csv'");
        String query = "SELECT to_json(a)::VARCHAR, to_json(b)::VARCHAR FROM (SELECT *, 0 FROM %s) t(a, b)";
        assertThat(queryRows(query.formatted("'$/a.csv'")))
                .isEqualTo(queryRows(query.formatted("(VALUES " + values + ")")));
    }

    @Test
    void readsQuotedNullsWhereEveryFieldIsQuoted() throws IOException, SQLException {
        assertThat(readCsv("\"a\",\"b\"\n\"1\",\"\"\n\"NA\",\"x\"\n", ""))
                .containsExactly("BIGINT|VARCHAR", "1|NULL", "NULL|x");
        assertThat(readCsv("a,b\n1,\"\"\n", "allow_quoted_nulls = true")).endsWith("1|NULL");
        assertThat(readCsv("a,b\n1,\"-\"\n2,-\n", "nullstr = '-'")).endsWith("1|-", "2|NULL");
    }

    @Test
    void keepsFirstRowThatMatchesDeclaredTypes() throws IOException, SQLException {
        assertThat(readCsv("[1],x\n[2],y\n", "names = ['a', 'b'], types = {a: 'INT[]'}"))
                .hasSize(3);
    }

    @Test
    void writesWithoutQuotes() throws IOException, SQLException {
        executeSql("COPY (SELECT '[1, 2]') TO '$/a.csv' (HEADER false, QUOTE '')");
        assertThat(Files.readString(directory.resolve("a.csv"))).isEqualTo("[1, 2]\n");
    }

    @Test
    void detectsEscapedApostrophesAndUtcSuffix() throws IOException, SQLException {
        writeTextFile("a.csv", "a|b\n1|'x\\'2\\'y'\n'3'|z\n");
        assertMatchesDuckDb("FROM '$/a.csv'");
        writeTextFile("b.csv", "t\n2026-05-25 04:55:03.382494 UTC\n");
        assertThat(queryRows("FROM '$/b.csv'"))
                .isEqualTo(queryRows("SELECT TIMESTAMPTZ '2026-05-25 04:55:03.382494+00'"));
    }
}
