package dev.sheaf.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetReaderTest {
    private static final int ROW_COUNT = 30_000;
    private static final MessageType SCHEMA = MessageTypeParser.parseMessageType("""
            message m { required int64 id; optional binary city (STRING); required int32 day (DATE);
              optional group at { required int32 price (DECIMAL(7,2)); } }""");

    @TempDir
    static Path directory;

    @BeforeAll
    static void writeFile() throws IOException {
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(directory.resolve("f.parquet")))
                .withType(SCHEMA)
                .withRowGroupRowCountLimit(9000)
                .withPageRowCountLimit(700)
                .withBloomFilterEnabled(true)
                .build()) {
            for (int id = 0; id < ROW_COUNT; id++) {
                var row = new SimpleGroupFactory(SCHEMA)
                        .newGroup()
                        .append("id", (long) id)
                        .append("day", id / 100);
                if (id % 7 > 0) {
                    row.append("city", "c" + id % 30).addGroup("at").append("price", id % 1000);
                }
                writer.write(row);
            }
        }
    }

    private static ParquetReader openReader() {
        return ParquetReader.open(directory.resolve("f.parquet"));
    }

    private static void assertMatchingRows(Where where, IntPredicate expected) throws IOException {
        List<String> rows = new ArrayList<>();
        try (RootAllocator allocator = new RootAllocator();
                ArrowReader batches =
                        openReader().columns("ID", "city").where(where).read(allocator)) {
            while (batches.loadNextBatch()) {
                batches.getVectorSchemaRoot()
                        .contentToTSVString()
                        .lines()
                        .skip(1)
                        .forEach(rows::add);
            }
        }
        assertThat(rows)
                .isEqualTo(IntStream.range(0, ROW_COUNT)
                        .filter(expected)
                        .mapToObj(id -> id + "\t" + (id % 7 > 0 ? "c" + id % 30 : null))
                        .toList());
    }

    @Test
    void returnsExactlyTheMatchingRows() throws IOException {
        assertMatchingRows(Where.atLeast("id", 0), _ -> true);
        assertMatchingRows(Where.in("id", 5, 17_003L, 99_999), id -> id == 5 || id == 17_003);
        assertMatchingRows(Where.equal("city", "c15x"), _ -> false);
        assertMatchingRows(
                Where.not(Where.startsWith("city", "c1")).and(Where.less("day", LocalDate.ofEpochDay(95))),
                id -> id % 7 > 0 && !String.valueOf(id % 30).startsWith("1") && id < 9500);
        assertMatchingRows(
                Where.greater("at.price", 9.9).or(Where.isNull("at").and(Where.atMost("id", 21))),
                id -> id % 7 > 0 ? id % 1000 > 990 : id <= 21);
    }

    @Test
    void reportsUnknownColumnAndTypeMismatch() {
        assertThatThrownBy(() -> openReader().columns("town")).hasMessageContainingAll("town", "f.parquet", "city");
        assertThatThrownBy(() -> openReader().where(Where.greater("id", 2.5)))
                .hasMessage("cannot test column \"id\": 2.5 is not a value of type BIGINT");
    }
}
