package dev.sheaf.spark.translate;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.nested.ListConstructor;
import dev.sheaf.expression.function.nested.StructExtract;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.expression.ArrayKernels;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.expression.ReinterpretCast;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Explode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.PosExplode;
import org.apache.spark.sql.execution.GenerateExec;

/** Translates {@code explode}, {@code posexplode}, {@code inline} and their outer forms to an unnest. */
final class GenerateTranslator {
    private GenerateTranslator() {}

    static TranslatedPlan translate(GenerateExec node, TranslatedPlan input) {
        Expression generator = (Expression) node.generator();
        FallbackException.throwIf(
                !(generator instanceof Explode || generator instanceof PosExplode || generator instanceof Inline),
                "the generator " + generator.prettyName());
        ExpressionTranslator translator = input.createTranslator();
        List<Expr> values = new ArrayList<>(translator.translateAll(node.requiredChildOutput()));
        ProjectionBuilder projection = new ProjectionBuilder();
        Symbol collection =
                projection.addColumn(translator.translate(generator.children().head()));
        Symbol element = Symbol.create("element", collection.type().children().getFirst());
        Type listType = new Type.ListType(element.type());
        Expr list = collection.type().equals(listType) ? collection : ReinterpretCast.createCall(collection, listType);
        Symbol hasElements = Symbol.create("has_elements", Type.Primitive.BOOLEAN);
        LogicalPlan plan = LogicalPlan.Project.ofIfNeeded(
                projection.build(input.plan()),
                Stream.concat(Exprs.getSymbols(values).stream(), Stream.of(collection))
                        .distinct()
                        .toList());
        if (node.outer()) {
            plan = LogicalPlan.Project.appendColumns(
                    plan,
                    List.of(new LogicalPlan.Assignment<>(
                            hasElements,
                            new Expr.Compare(
                                    Comparison.GREATER,
                                    ArrayKernels.createSize(collection),
                                    new Expr.Literal(Type.Primitive.INTEGER, 0L)))));
            list = new Expr.Case(
                    List.of(new Expr.When(hasElements, list)),
                    ListConstructor.of(List.of(new Expr.Literal(element.type(), null))));
        }
        Symbol ordinal = generator instanceof PosExplode ? Symbol.create("ordinal", Type.Primitive.BIGINT) : null;
        if (ordinal != null) {
            Expr position = TypeCoercion.cast(
                    ScalarFunctionRegistry.bindCall("-", List.of(ordinal, new Expr.Literal(Type.Primitive.BIGINT, 1L))),
                    Type.Primitive.INTEGER);
            values.add(
                    node.outer()
                            ? new Expr.Case(
                                    List.of(new Expr.When(hasElements, position)),
                                    new Expr.Literal(position.type(), null))
                            : position);
        }
        if (generator instanceof Inline || collection.type() instanceof Type.MapType) {
            IntStream.range(0, element.type().children().size())
                    .forEach(field -> values.add(StructExtract.of(element, field)));
        } else {
            values.add(element);
        }
        return input.withPlan(
                        new LogicalPlan.Unnest(plan, List.of(new LogicalPlan.Assignment<>(element, list)), ordinal))
                .project(node.output(), values);
    }
}
