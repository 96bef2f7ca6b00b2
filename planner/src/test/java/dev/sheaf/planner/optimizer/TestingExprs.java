package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.List;
import java.util.stream.Stream;

/** Symbols and expression factories for plans and patterns. An operand is an {@link Expr} or an integer constant. */
final class TestingExprs {
    static final Symbol A = symbol("a");
    static final Symbol B = symbol("b");
    static final Symbol C = symbol("c");
    static final Symbol X = symbol("x");
    static final Symbol Y = symbol("y");
    static final Symbol Z = symbol("z");
    static final Symbol RESULT = symbol("result");
    static final Symbol OTHER_RESULT = symbol("other_result");
    static final Symbol MARK_COLUMN = Symbol.create("mark", Type.Primitive.BOOLEAN);
    static final Symbol TEXT = Symbol.create("text", Type.Primitive.VARCHAR);
    static final Symbol REAL = Symbol.create("real", Type.Primitive.DOUBLE);

    private TestingExprs() {}

    /** Creates a BIGINT symbol. In a {@link PlanPattern} it stands for any symbol with this name. */
    static Symbol symbol(String name) {
        return Symbol.create(name, Type.Primitive.BIGINT);
    }

    static Expr literal(long value) {
        return new Expr.Literal(Type.Primitive.BIGINT, value);
    }

    static Expr equal(Object left, Object right) {
        return new Expr.Compare(Comparison.EQUAL, toExpr(left), toExpr(right));
    }

    static Expr notDistinct(Object left, Object right) {
        return new Expr.Compare(Comparison.NOT_DISTINCT, toExpr(left), toExpr(right));
    }

    static Expr less(Object left, Object right) {
        return new Expr.Compare(Comparison.LESS, toExpr(left), toExpr(right));
    }

    static Expr greater(Object left, Object right) {
        return new Expr.Compare(Comparison.GREATER, toExpr(left), toExpr(right));
    }

    static Expr and(Expr... terms) {
        return new Expr.And(List.of(terms));
    }

    static Expr or(Expr... terms) {
        return new Expr.Or(List.of(terms));
    }

    static Expr call(String name, Object... arguments) {
        return ScalarFunctionRegistry.bindCall(
                name, Stream.of(arguments).map(TestingExprs::toExpr).toList());
    }

    static AggregateCall aggregateCall(String name, Expr... arguments) {
        return AggregateFunctionRegistry.bindCall(name, List.of(arguments));
    }

    private static Expr toExpr(Object operand) {
        return operand instanceof Integer value ? literal(value) : (Expr) operand;
    }
}
