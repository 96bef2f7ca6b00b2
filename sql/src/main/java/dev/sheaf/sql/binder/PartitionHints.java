package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes the equalities of a WHERE clause to {@code read_parquet(url, union_by_name = false)}, which needs them before
 * the optimizer runs to list and open nothing of other partitions. The clause is still applied to the rows.
 */
final class PartitionHints {
    private final Binder binder;
    private final String tableName;
    private final List<Field> fields = new ArrayList<>();
    private final List<Object> values = new ArrayList<>();

    private PartitionHints(Binder binder, String tableName) {
        this.binder = binder;
        this.tableName = tableName;
    }

    /** Returns {@code from} with the option {@code partition_hints}, or unchanged. */
    static Query.From addTo(Query.From from, Expression where, Binder binder) {
        return addTo(from, null, where, binder);
    }

    private static Query.From addTo(Query.From from, @Nullable String alias, Expression where, Binder binder) {
        return switch (from) {
            case Query.AliasedRelation aliased
            when aliased.columns().isEmpty() ->
                new Query.AliasedRelation(
                        addTo(aliased.source(), aliased.alias(), where, binder), aliased.alias(), aliased.columns());
            case Query.TableWithVirtualColumns table ->
                new Query.TableWithVirtualColumns(addTo(table.source(), alias, where, binder), table.names());
            case Query.TableFunctionCall call ->
                new PartitionHints(binder, alias != null ? alias : call.name()).addOption(call, where);
            default -> from;
        };
    }

    private Query.TableFunctionCall addOption(Query.TableFunctionCall call, Expression where) {
        if (!List.of("read_parquet", "parquet_scan").contains(call.name())
                || call.arguments().stream().noneMatch(PartitionHints::disablesUnion)) {
            return call;
        }
        collectEqualities(where);
        if (fields.isEmpty()) {
            return call;
        }
        List<Expression> arguments = new ArrayList<>(call.arguments());
        Expression hints =
                new Expression.LiteralExpression(new Expr.Literal(new Type.Struct(fields), values), call.span());
        arguments.add(new Expression.NamedArgument("partition_hints", hints, call.span()));
        return new Query.TableFunctionCall(call.name(), arguments, call.withOrdinality(), call.span());
    }

    private static boolean disablesUnion(Expression argument) {
        return TableFunctionBinder.toNamedArgument(argument) instanceof Expression.NamedArgument named
                && named.name().equalsIgnoreCase("union_by_name")
                && named.value().span().getText().equalsIgnoreCase("false");
    }

    private void collectEqualities(Expression predicate) {
        if (predicate instanceof Expression.FunctionCall call && call.name().equals("and")) {
            call.arguments().forEach(this::collectEqualities);
        } else if (predicate instanceof Expression.ComparisonExpression comparison
                && comparison.comparison() == Comparison.EQUAL) {
            addEquality(comparison.left(), comparison.right());
            addEquality(comparison.right(), comparison.left());
        }
    }

    private void addEquality(Expression column, Expression constant) {
        if (column instanceof Expression.Name name
                && (name.table() == null || name.table().equalsIgnoreCase(tableName))
                && new Type.Struct(List.copyOf(fields)).indexOf(name.column()) < 0
                && findLiteral(constant) instanceof Expr.Literal literal
                && literal.value() instanceof Object value
                && (NumericTypes.isInteger(literal.type())
                        || literal.type() == Type.Primitive.VARCHAR
                        || literal.type() == Type.Primitive.DATE)) {
            fields.add(new Field(name.column(), literal.type()));
            values.add(value);
        }
    }

    private Expr.@Nullable Literal findLiteral(Expression expression) {
        if (expression instanceof Expression.Parameter parameter
                && parameter.index() < binder.getContext().parameters().size()) {
            return ConstantFolder.evaluate(binder.getContext().parameters().get(parameter.index()));
        }
        if (expression instanceof Expression.CastExpression cast
                && cast.input() instanceof Expression.LiteralExpression
                && cast.type() == Type.Primitive.DATE) {
            return new Expr.Literal(cast.type(), binder.evaluateConstant(cast, cast.type()));
        }
        return expression instanceof Expression.LiteralExpression literal ? literal.value() : null;
    }
}
