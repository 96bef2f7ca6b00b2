package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ExpressionRule;
import dev.sheaf.spark.expression.NestedRules;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Arrays, structs, maps and variants give the same rows as in unmodified Spark. {@code -Dsheaf.seed} changes the data. */
class NestedTypesTest {
    private static final Map<String, String> NON_ANSI = Map.of(
            "spark.sql.ansi.enabled", "false",
            "spark.sql.autoBroadcastJoinThreshold", "-1",
            "spark.sql.adaptive.enabled", "false");

    /** Each is valid in both modes. Together they reach every rule. */
    private static final List<String> EXPRESSIONS =
            """
            st.a; st.inner.tags; items.price; get(items.name, 0); named_struct('x', id, 'X', st, 'y', ints); struct(st.b, st.b)
            map('a', id, 'b', st.a); map(1, ints, 2, NULL); map_keys(attrs); map_values(attrs); map_entries(attrs)
            attrs['k1']; attrs[concat('k', id % 4)]; element_at(attrs, 'k2'); try_element_at(ints, -2); try_element_at(items, 2)
            get(ints, CAST(id % 5 - 1 AS INT)); get(matrix, 1); get(words, 0); size(ints); size(attrs); cardinality(items)
            array(id, st.a, NULL); array(st, NULL); array(ints, ints); concat(ints, array(1), ints); reverse(items); flatten(matrix)
            array_contains(ints, 2); array_contains(words, st.b); array_contains(ints, st.a); map_contains_key(attrs, 'k0')
            array_position(ints, st.a); array_position(words, 'w1'); array_min(ints); array_max(words); array_max(items.price)
            sort_array(ints); sort_array(words, false); array_distinct(array_compact(ints)); array_distinct(ints); array_distinct(words); array_distinct(concat(wide.d, wide.d)); array_distinct(transform(ints, x -> x > 2))
            slice(ints, 2, 2); slice(items, 1, 0); slice(words, 4, 9); array_join(words, ', '); split(st.b, ' '); split(array_join(words, '.'), '\\\\.')
            transform(ints, x -> x + st.a); transform(matrix, r -> transform(r, x -> x * size(r))); transform(items, x -> x.name)
            filter(items, x -> x.price > 2); exists(ints, x -> x > 2); forall(ints, x -> x < st.a); transform(ints, x -> 1)
            ints = get(matrix, 0); ints < get(matrix, 0); ints <= array(1, NULL); ints <=> get(matrix, 1); doubles > array(0D); st.inner >= named_struct('f', 0D, 'tags', words)
            if(id % 2 = 0, ints, get(matrix, 0)); coalesce(attrs, map('z', array(1))); CASE WHEN id % 3 = 0 THEN st END; isnull(st); isnotnull(items)
            hash(st, ints, items, matrix, doubles, wide); xxhash64(st, words, items, wide); CAST(items AS ARRAY<STRUCT<price: STRING, name: DECIMAL(9, 2)>>)
            """.lines().flatMap(line -> Stream.of(line.split("; "))).toList();

