package dev.sheaf.spark;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A job that runs each of its arguments as a statement, and prints the first rows and the {@link Coverage} of each. */
public final class SqlJob {
    private static final int MAX_DISPLAYED_ROWS = 40;

    private SqlJob() {}

    public static void main(String[] statements) throws IOException {
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            for (String sql : statements) {
                Dataset<Row> result = spark.sql(sql);
                List<Row> rows = result.collectAsList();
                if (!result.schema().isEmpty()) {
                    spark.createDataFrame(rows, result.schema()).show(MAX_DISPLAYED_ROWS, false);
                    System.out.println(Coverage.of(result));
                }
            }
        }
    }
}
