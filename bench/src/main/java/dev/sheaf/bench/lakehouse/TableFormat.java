package dev.sheaf.bench.lakehouse;

import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.SparkRunner;
import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A table format, and how Spark is set up for it. Its name in lower case is its ATTACH type and its profile in {@code spark/hosts}. */
public enum TableFormat {
    DELTA {
        @Override
        public List<String> getSparkSettings(Path warehouse) {
            return List.of(
                    "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
                    "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
                    "spark.databricks.delta.properties.defaults.enableDeletionVectors=true",
                    "spark.databricks.delta.snapshotPartitions=2");
        }

        @Override
        public String getSparkTableName(Path warehouse, String table) {
            return "delta.`" + warehouse.toAbsolutePath().resolve("main").resolve(table) + "`";
        }

        @Override
        String formatSparkOptimize(Path warehouse, String table) {
            return "OPTIMIZE " + getSparkTableName(warehouse, table);
        }

        @Override
        public String formatRetentionProperty(Duration retention) {
            return "'delta.deletedFileRetentionDuration' = 'interval " + retention.toSeconds() + " seconds'";
        }
    },

    ICEBERG {
        @Override
        public List<String> getSparkSettings(Path warehouse) {
            return List.of(
                    "-Dorg.apache.iceberg.shaded.io.netty.noUnsafe=false",
                    "spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                    "spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog",
                    "spark.sql.catalog.lake.type=hadoop",
                    "spark.sql.catalog.lake.cache-enabled=false",
                    "spark.sql.catalog.lake.warehouse=" + warehouse.toAbsolutePath(),
                    "spark.sql.catalog.lake.table-default.format-version=3",
                    "spark.sql.catalog.lake.table-default.write.parquet.compression-codec=snappy",
                    "spark.sql.catalog.lake.table-default.write.delete.mode=merge-on-read",
                    "spark.sql.catalog.lake.table-default.write.update.mode=merge-on-read",
                    "spark.sql.catalog.lake.table-default.write.merge.mode=merge-on-read");
        }

        @Override
        public String getSparkTableName(Path warehouse, String table) {
            return "lake.main." + table;
        }

        @Override
        String formatSparkOptimize(Path warehouse, String table) {
            return "CALL lake.system.rewrite_data_files(table => 'main." + table
                    + "', options => map('delete-file-threshold', '1'))";
        }

        @Override
        public String formatRetentionProperty(Duration retention) {
            return "'history.expire.max-snapshot-age-ms' = " + retention.toMillis();
        }
    };

    public abstract List<String> getSparkSettings(Path warehouse);

    /** The name by which Spark knows the table {@code main.table} of {@code warehouse}. */
    public abstract String getSparkTableName(Path warehouse, String table);

    abstract String formatSparkOptimize(Path warehouse, String table);

    /** The entry of {@code WITH (...)} that sets the retention of {@code VACUUM}. */
    public abstract String formatRetentionProperty(Duration retention);

    public String getTypeName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns a connection to Sheaf that has attached {@code warehouse} as {@code lake}. */
    public Connection openSheaf(Path warehouse) throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:sheaf:");
        DataFiles.execute(
                connection, "ATTACH '" + DataFiles.escapePath(warehouse) + "' AS lake (TYPE " + getTypeName() + ")");
        return connection;
    }

    /** Starts Spark with this format's own library. */
    public SparkRunner startSpark(Path warehouse, int threadCount, List<String> settings)
            throws IOException, SQLException {
        return new SparkRunner(
                BenchmarkEngine.SPARK,
                getTypeName(),
                new Suite("lakehouse", List.of(), List.of()),
                threadCount,
                Stream.concat(getSparkSettings(warehouse).stream(), settings.stream())
                        .toList());
    }
}
