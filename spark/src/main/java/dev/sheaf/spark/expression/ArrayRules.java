package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.nested.ListConstructor;
import dev.sheaf.expression.function.nested.ListLambda;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.ArrayDistinct;
import org.apache.spark.sql.catalyst.expressions.ArrayExists;
import org.apache.spark.sql.catalyst.expressions.ArrayFilter;
import org.apache.spark.sql.catalyst.expressions.ArrayForAll;
import org.apache.spark.sql.catalyst.expressions.ArrayJoin;
import org.apache.spark.sql.catalyst.expressions.ArrayMax;
import org.apache.spark.sql.catalyst.expressions.ArrayMin;
import org.apache.spark.sql.catalyst.expressions.ArrayPosition;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Flatten;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.Reverse;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.Slice;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.catalyst.expressions.StringSplit;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.jspecify.annotations.Nullable;

/** Translation rules for arrays. */
final class ArrayRules {
    private static final String SCALAR_ELEMENTS = "of elements that are neither nested nor floating-point";
    private static final String ONE_PARAMETER = "with a lambda of one parameter";

    /** A regular expression that matches one fixed text: characters without a special meaning, or one escaped symbol. */
    private static final Pattern FIXED_DELIMITER =
            Pattern.compile("([\\p{Print}\\t\\n&&[^.$|()\\[\\]{}^?*+\\\\]]+)|\\\\(\\p{Punct})");

    static final List<ExpressionRule<?>> RULES = List.of(
            ExpressionRule.of(
                    CreateArray.class,
                    (array, translator) -> array.children().isEmpty()
                            ? null
                            : new Expr.Call(
                                    new ListConstructor(),
                                    translator.translateChildren(array),
                                    SparkTypeConverter.of(array.dataType()))),
            ExpressionRule.of(
                    GetArrayItem.class,
                    (item, translator) -> new ArrayKernels.ArraySubscript(false, item.failOnError())
                            .createCall(translator.translateChildren(item))),
            ExpressionRule.of(ElementAt.class, ArrayRules::translateElementAt),
            ExpressionRule.of(Size.class, (size, translator) -> {
                Expr count = ArrayKernels.createSize(translator.translate(size.child()));
                return size.legacySizeOfNull()
                        ? new Expr.Coalesce(List.of(count, new Expr.Literal(Type.Primitive.INTEGER, -1L)))
                        : count;
            }),
            ExpressionRule.of(
                    Concat.class,
                    (concat, translator) -> translator.translateChildren(concat).stream()
                            .reduce((left, right) -> bindCall("||", left, right))
                            .orElse(null)),
            ExpressionRule.createCallRule(Reverse.class, "list_reverse"),
            ExpressionRule.of(Flatten.class, (flatten, translator) -> {
                Expr arrays = translator.translate(flatten.child());
                return createNullUnless(
                        new Expr.Not(ArrayKernels.createHasNullElement(arrays)), bindCall("flatten", arrays));
            }),
            createScalarElementRule(
                    ArrayContains.class,
                    (_, arguments) -> createNullUnless(
                            Exprs.isNotNull(arguments.getLast()),
                            createContains(arguments.getFirst(), arguments.getLast()))),
            createScalarElementRule(
                    ArrayPosition.class,
                    (_, arguments) -> createNullUnless(
                            Exprs.and(arguments.stream().map(Exprs::isNotNull).toList()),
                            new Expr.Coalesce(List.of(
                                    TypeCoercion.cast(
                                            ScalarFunctionRegistry.bindCall("list_position", arguments),
                                            Type.Primitive.BIGINT),
                                    new Expr.Literal(Type.Primitive.BIGINT, 0L))))),
            createScalarElementRule(ArrayMin.class, (_, arguments) -> bindCall("list_min", arguments.getFirst())),
            createScalarElementRule(ArrayMax.class, (_, arguments) -> bindCall("list_max", arguments.getFirst())),
            createScalarElementRule(SortArray.class, ArrayRules::translateSortArray),
            createScalarElementRule(
                    ArrayDistinct.class, (_, arguments) -> ArrayKernels.createDistinct(arguments.getFirst())),
            new ExpressionRule<>(
                    Slice.class, "from a constant position after 0, of a constant length", ArrayRules::translateSlice),
            new ExpressionRule<>(
                    ArrayJoin.class,
                    "with a constant delimiter and no replacement for nulls",
                    ArrayRules::translateJoin),
            new ExpressionRule<>(
                    StringSplit.class, "at a fixed ASCII text, without a limit", ArrayRules::translateSplit),
            createLambdaRule(ArrayTransform.class, ListLambda.LambdaKind.TRANSFORM, (_, results) -> results),
            createLambdaRule(ArrayFilter.class, ListLambda.LambdaKind.FILTER, (_, elements) -> elements),
            createLambdaRule(
                    ArrayExists.class,
                    ListLambda.LambdaKind.TRANSFORM,
                    (exists, results) -> exists.followThreeValuedLogic()
                            ? createContains(results, Expr.TRUE)
                            : bindCall("list_contains", results, Expr.TRUE)),
            createLambdaRule(
                    ArrayForAll.class,
                    ListLambda.LambdaKind.TRANSFORM,
                    (_, results) -> new Expr.Not(createContains(results, Expr.FALSE))));

    private ArrayRules() {}

    /** Spark's functions differ among themselves on -0.0 and NaN, and order nested nulls first. */
    static boolean isBitwiseComparable(DataType type) {
        return SparkTypeConverter.of(type).isBitwiseComparable();
    }

