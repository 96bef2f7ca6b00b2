package dev.sheaf.sql.ast;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An unbound expression in the syntax tree. */
public sealed interface Expression {
    SourceSpan span();

    /** A column reference, optionally qualified by {@code table}. */
    record Name(@Nullable String table, String column, SourceSpan span) implements Expression {
        public String getFirstPart() {
            return table != null ? table : column;
        }
    }

    /** An entry of RENAME. */
    record Renaming(Name column, String newName) {}

    record Star(
            @Nullable String table,
            List<Name> excluded,
            List<Query.SelectItem> replaced,
            List<Renaming> renamed,
            SourceSpan span)
            implements Expression {
        public static Star createUnqualified(SourceSpan span) {
            return new Star(null, List.of(), List.of(), List.of(), span);
        }
    }

    /**
     * {@code COLUMNS(...)}, or a star that a pattern filters.
     *
     * @param filter a regular expression, a list of names or a lambda that selects among the columns of {@code star}
     */
    record ColumnsExpression(Star star, @Nullable Expression filter, SourceSpan span) implements Expression {}

    /** {@code *COLUMNS(...)} or {@code UNPACK(...)}, which becomes one argument for each column. */
    record Unpack(Expression value, SourceSpan span) implements Expression {}

    /** A whole select item, condition or sort key that contains {@link ColumnsExpression}. Only these are searched for it. */
    record ColumnTemplate(Expression template, SourceSpan span) implements Expression {}

    /** {@code #position}, a column of the FROM clause, counted from 1. */
    record ColumnPosition(int position, SourceSpan span) implements Expression {}

    /** {@code value COLLATE name}. Two strings compare as their keys do. */
    record Collated(Expression value, boolean ignoresCase, boolean ignoresAccents, boolean normalizes, SourceSpan span)
            implements Expression {}

    /**
     * {@code qualifier.name(arguments)}. The binder decides whether the qualifier is a schema or the first argument.
     *
     * @param call a {@link FunctionCall} or {@link Aggregation} whose first argument is {@code qualifier}
     */
    record QualifiedCall(Name qualifier, Expression call, SourceSpan span) implements Expression {}

    /** A cast to a type that contains the name of a user-defined type. */
    record UserTypeCast(Expression input, TypeReference type, boolean lenient, SourceSpan span) implements Expression {}

    /** An already bound expression, embedded in a syntax tree that the binder generates. */
    record Bound(Expr value, SourceSpan span) implements Expression {}

    record Lambda(List<String> parameters, Expression body, SourceSpan span) implements Expression {}

    /** @param index zero-based */
    record Parameter(int index, SourceSpan span) implements Expression {}

    record LiteralExpression(Expr.Literal value, SourceSpan span) implements Expression {}

    /** A scalar function, or an operator. */
    record FunctionCall(String name, List<Expression> arguments, SourceSpan span) implements Expression {
        /** The names of calls that only operator syntax produces, so their argument counts are valid. */
        public static final Set<String> KEYWORD_OPERATORS = Set.of("and", "or", "not", "isnull", "in", "between");
    }

    /** A function argument {@code name := value}, or a field of a struct literal. */
    record NamedArgument(String name, Expression value, SourceSpan span) implements Expression {}

    /** A call with any of the clauses that aggregates and window functions take. */
    record Aggregation(
            FunctionCall call,
            boolean distinct,
            List<Query.OrderItem> order,
            boolean ignoreNulls,
            @Nullable Expression filter,
            @Nullable WindowSpecification window,
            SourceSpan span)
            implements Expression {
        public Aggregation withCall(FunctionCall newCall) {
            return new Aggregation(newCall, distinct, order, ignoreNulls, filter, window, span);
        }
    }

    record ComparisonExpression(Comparison comparison, Expression left, Expression right, SourceSpan span)
            implements Expression {}

    record CastExpression(Expression input, Type type, boolean lenient, SourceSpan span) implements Expression {}

    /** @param operand in {@code CASE operand WHEN ...}, the value that each of {@code conditions} is compared with */
    record CaseExpression(
            @Nullable Expression operand,
            List<Expression> conditions,
            List<Expression> results,
            @Nullable Expression elseResult,
            SourceSpan span)
            implements Expression {}

    record Subquery(Query query, SourceSpan span) implements Expression {}

    /** {@code ARRAY(query)}. */
    record ArraySubquery(Query query, SourceSpan span) implements Expression {}

    record Exists(Query query, SourceSpan span) implements Expression {}

    /** {@code value = ANY (query)}. IN and ALL subqueries are rewritten to this form. */
    record Any(Comparison comparison, Expression value, Query query, SourceSpan span) implements Expression {}

    /** @param base the named window that this one extends */
    record WindowSpecification(
            @Nullable String base,
            List<Expression> partition,
            List<Query.OrderItem> order,
            @Nullable FrameClause frame) {}

    enum FrameMode {
        ROWS,
        RANGE,
        GROUPS
    }

    enum FrameExclusion {
        NONE,
        CURRENT_ROW,
        GROUP,
        TIES
    }

    enum FrameBoundKind {
        UNBOUNDED_PRECEDING,
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING,
        UNBOUNDED_FOLLOWING
    }

    /** The binder maps each enum constant to the {@code WindowFrame} constant with the same name. */
    record FrameClause(FrameMode mode, FrameBoundClause start, FrameBoundClause end, FrameExclusion exclusion) {}

    record FrameBoundClause(FrameBoundKind kind, @Nullable Expression offset) {}
}
