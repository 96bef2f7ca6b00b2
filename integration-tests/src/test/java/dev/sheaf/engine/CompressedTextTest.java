package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A corrupt compressed file must raise an error, and never silently lose rows. */
class CompressedTextTest extends AbstractFileTest {
    private static byte[] compressText(String name, String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (name.endsWith(".zst")) {
            return Zstd.compress(bytes);
        }
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(compressed)) {
            gzip.write(bytes);
        }
        return compressed.toByteArray();
    }

    private void writeParts(String name, byte[] first, byte[] second) throws IOException {
        byte[] bytes = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, bytes, first.length, second.length);
        Files.write(directory.resolve(name), bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.csv.gz", "a.csv.zst", "a.json.gz", "a.json.zst"})
    void rejectsTruncatedOrCorruptMembers(String name) throws IOException, SQLException {
        byte[] member = compressText(name, "1\n2\n");
        String query = "SELECT count(*) FROM '$/" + name + "'";
        writeParts(name, member, member);
        assertThat(queryRows(query)).endsWith("4");
        for (int length = 0; length < member.length; length++) {
            writeParts(name, length == 0 ? new byte[0] : member, Arrays.copyOf(member, length));
            assertQueryFails(query, name);
            writeParts(name, new byte[0], Arrays.copyOf(member, length));
            assertQueryFails(query, name);
        }
        for (int index = 0; index < 3; index++) {
            byte[] corruptedBytes = member.clone();
            corruptedBytes[index] ^= 1;
            writeParts(name, member, corruptedBytes);
            assertQueryFails(query, name);
        }
        for (int length : new int[] {1, 2, 20}) {
            writeParts(name, member, new byte[length]);
            assertQueryFails(query, name);
        }
    }

    @Test
    void checksTheGzipTrailerAndSkipsOptionalHeaderFields() throws IOException, SQLException {
        byte[] member = compressText("a.gz", "1\n2\n");
        byte[] header = {0x1F, (byte) 0x8B, 8, 4 | 8 | 16, 0, 0, 0, 0, 0, 3, 2, 0, 0, 1, 'a', 0, 'b', 0};
        writeParts("a.csv.gz", header, Arrays.copyOfRange(member, 10, member.length));
        assertThat(queryRows("FROM '$/a.csv.gz'")).containsExactly("BIGINT", "1", "2");
        for (int index = member.length - 8; index < member.length; index++) {
            byte[] corruptedBytes = member.clone();
            corruptedBytes[index] ^= 1;
            writeParts("a.csv.gz", member, corruptedBytes);
            assertQueryFails("FROM '$/a.csv.gz'", "gzip member 2", "checksum");
        }
    }

    @Test
    void rejectsLargeTruncatedFile() {
        Path file = Path.of("../../shared/faults/files/truncated.csv.gz");
        Assumptions.assumeTrue(Files.exists(file), file + " is absent");
        assertQueryFails("SELECT count(*) FROM '" + file + "'", "truncated.csv.gz", "truncated");
    }
}
