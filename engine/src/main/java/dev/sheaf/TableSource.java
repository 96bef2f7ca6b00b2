package dev.sheaf;

import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.engine.interop.JavaTypeConverter;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/** A table whose rows the application supplies. */
public interface TableSource {
    List<Column> columns();

    /** Returns the estimated row count, which is used for join ordering. */
    default long estimatedRows() {
        return 10_000;
    }

    /**
     * Returns the rows, each with one value per element of {@code columns}. Called once per scan; the engine closes the
     * stream.
     *
     * @param filters rows that fail any of these may be omitted. They may be ignored, since Sheaf evaluates them again.
     */
    Stream<? extends List<?>> scan(List<String> columns, List<Filter> filters);

    /** A null passes only {@code NULL}. Strings are ordered by their UTF-8 bytes. */
    enum Test {
        LESS,
        AT_LEAST,
        GREATER,
        AT_MOST,
        IN,
        NOT_IN,
        NULL,
        NOT_NULL
    }

    /** @param values one for a comparison, and none for a test of null. An equality is {@code IN} with one value. */
    record Filter(String column, Test test, List<Object> values) {
        static Filter of(PruningPredicate.ComparisonPredicate<Field> test) {
            return new Filter(
                    test.operand().name(),
                    Test.valueOf(test.operator().name()),
                    test.values().stream()
                            .map(JavaTypeConverter.createReader(test.operand().type(), Object.class, ZoneOffset.UTC))
                            .toList());
        }
    }
}
