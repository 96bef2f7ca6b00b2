package dev.sheaf.sql.binder;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** UNION, INTERSECT and EXCEPT, as unions, groupings and joins. */
final class SetOperationBinder {
    private SetOperationBinder() {}

    static RelationPlan bind(Query.SetOperation operation, List<RelationPlan> boundOperands, Collations collations) {
        if (operation.byName() || !operation.all() || !operation.operator().equals("union")) {
            boundOperands.forEach(
                    operand -> collations.requireNone(operand.columns(), "in a set operation other than UNION ALL"));
        }
        List<RelationPlan> operands = operation.byName() ? alignByName(boundOperands) : boundOperands;
        List<String> names = operands.getFirst().names();
        List<Symbol> output = new ArrayList<>();
        for (String name : names) {
            Type type = Type.Primitive.NULL;
            for (RelationPlan operand : operands) {
                requireColumnCount(operand, names.size());
                type = TypeCoercion.findSetOperationType(
                        type, operand.columns().get(output.size()).type());
            }
            List<Type> operandTypes = operands.stream()
                    .map(operand -> operand.columns().get(output.size()).type())
                    .distinct()
                    .toList();
            if (type == Type.Primitive.VARCHAR && operandTypes.stream().noneMatch(Type::isText)) {
                throw SheafException.semantic("column \"" + name + "\" has the types " + operandTypes
                        + ", which have no common type. Add a cast");
            }
            Symbol column = Symbol.create(name, type);
            collations.propagate(
                    operands.stream()
                            .map(operand -> operand.columns().get(output.size()))
                            .toList(),
                    column);
            output.add(column);
        }
        List<LogicalPlan> inputs =
                operands.stream().map(operand -> castColumns(operand, output)).toList();
        if (operation.operator().equals("union")) {
            LogicalPlan union = new LogicalPlan.Union(inputs, output);
            return new RelationPlan(
                    operation.all() ? union : new LogicalPlan.Aggregate(union, output, List.of()), names, output);
        }
        List<Symbol> columns = inputs.get(0).output();
        LogicalPlan left = operation.all()
                ? numberDuplicates(inputs.get(0))
                : new LogicalPlan.Aggregate(inputs.get(0), columns, List.of());
        LogicalPlan right = operation.all() ? numberDuplicates(inputs.get(1)) : inputs.get(1);
        List<Expr> joinConditions = LogicalPlan.Assignment.zip(left.output(), right.output()).stream()
                .<Expr>map(pair -> new Expr.Compare(Comparison.NOT_DISTINCT, pair.symbol(), pair.value()))
                .toList();
        return new RelationPlan(
                LogicalPlan.Join.of(
                        operation.operator().equals("except") ? JoinType.ANTI : JoinType.SEMI,
                        left,
                        right,
                        joinConditions),
                names,
                columns);
    }

    private static void requireColumnCount(RelationPlan operand, int columnCount) {
        if (operand.columns().size() != columnCount) {
            throw SheafException.semantic("these queries have " + columnCount + " and "
                    + operand.columns().size() + " columns, and must have the same number");
        }
    }

    /** Projects each operand to the union of all column names. Missing columns are null. */
    private static List<RelationPlan> alignByName(List<RelationPlan> operands) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        List<String> names = operands.stream()
                .flatMap(operand -> operand.names().stream())
                .filter(seen::add)
                .toList();
        return operands.stream()
                .map(operand -> {
                    Map<String, Expr> columnsByName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
                    for (String name : operand.names()) {
                        if (columnsByName.put(name, operand.columns().get(columnsByName.size())) != null) {
                            throw SheafException.semantic(
                                    "UNION BY NAME cannot take two columns named \"" + name + "\"");
                        }
                    }
                    List<Expr> values = names.stream()
                            .map(name -> columnsByName.getOrDefault(name, new Expr.Literal(Type.Primitive.NULL, null)))
                            .toList();
                    return RelationPlan.of(new LogicalPlan.Project(
                            operand.plan(),
                            LogicalPlan.Assignment.zip(
                                    IntStream.range(0, names.size())
                                            .mapToObj(c -> Symbol.create(
                                                    names.get(c), values.get(c).type()))
                                            .toList(),
                                    values)));
                })
                .toList();
    }

    /** A plan whose output is exactly the operand's columns, in the types of {@code output}. */
    static LogicalPlan castColumns(RelationPlan operand, List<Symbol> output) {
        requireColumnCount(operand, output.size());
        List<LogicalPlan.Assignment<Expr>> columns = new ArrayList<>();
        for (Symbol column : output) {
            columns.add(new LogicalPlan.Assignment<>(
                    Symbol.create(column.name(), column.type()),
                    TypeCoercion.cast(operand.columns().get(columns.size()), column.type())));
        }
        return new LogicalPlan.Project(operand.plan(), columns);
    }

    /** Numbers the duplicates of each row, so that each matches at most one row on the other side. */
    private static LogicalPlan numberDuplicates(LogicalPlan plan) {
        return LogicalPlan.Window.ofRowNumber(plan, plan.output(), List.of());
    }

    /** Replaces each sort key that only an operand's select list can resolve, by its name or text there, with its position. */
    static List<Query.OrderItem> resolveOrder(
            Query.SetOperation operation, List<RelationPlan> operands, List<Query.OrderItem> order) {
        if (order.isEmpty() || operation.byName()) {
            return order;
        }
        return order.stream()
                .map(item -> {
                    for (int o = 0; o < operands.size(); o++) {
                        int index = findColumn(item.key(), operation.operands().get(o), operands.get(o));
                        if (index >= 0) {
                            return item.withKey(new Expression.LiteralExpression(
                                    new Expr.Literal(Type.Primitive.INTEGER, index + 1L),
                                    item.key().span()));
                        }
                    }
                    return item;
                })
                .toList();
    }

    private static int findColumn(Expression key, Query operand, RelationPlan relation) {
        List<Query.SelectItem> items = operand.body() instanceof Query.QuerySpecification select
                        && select.items().size() == relation.names().size()
                ? select.items()
                : List.of();
        IntStream byName = IntStream.range(0, relation.names().size())
                .filter(c -> key instanceof Expression.Name name
                        && name.table() == null
                        && name.column().equalsIgnoreCase(relation.names().get(c)));
        IntStream byText = IntStream.range(0, items.size())
                .filter(c -> !(key instanceof Expression.LiteralExpression
                                || key instanceof Expression.Star
                                || key instanceof Expression.ColumnTemplate)
                        && items.get(c)
                                .value()
                                .span()
                                .getText()
                                .equals(key.span().getText()));
        return IntStream.concat(byName, byText).findFirst().orElse(-1);
    }
}
