package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.function.nested.ListConstructor;
import dev.sheaf.expression.function.nested.StructConstructor;
import dev.sheaf.expression.function.nested.StructExtract;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CollationAwareMurmur3Hash;
import org.apache.spark.sql.catalyst.expressions.CreateMap;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayStructFields;
import org.apache.spark.sql.catalyst.expressions.GetMapValue;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.KnownNotContainsNull;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.KnownNullable;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapEntries;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MapValues;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Selects the translation rule of an expression with a nested argument or result, and has those for structs and maps. */
public final class NestedRules {
    public static final List<ExpressionRule<?>> RULES = Stream.concat(
                    Stream.<ExpressionRule<?>>of(
                            ExpressionRule.of(
                                    GetStructField.class,
                                    (field, translator) ->
                                            StructExtract.of(translator.translate(field.child()), field.ordinal())),
                            ExpressionRule.of(
                                    GetArrayStructFields.class,
                                    (field, translator) -> ArrayKernels.createFieldArray(
                                            translator.translate(field.child()), field.ordinal())),
                            ExpressionRule.of(
                                    CreateNamedStruct.class,
                                    (struct, translator) -> createStruct(
                                            translator.translateAll(struct.valExprs()),
                                            SparkTypeConverter.of(struct.dataType()))),
                            new ExpressionRule<>(
                                    CreateMap.class, "with distinct constant keys", NestedRules::translateCreateMap),
                            ExpressionRule.of(
                                    MapKeys.class,
                                    (keys, translator) ->
                                            ArrayKernels.createFieldArray(translator.translate(keys.child()), 0)),
                            ExpressionRule.of(
                                    MapValues.class,
                                    (values, translator) ->
                                            ArrayKernels.createFieldArray(translator.translate(values.child()), 1)),
                            ExpressionRule.of(MapEntries.class, NestedRules::reinterpretChild),
                            ExpressionRule.of(GetMapValue.class, NestedRules::translateMapSubscript),
                            ExpressionRule.of(KnownNotNull.class, NestedRules::reinterpretChild),
                            ExpressionRule.of(KnownNullable.class, NestedRules::reinterpretChild),
                            ExpressionRule.of(KnownNotContainsNull.class, NestedRules::reinterpretChild),
                            new ExpressionRule<>(
                                    Cast.class,
                                    "if only field names and nullability change",
                                    NestedRules::translateCast),
                            createComparisonRule(EqualTo.class, Comparison.EQUAL),
                            createComparisonRule(EqualNullSafe.class, Comparison.NOT_DISTINCT),
                            createComparisonRule(LessThan.class, Comparison.LESS),
                            createComparisonRule(LessThanOrEqual.class, Comparison.LESS_OR_EQUAL),
                            createComparisonRule(GreaterThan.class, Comparison.GREATER),
                            createComparisonRule(GreaterThanOrEqual.class, Comparison.GREATER_OR_EQUAL)),
                    ArrayRules.RULES.stream())
            .toList();

    private static final Map<Class<?>, ExpressionRule<?>> RULES_BY_CLASS =
            RULES.stream().collect(Collectors.toMap(ExpressionRule::type, rule -> rule));

    /** The expressions whose general rule is also correct for nested values. */
    private static final Set<Class<?>> TYPE_INDEPENDENT_CLASSES = Set.of(
            Alias.class,
            KnownFloatingPointNormalized.class,
            IsNull.class,
            IsNotNull.class,
            If.class,
            CaseWhen.class,
            Coalesce.class,
            Murmur3Hash.class,
            CollationAwareMurmur3Hash.class,
            XxHash64.class);

    private NestedRules() {}

    static boolean hasNestedType(Expression expression) {
        return SparkTypeConverter.isNested(expression.dataType())
                || expression.children().exists(child -> SparkTypeConverter.isNested(child.dataType()));
    }

    /**
     * Returns the rule for an expression that {@link #hasNestedType}, or null if Spark must evaluate it.
     *
     * @param generalRule the rule of its class for types that are not nested
     */
    static @Nullable ExpressionRule<?> findRule(Expression expression, @Nullable ExpressionRule<?> generalRule) {
        if (expression.children().exists(child -> !SparkTypeConverter.isConvertible(child.dataType()))) {
            return null;
        }
        return TYPE_INDEPENDENT_CLASSES.contains(expression.getClass())
                ? generalRule
                : RULES_BY_CLASS.get(expression.getClass());
    }

    private static Expr createStruct(List<Expr> fields, Type type) {
        return new Expr.Call(new StructConstructor(false), fields, type);
    }

    private static Expr reinterpretChild(Expression expression, ExpressionTranslator translator) {
        Expr child = translator.translate(expression.children().head());
        Type type = SparkTypeConverter.of(expression.dataType());
        return child.type().equals(type) ? child : ReinterpretCast.createCall(child, type);
    }

    private static @Nullable Expr translateCast(Cast cast, ExpressionTranslator translator) {
        return DataType.equalsStructurally(cast.child().dataType(), cast.dataType(), true)
                ? reinterpretChild(cast, translator)
                : null;
    }

    private static <E extends Expression> ExpressionRule<E> createComparisonRule(Class<E> type, Comparison comparison) {
        return ExpressionRule.of(type, (predicate, translator) -> {
            List<Expr> operands = translator.translateChildren(predicate);
            return new Expr.Compare(
                    comparison,
                    SparkOrderKey.createCall(operands.getFirst()),
                    SparkOrderKey.createCall(operands.getLast()));
        });
    }

    /** The children of {@code subscript} are a map and a key. */
    static @Nullable Expr translateMapSubscript(Expression subscript, ExpressionTranslator translator) {
        return SparkTypeConverter.isNested(subscript.children().last().dataType())
                ? null
                : ScalarFunctionRegistry.bindCall("map_extract_value", translator.translateChildren(subscript));
    }

    private static @Nullable Expr translateCreateMap(CreateMap map, ExpressionTranslator translator) {
        List<Expression> keys = ScalaConverters.toList(map.keys());
        if (keys.isEmpty()
                || !ArrayRules.isBitwiseComparable(keys.getFirst().dataType())
                || !keys.stream().allMatch(key -> key instanceof Literal literal && literal.value() != null)
                || Set.copyOf(keys).size() < keys.size()) {
            return null;
        }
        Type type = SparkTypeConverter.of(map.dataType());
        List<Expr> children = translator.translateChildren(map);
        List<Expr> entries = IntStream.range(0, keys.size())
                .mapToObj(index -> createStruct(
                        children.subList(2 * index, 2 * index + 2),
                        type.children().getFirst()))
                .toList();
        return ReinterpretCast.createCall(ListConstructor.of(entries), type);
    }
}