    private static boolean hasScalarElements(Expression array) {
        return array.dataType() instanceof ArrayType type && isBitwiseComparable(type.elementType());
    }

    private static <E extends Expression> ExpressionRule<E> createScalarElementRule(
            Class<E> type, BiFunction<E, List<Expr>, @Nullable Expr> translation) {
        return new ExpressionRule<>(
                type,
                SCALAR_ELEMENTS,
                (call, translator) -> hasScalarElements(call.children().head())
                        ? translation.apply(call, translator.translateChildren(call))
                        : null);
    }

    /** @param finisher computes the result from the array that the lambda transformed or filtered */
    private static <E extends Expression> ExpressionRule<E> createLambdaRule(
            Class<E> type, ListLambda.LambdaKind kind, BiFunction<E, Expr, Expr> finisher) {
        return new ExpressionRule<>(type, ONE_PARAMETER, (call, translator) -> {
            if (!(call.children().last() instanceof LambdaFunction lambda)
                    || lambda.arguments().size() != 1) {
                return null;
            }
            Attribute variable = lambda.arguments().head().toAttribute();
            Symbol element = Symbol.create(variable.name(), SparkTypeConverter.of(variable.dataType()));
            Expr body = translator
                    .withColumns(Map.of(variable.exprId(), element))
                    .translate(replaceVariable(lambda.function(), variable));
            return finisher.apply(
                    call,
                    ListLambda.createCall(
                            kind, translator.translate(call.children().head()), List.of(element), body));
        });
    }

    /** As an attribute, the variable is also an input of the parts of the body that Spark evaluates. */
    private static Expression replaceVariable(Expression expression, Attribute variable) {
        return expression instanceof NamedLambdaVariable reference
                        && reference.exprId().equals(variable.exprId())
                ? variable
                : expression.mapChildren(child -> replaceVariable(child, variable));
    }

    private static Expr bindCall(String functionName, Expr... arguments) {
        return ScalarFunctionRegistry.bindCall(functionName, List.of(arguments));
    }

    private static Expr createText(String text) {
        return new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(text));
    }

    private static Expr createNullUnless(Expr condition, Expr value) {
        return new Expr.Case(List.of(new Expr.When(condition, value)), new Expr.Literal(value.type(), null));
    }

    /** The result is null if no element matches and one is null. */
    private static Expr createContains(Expr array, Expr value) {
        return new Expr.Or(List.of(
                bindCall("list_contains", array, value),
                new Expr.And(List.of(
                        ArrayKernels.createHasNullElement(array), new Expr.Literal(Type.Primitive.BOOLEAN, null)))));
    }

    private static @Nullable Expr translateElementAt(ElementAt elementAt, ExpressionTranslator translator) {
        if (elementAt.defaultValueOutOfBound().isDefined()) {
            return null;
        }
        return elementAt.left().dataType() instanceof MapType
                ? NestedRules.translateMapSubscript(elementAt, translator)
                : new ArrayKernels.ArraySubscript(true, elementAt.failOnError())
                        .createCall(translator.translateChildren(elementAt));
    }

    private static @Nullable Expr translateSortArray(SortArray sort, List<Expr> arguments) {
        return sort.ascendingOrder() instanceof Literal literal && literal.value() instanceof Boolean isAscending
                ? bindCall(
                        "list_sort",
                        arguments.getFirst(),
                        createText(isAscending ? "ASC" : "DESC"),
                        createText(isAscending ? "NULLS FIRST" : "NULLS LAST"))
                : null;
    }

    private static @Nullable Expr translateSlice(Slice slice, ExpressionTranslator translator) {
        return slice.start() instanceof Literal startLiteral
                        && startLiteral.value() instanceof Integer start
                        && slice.length() instanceof Literal lengthLiteral
                        && lengthLiteral.value() instanceof Integer length
                        && start > 0
                        && length >= 0
                        && length <= Integer.MAX_VALUE - start
                ? bindCall(
                        "list_slice",
                        translator.translate(slice.x()),
                        new Expr.Literal(Type.Primitive.BIGINT, (long) start),
                        new Expr.Literal(Type.Primitive.BIGINT, start - 1L + length))
                : null;
    }

    private static @Nullable Expr translateJoin(ArrayJoin join, ExpressionTranslator translator) {
        if (join.nullReplacement().isDefined()
                || !(join.delimiter() instanceof Literal delimiter)
                || delimiter.value() == null) {
            return null;
        }
        Expr array = translator.translate(join.array());
        return createNullUnless(
                Exprs.isNotNull(array),
                new Expr.Coalesce(
                        List.of(bindCall("array_to_string", array, translator.translate(delimiter)), createText(""))));
    }

    private static @Nullable Expr translateSplit(StringSplit split, ExpressionTranslator translator) {
        if (!(split.regex() instanceof Literal pattern && pattern.value() != null)
                || !(split.limit() instanceof Literal literal
                        && literal.value() instanceof Integer limit
                        && limit <= 0)) {
            return null;
        }
        Matcher delimiter = FIXED_DELIMITER.matcher(pattern.value().toString());
        return delimiter.matches()
                ? bindCall(
                        "string_split",
                        CompatibilityGuard.UTF_8.wrap(translator.translate(split.str())),
                        createText(Objects.requireNonNullElse(delimiter.group(1), delimiter.group(2))))
                : null;
    }
}
