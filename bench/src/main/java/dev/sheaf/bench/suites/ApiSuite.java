package dev.sheaf.bench.suites;

import dev.sheaf.Frame;
import dev.sheaf.Sheaf;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** A few queries that every interface can express, Spark included. */
public final class ApiSuite {
    private static final String TABLE = "breadth_sample";

    /** Its result is one number. */
    public record ApiQuery(String name, String condition, String keys, String value) {
        public String toSql() {
            return "SELECT sum(v) FROM (SELECT %s, %s AS v FROM %s WHERE %s GROUP BY %s) AS grouped"
                    .formatted(keys, value, TABLE, condition, keys);
        }

        public Frame build(Sheaf engine) {
            return engine.scan(TABLE)
                    .filter(condition)
                    .groupBy(keys, value + " AS v")
                    .select("sum(v)");
        }
    }

    public static final List<ApiQuery> QUERIES = List.of(
            new ApiQuery("numbers", "i > 1000 AND x < 0.5", "k", "sum(x * k + sqrt(i))"),
            new ApiQuery("decimals", "m > 10", "k", "count(*) + CAST(max(m * k) AS DOUBLE)"),
            new ApiQuery("dates", "month(day) < 7", "year(day)", "count(DISTINCT k)"),
            new ApiQuery("text", "s LIKE '%a%'", "substring(s, 1, 2)", "max(length(upper(s)))"),
            new ApiQuery("patterns", "regexp_extract(s, '([a-f]+)[0-9]', 1) = 'ab'", "k", "count(*)"),
            new ApiQuery("casts", "b", "k", "max(CAST(digits AS BIGINT) % 1000 + length(CAST(i AS STRING)))"),
            new ApiQuery("many groups", "k > 1", "i", "min(x)"));

    private ApiSuite() {}

    static Suite load(Path dataDirectory, double scale) throws IOException, SQLException {
        return new Suite(
                "interfaces",
                List.of(FunctionCoverageSuite.createViewSql(
                        "sample", FunctionCoverageSuite.ensureSampleTable(dataDirectory, scale))),
                QUERIES.stream()
                        .map(query -> new Suite.BenchmarkQuery(query.name, query.toSql(), false))
                        .toList());
    }
}
