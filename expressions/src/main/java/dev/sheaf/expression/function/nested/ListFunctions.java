package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.cast.ArrayCasts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.TextKernels;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions that build, slice, concatenate and join lists. */
public final class ListFunctions {
    private static final Type BIGINT = Type.Primitive.BIGINT;
    private static final Type TEXT = Type.Primitive.VARCHAR;
    private static final Expr DEFAULT_SEPARATOR = new Expr.Literal(TEXT, ByteString.fromUtf8(","));
    private static final FunctionProperties INFALLIBLE = FunctionProperties.INFALLIBLE;
    private static final FunctionProperties NULL_AWARE = FunctionProperties.NULL_AWARE;

    /** Binds a call whose first argument is a list of {@code elementType}. */
    public interface ListBinder {
        @Nullable
        Expr bind(List<Expr> arguments, Type elementType);
    }

    static final ScalarFunctionDefinition SLICE = defineFunction(
            "list_slice, array_slice(list, from, to)",
            "`list[from:to]`, with both ends. A negative one counts from the last.",
            3,
            (arguments, elementType) -> {
                List<Expr> converted = TypeCoercion.coerceArguments(
                        arguments, List.of(new Type.ListType(elementType), BIGINT, BIGINT));
                return converted == null
                        ? null
                        : BuiltinScalarFunction.createCall(
                                "list_slice",
                                INFALLIBLE,
                                converted,
                                converted.getFirst().type(),
                                _ -> ListFunctions::slice);
            });

    public static final ScalarFunctionDefinition CONCAT = new ScalarFunctionDefinition(
            "list_concat, list_cat, array_concat, array_cat(list, ...)",
            "The lists that are not null, end to end.",
            arguments -> !arguments.isEmpty()
                            && arguments.stream().allMatch(argument -> argument.type() == Type.Primitive.NULL)
                    ? arguments.getFirst()
                    : bindConcat("list_concat", NULL_AWARE, arguments));

    public static final ScalarFunctionDefinition STRING_AGG = defineFunction(
            "list_string_agg(list[, separator])",
            "Like `array_to_string`, but null if there is no element to join.",
            -1,
            (arguments, _) -> arguments.size() > 2
                    ? null
                    : bindJoin(
                            "list_string_agg",
                            arguments.getFirst(),
                            arguments.size() == 1 ? DEFAULT_SEPARATOR : arguments.get(1),
                            TextKernels.join(true)));

