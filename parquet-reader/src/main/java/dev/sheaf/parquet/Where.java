package dev.sheaf.parquet;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.JavaValueEncoder;
import dev.sheaf.parquet.metadata.FileColumn;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * A predicate for {@link ParquetReader#where}, with SQL's meaning: a null passes no comparison, and NaN is the largest
 * number. A column may be a member of a struct, as in {@code "address.city"}. Values are numbers, strings, byte arrays,
 * booleans, UUIDs or {@code java.time} objects.
 */
public final class Where {
    private final Function<Function<String, FileColumn>, PruningPredicate<FileColumn>> binder;

    private Where(Function<Function<String, FileColumn>, PruningPredicate<FileColumn>> binder) {
        this.binder = binder;
    }

    private static Where createComparison(String name, PruningPredicate.ComparisonOperator operator, Object... values) {
        return new Where(columnResolver -> {
            FileColumn column = columnResolver.apply(name);
            return PruningPredicate.createComparison(
                    column,
                    operator,
                    Arrays.stream(values)
                            .map(value -> encodeValue(value, column))
                            .toList());
        });
    }

    private static Object encodeValue(Object value, FileColumn column) {
        try {
            return JavaValueEncoder.encode(value, column.parquetField().type());
        } catch (SheafException e) {
            throw new SheafException(e.code(), "cannot test column \"" + column.name() + "\": " + e.getMessage(), e);
        }
    }

    public static Where equal(String column, Object value) {
        return in(column, value);
    }

    public static Where in(String column, Object... values) {
        return createComparison(column, PruningPredicate.ComparisonOperator.IN, values);
    }

    public static Where less(String column, Object value) {
        return createComparison(column, PruningPredicate.ComparisonOperator.LESS, value);
    }

    public static Where atMost(String column, Object value) {
        return createComparison(column, PruningPredicate.ComparisonOperator.AT_MOST, value);
    }

    public static Where greater(String column, Object value) {
        return createComparison(column, PruningPredicate.ComparisonOperator.GREATER, value);
    }

    public static Where atLeast(String column, Object value) {
        return createComparison(column, PruningPredicate.ComparisonOperator.AT_LEAST, value);
    }

    public static Where isNull(String column) {
        return createComparison(column, PruningPredicate.ComparisonOperator.NULL);
    }

    public static Where startsWith(String column, String prefix) {
        return new Where(columnResolver -> PruningPredicate.startsWith(
                columnResolver.apply(column),
                ((ByteString) encodeValue(prefix, columnResolver.apply(column))).getBytes()));
    }

    public static Where not(Where predicate) {
        return new Where(columnResolver -> predicate.bind(columnResolver).negate());
    }

    public Where and(Where other) {
        return new Where(
                columnResolver -> PruningPredicate.and(List.of(bind(columnResolver), other.bind(columnResolver))));
    }

    public Where or(Where other) {
        return new Where(
                columnResolver -> PruningPredicate.or(List.of(bind(columnResolver), other.bind(columnResolver))));
    }

    PruningPredicate<FileColumn> bind(Function<String, FileColumn> columnResolver) {
        return binder.apply(columnResolver);
    }
}