    @BeforeAll
    static void createTables() {
        String select = """
                SELECT id, CAST(id % 7 AS INT) AS k,
                  if(r(1, 9) = 0, NULL, slice(transform(sequence(1, 4), i -> nullif(r(i + 10, 6), 0)), 1, r(2, 5))) AS ints,
                  if(r(3, 9) = 0, NULL, slice(transform(sequence(1, 5), i -> nullif(concat('w', repeat('é long word', r(i + 20, 2)), r(i + 30, 3)), 'w0')), 1, r(4, 6))) AS words,
                  slice(transform(sequence(1, 2), i -> get(array(0D, -0.0D, double('NaN'), 1.5D), r(i + 40, 5))), 1, r(5, 3)) AS doubles,
                  if(r(6, 8) = 0, NULL, named_struct('a', nullif(r(7, 5), 0), 'b', nullif(concat(repeat('a long text ', r(8, 3)), r(9, 3)), '0'), 'inner',
                    if(r(50, 5) = 0, NULL, named_struct('f', get(array(0D, -0.0D, double('NaN')), r(51, 4)), 'tags', slice(array('w1', NULL), 1, r(52, 3)))))) AS st,
                  if(r(53, 9) = 0, NULL, slice(transform(sequence(1, 3), i -> if(r(i + 60, 7) = 0, NULL,
                    named_struct('name', concat('item', r(i + 70, 4)), 'price', CAST(nullif(r(i + 80, 9), 0) / 2 AS DECIMAL(9, 2))))), 1, r(54, 4))) AS items,
                  if(r(55, 9) = 0, NULL, map_from_entries(slice(transform(sequence(0, 2), i -> struct(concat('k', i), if(r(i + 90, 4) = 0, NULL, array(r(i + 95, 3))))), 1, r(56, 4)))) AS attrs,
                  slice(transform(sequence(1, 3), i -> if(r(i + 100, 6) = 0, NULL, slice(array(nullif(r(i + 110, 4), 0), r(i + 120, 4)), 1, r(i + 130, 3)))), 1, r(57, 4)) AS matrix,
                  array(struct(CAST(xxhash64(id) * 1000.5 AS DECIMAL(30, 4)) AS d, id % 3 = 0 AS flag, CAST(r(58, 9) AS TINYINT) AS tiny, float(id) AS f,
                    date_add(DATE '2020-01-01', r(59, 99)) AS day, timestamp_seconds(id) AS ts)) AS wide
                FROM range(0, 9000, 1, 2)""".replaceAll(
                        "\\br\\(([^,]+), (\\d+)\\)",
                        "CAST(pmod(xxhash64(id, $1, " + Long.getLong("sheaf.seed", 1) + "), $2) AS INT)");
        SparkTestSession.createTable("n", select);
        SparkTestSession.createTable("small", "SELECT * FROM n WHERE id % 40 = 1");
        SparkTestSession.createTable("documents", """
                SELECT id, parse_json(CASE id % 8 WHEN 0 THEN NULL WHEN 1 THEN 'null' WHEN 2 THEN '{"\uFF21": 1, "😀": 2}' WHEN 3 THEN '[1.50, null]'
                  ELSE to_json(named_struct('a', id, 'st', st.b, 'ints', ints, '\uFF21', 3, '😀', 4)) END) AS v FROM small
                UNION ALL SELECT id, parse_json(CASE id % 4 WHEN 0 THEN NULL WHEN 1 THEN 'null' WHEN 2 THEN '[1.50, null]' ELSE '{"a": 7}' END) FROM range(0, 40, 1, 1)""");
    }

