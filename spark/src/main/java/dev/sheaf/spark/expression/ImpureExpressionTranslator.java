package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BinaryOperator;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.DivModLike;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.RoundBase;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.types.Metadata;

/**
 * Translates expressions that have a UDF or a non-deterministic subexpression, so that those are evaluated only on the
 * rows on which Spark evaluates them. A Sheaf call evaluates all its arguments, and Spark's often skips some.
 */
final class ImpureExpressionTranslator {
    private final ExpressionTranslator translator;

    private final Map<ExprId, Expr> placeholderSymbols = new HashMap<>();
    private final Map<Symbol, Expr> hoistedValues = new HashMap<>();

    private ImpureExpressionTranslator(ExpressionTranslator translator) {
        this.translator = translator;
    }

    /**
     * Hoists the children that Spark always evaluates out of {@code expression}. Sheaf then computes a UDF's arguments
     * and whatever uses its result, and a batch that Spark evaluates again does not repeat the calls.
     */
    static Expr translate(Expression expression, ExpressionTranslator translator) {
        return new ImpureExpressionTranslator(translator).hoistChildren(expression);
    }

    private Expr hoistChildren(Expression expression) {
        List<Expression> children = new ArrayList<>(ScalaConverters.<Expression>toList(expression.children()));
        for (int i = 0; i < children.size(); i++) {
            if (shouldHoist(expression, i)) {
                children.set(i, hoist(children.get(i)));
            }
        }
        Expression remainder = expression.withNewChildren(ScalaConverters.toSeq(children));
        ExpressionTranslator extended = translator.withColumns(placeholderSymbols);
        if (!ImpureFunction.isImpure(remainder)) {
            return Exprs.substitute(extended.translate(remainder), hoistedValues);
        }
        translator.getListener().onTranslated(expression, !(expression instanceof ScalaUDF));
        return Exprs.substitute(ImpureFunction.createCall(remainder, extended), hoistedValues);
    }

    private Attribute hoist(Expression child) {
        Expr value = translator.translate(child);
        Attribute placeholder = createPlaceholder(child);
        Symbol symbol = Symbol.create(placeholder.name(), value.type());
        placeholderSymbols.put(placeholder.exprId(), symbol);
        hoistedValues.put(symbol, value);
        return placeholder;
    }

    private static Attribute createPlaceholder(Expression child) {
        return new AttributeReference(
                "argument",
                child.dataType(),
                child.nullable(),
                Metadata.empty(),
                NamedExpression.newExprId(),
                ScalaConverters.toSeq(List.<String>of()));
    }

    private static boolean shouldHoist(Expression parent, int childIndex) {
        Expression child = parent.children().apply(childIndex);
        if (!SparkTypeConverter.isConvertible(child.dataType())) {
            return false;
        }
        if (parent instanceof ScalaUDF) {
            return ExpressionTranslator.hasRule(child);
        }
        // Division evaluates its divisor first, and the other operators stop at a null operand.
        return ImpureFunction.isImpure(child)
                && ExpressionTranslator.hasRule(parent)
                && !(parent instanceof DivModLike || parent instanceof Pmod || parent instanceof RoundBase)
                && (childIndex == 0
                        || parent instanceof CreateNamedStruct
                        || parent instanceof CreateArray
                        || (parent instanceof BinaryOperator operator
                                && !operator.left().nullable()));
    }

    /**
     * Translates the impure predicate of a filter. As in Spark's generated code, a column is checked for null before the
     * first conjunct that reads it.
     */
    static Expr translateFilter(Expression predicate, ExpressionTranslator translator) {
        List<Expression> nullChecks = new ArrayList<>();
        List<Expression> others = new ArrayList<>();
        for (Expression conjunct : splitConjuncts(predicate).toList()) {
            (conjunct instanceof IsNotNull check && isNullIntolerant(check.child()) ? nullChecks : others)
                    .add(conjunct);
        }
        List<Expression> ordered = new ArrayList<>();
        for (Expression conjunct : others) {
            for (Attribute column :
                    ScalaConverters.<Attribute>toList(conjunct.references().toSeq())) {
                if (nullChecks.stream().anyMatch(check -> check.references().contains(column))) {
                    ordered.add(new IsNotNull(column));
                }
            }
            ordered.add(conjunct);
        }
        ordered.addAll(nullChecks);
        List<Expr> conjuncts = ordered.stream().map(translator::translate).toList();
        int deterministicCount =
                (int) ordered.stream().takeWhile(Expression::deterministic).count();
        return Exprs.and(Stream.concat(
                        conjuncts.stream().limit(deterministicCount),
                        Stream.of(conjuncts.subList(deterministicCount, conjuncts.size()))
                                .filter(remaining -> !remaining.isEmpty())
                                .map(ImpureExpressionTranslator::evaluateInOrder))
                .distinct()
                .toList());
    }

    /** A conjunction that the planner cannot split, reorder or turn into a range condition. It is never null. */
    static Expr evaluateInOrder(List<Expr> conjuncts) {
        Expr result = Expr.TRUE;
        for (Expr conjunct : conjuncts.reversed()) {
            result = new Expr.Case(
                    List.of(new Expr.When(conjunct, result)), new Expr.Literal(Type.Primitive.BOOLEAN, false));
        }
        return result;
    }

    private static Stream<Expression> splitConjuncts(Expression predicate) {
        return predicate instanceof And and
                ? Stream.concat(splitConjuncts(and.left()), splitConjuncts(and.right()))
                : Stream.of(predicate);
    }

    private static boolean isNullIntolerant(Expression expression) {
        return !expression.exists(subexpression -> !subexpression.nullIntolerant());
    }
}
