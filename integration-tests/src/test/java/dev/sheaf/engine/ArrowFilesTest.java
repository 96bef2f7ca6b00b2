package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.Sheaf;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrowFilesTest extends AbstractFileTest {
    private static final String VALUES =
            "SELECT range AS n, nullif(range, 3)::VARCHAR AS s, [{a: range * 0.5}] AS l, MAP {'k': range % 2 = 0} AS m FROM range(70000)";

    private static List<String> queryFormattedRows(Sheaf sheaf, String sql) {
        List<String> rows = new ArrayList<>();
        sheaf.query(sql).forEach(row -> rows.add(row.toString()));
        return rows;
    }

    @Test
    void arrowJavaReadsWrittenFile() throws SQLException, IOException {
        executeSql("COPY (" + VALUES + ") TO '$/a.arrow'");
        try (Sheaf sheaf = Sheaf.open();
                BufferAllocator allocator = new RootAllocator();
                ArrowReader reader = new ArrowFileReader(FileChannel.open(directory.resolve("a.arrow")), allocator)) {
            sheaf.load("back", reader);
            assertThat(queryFormattedRows(sheaf, "FROM back")).isEqualTo(queryFormattedRows(sheaf, VALUES));
        }
    }

    @Test
    void roundTripsResultThroughCStreamInterface() throws IOException {
        try (Sheaf sheaf = Sheaf.open();
                BufferAllocator allocator = new RootAllocator();
                ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
            Data.exportArrayStream(allocator, sheaf.query(VALUES).toArrow(allocator), stream);
            try (ArrowReader imported = Data.importArrayStream(allocator, stream)) {
                sheaf.load("back", imported);
            }
            assertThat(queryFormattedRows(sheaf, "FROM back")).isEqualTo(queryFormattedRows(sheaf, VALUES));
        }
    }

    @Test
    void readsDictionariesAndViews() throws IOException, SQLException {
        DictionaryEncoding encoding = new DictionaryEncoding(7, false, new ArrowType.Int(32, true));
        try (BufferAllocator allocator = new RootAllocator();
                LargeVarCharVector entries = new LargeVarCharVector("entries", allocator);
                IntVector indices =
                        new IntVector("coded", new FieldType(true, encoding.getIndexType(), encoding), allocator);
                ViewVarCharVector views = new ViewVarCharVector("viewed", allocator);
                VectorSchemaRoot root = VectorSchemaRoot.of(indices, views)) {
            entries.setSafe(0, "first".getBytes(StandardCharsets.UTF_8));
            entries.setSafe(1, "second".getBytes(StandardCharsets.UTF_8));
            entries.setValueCount(2);
            indices.setSafe(0, 1);
            indices.setSafe(2, 0);
            views.setSafe(0, "short".getBytes(StandardCharsets.UTF_8));
            views.setSafe(1, "longer than a view holds".getBytes(StandardCharsets.UTF_8));
            root.setRowCount(3);
            try (ArrowStreamWriter writer = new ArrowStreamWriter(
                    root,
                    new DictionaryProvider.MapDictionaryProvider(new Dictionary(entries, encoding)),
                    Files.newOutputStream(directory.resolve("a.arrows")))) {
                writer.writeBatch();
            }
        }
        assertThat(queryRows("FROM '$/a.arrows'"))
                .containsExactly("VARCHAR|VARCHAR", "NULL|longer than a view holds", "first|NULL", "second|short");
    }

    /** Memory accesses are bounds-checked in tests, so an out-of-bounds access would throw {@link AssertionError}. */
    @ParameterizedTest
    @ValueSource(strings = {"a.arrow", "a.csv", "a.json", "a.csv.gz"})
    void corruptFileIsReadOrRejected(String name) throws SQLException, IOException {
        executeSql("COPY (" + VALUES + " LIMIT 40) TO '$/" + name + "'");
        byte[] originalBytes = Files.readAllBytes(directory.resolve(name));
        Random random = new Random(1);
        int rejectedCount = 0;
        for (int round = 0; round < 300; round++) {
            byte[] corruptedBytes = Arrays.copyOf(
                    originalBytes, round % 10 == 0 ? 1 + random.nextInt(originalBytes.length) : originalBytes.length);
            for (int i = 0; i < 3; i++) {
                corruptedBytes[random.nextInt(corruptedBytes.length)] =
                        round % 2 == 0 ? (byte) random.nextInt() : originalBytes[random.nextInt(originalBytes.length)];
            }
            Files.write(directory.resolve(round + name), corruptedBytes);
            try {
                queryRows("FROM '$/" + round + name + "'");
            } catch (SQLException e) {
                assertThat(e.getMessage()).contains(round + name);
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isGreaterThan(30);
    }
}