    static Stream<String> queries() {
        return """
                SELECT * FROM n WHERE st.a > 1 OR ints IS NULL
                SELECT /*+ REPARTITION(7, k) */ * FROM n
                SELECT /*+ REPARTITION(3, st, ints) */ id, st, ints, attrs FROM n WHERE id % 3 > 0
                SELECT ints, st, id, items FROM n ORDER BY ints DESC, st NULLS LAST, id
                SELECT matrix, doubles, attrs, id FROM n ORDER BY matrix, doubles DESC, id LIMIT 700
                SELECT ints, st.inner.tags, count(*), min(items), max(words), min(matrix) FROM n GROUP BY 1, 2
                SELECT doubles, st, count(*) FROM n GROUP BY doubles, st
                SELECT attrs, sum(8 DIV k) FILTER (WHERE k <> 0), collect_set(ints[0]) FILTER (WHERE size(ints) > 0) FROM n GROUP BY attrs
                SELECT k, words, count(DISTINCT ints), count(attrs) FROM n GROUP BY ROLLUP (k, words)
                SELECT id % 3000, first(st), last(attrs, true), first(wide) FROM n WHERE id < 4500 GROUP BY 1
                SELECT n.id, small.id, small.attrs, n.items FROM n JOIN small ON n.st = small.st AND n.ints = small.ints AND n.doubles = small.doubles
                SELECT a.id, a.st, b.wide, b.attrs, b.st.inner FROM small a FULL JOIN n b ON a.id = b.id + 5000 AND a.ints < b.ints
                SELECT n.id, small.st, small.items FROM n LEFT JOIN small ON n.id = small.id WHERE n.id < 500
                SELECT id, rank() OVER w, lag(attrs) OVER w, max(st.inner.tags) OVER w, first(items) OVER w FROM n WINDOW w AS (PARTITION BY ints ORDER BY matrix DESC, id)
                SELECT id, collect_list(st) OVER w, collect_set(k) OVER w, min_by(words, st.a) OVER w, approx_count_distinct(words) OVER w FROM small WINDOW w AS (PARTITION BY k ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING)
                SELECT ints, attrs FROM small UNION ALL SELECT array(k), NULL FROM small
                SELECT id FROM n WHERE ints = (SELECT max(ints) FROM small)
                SELECT id, explode(ints), words FROM n
                SELECT id, posexplode(attrs) FROM n
                SELECT id, posexplode_outer(items) FROM n
                SELECT explode_outer(attrs) FROM n
                SELECT id, inline(items) FROM n
                SELECT st, inline_outer(items) FROM n
                SELECT x, count(*) FROM n LATERAL VIEW OUTER explode(matrix) AS r LATERAL VIEW explode(r) AS x GROUP BY x
                SELECT k, collect_list(st.b), collect_list(items), collect_list(attrs) FILTER (WHERE id < 90), collect_set(st.a), collect_set(st.inner.f), collect_set(ints) FROM n WHERE id < 4500 GROUP BY k
                SELECT id % 5000, sort_array(collect_list(id)), collect_set(st.b), count(DISTINCT k) FROM n GROUP BY 1
                SELECT collect_list(id), collect_set(st), median(id), approx_percentile(id, 0.5), approx_count_distinct(id), max_by(st, id) FROM n WHERE id * 2 = 1
                SELECT k, percentile(id, array(0.1, 0.75)), median(st.inner.f), percentile(st.a, 0.3, 2), percentile_disc(0.4) WITHIN GROUP (ORDER BY id DESC), approx_percentile(id * id, array(0.3, 0.9), 50) FROM n GROUP BY k
                SELECT k, approx_count_distinct(id), approx_count_distinct(words, 0.02), approx_count_distinct(st, 0.3), approx_count_distinct(st.inner.f), count(DISTINCT st.a) FROM n GROUP BY k
                SELECT k, max_by(id, st.a), min_by(st, st.b), max_by(attrs, ints), min_by(st.b, st.inner.f), min_by(id, matrix), max_by(id, id % 2 = 0) FROM n GROUP BY k
                SELECT /*+ REPARTITION(3, id) */ a.id, a.v, array(b.v), variant_get(a.v, '$.a', 'int'), is_variant_null(a.v) FROM documents a JOIN documents b ON a.id = b.id + 1
                """.lines();
    }

