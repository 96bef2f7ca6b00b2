package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.planner.plan.LogicalPlan;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rewrites and dynamic filters that apply only to a large fact table. Keys can be null, unmatched or repeated. */
@Tag("slow")
class StarSchemaTest {
    private static final long FACT_ROW_COUNT = 400_000;

    @TempDir
    static Path directory;

    @AutoClose
    private static DuckDbComparator oracle;

    @BeforeAll
    static void createTables() throws SQLException {
        oracle = new DuckDbComparator();
        createView("sales", """
                SELECT range id, nullif(h % 50, 7)::INT store, nullif(range // 4000 + 5000, 5003) AS day,
                    (h // 64 % 20000)::INT customer, 'sku' || h // 2097152 % 8000 sku, nullif(h // 8192 % 100, 3)::INT quantity,
                    (h // 512 % 9999 / 100)::DECIMAL(7,2) price, TIMESTAMP '2024-01-01' + to_seconds(range * 20) sold_at
                FROM (SELECT range, hash(range) h FROM range($))""".replace("$", Long.toString(FACT_ROW_COUNT)));
        createView(
                "stores",
                "SELECT nullif(range % 45 + 2, 9) store_id, nullif(range % 4, 3) region, range % 7 tier FROM range(48)");
        createView(
                "days",
                "SELECT nullif(range, 9) day_id, range // 7 AS week, nullif(range % 7, 2) weekday, DATE '2024-01-01' + (range - 5000)::INT AS date FROM range(20000)");
        createView(
                "customers",
                "SELECT range::INT customer_id, 'c' || range % 8 country, 'c' || range % 8 || '-' || range % 320 city, range || '@mail.com' email FROM range(20000)");
        createView(
                "products",
                "SELECT 'sku' || range product, md5(range::VARCHAR) || if(range % 400 = 3, ' wireless', '') title FROM range(8000)");
    }

