package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions that build a large value, or run long, from a small input. */
class FunctionResourceLimitsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "replace(repeat('a', 20000), 'a', repeat('b', 20000))",
                "regexp_replace(repeat('a', 20000), 'a', repeat('b', 20000), 'g')",
                "lpad('a', 400000000, 'b')",
                "range(10000000)",
                "array_to_string(range(100000), repeat('a', 4000))",
                "format(repeat('{0:9999}', 10000), 1)",
                "strftime(DATE '2020-01-01', repeat('%c', 1000000))",
                "reverse(repeat('e' || chr(769), 1000000))",
                "levenshtein(repeat('a', 2500000), 'b')",
                "regexp_matches('a', repeat('a{1000}', 1000))"
            })
    void reportsMemoryLimit(String expression) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sheaf:");
                Statement statement = connection.createStatement()) {
            statement.execute("SET memory_limit = '16MB'");
            assertThatThrownBy(() -> statement
                            .executeQuery("SELECT length((" + expression + ")::VARCHAR)")
                            .next())
                    .hasMessageContaining("memory_limit");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            range(1500000)                                    ; 1500000
            repeat('a', 6000000) || 'b'                       ; 6000001
            replace(repeat('a', 3000), 'a', repeat('b', 4000)); 12000000
            """)
    void allocatesResultOfKnownSizeOnce(String expression, long expectedLength) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sheaf:");
                Statement statement = connection.createStatement()) {
            statement.execute("SET memory_limit = '16MB'");
            ResultSet result = statement.executeQuery("SELECT length(" + expression + ")");
            assertThat(result.next()).isTrue();
            assertThat(result.getLong(1)).isEqualTo(expectedLength);
        }
    }

    /** Each expression is one kernel call that would take many minutes. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "contains(repeat('a', 10000000), repeat('a', 5000000) || 'ba')",
                "repeat('a', 3000000) LIKE '%' || repeat('a_', 100000) || 'b%'",
                "trim(repeat('a', 5000000), repeat('b', 5000000) || 'a')",
                "translate(repeat('a', 5000000), repeat('b', 5000000) || 'a', 'x')",
                "regexp_full_match(repeat('a', 3000000), repeat('a*', 5000) || 'b')"
            })
    void stopsWhenCancelled(String expression) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sheaf:");
                Statement statement = connection.createStatement();
                ScheduledExecutorService canceller = Executors.newSingleThreadScheduledExecutor()) {
            var cancellation =
                    canceller.scheduleWithFixedDelay(() -> cancelStatement(statement), 300, 100, TimeUnit.MILLISECONDS);
            assertThatThrownBy(
                            () -> statement.executeQuery("SELECT " + expression).next())
                    .isInstanceOf(SQLException.class)
                    .hasMessageContaining("cancel");
            cancellation.cancel(false);
        }
    }

    private static void cancelStatement(Statement statement) {
        try {
            statement.cancel();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
