package dev.sheaf.sql.ast;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An unbound query in the syntax tree. ORDER BY ALL is represented as one sort key, an unqualified star, and a limit in percent as a call of {@code %} with one argument. */
public record Query(
        List<Cte> ctes,
        QueryBody body,
        List<OrderItem> order,
        @Nullable Expression limit,
        @Nullable Expression offset) {
    public static Query of(QueryBody body) {
        return new Query(List.of(), body, List.of(), null, null);
    }

    public Query withBody(QueryBody replacement) {
        return new Query(ctes, replacement, order, limit, offset);
    }

    /** @param recursive whether the query may reference itself */
    public record Cte(String name, List<String> columns, Query query, boolean recursive) {}

    public record OrderItem(Expression key, boolean descending, boolean nullsFirst) {
        public OrderItem withKey(Expression newKey) {
            return new OrderItem(newKey, descending, nullsFirst);
        }
    }

    public record SelectItem(Expression value, @Nullable String alias) {}

    public sealed interface QueryBody {}

    /** @param groupingSets one set for a simple GROUP BY; empty if there is no GROUP BY */
    public record QuerySpecification(
            boolean distinct,
            List<Expression> distinctOn,
            List<SelectItem> items,
            @Nullable From from,
            @Nullable Expression where,
            boolean groupByAll,
            List<List<Expression>> groupingSets,
            @Nullable Expression having,
            Map<String, Expression.WindowSpecification> windows,
            @Nullable Expression qualify)
            implements QueryBody {
        public static QuerySpecification of(
                List<SelectItem> items, @Nullable From from, @Nullable Expression where, List<Expression> groupBy) {
            return new QuerySpecification(
                    false,
                    List.of(),
                    items,
                    from,
                    where,
                    false,
                    groupBy.isEmpty() ? List.of() : List.of(groupBy),
                    null,
                    Map.of(),
                    null);
        }

        public static QuerySpecification createSelectStar(@Nullable From from, SourceSpan span) {
            return of(List.of(new SelectItem(Expression.Star.createUnqualified(span), null)), from, null, List.of());
        }
    }

    public record ValuesClause(List<List<Expression>> rows, SourceSpan span) implements QueryBody {}

    public record ParenthesizedQuery(Query query) implements QueryBody {}

    /** @param operator {@code union}, {@code intersect} or {@code except}. Only a union has more than two operands. */
    public record SetOperation(String operator, boolean all, boolean byName, List<Query> operands, SourceSpan span)
            implements QueryBody {}

    public sealed interface From {}

    /** {@code VERSION => value} or {@code TIMESTAMP => value}. */
    public record VersionClause(boolean isTimestamp, Expression value) {}

    /** @param source a {@link TableName} or a {@link TableFunctionCall} */
    public record VersionedTable(From source, VersionClause version) implements From {}

    /** The rows of {@code DESCRIBE HISTORY}. */
    public record TableHistory(TableName table) implements From {}

    /** @param size a number of rows, or a percentage */
    public record Sample(
            From source,
            double size,
            boolean isPercentage,
            @Nullable Long seed,
            SourceSpan span) implements From {}

    /** @param values the values that become columns; if empty, the distinct values of {@code query}, or else of {@code key} */
    public record PivotKey(
            Expression key,
            List<SelectItem> values,
            @Nullable Query query) {}

    /** @param groups if empty, all columns that {@code keys} and {@code aggregates} do not reference */
    public record Pivot(
            From source, List<PivotKey> keys, List<SelectItem> aggregates, List<Expression> groups, SourceSpan span)
            implements From {}

    /**
     * @param columns each entry becomes a row. With several {@code values}, an entry is a tuple of that many columns.
     */
    public record Unpivot(
            From source,
            List<SelectItem> columns,
            String nameColumn,
            List<String> values,
            boolean includeNulls,
            SourceSpan span)
            implements From {}

    public record Summary(Query query, SourceSpan span) implements From {}

    /** The rows of {@code DESCRIBE query}. */
    public record Description(Query query) implements From {}

    /** The rows of a SHOW statement. */
    public record CatalogListing(Statement.Show show) implements From {}

    /** A table whose {@code rowid} the statement may reference. */
    public record TableWithRowId(TableName table) implements From {}

    /** A path or table function, of whose virtual columns the statement may reference {@code names}. */
    public record TableWithVirtualColumns(From source, List<String> names) implements From {}

    /** Pairs the rows of two tables by position. The shorter table is padded with nulls. */
    public record PositionalJoin(From left, From right) implements From {}

    /**
     * A reference to a view or a table or, without qualifiers, to a common table expression or a file path.
     *
     * @param qualifiers none; a catalog or a schema; or both
     */
    public record TableName(List<String> qualifiers, String name, SourceSpan span) implements From {
        public TableName(String name, SourceSpan span) {
            this(List.of(), name, span);
        }

        @Override
        public String toString() {
            return qualifiers.isEmpty() ? name : String.join(".", qualifiers) + "." + name;
        }
    }

    /** @param qualifiers as in {@link TableName} */
    public record TableFunctionCall(
            List<String> qualifiers, String name, List<Expression> arguments, boolean withOrdinality, SourceSpan span)
            implements From {
        public TableFunctionCall(String name, List<Expression> arguments, boolean withOrdinality, SourceSpan span) {
            this(List.of(), name, arguments, withOrdinality, span);
        }
    }

    /** The table that the caller passes with the statement, in a query built through the Java API. */
    public record TableParameter() implements From {}

    /**
     * The file of {@code COPY ... FROM}.
     *
     * @param options in the representation that {@code FormatOptions} accepts
     */
    public record CopySource(Expression path, Map<String, Object> options, SourceSpan span) implements From {}

    public record DerivedTable(Query query) implements From {}

    public record AliasedRelation(From source, String alias, List<String> columns) implements From {}

    public enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        SEMI,
        ANTI
    }

    public record JoinRelation(
            JoinKind kind,
            From left,
            From right,
            @Nullable Expression on,
            List<String> using,
            boolean natural,
            boolean asOf,
            SourceSpan span)
            implements From {
        public static JoinRelation createCrossJoin(From left, From right, SourceSpan span) {
            return new JoinRelation(JoinKind.INNER, left, right, null, List.of(), false, false, span);
        }
    }
}
