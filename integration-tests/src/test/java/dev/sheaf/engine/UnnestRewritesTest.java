package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.planner.plan.LogicalPlan;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lateral unnesting without a domain join, and scans of some members of a list of structs. */
@Tag("large")
class UnnestRewritesTest extends AbstractFileTest {
    private static final String ITEMS = """
            CASE WHEN range % 11 > 0 THEN list_transform(range(range % 4), lambda k: CASE WHEN (range + k) % 7 > 0 THEN \
            {'sku': 'sku ' || (range + k) % 13, 'quantity': nullif((range * k) % 5, 3), 'lots': [{'a': k, 'b': range}]} END) END""";

    @BeforeEach
    void writeFiles() throws SQLException {
        oracle.executeInDuckDb(substituteDirectory(
                "COPY (SELECT range AS id, " + ITEMS + " AS items FROM range(5000)) TO '$/a.parquet'"));
        oracle.executeInBoth(substituteDirectory("CREATE VIEW orders AS FROM '$/a.parquet'"));
        oracle.executeInBoth("CREATE VIEW products AS SELECT 'sku ' || range AS sku, range % 3 AS kind FROM range(10)");
    }

    private int getScannedMemberCount(String query) throws SQLException {
        return ExecutedPlan.of(oracle, substituteDirectory(query)).getNodes(LogicalPlan.Scan.class).stream()
                .flatMap(scan -> scan.columns().stream())
                .filter(column -> column.symbol().name().equals("items"))
                .mapToInt(column ->
                        column.symbol().type().children().getFirst().children().size())
                .sum();
    }

    @Test
    void scansOnlyReferencedMembers() throws SQLException {
        Map<String, Integer> memberCountsByQuery = Map.of(
                "SELECT id, x.quantity FROM orders, unnest(items) t(x)", 1,
                "SELECT x.lots, x.sku FROM (SELECT unnest(items) x FROM orders) WHERE x.sku < 'sku 5'", 2,
                "SELECT y.b FROM orders, unnest(items) t(x), unnest(x.lots) u(y)", 1,
                "SELECT list_transform(items, lambda x, i: x.quantity + i + id) FROM orders", 1,
                "SELECT list_transform(items, lambda x: x IS NULL OR x.quantity > 1) FROM orders", 3,
                "SELECT x, x.quantity FROM orders, unnest(items) t(x)", 3,
                "SELECT x.quantity FROM orders, unnest(items) t(x) WHERE x IS NOT NULL", 3,
                "SELECT items, x.quantity FROM orders, unnest(items) t(x)", 3,
                "SELECT x.sku FROM (SELECT unnest(items) x FROM orders UNION ALL SELECT NULL)", 3);
        for (Map.Entry<String, Integer> entry : memberCountsByQuery.entrySet()) {
            assertMatchesDuckDb(entry.getKey());
            assertThat(getScannedMemberCount(entry.getKey())).as(entry.getKey()).isEqualTo(entry.getValue());
        }
        assertMatchesDuckDb("SELECT items[2].sku, items[id % 3].quantity FROM orders WHERE len(items) <> 1");
        assertMatchesDuckDb("SELECT len(items), count(*) FROM orders GROUP BY ALL");
        assertMatchesDuckDb("SELECT len(items), items[1] FROM orders");
    }

    @Test
    void prunesMembersOfFilesWithOtherSchemas() throws SQLException {
        oracle.executeInDuckDb(substituteDirectory(
                "COPY (SELECT 1 AS id, [{'quantity': 7::INT, 'note': 'n'}, NULL] AS items) TO '$/b.parquet'"));
        oracle.executeInDuckDb(substituteDirectory("COPY (SELECT 2 AS id) TO '$/c.parquet'"));
        for (String member : List.of("quantity", "sku", "note")) {
            String query = "SELECT id, x." + member
                    + " FROM read_parquet('$/*.parquet', union_by_name = true), unnest(items) t(x)";
            assertMatchesDuckDb(query);
            assertThat(getScannedMemberCount(query)).isOne();
        }
    }

    @Test
    void unnestsWithoutGroupingByLists() throws SQLException {
        for (String query : List.of(
                "SELECT id, kind FROM orders, unnest(items) t(x) JOIN products p ON p.sku = x.sku",
                "SELECT id, kind FROM orders, unnest(items) t(x) LEFT JOIN products p ON p.sku = x.sku AND kind < id % 4",
                "SELECT id, q FROM orders, LATERAL (SELECT x.quantity + id q FROM unnest(items) t(x) WHERE x.quantity > id % 3)",
                "SELECT id, s FROM orders, LATERAL (SELECT unnest(items).sku s)",
                "SELECT id, x.sku FROM orders LEFT JOIN LATERAL unnest(items) t(x) ON true",
                "SELECT id, EXISTS (FROM unnest(items) t(x) WHERE x.quantity > id % 3), EXISTS (FROM unnest(items)) FROM orders",
                "SELECT id FROM orders WHERE NOT EXISTS (FROM (FROM unnest(items) t(x) WHERE x.sku = '1') WHERE x.sku::INT > 0)",
                "SELECT id, nullif(id % 5, 1) IN (SELECT x.quantity FROM unnest(items) t(x) WHERE x.sku > 'sku 2') FROM orders",
                "SELECT id, id % 4 > ALL (SELECT unnest(items).quantity) FROM orders",
                "SELECT id, (SELECT sum(x.quantity * id) + count(*) FROM unnest(items) t(x)) FROM orders",
                "SELECT id, (SELECT count(x.quantity) FROM unnest(items) t(x) WHERE x.sku <> 'sku 1') FROM orders",
                "SELECT id, a, m, n FROM orders, (SELECT avg(x.quantity) a, max(x.sku) FILTER (x.quantity > 0) m, count(*) FILTER (x IS NULL) n FROM unnest(items) t(x))",
                "SELECT id, x FROM orders LEFT JOIN LATERAL unnest(items) t(x) ON true")) {
            assertMatchesDuckDb(query);
            assertThat(ExecutedPlan.of(oracle, query).getNodes(LogicalPlan.Aggregate.class))
                    .as(query)
                    .isEmpty();
        }
        assertMatchesDuckDb("SELECT id, (SELECT count(DISTINCT x.quantity) FROM unnest(items) t(x)) FROM orders");
        assertMatchesDuckDb(
                "SELECT id, (SELECT max(id) + count(x) FROM unnest(items) t(x)) FROM orders GROUP BY id, items");
        assertMatchesDuckDb("SELECT id, x.sku, n FROM orders LEFT JOIN unnest(items) WITH ORDINALITY t(x, n) ON true");
    }
}
