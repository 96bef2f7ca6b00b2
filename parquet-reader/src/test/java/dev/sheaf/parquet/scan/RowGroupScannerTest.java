package dev.sheaf.parquet.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.statistics.ScanMetrics.ScanCounter;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.filesystem.local.LocalInputFile;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowGroupScannerTest {
    private static final int ROW_COUNT = 20_000;
    private static final int PAGE_ROW_COUNT = 1000;
    private static final MessageType SCHEMA =
            MessageTypeParser.parseMessageType("message m { required int64 id; required binary name (STRING); }");

    @TempDir
    static Path directory;

    private static ParquetMetadata metadata;

    private final Allocator allocator = MemoryPool.createScratchAllocator();

    /** Returns the column {@code name}, and filters on the column {@code id}. */
    private final RowGroupScanner<Integer> scanner =
            new RowGroupScanner<>(2, new int[] {1}, true, new ScanContext() {}, allocator);

    private static final class IdFilter implements ScanFilter<Integer> {
        private final PruningPredicate<Integer> pruningPredicate;
        private final LongPredicate predicate;
        private final boolean isOptional;
        private final boolean canFail;
        private int inputRowCount;

        IdFilter(
                PruningPredicate<Integer> pruningPredicate,
                LongPredicate predicate,
                boolean isOptional,
                boolean canFail) {
            this.pruningPredicate = pruningPredicate;
            this.predicate = predicate;
            this.isOptional = isOptional;
            this.canFail = canFail;
        }

        static IdFilter createAtLeast(long min) {
            return new IdFilter(
                    PruningPredicate.createComparison(0, PruningPredicate.ComparisonOperator.AT_LEAST, List.of(min)),
                    id -> id >= min,
                    false,
                    false);
        }

        static IdFilter createOpaque(LongPredicate predicate, boolean isOptional, boolean canFail) {
            return new IdFilter(new PruningPredicate.UnknownPredicate<>(), predicate, isOptional, canFail);
        }

        @Override
        public int[] getColumnIndexes() {
            return new int[] {0};
        }

        @Override
        public PruningPredicate<Integer> getPruningPredicate() {
            return pruningPredicate;
        }

        @Override
        public int select(Batch batch, long selectionAddress, ArenaAllocator scratch) {
            inputRowCount += batch.rowCount();
            int selectedCount = 0;
            for (int row = 0; row < batch.rowCount(); row++) {
                if (ScalarValues.get(Type.Primitive.BIGINT, batch.getColumn(0), row) instanceof Long id
                        && predicate.test(id)) {
                    Memory.setInt(selectionAddress, selectedCount++, row);
                }
            }
            return selectedCount;
        }

        @Override
        public boolean isOptional() {
            return isOptional;
        }

        @Override
        public boolean canFail() {
            return canFail;
        }
    }

    @BeforeAll
    static void writeFile() throws IOException {
        Path file = directory.resolve("data.parquet");
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(SCHEMA)
                .withDictionaryEncoding(false)
                .withPageWriteChecksumEnabled(false)
                .withPageRowCountLimit(PAGE_ROW_COUNT)
                .build()) {
            for (long id = 0; id < ROW_COUNT; id++) {
                writer.write(new SimpleGroupFactory(SCHEMA)
                        .newGroup()
                        .append("id", id)
                        .append("name", "é" + id));
            }
        }
        metadata = ParquetMetadata.read(LocalInputFile.of(file));
    }

    @AfterEach
    void closeScanner() {
        scanner.close();
        allocator.close();
    }

    private List<String> scan(ParquetMetadata file, IdFilter... filters) {
        return scan(ScanMorsel.of(file, 0, file.getColumns()), filters);
    }

    private List<String> scan(ScanMorsel morsel, IdFilter... filters) {
        scanner.start(morsel, List.of(filters), scanner::getPruningStatistics);
        List<String> names = new ArrayList<>();
        for (Batch batch = scanner.next(); batch != null; batch = scanner.next()) {
            for (int row = 0; row < batch.rowCount(); row++) {
                names.add(String.valueOf(ScalarValues.get(Type.Primitive.VARCHAR, batch.getColumn(0), row)));
            }
        }
        return names;
    }

    @Test
    void doesNotEvaluateFiltersThatStatisticsDecide() {
        IdFilter alwaysTrue = IdFilter.createAtLeast(0);
        IdFilter alwaysFalse = IdFilter.createAtLeast(ROW_COUNT);
        assertThat(scan(metadata, alwaysTrue)).hasSize(ROW_COUNT);
        assertThat(scan(metadata, alwaysFalse)).isEmpty();
        assertThat(alwaysTrue.inputRowCount + alwaysFalse.inputRowCount).isZero();
        assertThat(scanner.getMetrics().get(ScanCounter.BY_STATISTICS)).isOne();
    }

    @Test
    void evaluatesFiltersOnlyOnPagesThatMayMatch() {
        IdFilter filter = IdFilter.createAtLeast(ROW_COUNT - 1);
        assertThat(scan(metadata, filter)).containsExactly("é19999");
        assertThat(filter.inputRowCount).isEqualTo(PAGE_ROW_COUNT);
    }

    @Test
    void decodesOnlyOutputPagesWithSelectedRows() {
        assertThat(scan(metadata, IdFilter.createOpaque(id -> id == 7777, false, false)))
                .containsExactly("é7777");
        assertThat(scanner.getMetrics().get(ScanCounter.PAGES_READ)).isEqualTo(ROW_COUNT / PAGE_ROW_COUNT + 1);
    }

    @Test
    void evaluatesAFilterThatCanFailLast() {
        IdFilter dividing = IdFilter.createOpaque(id -> 10 / id == 5, false, true);
        assertThat(scan(metadata, dividing, IdFilter.createOpaque(id -> id != 0, false, false)))
                .containsExactly("é2");
    }

    @Test
    void disablesAnOptionalFilterThatRejectsFewRows() {
        IdFilter filter = IdFilter.createOpaque(id -> id != 0 && id != ROW_COUNT - 1, true, false);
        assertThat(scan(metadata, filter)).startsWith("é1").endsWith("é19999");
    }

    @Test
    void omitsDeletedRowsAndRowsOutsideTheMorsel() {
        List<ScanColumn> columns =
                ScanMorsel.of(metadata, 0, metadata.getColumns()).columns();
        assertThat(scan(new ScanMorsel(metadata, 0, 998, 1003, columns, () -> new long[] {5, 999, 1001, 1003}, 0)))
                .containsExactly("é998", "é1000", "é1002");
    }

    /** Returns a copy of the file in which the byte at {@code offset} from the start of the name of row 5 is replaced. */
    private static ParquetMetadata createCorruptCopy(int offset, int value) throws IOException {
        byte[] bytes = Files.readAllBytes(directory.resolve("data.parquet"));
        int nameOffset = new String(bytes, StandardCharsets.ISO_8859_1).indexOf("\3\0\0\0\u00C3\u00A95") + 4;
        bytes[nameOffset + offset] = (byte) value;
        return ParquetMetadata.read(LocalInputFile.of(Files.write(directory.resolve(offset + ".parquet"), bytes)));
    }

    @Test
    void rejectsInvalidUtf8OnlyInSelectedRows() throws IOException {
        ParquetMetadata file = createCorruptCopy(1, 'x');
        assertThat(scan(file, IdFilter.createOpaque(id -> id != 5, false, false)))
                .hasSize(ROW_COUNT - 1);
        assertThatThrownBy(() -> scan(file)).hasMessageContaining("not valid UTF-8");
        assertThatThrownBy(() -> scan(file, IdFilter.createOpaque(id -> id == 5, false, false)))
                .hasMessageContaining("not valid UTF-8");
    }

    @Test
    void reportsThePageOffsetOfACorruptValue() throws IOException {
        ParquetMetadata file = createCorruptCopy(-1, 1);
        assertThatThrownBy(() -> scan(file))
                .hasMessageMatching(
                        "cannot read column \"name\" of .*: page at offset \\d+: byte array of length 16777219 exceeds .*");
    }
}