    private static void createView(String name, String query) throws SQLException {
        String file = "'" + directory.resolve(name + ".parquet") + "'";
        oracle.executeInDuckDb("COPY (" + query + ") TO " + file + " (ROW_GROUP_SIZE 40000)");
        oracle.executeInBoth("CREATE VIEW " + name + " AS FROM " + file);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "region, count(*), avg(price), min(quantity)",
                "sum(CASE WHEN region = 1 THEN price END), count(CASE WHEN region = 9 THEN 1 END), sum(CASE WHEN region = 9 THEN price END)",
                "tier, sum(CASE WHEN region = 1 THEN quantity ELSE 0 END), avg(CASE WHEN region = 1 THEN quantity WHEN tier > 3 THEN customer ELSE 5 END)",
                "count(*) FILTER (WHERE region = 9), max(sku) FILTER (WHERE region = 0), sum(price) FILTER (WHERE region IS NULL)",
                "tier, min(CASE WHEN region > 0 THEN quantity END) FILTER (WHERE tier < 5), count(CASE WHEN region > 0 THEN NULL ELSE quantity END) FILTER (WHERE price < 9)",
                "tier, bool_and(CASE WHEN region = 1 THEN quantity >= 0 ELSE price > 1 END), count(*)"
            })
    void aggregatesBeforeLookup(String selectList) throws SQLException {
        for (String joinType : List.of("LEFT", "RIGHT", "FULL")) {
            matchesDuckDb("SELECT " + selectList + " FROM sales " + joinType
                    + " JOIN stores ON store = store_id GROUP BY ALL");
        }
        ExecutedPlan plan =
                compareAndProfile("SELECT " + selectList + " FROM sales JOIN stores ON store = store_id GROUP BY ALL");
        assertThat(plan.getRowCounts(LogicalPlan.Join.class)).singleElement().matches(rowCount -> rowCount < 100);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT region, week, sum(CASE WHEN weekday = 1 THEN price END), count(*) FROM sales JOIN stores ON store = store_id JOIN days ON day = day_id GROUP BY ALL",
                "SELECT tier, sum(CASE WHEN region = 1 THEN tier ELSE quantity END) FROM sales JOIN stores ON store = store_id GROUP BY ALL",
                "SELECT sum(CASE WHEN store_id <> 4 THEN 100 // (store - 4) END), count(CASE WHEN tier > 9 THEN sku::INT END) FROM sales JOIN stores ON store = store_id",
                "SELECT sum(CASE WHEN tier = 1 THEN price END), count(*) FILTER (WHERE tier = 2) FROM sales JOIN stores ON store = store_id + 100",
                "SELECT tier FROM stores WHERE tier NOT IN (SELECT region FROM sales JOIN stores ON store = store_id)",
                "SELECT tier FROM stores EXCEPT SELECT region FROM sales JOIN stores ON store = store_id",
                "SELECT store_id, count(*), count(id), count(1), max(coalesce(quantity, 777)), sum(price) FROM stores LEFT JOIN sales ON store + 5 = store_id GROUP BY ALL",
                "SELECT count(*), sum(id) FROM sales JOIN (FROM stores WHERE tier = 3 AND store_id > 0) ON store IS NOT DISTINCT FROM store_id",
                "SELECT count(*), sum(id) FROM sales JOIN (FROM stores WHERE tier = 0) ON store IS NOT DISTINCT FROM store_id",
                "SELECT (SELECT count(*) FROM sales JOIN stores ON store = store_id WHERE tier = 1 AND quantity < 9), (SELECT count(*) FROM sales JOIN stores ON store = store_id WHERE tier < 3 AND quantity > 5)",
                "SELECT count(*), count(week) FROM sales LEFT JOIN days ON day = day_id",
                "SELECT count(*), count(week) FROM sales RIGHT JOIN days ON day = day_id",
                "SELECT count(*), sum(week) FROM sales JOIN days ON day IS NOT DISTINCT FROM day_id",
                "SELECT count(*) FROM sales WHERE day NOT IN (SELECT day_id FROM days)",
                "SELECT sum(week) FROM (SELECT day FROM sales UNION ALL SELECT customer FROM sales WHERE id < 99) JOIN days ON day = day_id",
                "SELECT count(*), sum(id) FROM sales JOIN stores ON coalesce(store, 12) = store_id WHERE tier = 3",
                "SELECT count(*), sum(id) FROM (SELECT id, coalesce(tier, 3)::INT t FROM sales LEFT JOIN stores ON store = store_id) JOIN (FROM days WHERE week = 0 AND weekday = 3) ON t = day_id",
                "SELECT count(*), sum(price) FROM sales JOIN customers ON customer = customer_id WHERE city IN (SELECT city FROM customers WHERE customer_id < 5)",
                "FROM sales JOIN stores ON store = store_id ORDER BY price DESC, id, tier LIMIT 3",
                "FROM sales LEFT JOIN stores ON store = store_id AND quantity > tier ORDER BY tier NULLS FIRST, id LIMIT 3",
                "FROM sales JOIN (SELECT range k FROM range(9)) ON quantity = k % 2 ORDER BY id, k LIMIT 4",
                "SELECT sku, price, store IN (SELECT store_id FROM stores) m FROM sales ORDER BY m NULLS FIRST, id LIMIT 2"
            })
    void matchesDuckDb(String query) {
        assertThat(oracle.compareResults(query)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sales LEFT JOIN stores", "stores LEFT JOIN sales"})
    void aggregatesBeforeOuterJoin(String tables) throws SQLException {
        ExecutedPlan plan = compareAndProfile("SELECT store_id, count(*), count(id), avg(price), max(sku) FROM "
                + tables + " ON store = store_id AND tier < 5 GROUP BY ALL");
        assertThat(plan.getRowCounts(LogicalPlan.Join.class)).singleElement().matches(rowCount -> rowCount < 100);
    }

    @Test
    void randomAggregationsMatchDuckDb() {
        Random random = new Random(Long.getLong("star.seed", 1));
        for (int queryIndex = 0; queryIndex < Integer.getInteger("star.queries", 30); queryIndex++) {
            matchesDuckDb(
                    "SELECT %s %s, %s FROM sales %s JOIN stores ON store = store_id %s %s JOIN days ON day = day_id WHERE %s GROUP BY ALL"
                            .formatted(
                                    pick(
                                            random,
                                            "",
                                            "tier,",
                                            "store_id, week,",
                                            "region, store % 2,",
                                            "coalesce(day, 0) // 50, tier,"),
                                    createAggregateCall(random),
                                    createAggregateCall(random),
                                    pick(random, "", "", "LEFT", "RIGHT"),
                                    pick(random, "", "AND tier > 1", "AND store > tier * 5"),
                                    pick(random, "", "LEFT"),
                                    pick(
                                            random,
                                            "true",
                                            "true",
                                            "weekday <> 3",
                                            "quantity > 5",
                                            "region IS NULL OR tier > 2")));
        }
    }

    private static String createAggregateCall(Random random) {
        String argument = pick(random, "quantity", "1", "store", "coalesce(quantity, 5)");
        if (random.nextBoolean()) {
            argument = "CASE WHEN %s THEN %s %s END"
                    .formatted(
                            pick(random, "region = 1", "region IS NULL", "weekday > 3", "quantity > 50"),
                            argument,
                            pick(random, "", "ELSE 0", "ELSE customer"));
        }
        return pick(random, "sum", "count", "min", "avg") + "(" + argument + ")"
                + pick(random, "", "", " FILTER (WHERE tier < 3)", " FILTER (WHERE price IS NULL OR price < 9)");
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"stores ON store = store_id WHERE tier = 3", "days ON sold_at::DATE = date WHERE weekday = 3"})
    void dynamicFilterPassesThroughCast(String joinClause) throws SQLException {
        ExecutedPlan plan = compareAndProfile("SELECT sum(id) FROM sales JOIN " + joinClause);
        assertThat(plan.getRowCounts(LogicalPlan.Scan.class).getFirst()).isLessThan(FACT_ROW_COUNT / 5);
    }

    @Test
    void buildsOnlyRangeOfProbeKey() throws SQLException {
        ExecutedPlan plan = compareAndProfile("SELECT sum(id * week) FROM sales JOIN days ON day = day_id");
        assertThat(plan.getRowCounts(LogicalPlan.Scan.class).getLast()).isEqualTo(100);
    }

    @Test
    void samplesCorrelatedFilters() throws SQLException {
        ExecutedPlan plan = compareAndProfile("""
                SELECT city, title, sum(price) FROM sales JOIN customers ON customer = customer_id JOIN products ON sku = product
                WHERE country = 'c1' AND city LIKE 'c1-%' AND email LIKE '%.com' AND title LIKE '%wireless%' GROUP BY ALL""");
        assertThat(plan.getRowCounts(LogicalPlan.Join.class)).allMatch(rowCount -> rowCount < FACT_ROW_COUNT / 100);
    }

    @Test
    void mergesScalarSubqueriesWithDifferentFilters() throws SQLException {
        ExecutedPlan plan = compareAndProfile("""
                SELECT (SELECT avg(price) FROM sales WHERE quantity < 10), (SELECT count(price) FROM sales WHERE quantity IS NULL),
                    (SELECT sum(price) FROM sales WHERE quantity < 10 AND price > 999),
                    (SELECT max(price) FILTER (WHERE quantity < 60) FROM sales WHERE quantity > 5)""");
        assertThat(plan.getNodes(LogicalPlan.Scan.class)).hasSize(1);
    }

    private static ExecutedPlan compareAndProfile(String query) throws SQLException {
        assertThat(oracle.compareResults(query)).isTrue();
        return ExecutedPlan.of(oracle, query);
    }
}