    @ParameterizedTest
    @MethodSource("queries")
    void runsInSheaf(String sql) {
        List<String> expected = SparkTestSession.runWithoutSheaf(
                () -> SparkTestSession.collectRows(SPARK.sql(sql), SparkTestSession.isOrdered(sql)));
        assertThat(expected).isNotEmpty();
        for (Map<String, String> settings : List.of(Map.<String, String>of(), NON_ANSI)) {
            Coverage coverage = SparkTestSession.runWithSettings(
                    settings, () -> Coverage.of(SparkTestSession.assertMatchesSpark(sql, expected)));
            assertThat(coverage.fallbacks()).as("%s with %s", sql, settings).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void expressionsRunOnKernels(String ansi) {
        Set<Class<?>> reachedClasses = new HashSet<>();
        for (int start = 0; start < EXPRESSIONS.size(); start += 20) {
            List<String> expressions = EXPRESSIONS.subList(start, Math.min(start + 20, EXPRESSIONS.size()));
            String sql = "SELECT " + String.join(", ", expressions) + " FROM n WHERE id % 9 = 1";
            Dataset<Row> query = SparkTestSession.runWithSettings(Map.of("spark.sql.ansi.enabled", ansi), () -> {
                List<Row> expectedRows =
                        SparkTestSession.runWithoutSheaf(() -> SPARK.sql(sql).collectAsList());
                Dataset<Row> actual = SPARK.sql(sql);
                assertThat(findDifferences(expressions, actual.collectAsList(), expectedRows))
                        .isEmpty();
                return actual;
            });
            assertThat(Coverage.of(query).fallbacks()).as(sql).isEmpty();
            assertThat(Coverage.of(query).toString()).as(sql).doesNotContain("Spark's code computes");
            ScalaConverters.toList(query.queryExecution().optimizedPlan().expressions())
                    .forEach(expression -> ScalaConverters.toList(expression.map(Object::getClass))
                            .forEach(reachedClasses::add));
        }
        assertThat(NestedRules.RULES.stream()
                        .map(ExpressionRule::type)
                        .filter(type -> !reachedClasses.contains(type))
                        .map(Class::getSimpleName))
                .allMatch(name -> name.startsWith("Known"));
    }

    /** Describes the first difference in each column. */
    private static Map<String, String> findDifferences(
            List<String> expressions, List<Row> actualRows, List<Row> expectedRows) {
        assertThat(actualRows).hasSameSizeAs(expectedRows);
        Map<String, String> differences = new HashMap<>();
        for (int row = 0; row < actualRows.size(); row++) {
            for (int column = 0; column < expressions.size(); column++) {
                String actual = String.valueOf(actualRows.get(row).get(column));
                String expected = String.valueOf(expectedRows.get(row).get(column));
                if (!actual.equals(expected)) {
                    differences.putIfAbsent(expressions.get(column), actual + " instead of " + expected);
                }
            }
        }
        return differences;
    }

    @Test
    void sparkEvaluatesOtherExpressionsOnNestedColumns() {
        assertThat(Coverage.of(SparkTestSession.assertMatchesSpark("""
                SELECT id, to_json(st), CAST(attrs AS STRING), zip_with(ints, words, (i, w) -> concat(w, i)), transform(ints, (x, i) -> x + i),
                  transform(words, w -> concat(soundex(w), id)), aggregate(ints, 0, (total, x) -> total + coalesce(x, 9)), greatest(ints, array(2)),
                  ints IN (array(1), array(2, NULL)), sort_array(doubles), array_contains(matrix, ints), CAST(items AS ARRAY<STRUCT<n: STRING, p: DOUBLE>>),
                  map_filter(attrs, (key, value) -> value IS NULL), length(to_json(wide))
                FROM n WHERE id % 9 = 1""")).fallbacks())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ints[2]",
                "element_at(words, -3)",
                "transform(ints, x -> x * 1000000000)",
                "exists(ints, x -> 4 / (x - 2) > 1)"
            })
    void errorsFollowTheAnsiMode(String expression) {
        String sql = "SELECT id, " + expression + " FROM small";
        SparkTestSession.runWithSettings(NON_ANSI, () -> SparkTestSession.assertMatchesSpark(sql));
        Supplier<String> errorCondition =
                () -> SparkTestSession.getErrorCondition(catchThrowable(SPARK.sql(sql)::collectAsList));
        assertThat(errorCondition.get()).isEqualTo(SparkTestSession.runWithoutSheaf(errorCondition));
    }

    @Test
    void eitherAggregationStageRunsInSpark() {
        String calls =
                "collect_list(words), collect_set(st.a), percentile(id, 0.3), approx_percentile(id, 0.3, 20), approx_count_distinct(id), max_by(st, st.a)";
        // Sheaf has no interval type, so the stage that evaluates one runs in Spark.
        for (String interval : List.of("make_ym_interval(CAST(count(*) AS INT))", "count(make_ym_interval(k))")) {
            Coverage coverage = Coverage.of(SparkTestSession.assertMatchesSpark(
                    "SELECT k, %s, %s FROM n GROUP BY k".formatted(calls, interval)));
            assertThat(coverage.inSheaf()).as(interval).contains("SheafObjectHashAggregate");
            assertThat(coverage.fallbacks())
                    .as(interval)
                    .extracting(Coverage.Fallback::operator)
                    .contains("ObjectHashAggregate");
        }
    }

    @Test
    void shuffleAssignsSparkPartitions() {
        SparkTestSession.assertMatchesSpark(
                "SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(11, st, items, matrix, wide, doubles) */ * FROM n)");
    }

    /** The input exceeds the session's memory pool. Spark's own order within a list is arbitrary once it spills. */
    @Test
    void collectListSpillsAndKeepsInputOrder() {
        Dataset<Row> query = SparkTestSession.assertMatchesSpark("""
                SELECT count(*), count_if(items.id = array(key, key + 30000, key + 60000) AND items[2].text = repeat(string(key + 60000), 250))
                FROM (SELECT id % 30000 AS key, collect_list(struct(id, repeat(string(id), 250) AS text)) AS items FROM range(0, 90000, 1, 1) GROUP BY 1)""", List.of("30000|30000"));
        assertThat(SparkTestSession.sumMetric(query, "Sheaf", "spill size")).isPositive();
    }

    /** A batch of the default row count would exceed the session's memory pool. */
    @Test
    void sortsAndShufflesLargeRows() {
        assertThat(SparkTestSession.getPlanText(SparkTestSession.assertMatchesSpark("""
                SELECT count(*), sum(hash(texts)) FROM (SELECT /*+ REPARTITION(3, id) */ id, texts FROM
                  (SELECT id, array_repeat(repeat(string(id), 600), 12) AS texts FROM range(0, 4000, 1, 1) SORT BY id DESC))""")))
                .contains("SheafExchange");
    }

    @Test
    void scanReadsOnlyRequiredFields() throws TimeoutException {
        assertThat(countBytesRead("SELECT wide.tiny, st.inner.tags FROM n"))
                .isPositive()
                .isLessThan(countBytesRead("SELECT wide, st FROM n") / 4);
    }

    private static long countBytesRead(String sql) throws TimeoutException {
        assertThat(SparkTestSession.sumMetric(
                        SparkTestSession.assertMatchesSpark(sql), "SheafScan", "files read by Spark"))
                .isZero();
        LongAdder byteCount = new LongAdder();
        SparkListener listener = new SparkListener() {
            @Override
            public void onTaskEnd(SparkListenerTaskEnd event) {
                byteCount.add(event.taskMetrics().inputMetrics().bytesRead());
            }
        };
        SPARK.sparkContext().listenerBus().waitUntilEmpty();
        SPARK.sparkContext().addSparkListener(listener);
        SPARK.sql(sql).collectAsList();
        SPARK.sparkContext().listenerBus().waitUntilEmpty();
        SPARK.sparkContext().removeSparkListener(listener);
        return byteCount.sum();
    }

    @Test
    void scanReordersWidensAndAddsFields() {
        SPARK.read()
                .schema(
                        "st STRUCT<added: ARRAY<INT>, B: STRING, a: BIGINT>, items ARRAY<STRUCT<price: DECIMAL(12, 3), added: INT, name: STRING>>, attrs MAP<STRING, ARRAY<BIGINT>>, absent STRUCT<a: INT>")
                .parquet(SparkTestSession.DIRECTORY.resolve("small").toString())
                .createOrReplaceTempView("evolved");
        assertThat(SparkTestSession.sumMetric(
                        SparkTestSession.assertMatchesSpark("SELECT * FROM evolved"),
                        "SheafScan",
                        "files read by Spark"))
                .isZero();
        SparkTestSession.assertMatchesSpark("SELECT st.added, st IS NULL, items.added FROM evolved");
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void sparkReadsWrittenFiles(String shredding) {
        Map<String, String> settings = Map.of(
                "spark.sql.parquet.outputTimestampType",
                "TIMESTAMP_MICROS",
                "spark.sql.variant.writeShredding.enabled",
                shredding);
        String sql =
                "SELECT small.*, v, named_struct('list', array(v, v), 'one', map(1, 1)) AS variants FROM documents LEFT JOIN small USING (id)";
        List<String> expected =
                SparkTestSession.runWithoutSheaf(() -> SparkTestSession.collectRows(SPARK.sql(sql), false));
        for (String partitioning : List.of("", "PARTITIONED BY (k)")) {
            String table = "written_" + shredding + partitioning.length();
            SparkTestSession.runWithSettings(settings, () -> {
                SPARK.sql("CREATE TABLE %s (%s) USING parquet %s"
                        .formatted(table, SPARK.sql(sql).schema().toDDL(), partitioning));
                Dataset<Row> insert = SPARK.sql("INSERT INTO " + table + " BY NAME " + sql);
                return assertThat(SparkTestSession.getPlanText(insert)).contains("SheafWrite");
            });
            String read = "SELECT " + String.join(", ", SPARK.sql(sql).columns()) + " FROM " + table;
            assertThat(SparkTestSession.runWithoutSheaf(() -> SparkTestSession.collectRows(SPARK.sql(read), false)))
                    .isEqualTo(expected);
            Dataset<Row> scan = SparkTestSession.assertMatchesSpark(read, expected);
            if (shredding.equals("false")) {
                assertThat(SparkTestSession.sumMetric(scan, "SheafScan", "files read by Spark"))
                        .isZero();
            }
            SparkTestSession.assertMatchesSpark(
                    "SELECT id, try_variant_get(v, '$.a', 'int'), try_variant_get(v, '$[\"😀\"]', 'int') FROM "
                            + table);
        }
    }
}
