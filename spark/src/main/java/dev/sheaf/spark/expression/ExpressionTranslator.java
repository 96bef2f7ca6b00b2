package dev.sheaf.spark.expression;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.kernel.InfinityHandling;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.TimestampAddInterval;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Translates Catalyst expressions over a set of input columns. */
public final class ExpressionTranslator {
    public static final List<ExpressionRule<?>> RULES = Stream.of(
                    LogicRules.RULES,
                    NumberRules.RULES,
                    List.<ExpressionRule<?>>of(CastRule.RULE),
                    TextRules.RULES,
                    DateRules.RULES,
                    TimestampRules.RULES,
                    DateTimeTextRules.RULES,
                    SparkHashFunction.RULES)
            .flatMap(List::stream)
            .toList();

    private static final Map<Class<?>, ExpressionRule<?>> RULES_BY_CLASS =
            RULES.stream().collect(Collectors.toMap(ExpressionRule::type, rule -> rule));

    /** Expressions that only select or test their children, and never throw themselves. */
    private static final Set<Class<?>> STRUCTURAL_CLASSES = Set.of(
            Alias.class,
            And.class,
            Or.class,
            Not.class,
            If.class,
            CaseWhen.class,
            Coalesce.class,
            IsNull.class,
            IsNotNull.class);

    /** Notified of whether Sheaf or Spark evaluates each subexpression. */
    public interface TranslationListener {
        TranslationListener NONE = (_, _) -> {};

        void onTranslated(Expression subexpression, boolean isFallback);
    }

    private final Map<ExprId, Expr> columns;
    private final TranslationListener listener;
    private final boolean insideFallback;
    private final Map<Expression, Expr> impureTranslations = new HashMap<>();

    public ExpressionTranslator(
            List<? extends Attribute> attributes, List<? extends Expr> values, TranslationListener listener) {
        this(new HashMap<>(), listener, false);
        for (int c = 0; c < attributes.size(); c++) {
            columns.putIfAbsent(attributes.get(c).exprId(), values.get(c));
        }
    }

    private ExpressionTranslator(Map<ExprId, Expr> columns, TranslationListener listener, boolean insideFallback) {
        this.columns = columns;
        this.listener = listener;
        this.insideFallback = insideFallback;
    }

    /**
     * Translates {@code expression}. The result has the type that {@link SparkTypeConverter} maps it to.
     *
     * @throws FallbackException if the enclosing operator must run in Spark
     */
    public Expr translate(Expression expression) {
        Type type = SparkTypeConverter.of(expression.dataType());
        if (expression instanceof Attribute attribute) {
            return Optional.ofNullable(columns.get(attribute.exprId()))
                    .orElseThrow(
                            () -> new FallbackException("the column " + attribute.name() + " is not among its inputs"));
        }
        if (expression instanceof Literal literal) {
            return new Expr.Literal(type, SparkTypeConverter.convertValue(literal.value(), type));
        }
        if (ImpureFunction.isImpure(expression) && !preservesInvocations(expression)) {
            return translateImpure(expression);
        }
        boolean needsFallback = !insideFallback && !STRUCTURAL_CLASSES.contains(expression.getClass());
        ExpressionRule<?> rule = findRule(expression);
        Expr translation = rule == null
                ? null
                : rule.apply(expression, needsFallback ? new ExpressionTranslator(columns, listener, true) : this);
        listener.onTranslated(expression, translation == null);
        if (translation == null) {
            return ImpureFunction.isImpure(expression)
                    ? ImpureFunction.createCall(expression, this)
                    : FallbackExpression.createCall(expression, null, this);
        }
        // Spark has no infinite dates: their representations are finite values to it.
        Expr typed = foldConstants(InfinityHandling.rejectInAllCalls(TypeCoercion.cast(translation, type)));
        return needsFallback && mayFail(typed) ? FallbackExpression.createCall(expression, typed, this) : typed;
    }

