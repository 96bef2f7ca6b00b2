package dev.sheaf.bench.engines;

import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An open engine that runs a suite's queries. */
public interface QueryRunner extends AutoCloseable {
    /**
     * Runs {@code query} and fetches every value. A Parquet reader returns only the first value. Returns null if the
     * engine cannot read the file.
     */
    @Nullable
    List<List<@Nullable Object>> fetch(Suite.BenchmarkQuery query) throws SQLException, IOException;

    /** The operator coverage of the last query, if it ran in Spark with the Sheaf plugin. */
    default OperatorCoverage getCoverage() throws SQLException, IOException {
        return OperatorCoverage.NONE;
    }

    @Override
    default void close() throws SQLException {}
}