    private ListFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                new ScalarFunctionDefinition(
                                "list_value, list_pack(value, ...)", "`[value, ...]`.", ListConstructor::of)
                        .keepArrays(),
                SLICE,
                CONCAT,
                new ScalarFunctionDefinition(
                        "concat(list, ...)",
                        "`list_concat(list, ...)`.",
                        arguments -> bindConcat("list_concat", NULL_AWARE, arguments)),
                new ScalarFunctionDefinition(
                        "||(list, list)",
                        "The lists end to end.",
                        arguments -> bindConcat("||", INFALLIBLE, arguments)),
                defineFunction(
                        "list_append, array_append(list, value)",
                        "With the value at its end.",
                        2,
                        (arguments, _) -> bindConcat(
                                "list_concat",
                                NULL_AWARE,
                                List.of(arguments.get(0), ListConstructor.of(arguments.subList(1, 2))))),
                new ScalarFunctionDefinition(
                        "list_prepend, array_prepend(value, list)",
                        "With the value at its start.",
                        arguments -> arguments.size() != 2
                                ? null
                                : bindConcat(
                                        "list_concat",
                                        NULL_AWARE,
                                        List.of(ListConstructor.of(arguments.subList(0, 1)), arguments.get(1)))),
                defineFunction(
                        "list_reverse, array_reverse(list)",
                        "Backwards.",
                        1,
                        (arguments, elementType) -> BuiltinScalarFunction.createCall(
                                "list_reverse",
                                INFALLIBLE,
                                arguments,
                                new Type.ListType(elementType),
                                _ -> ListKernels::reverse)),
                defineFunction(
                        "flatten(list)",
                        "The elements of a list of lists.",
                        1,
                        (arguments, elementType) -> elementType == Type.Primitive.NULL
                                ? bindRemoveNulls(arguments.getFirst())
                                : !(ArrayCasts.toListType(elementType) instanceof Type.ListType resultType)
                                        ? null
                                        : BuiltinScalarFunction.createCall(
                                                "flatten",
                                                INFALLIBLE,
                                                arguments,
                                                resultType,
                                                _ -> ListKernels::flatten)),
                defineFunction(
                        "array_to_string(list, separator)",
                        "The elements that are not null, as one string; null if there are only nulls. A null separator is a comma.",
                        2,
                        (arguments, _) -> bindJoin(
                                "array_to_string",
                                arguments.getFirst(),
                                new Expr.Coalesce(
                                        List.of(TypeCoercion.cast(arguments.get(1), TEXT), DEFAULT_SEPARATOR)),
                                ListKernels::joinOrEmpty)),
                STRING_AGG,
                defineLambdaFunction(
                        "list_transform, list_apply, array_transform, apply(list, lambda x[, i]: value)",
                        "The value for each element."),
                defineLambdaFunction(
                        "list_filter, array_filter, filter(list, lambda x[, i]: condition)",
                        "The elements for which the condition is true."),
                defineLambdaFunction(
                        "list_reduce, array_reduce, reduce(list, lambda a, x[, i]: value[, first])",
                        "The elements folded from the left."));
    }

    /** The SQL binder handles lambdas, so a call that reaches this definition has none. */
    private static ScalarFunctionDefinition defineLambdaFunction(String signature, String description) {
        return new ScalarFunctionDefinition(signature, description, _ -> null);
    }

    /** Types an untyped NULL or a fixed-size array as a list, and returns any other value unchanged. */
    static Expr asList(Expr value) {
        return value.type() == Type.Primitive.NULL
                ? new Expr.Literal(new Type.ListType(value.type()), null)
                : ArrayCasts.toList(value);
    }

    /** @param argumentCount the number of arguments, or -1 for any */
    public static ScalarFunctionDefinition defineFunction(
            String signature, String description, int argumentCount, ListBinder binder) {
        return new ScalarFunctionDefinition(signature, description, rawArguments -> {
            if (rawArguments.isEmpty()
                    || (argumentCount >= 0 && rawArguments.size() != argumentCount)
                    || !(asList(rawArguments.getFirst()).type() instanceof Type.ListType(Type elementType))) {
                return null;
            }
            return binder.bind(
                    Stream.concat(
                                    Stream.of(asList(rawArguments.getFirst())),
                                    rawArguments.stream().skip(1))
                            .toList(),
                    elementType);
        });
    }

    private static Column slice(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        List<Column.Flat> columns = arguments.stream()
                .map(column -> Columns.flatten(column, rowCount, arena))
                .toList();
        long rangesAddress = arena.allocate(8L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            int size = ListColumns.getElementCount(columns.get(0), row);
            int from = resolveSliceBound(Memory.getLong(columns.get(1).valuesAddress(), row), size, 1);
            int to = resolveSliceBound(Memory.getLong(columns.get(2).valuesAddress(), row), size, 0);
            ListColumns.set(
                    rangesAddress,
                    row,
                    ListColumns.getOffset(columns.get(0).valuesAddress(), row) + from,
                    Math.max(to - from, 0));
        }
        return new Column.Flat(
                PhysicalType.LIST,
                rangesAddress,
                validityAddress,
                columns.get(0).children());
    }

    /** The number of items up to and including {@code position}, minus {@code adjustment}. */
    public static int resolveSliceBound(long position, long size, int adjustment) {
        return (int) Math.clamp((position < 0 ? size + position + 1 : position) - adjustment, 0, size);
    }

    private static @Nullable Expr bindConcat(String name, FunctionProperties properties, List<Expr> arguments) {
        if (arguments.stream().noneMatch(argument -> argument.type() instanceof Type.ListType)
                || !arguments.stream().allMatch(argument -> asList(argument).type() instanceof Type.ListType)) {
            return null;
        }
        if (!properties.equals(NULL_AWARE)
                && arguments.stream().anyMatch(argument -> argument.type() == Type.Primitive.NULL)) {
            return new Expr.Literal(Type.Primitive.NULL, null);
        }
        List<Expr> lists = TypeCoercion.unify(arguments);
        return BuiltinScalarFunction.createCall(
                name, properties, lists, lists.getFirst().type(), _ -> ListKernels::concat);
    }

    public static Expr bindLength(Expr list) {
        return NestedFunctions.LENGTH.bindCall(List.of(list));
    }

    public static Expr bindRemoveNulls(Expr argument) {
        Expr list = asList(argument);
        return BuiltinScalarFunction.createCall(
                "list_without_nulls", INFALLIBLE, List.of(list), list.type(), _ -> (columns, rowCount, _, arena) -> {
                    Column.Flat lists = Columns.flatten(columns.getFirst(), rowCount, arena);
                    if (!lists.children().getFirst().mayHaveNulls()) {
                        return lists;
                    }
                    Column.Flat packed = ListColumns.pack(lists, rowCount, arena);
                    return ListColumns.filter(
                            packed, rowCount, packed.children().getFirst().validityAddress(), arena);
                });
    }

    private static Expr bindJoin(String name, Expr list, Expr separator, Kernel kernel) {
        List<Expr> converted =
                List.of(TypeCoercion.cast(list, new Type.ListType(TEXT)), TypeCoercion.cast(separator, TEXT));
        return BuiltinScalarFunction.createCall(name, FunctionProperties.NULLABLE, converted, TEXT, _ -> kernel);
    }
}
