package dev.sheaf.spark.translate;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.Table;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.expression.ExpressionTranslator;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import scala.collection.immutable.Seq;

/**
 * The Sheaf plan for a Spark plan.
 *
 * @param symbols the column of each of the Spark plan's output {@code attributes}
 */
public record TranslatedPlan(
        LogicalPlan plan,
        List<Attribute> attributes,
        List<Symbol> symbols,
        ExpressionTranslator.TranslationListener listener) {
    /** All the rows and columns of a table. */
    public static TranslatedPlan createScan(
            Table table, List<Attribute> attributes, ExpressionTranslator.TranslationListener listener) {
        List<Symbol> symbols = createSymbols(attributes);
        List<Integer> fieldIndexes = IntStream.range(0, symbols.size()).boxed().toList();
        return new TranslatedPlan(
                new LogicalPlan.Scan(table, LogicalPlan.Assignment.zip(symbols, fieldIndexes), List.of(), symbols),
                attributes,
                symbols,
                listener);
    }

    /** An empty relation, used as the input when checking whether a translation is supported. */
    public static TranslatedPlan createEmpty(
            List<Attribute> attributes, ExpressionTranslator.TranslationListener listener) {
        List<Symbol> symbols = createSymbols(attributes);
        return new TranslatedPlan(new LogicalPlan.Values(symbols, List.of()), attributes, symbols, listener);
    }

    public static List<Field> toFields(List<Attribute> attributes) {
        return attributes.stream()
                .map(attribute -> new Field(attribute.name(), SparkTypeConverter.of(attribute.dataType())))
                .toList();
    }

    static List<Symbol> createSymbols(List<Attribute> attributes) {
        return toFields(attributes).stream()
                .map(field -> Symbol.create(field.name(), field.type()))
                .toList();
    }

    public ExpressionTranslator createTranslator() {
        return new ExpressionTranslator(attributes, symbols, listener);
    }

    /** The same columns, from another plan. */
    TranslatedPlan withPlan(LogicalPlan other) {
        return new TranslatedPlan(other, attributes, symbols, listener);
    }

    /** Projects {@code values}, which are expressions over this plan's columns, as the attributes {@code output}. */
    TranslatedPlan project(Seq<Attribute> output, List<Expr> values) {
        ProjectionBuilder projection = new ProjectionBuilder();
        List<Symbol> columns = values.stream().map(projection::addColumn).toList();
        return new TranslatedPlan(projection.build(plan), ScalaConverters.toList(output), columns, listener);
    }

    /** Pushes the conjuncts that cannot throw into a scan, which may evaluate them in any order. */
    public TranslatedPlan filter(Expr predicate) {
        List<Expr> conjuncts = new ArrayList<>(Exprs.extractConjuncts(predicate));
        LogicalPlan input = plan;
        if (plan instanceof LogicalPlan.Scan scan) {
            List<Expr> pushed = Stream.concat(
                            scan.filters().stream(), conjuncts.stream().filter(conjunct -> !Casts.canFail(conjunct)))
                    .distinct()
                    .toList();
            conjuncts.removeAll(pushed);
            input = new LogicalPlan.Scan(scan.table(), scan.columns(), pushed, scan.output());
        }
        return withPlan(conjuncts.isEmpty() ? input : new LogicalPlan.Filter(input, Exprs.and(conjuncts)));
    }

    /** A plan whose output is exactly the attributes, in order. */
    public LogicalPlan toOutputPlan() {
        return new LogicalPlan.Project(plan, LogicalPlan.Assignment.zip(Symbol.createCopies(symbols), symbols));
    }
}
