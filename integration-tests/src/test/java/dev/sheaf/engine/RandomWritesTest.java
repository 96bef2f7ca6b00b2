package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.filter2.predicate.Operators;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Seeded random schemas and rows, written by Sheaf. {@code -Dfiles=N} sets the file count and {@code -Dseed=N} the
 * seed.
 */
class RandomWritesTest {
    private static final String SELECT =
            "SELECT id, c0::VARCHAR, c1::VARCHAR, c2::VARCHAR, c3::VARCHAR FROM '%s' WHERE %s ORDER BY id";

    private final Random random = new Random(Long.getLong("seed", 1));

    private String chooseRandom(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static List<String> dropHeader(List<String> rows) {
        return rows.subList(1, rows.size());
    }

    @Test
    void otherReadersReturnExpectedRowsWithAndWithoutPruning(@TempDir Path directory) throws IOException, SQLException {
        Set<String> encodings = new TreeSet<>();
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            for (int round = 0; round < Integer.getInteger("files", 16); round++) {
                Path source = directory.resolve(round + ".parquet");
                Path copy = directory.resolve(round + "-copy.parquet");
                Path arrow = directory.resolve(round + chooseRandom(".arrow", ".arrows"));
                RandomParquetFile file = new RandomParquetFile(source, random);
                oracle.executeInSheaf("SET threads = %d; SET batch_rows = %d"
                        .formatted(random.nextInt(1, 4), 1 << random.nextInt(5, 13)));
                oracle.executeInSheaf("COPY '%s' TO '%s' (COMPRESSION %s, ROW_GROUP_SIZE %s, PARQUET_VERSION %s)"
                        .formatted(
                                source,
                                copy,
                                chooseRandom("snappy", "zstd", "gzip", "lz4", "uncompressed"),
                                chooseRandom("333", "2500", "100000"),
                                "v" + (1 + round % 2)));
                oracle.executeInSheaf("COPY '%s' TO '%s'".formatted(source, arrow));
                assertThat(dropHeader(oracle.queryRows(SELECT.formatted(copy, true))))
                        .isEqualTo(file.expectedRows);
                assertThat(dropHeader(oracle.queryRows(SELECT.formatted(arrow, true))))
                        .isEqualTo(file.expectedRows);
                assertThat(dropHeader(oracle.queryDuckDbRows(SELECT.formatted(copy, true))))
                        .isEqualTo(file.expectedRows);
                List<Group> groups = ParquetJavaReader.readRows(copy, FilterCompat.NOOP);
                assertThat(groups.stream().map(row -> formatRow(row, file)).toList())
                        .isEqualTo(file.expectedRows);
                for (int q = 0; q < 4; q++) {
                    assertPruningPreservesRows(oracle, source, copy, file, groups, q % 2);
                }
                encodings.addAll(oracle.queryRows(
                        "SELECT unnest(string_split(encodings, ', ')) FROM parquet_metadata('" + copy + "')"));
            }
        }
        assertThat(encodings).contains("PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "DELTA_BINARY_PACKED");
    }

    private static String formatRow(Group row, RandomParquetFile file) {
        return IntStream.range(0, 4)
                .mapToObj(c -> ValueFormatter.format(
                        file.columns.get(c).getType(),
                        ParquetJavaReader.getFieldValue(
                                row, c + 1, file.columns.get(c).getType())))
                .collect(Collectors.joining("|", row.getInteger(0, 0) + "|", ""));
    }

    private void assertPruningPreservesRows(
            DuckDbComparator oracle, Path source, Path copy, RandomParquetFile file, List<Group> groups, int column)
            throws SQLException, IOException {
        Type type = file.columns.get(column).getType();
        Group sampleRow = groups.get(random.nextInt(groups.size()));
        Object value = ParquetJavaReader.getFieldValue(sampleRow, column + 1, type);
        String operator = chooseRandom("=", "<", ">");
        String predicate = "c" + column
                + (value == null
                        ? " IS NULL"
                        : " " + operator + " '" + ValueFormatter.format(type, value) + "'::" + type);
        oracle.executeInSheaf("SET skipping = false");
        List<String> expectedRows = dropHeader(oracle.queryRows(SELECT.formatted(source, predicate)));
        oracle.executeInSheaf("SET skipping = true");
        assertThat(dropHeader(oracle.queryRows(SELECT.formatted(copy, predicate))))
                .as(predicate)
                .isEqualTo(expectedRows);
        assertThat(dropHeader(oracle.queryDuckDbRows(SELECT.formatted(copy, predicate))))
                .as(predicate)
                .isEqualTo(expectedRows);
        String name = "c" + column;
        FilterPredicate filter = value == null || type.layout().isFloat()
                ? null
                : switch (sampleRow
                        .getType()
                        .getType(column + 1)
                        .asPrimitiveType()
                        .getPrimitiveTypeName()) {
                    case INT32 -> createComparison(FilterApi.intColumn(name), operator, sampleRow.getInteger(name, 0));
                    case INT64 -> createComparison(FilterApi.longColumn(name), operator, sampleRow.getLong(name, 0));
                    case BOOLEAN -> null;
                    default -> createComparison(FilterApi.binaryColumn(name), operator, sampleRow.getBinary(name, 0));
                };
        if (filter != null) {
            assertThat(ParquetJavaReader.readRows(copy, FilterCompat.get(filter)).stream()
                            .map(row -> formatRow(row, file))
                            .toList())
                    .as(predicate)
                    .isEqualTo(expectedRows);
        }
    }

    private static <T extends Comparable<T>, C extends Operators.Column<T> & Operators.SupportsLtGt>
            FilterPredicate createComparison(C column, String operator, T value) {
        return operator.equals("=")
                ? FilterApi.eq(column, value)
                : operator.equals("<") ? FilterApi.lt(column, value) : FilterApi.gt(column, value);
    }
}
