package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions that build each list from elements of others, selected by index. */
public final class ListSelectionFunctions {
    private static final Type BIGINT = Type.Primitive.BIGINT;
    private static final Type BOOLEAN = Type.Primitive.BOOLEAN;

    private interface SelectionKernel {
        Column.Flat apply(List<Column.Flat> arguments, ElementSelector selector);
    }

    private ListSelectionFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                defineSelection(
                        "list_select, array_select(list, positions)",
                        "The elements at the positions, from 1; null where there is none.",
                        List.of(new Type.ListType(BIGINT)),
                        ListSelectionFunctions::selectPositions),
                defineSelection(
                        "list_where, array_where(list, mask)",
                        "The elements at which the list of booleans is true.",
                        List.of(new Type.ListType(BOOLEAN)),
                        ListSelectionFunctions::selectMasked),
                defineSelection(
                        "list_slice, array_slice(list, from, to, step)",
                        "Every step-th element. With a negative step, from is the larger.",
                        List.of(BIGINT, BIGINT, BIGINT),
                        ListSelectionFunctions::slice),
                defineSelection(
                                "repeat(list, count)",
                                "The list, count times.",
                                List.of(BIGINT),
                                ListSelectionFunctions::repeat)
                        .restrictTo(arguments ->
                                !arguments.isEmpty() && arguments.getFirst().type() != Type.Primitive.NULL),
                ListFunctions.defineFunction(
                        "list_resize, array_resize(list, count[, value])",
                        "Truncated to count elements, or padded with the value or nulls.",
                        -1,
                        ListSelectionFunctions::bindResize),
                new ScalarFunctionDefinition(
                        "list_zip, array_zip(list, ...[, truncate])",
                        "A row for each position, up to the longest list, or with truncate the shortest.",
                        ListSelectionFunctions::bindZip));
    }

    /** @param parameterTypes of the parameters after the list */
    private static ScalarFunctionDefinition defineSelection(
            String signature, String description, List<Type> parameterTypes, SelectionKernel kernel) {
        return ListFunctions.defineFunction(
                signature, description, parameterTypes.size() + 1, (arguments, elementType) -> {
                    Type listType = new Type.ListType(elementType);
                    List<Expr> converted = TypeCoercion.coerceArguments(
                            arguments,
                            Stream.concat(Stream.of(listType), parameterTypes.stream())
                                    .toList());
                    return converted == null
                            ? null
                            : createCall(
                                    signature.split("[,(]", 2)[0],
                                    FunctionProperties.FALLIBLE,
                                    converted,
                                    listType,
                                    kernel);
                });
    }

    private static Expr createCall(
            String name, FunctionProperties properties, List<Expr> arguments, Type type, SelectionKernel kernel) {
        return BuiltinScalarFunction.createCall(
                name,
                properties,
                arguments,
                type,
                _ -> (columns, rowCount, validityAddress, arena) -> kernel.apply(
                        columns.stream()
                                .map(column -> Columns.flatten(column, rowCount, arena))
                                .toList(),
                        new ElementSelector(type.children().getFirst(), rowCount, validityAddress, arena)));
    }

    /** The index in the child column of element {@code index} of a row, or -1 if there is none. */
    private static int findElement(Column.Flat lists, int row, long index) {
        return index >= 0 && index < ListColumns.getElementCount(lists, row)
                ? ListColumns.getOffset(lists.valuesAddress(), row) + (int) index
                : -1;
    }

    /** Like {@link #findElement}, for an element that exists and must not be null. */
    private static int requireElement(Column.Flat lists, int row, int index) {
        int element = ListColumns.getOffset(lists.valuesAddress(), row) + index;
        if (lists.children().getFirst().isNull(element)) {
            throw SheafException.data("element " + (index + 1) + " of the list of positions or booleans is null");
        }
        return element;
    }

    private static Column.Flat selectPositions(List<Column.Flat> arguments, ElementSelector selector) {
        Column.Flat lists = arguments.get(0);
        Column.Flat positions = arguments.get(1);
        long positionsAddress = positions.children().getFirst().valuesAddress();
        selector.allocateLists(row -> ListColumns.getElementCount(positions, row));
        return selector.selectLists(
                lists,
                (row, index) -> findElement(
                        lists, row, Memory.getLong(positionsAddress, requireElement(positions, row, index)) - 1));
    }

    private static Column.Flat selectMasked(List<Column.Flat> arguments, ElementSelector selector) {
        Column.Flat masks = selector.packValidRows(arguments.get(1));
        for (int row = 0; masks.children().getFirst().mayHaveNulls() && row < selector.getRowCount(); row++) {
            for (int index = 0; index < ListColumns.getElementCount(masks, row); index++) {
                requireElement(masks, row, index);
            }
        }
        return selector.selectMasked(arguments.getFirst(), masks);
    }

    private static Column.Flat slice(List<Column.Flat> arguments, ElementSelector selector) {
        Column.Flat lists = arguments.getFirst();
        long fromAddress = arguments.get(1).valuesAddress();
        long toAddress = arguments.get(2).valuesAddress();
        long stepsAddress = arguments.get(3).valuesAddress();
        IntUnaryOperator starts = row -> ListFunctions.resolveSliceBound(
                Memory.getLong(Memory.getLong(stepsAddress, row) > 0 ? fromAddress : toAddress, row),
                ListColumns.getElementCount(lists, row),
                1);
        IntUnaryOperator ends = row -> ListFunctions.resolveSliceBound(
                Memory.getLong(Memory.getLong(stepsAddress, row) > 0 ? toAddress : fromAddress, row),
                ListColumns.getElementCount(lists, row),
                0);
        selector.allocateLists(row -> {
            long step = Memory.getLong(stepsAddress, row);
            if (step == 0) {
                throw SheafException.data("the step of a slice must not be 0");
            }
            int length = ends.applyAsInt(row) - starts.applyAsInt(row);
            return length <= 0 ? 0 : Math.abs((length - 1) / step) + 1;
        });
        return selector.selectLists(lists, (row, index) -> {
            long step = Memory.getLong(stepsAddress, row);
            return findElement(
                    lists, row, (step > 0 ? starts.applyAsInt(row) : ends.applyAsInt(row) - 1) + index * step);
        });
    }

    private static Column.Flat repeat(List<Column.Flat> arguments, ElementSelector selector) {
        Column.Flat lists = arguments.getFirst();
        long countsAddress = arguments.get(1).valuesAddress();
        selector.allocateLists(row -> (long) ListColumns.getElementCount(lists, row)
                * Math.clamp(Memory.getLong(countsAddress, row), 0, Integer.MAX_VALUE));
        return selector.selectLists(
                lists, (row, index) -> findElement(lists, row, index % ListColumns.getElementCount(lists, row)));
    }

    /** A null count is 0. The padding value is appended to its list, which keeps the call strict. */
    private static @Nullable Expr bindResize(List<Expr> arguments, Type elementType) {
        if (arguments.size() < 2 || arguments.size() > 3) {
            return null;
        }
        Expr count =
                new Expr.Coalesce(List.of(TypeCoercion.cast(arguments.get(1), BIGINT), new Expr.Literal(BIGINT, 0L)));
        Expr list = arguments.getFirst();
        Expr padding = arguments.size() == 2
                ? new Expr.Literal(elementType, null)
                : elementType == Type.Primitive.NULL
                        ? arguments.get(2)
                        : TypeCoercion.cast(arguments.get(2), elementType);
        Expr padded = ListFunctions.CONCAT.bindCall(List.of(list, ListConstructor.of(List.of(padding))));
        return createCall(
                "list_resize",
                FunctionProperties.FALLIBLE,
                List.of(padded, count, list),
                padded.type(),
                (columns, selector) -> {
                    Column.Flat lists = columns.getFirst();
                    long countsAddress = columns.get(1).valuesAddress();
                    selector.allocateLists(row -> Memory.getLong(countsAddress, row));
                    return selector.selectLists(
                            lists,
                            (row, index) -> findElement(
                                    lists, row, Math.min(index, ListColumns.getElementCount(lists, row) - 1)));
                });
    }

    /** A null list counts as empty, and a null {@code truncate} as false. */
    private static @Nullable Expr bindZip(List<Expr> arguments) {
        boolean hasTruncate = !arguments.isEmpty() && arguments.getLast().type().equals(BOOLEAN);
        List<Expr> lists = arguments.stream()
                .limit(arguments.size() - (hasTruncate ? 1L : 0L))
                .map(ListFunctions::asList)
                .toList();
        if (lists.isEmpty() || !lists.stream().allMatch(list -> list.type() instanceof Type.ListType)) {
            return null;
        }
        List<Field> fields = lists.stream()
                .map(list -> new Field("", list.type().children().getFirst()))
                .toList();
        List<Expr> operands = new ArrayList<>(lists);
        operands.add(hasTruncate ? arguments.getLast() : new Expr.Literal(BOOLEAN, false));
        return createCall(
                "list_zip",
                FunctionProperties.NULL_AWARE,
                operands,
                new Type.ListType(new Type.Struct(fields)),
                (columns, selector) -> {
                    Column.Flat truncates = columns.getLast();
                    selector.allocateLists(row -> {
                        boolean truncate = !truncates.isNull(row) && Bitmaps.get(truncates.valuesAddress(), row);
                        int length = ListColumns.getElementCount(columns.getFirst(), row);
                        for (int i = 1; i < fields.size(); i++) {
                            int otherLength = ListColumns.getElementCount(columns.get(i), row);
                            length = truncate ? Math.min(length, otherLength) : Math.max(length, otherLength);
                        }
                        return length;
                    });
                    List<Column.Flat> children = new ArrayList<>();
                    for (Field field : fields) {
                        Column.Flat input = columns.get(children.size());
                        children.add(selector.selectElements(
                                field.type(), input, (row, index) -> findElement(input, row, index)));
                    }
                    return selector.buildLists(new Column.Flat(PhysicalType.STRUCT, 0, 0, children));
                });
    }
}