    /** As in Spark, equal deterministic calls are a common subexpression. */
    private Expr translateImpure(Expression expression) {
        Expr translation = impureTranslations.get(expression);
        if (translation == null) {
            translation = ImpureExpressionTranslator.translate(expression, this);
            if (expression.deterministic()) {
                impureTranslations.put(expression, translation);
            }
        }
        return translation;
    }

    /** Translates the predicate of a filter. The result may be false where {@code predicate} is null. */
    public Expr translateFilter(Expression predicate) {
        return ImpureFunction.isImpure(predicate)
                ? ImpureExpressionTranslator.translateFilter(predicate, this)
                : translate(predicate);
    }

    /** Like {@link #translateFilter}. A UDF is called only for the pairs of rows whose keys match. */
    public Expr translateJoinCondition(Expression condition) {
        return ImpureFunction.isImpure(condition)
                ? ImpureExpressionTranslator.evaluateInOrder(Exprs.extractConjuncts(translate(condition)))
                : translate(condition);
    }

    /**
     * Whether the translation of {@code expression} evaluates each impure child once, on the rows on which Spark does.
     * Sheaf's COALESCE evaluates an argument between its first and its last twice.
     */
    private static boolean preservesInvocations(Expression expression) {
        return STRUCTURAL_CLASSES.contains(expression.getClass())
                && !(expression instanceof Coalesce
                        && ScalaConverters.<Expression>toList(expression.children()).stream()
                                .limit(expression.children().size() - 1L)
                                .skip(1)
                                .anyMatch(ImpureFunction::isImpure));
    }

    private static @Nullable ExpressionRule<?> findRule(Expression expression) {
        ExpressionRule<?> rule = RULES_BY_CLASS.get(expression.getClass());
        if (NestedRules.hasNestedType(expression)) {
            return NestedRules.findRule(expression, rule);
        }
        // An interval has no column type, and its one rule reads it as a constant.
        boolean hasSupportedChildren = expression
                .children()
                .forall(child -> SparkTypeConverter.isSupported(child.dataType())
                        || (expression instanceof TimestampAddInterval && child instanceof Literal));
        return hasSupportedChildren ? rule : null;
    }

    static boolean hasRule(Expression expression) {
        return findRule(expression) != null;
    }

    TranslationListener getListener() {
        return listener;
    }

    /** Returns a translator that also resolves {@code addedColumns}. */
    ExpressionTranslator withColumns(Map<ExprId, Expr> addedColumns) {
        Map<ExprId, Expr> allColumns = new HashMap<>(columns);
        allColumns.putAll(addedColumns);
        return new ExpressionTranslator(allColumns, listener, insideFallback);
    }

    /** Sheaf treats the maximum date and timestamp as infinity, which its functions reject. */
    private static boolean mayFail(Expr expr) {
        return Casts.canFail(expr)
                || Exprs.contains(
                        expr,
                        subexpression -> (subexpression instanceof Expr.Cast
                                        || (subexpression instanceof Expr.Call call
                                                && call.function().isStrict()))
                                && Exprs.getChildren(subexpression).stream()
                                        .anyMatch(child -> child.type() == Type.Primitive.DATE
                                                || child.type() == Type.Primitive.TIMESTAMP));
    }

    public List<Expr> translateAll(Seq<? extends Expression> expressions) {
        return ScalaConverters.<Expression>toList(expressions).stream()
                .map(this::translate)
                .toList();
    }

    List<Expr> translateChildren(Expression expression) {
        return translateAll(expression.children());
    }

    /** Catalyst has already folded constants, but not subquery results or the casts that translation rules add. */
    private static Expr foldConstants(Expr original) {
        Expr expr = Exprs.mapChildren(original, child -> child instanceof Expr.Cast ? foldConstants(child) : child);
        try {
            return Exprs.getSymbols(expr).isEmpty() && !Exprs.containsPerRowCall(expr)
                    ? ConstantFolder.evaluate(expr)
                    : expr;
        } catch (SheafException deferredToRunTime) {
            return expr;
        }
    }
}
