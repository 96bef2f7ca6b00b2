package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Seeded random files from parquet-java. {@code -Dfiles=N} sets the file count and {@code -Dseed=N} the seed. */
class RandomFilesTest {
    private final Random random = new Random(Long.getLong("seed", 1));

    @Test
    void fullAndPrunedScansReturnExpectedRows(@TempDir Path directory) throws IOException, SQLException {
        Set<String> pruningMethods = new TreeSet<>();
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            for (int round = 0; round < Integer.getInteger("files", 25); round++) {
                Path path = directory.resolve(round + ".parquet");
                RandomParquetFile file = new RandomParquetFile(path, random);
                String select = "SELECT id, c0::VARCHAR, c1::VARCHAR, c2::VARCHAR, c3::VARCHAR FROM '" + path + "'";
                oracle.executeInSheaf(
                        "SET threads = " + random.nextInt(1, 4) + "; SET batch_rows = " + (1 << random.nextInt(5, 13)));
                assertThat(oracle.queryRows(select + " ORDER BY id").stream()
                                .skip(1)
                                .toList())
                        .isEqualTo(file.expectedRows);
                Map<String, RandomParquetFile.PrimitiveGenerator> leaves = new TreeMap<>();
                file.columns.forEach(column -> addLeaves(column.name(), column, leaves));
                for (int q = 0; q < 12; q++) {
                    String predicate = generatePredicate(leaves, 2);
                    oracle.executeInSheaf("SET skipping = false");
                    String aggregateQuery = leaves.keySet().stream()
                            .map(leaf -> "min(%1$s), max(%1$s), count(%1$s)".formatted(leaf))
                            .skip(q % leaves.size())
                            .findFirst()
                            .map(list -> "SELECT " + list + " FROM '" + path + "'")
                            .orElseThrow();
                    List<String> expectedAggregates = oracle.queryRows(aggregateQuery);
                    List<String> matchingIds =
                            oracle.queryRows("SELECT id FROM '" + path + "' WHERE " + predicate + " ORDER BY id");
                    oracle.executeInSheaf("SET skipping = true");
                    assertThat(oracle.queryRows(aggregateQuery))
                            .as(aggregateQuery)
                            .isEqualTo(expectedAggregates);
                    assertThat(oracle.queryRows(select + " WHERE " + predicate + " ORDER BY id").stream()
                                    .skip(1)
                                    .toList())
                            .as("round %d: %s", round, predicate)
                            .isEqualTo(matchingIds.stream()
                                    .skip(1)
                                    .map(id -> file.expectedRows.get(Integer.parseInt(id)))
                                    .toList());
                    Pattern.compile("(by [\\w ]+): [1-9]")
                            .matcher(oracle.queryRows("EXPLAIN ANALYZE " + select + " WHERE " + predicate)
                                    .get(1))
                            .results()
                            .forEach(match -> pruningMethods.add(match.group(1)));
                }
            }
        }
        assertThat(pruningMethods).contains("by statistics", "by Bloom filter", "by page index", "by dictionary");
    }

    private static void addLeaves(
            String path,
            RandomParquetFile.GeneratedField node,
            Map<String, RandomParquetFile.PrimitiveGenerator> leaves) {
        if (node.category().equals("leaf")) {
            leaves.put(path, node.generator());
        } else if (node.category().equals("struct")) {
            node.children().forEach(child -> addLeaves(path + "." + child.name(), child, leaves));
        }
    }

    private String chooseRandom(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String generatePredicate(Map<String, RandomParquetFile.PrimitiveGenerator> leaves, int depth) {
        if (depth > 0 && random.nextBoolean()) {
            return chooseRandom("(", "NOT (") + generatePredicate(leaves, depth - 1) + chooseRandom(" AND ", " OR ")
                    + generatePredicate(leaves, depth - 1) + ")";
        }
        String column = chooseRandom(leaves.keySet().toArray(String[]::new));
        RandomParquetFile.PrimitiveGenerator generator = leaves.get(column);
        Supplier<String> literal = () -> generator.formatLiteral(
                List.of(random.nextInt(10_000), random.nextInt(12) * 908, random.nextInt(20) * 500, 9999)
                        .get(random.nextInt(4)));
        String operator = chooseRandom(" = ", " = ", " <> ", " < ", " <= ", " > ", " >= ", " IS DISTINCT FROM ");
        String function = generator.getType() == Type.Primitive.VARCHAR
                ? "$ LIKE '" + chooseRandom("a", "ab4", "é61", "1", "𝄞") + chooseRandom("%", "_%", "%x", "") + "'"
                : NumericTypes.isNumeric(generator.getType())
                        ? chooseRandom("7 - $::DOUBLE", "floor($ / -3)", "abs($::DOUBLE)", "$::DOUBLE + 1")
                                + operator
                                + random.nextInt(-2000, 2000)
                        : generator.getType() == Type.Primitive.BOOLEAN
                                ? "$"
                                : chooseRandom("year($)", "month($) + 1965") + operator + random.nextInt(1969, 1973);
        return chooseRandom(
                column + operator + literal.get(),
                column + operator + literal.get(),
                column + chooseRandom(" IN (", " NOT IN (") + literal.get() + ", "
                        + chooseRandom(literal.get(), literal.get(), "NULL") + ")",
                column + chooseRandom(" IS NULL", " IS NOT NULL"),
                "id" + chooseRandom(" = ", " < ", " % 1500 = ") + random.nextInt(3000),
                function.replace("$", column));
    }
}
