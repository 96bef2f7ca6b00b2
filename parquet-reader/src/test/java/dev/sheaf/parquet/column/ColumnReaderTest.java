package dev.sheaf.parquet.column;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.filesystem.local.LocalInputFile;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writes with parquet-java under random settings, and reads random selections of the rows back. */
class ColumnReaderTest {
    private static final MessageType SCHEMA = MessageTypeParser.parseMessageType(
            "message m { optional int64 n; optional binary s (STRING); optional double x; optional boolean b; }");

    @Test
    void readsAnySelectionOfWhatParquetJavaWrote(@TempDir Path directory) throws IOException {
        Random random = new Random(1);
        try (MemoryPool pool = new MemoryPool()) {
            for (int iteration = 0; iteration < 24; iteration++) {
                Path file = directory.resolve(iteration + ".parquet");
                List<List<Object>> rows = writeRandomFile(file, random);
                ParquetMetadata metadata = ParquetMetadata.read(LocalInputFile.of(file));
                try (Allocator allocator = pool.createAllocator("a test");
                        RowGroupReader reader = new RowGroupReader(allocator)) {
                    reader.start(metadata, 0, metadata.getColumns());
                    for (int c = 0; c < 4; c++) {
                        int column = c;
                        assertRandomSelections(
                                reader.open(metadata.getColumns().get(c)),
                                metadata.getColumns().get(c).toField().type(),
                                rows.stream().map(row -> row.get(column)).toList(),
                                random,
                                allocator.region());
                    }
                }
            }
            assertThat(pool.getUsedBytes()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCOMPRESSED", "SNAPPY"})
    void stringsOfEarlierPagesStayValidInOneRead(CompressionCodecName codec, @TempDir Path directory)
            throws IOException {
        Path file = directory.resolve("strings.parquet");
        List<String> texts = IntStream.range(0, 9000)
                .mapToObj(row -> "longer than a view " + row)
                .toList();
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(SCHEMA)
                .withCompressionCodec(codec)
                .withDictionaryEncoding(false)
                .withPageRowCountLimit(300)
                .build()) {
            for (String text : texts) {
                writer.write(new SimpleGroupFactory(SCHEMA).newGroup().append("s", text));
            }
        }
        ParquetMetadata metadata = ParquetMetadata.read(LocalInputFile.of(file));
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("a test");
                RowGroupReader reader = new RowGroupReader(allocator)) {
            reader.start(metadata, 0, metadata.getColumns());
            assertRandomSelections(
                    reader.open(metadata.getColumns().get(1)),
                    Type.Primitive.VARCHAR,
                    texts.stream().<Object>map(ByteString::fromUtf8).toList(),
                    new Random(2),
                    allocator.region());
        }
    }

    private static List<List<Object>> writeRandomFile(Path file, Random random) throws IOException {
        int distinctCount = 1 << random.nextInt(15);
        double nullFraction = List.of(0.0, 0.01, 0.5, 1.0).get(random.nextInt(4));
        List<List<Object>> rows = new ArrayList<>();
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(SCHEMA)
                .withCompressionCodec(List.of(
                                CompressionCodecName.UNCOMPRESSED,
                                CompressionCodecName.SNAPPY,
                                CompressionCodecName.ZSTD)
                        .get(random.nextInt(3)))
                .withWriterVersion(ParquetProperties.WriterVersion.values()[random.nextInt(2)])
                .withDictionaryPageSize(1 << random.nextInt(8, 20))
                .withPageRowCountLimit(1 << random.nextInt(6, 14))
                .build()) {
            for (int i = 0; i < 9000; i++) {
                long value = i % 1000 < 100 ? 0 : random.nextInt(distinctCount);
                Group row = new SimpleGroupFactory(SCHEMA).newGroup();
                String text = "v".repeat((int) value % 20) + value;
                boolean present = random.nextDouble() >= nullFraction;
                writer.write(
                        present
                                ? row.append("n", value * -77)
                                        .append("s", text)
                                        .append("x", value / 8.0)
                                        .append("b", value % 3 == 0)
                                : row);
                rows.add(
                        present
                                ? List.of(value * -77, ByteString.fromUtf8(text), value / 8.0, value % 3 == 0)
                                : Collections.nCopies(4, null));
            }
        }
        return rows;
    }

    private static void assertRandomSelections(
            ColumnReader reader, Type type, List<Object> expected, Random random, ArenaAllocator arena) {
        for (int firstRow = 0, rowCount;
                firstRow < expected.size();
                firstRow += rowCount + random.nextInt(2) * random.nextInt(500)) {
            arena.reset();
            rowCount = Math.min(expected.size() - firstRow, 1 + random.nextInt(1500));
            int sparseness = List.of(1, 2, 30).get(random.nextInt(3));
            int[] selectedRows = IntStream.range(0, rowCount)
                    .filter(_ -> random.nextInt(sparseness) == 0)
                    .toArray();
            long selectionAddress = SelectionVectors.allocate(rowCount, arena);
            IntStream.range(0, selectedRows.length).forEach(i -> Memory.setInt(selectionAddress, i, selectedRows[i]));
            if (selectedRows.length > 0) {
                Column column = reader.read(
                        firstRow, rowCount, sparseness == 1 ? 0 : selectionAddress, selectedRows.length, arena);
                for (int i = 0; i < selectedRows.length; i++) {
                    assertThat(ScalarValues.get(type, column, i)).isEqualTo(expected.get(firstRow + selectedRows[i]));
                }
            }
        }
    }
}
