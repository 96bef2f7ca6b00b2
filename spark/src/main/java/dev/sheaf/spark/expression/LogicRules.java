package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Translation rules for comparisons, Boolean logic and conditionals. Sheaf orders NaN, signed zeros and strings as
 * Spark does.
 */
final class LogicRules {
    static final List<ExpressionRule<?>> RULES = List.of(
            ExpressionRule.of(Alias.class, (alias, translator) -> translator.translate(alias.child())),
            ExpressionRule.of(
                    KnownFloatingPointNormalized.class,
                    (normalized, translator) -> translator.translate(normalized.child())),
            ExpressionRule.of(KnownNotNull.class, (known, translator) -> translator.translate(known.child())),
            ExpressionRule.of(
                    And.class,
                    (and, translator) ->
                            Exprs.and(Exprs.extractConjuncts(new Expr.And(translator.translateChildren(and))))),
            ExpressionRule.of(
                    Or.class,
                    (or, translator) -> new Expr.Or(translator.translateChildren(or).stream()
                            .flatMap(term ->
                                    term instanceof Expr.Or(List<Expr> terms) ? terms.stream() : Stream.of(term))
                            .toList())),
            ExpressionRule.of(Not.class, (not, translator) -> negate(translator.translate(not.child()))),
            ExpressionRule.of(
                    IsNull.class, (predicate, translator) -> new Expr.IsNull(translator.translate(predicate.child()))),
            ExpressionRule.of(
                    IsNotNull.class,
                    (predicate, translator) -> Exprs.isNotNull(translator.translate(predicate.child()))),
            createComparisonRule(EqualTo.class, Comparison.EQUAL),
            createComparisonRule(EqualNullSafe.class, Comparison.NOT_DISTINCT),
            createComparisonRule(LessThan.class, Comparison.LESS),
            createComparisonRule(LessThanOrEqual.class, Comparison.LESS_OR_EQUAL),
            createComparisonRule(GreaterThan.class, Comparison.GREATER),
            createComparisonRule(GreaterThanOrEqual.class, Comparison.GREATER_OR_EQUAL),
            new ExpressionRule<>(In.class, "a list of constants", LogicRules::translateIn),
            new ExpressionRule<>(InSet.class, "not of floating-point numbers", LogicRules::translateInSet),
            ExpressionRule.of(
                    If.class, (conditional, translator) -> createCase(translator.translateChildren(conditional))),
            ExpressionRule.of(
                    CaseWhen.class, (conditional, translator) -> createCase(translator.translateChildren(conditional))),
            ExpressionRule.of(
                    Coalesce.class,
                    (coalesce, translator) -> new Expr.Coalesce(translator.translateChildren(coalesce))),
            ExpressionRule.createCallRule(Greatest.class, "greatest"),
            ExpressionRule.createCallRule(Least.class, "least"));

    private LogicRules() {}

    private static Expr negate(Expr predicate) {
        return predicate instanceof Expr.Compare(Comparison comparison, Expr left, Expr right)
                ? new Expr.Compare(comparison.negate(), left, right)
                : new Expr.Not(predicate);
    }

    /** Moves a literal to the right side, where pruning expects it. */
    private static <E extends Expression> ExpressionRule<E> createComparisonRule(Class<E> type, Comparison comparison) {
        return ExpressionRule.of(type, (predicate, translator) -> {
            List<Expr> operands = TypeCoercion.unify(translator.translateChildren(predicate));
            return operands.getFirst() instanceof Expr.Literal
                    ? new Expr.Compare(comparison.flip(), operands.getLast(), operands.getFirst())
                    : new Expr.Compare(comparison, operands.getFirst(), operands.getLast());
        });
    }

    private static @Nullable Expr translateIn(In in, ExpressionTranslator translator) {
        return in.list().isEmpty()
                        || !ScalaConverters.toList(in.list()).stream().allMatch(Literal.class::isInstance)
                ? null
                : new Expr.In(
                        translator.translate(in.value()),
                        translator.translateAll(in.list()).stream()
                                .map(Expr.Literal.class::cast)
                                .toList());
    }

    /** Spark's set distinguishes 0.0 from -0.0. */
    private static @Nullable Expr translateInSet(InSet in, ExpressionTranslator translator) {
        Type type = SparkTypeConverter.of(in.child().dataType());
        return in.hset().isEmpty() || type.layout().isFloat()
                ? null
                : new Expr.In(
                        translator.translate(in.child()),
                        CollectionConverters.asJava(in.hset()).stream()
                                .map(item -> new Expr.Literal(type, SparkTypeConverter.convertValue(item, type)))
                                .toList());
    }

    /** {@code children} alternates conditions and results, followed by an optional ELSE result. */
    private static Expr createCase(List<Expr> children) {
        List<Expr.When> branches = new ArrayList<>();
        for (int i = 0; i + 1 < children.size(); i += 2) {
            branches.add(new Expr.When(children.get(i), children.get(i + 1)));
        }
        return new Expr.Case(
                branches,
                children.size() % 2 == 1
                        ? children.getLast()
                        : new Expr.Literal(children.getLast().type(), null));
    }
}
