package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ExpressionExecutor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A list function that takes a lambda. The call's arguments are the list, the columns that the body captures, and last
 * the initial value of a reduction that has one.
 *
 * @param symbols the symbols of the body's parameters, then of the captured columns. They are numbered canonically, so
 *     equivalent lambdas are equal.
 */
public record ListLambda(LambdaKind kind, Expr body, int parameterCount, List<Symbol> symbols)
        implements ScalarFunction {
    public enum LambdaKind {
        TRANSFORM,
        FILTER,
        REDUCE;

        public static LambdaKind fromFunctionName(String function) {
            return function.endsWith("filter") ? FILTER : function.endsWith("reduce") ? REDUCE : TRANSFORM;
        }

        /**
         * The lambda's parameters: the accumulator of a reduction, the element, and optionally its 1-based position.
         */
        public List<Symbol> createParameters(Expr list, List<String> names) {
            int elementParameterCount = this == REDUCE ? 2 : 1;
            if (!(ListFunctions.asList(list).type() instanceof Type.ListType(Type elementType))
                    || names.size() < elementParameterCount
                    || names.size() > elementParameterCount + 1) {
                throw SheafException.semantic("expected a list and a lambda of " + elementParameterCount + " or "
                        + (elementParameterCount + 1) + " parameters");
            }
            return IntStream.range(0, names.size())
                    .mapToObj(index -> Symbol.create(
                            names.get(index), index < elementParameterCount ? elementType : Type.Primitive.BIGINT))
                    .toList();
        }
    }

    public static Expr createCall(LambdaKind kind, Expr list, List<Symbol> parameters, Expr originalBody) {
        Type elementType = parameters.getFirst().type();
        Map<Symbol, Symbol> canonicalSymbols = new LinkedHashMap<>();
        Exprs.unionSymbols(parameters, List.of(originalBody))
                .forEach(symbol -> canonicalSymbols.put(
                        symbol, new Symbol(Long.MIN_VALUE + canonicalSymbols.size(), "", symbol.type())));
        Expr body = Exprs.substitute(
                kind == LambdaKind.TRANSFORM
                        ? originalBody
                        : TypeCoercion.cast(
                                originalBody, kind == LambdaKind.FILTER ? Type.Primitive.BOOLEAN : elementType),
                canonicalSymbols);

        List<Expr> arguments = Stream.concat(
                        Stream.of(ListFunctions.asList(list)),
                        canonicalSymbols.keySet().stream().skip(parameters.size()))
                .toList();
        Type type = kind == LambdaKind.REDUCE
                ? elementType
                : new Type.ListType(kind == LambdaKind.FILTER ? elementType : body.type());
        return new Expr.Call(
                new ListLambda(kind, body, parameters.size(), List.copyOf(canonicalSymbols.values())), arguments, type);
    }

    /** A reduction that starts from {@code initial}, which has the type of the first parameter. */
    public static Expr createReduction(Expr list, List<Symbol> parameters, Expr body, Expr initial) {
        Expr.Call call = (Expr.Call) createCall(LambdaKind.REDUCE, list, parameters, body);
        return new Expr.Call(
                call.function(),
                Stream.concat(call.arguments().stream(), Stream.of(initial)).toList(),
                call.type());
    }

    @Override
    public String name() {
        return "list_" + kind.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public boolean isStrict() {
        return false;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        Map<Allocator, ExpressionExecutor> evaluators = new HashMap<>();
        return (arguments, rowCount, _, arena) -> {
            ExpressionExecutor evaluator = evaluators.computeIfAbsent(
                    arena.getAllocator(), allocator -> new ExpressionExecutor(List.of(body), symbols, allocator));
            Column.Flat lists = ListColumns.pack(arguments.getFirst(), rowCount, arena);
            int capturedEnd = 1 + symbols.size() - parameterCount;
            Batch captured = new Batch(rowCount, arguments.subList(1, capturedEnd), 0);
            Column.Flat initial =
                    arguments.size() > capturedEnd ? Columns.flatten(arguments.getLast(), rowCount, arena) : null;
            return kind == LambdaKind.REDUCE
                    ? reduce(evaluator, lists, initial, captured, call.type(), arena)
                    : transformOrFilter(evaluator, lists, captured, arena);
        };
    }

    /** Evaluates the body for a batch of element parameters and their {@code positions}. */
    private Column.Flat evaluate(
            ExpressionExecutor evaluator,
            List<Column> elements,
            Column positions,
            Batch captured,
            ArenaAllocator arena) {
        List<Column> columns = new ArrayList<>(elements);
        if (parameterCount > elements.size()) {
            columns.add(positions);
        }
        columns.addAll(captured.columns());
        int count = captured.rowCount();
        return count == 0
                ? Columns.createNulls(body.type(), 0, arena)
                : Columns.flatten(
                        evaluator.evaluate(new Batch(count, columns, 0), arena).getFirst(), count, arena);
    }

    private Column transformOrFilter(
            ExpressionExecutor evaluator, Column.Flat lists, Batch captured, ArenaAllocator arena) {
        int rowCount = captured.rowCount();
        int count = ListColumns.getMaxEndOffset(lists.valuesAddress(), rowCount);
        boolean capturesColumns = !captured.columns().isEmpty();
        long parentsAddress = capturesColumns || parameterCount > 1
                ? ListColumns.computeParentRows(lists.valuesAddress(), rowCount, count, arena)
                : 0;
        long positionsAddress =
                parameterCount > 1 ? computePositions(lists.valuesAddress(), parentsAddress, count, arena) : 0;
        Column.Flat results = evaluate(
                evaluator,
                List.copyOf(lists.children()),
                new Column.Flat(PhysicalType.I64, positionsAddress, 0),
                capturesColumns ? captured.select(parentsAddress, count, arena) : new Batch(count, List.of(), 0),
                arena);
        return kind == LambdaKind.FILTER
                ? ListColumns.filter(
                        lists,
                        rowCount,
                        Bitmaps.and(results.valuesAddress(), results.validityAddress(), count, arena),
                        arena)
                : new Column.Flat(PhysicalType.LIST, lists.valuesAddress(), lists.validityAddress(), List.of(results));
    }

    @NoInline
    private static long computePositions(long rangesAddress, long parentsAddress, int count, ArenaAllocator arena) {
        long positionsAddress = arena.allocate(8L * count);
        for (int i = 0; i < count; i++) {
            Memory.setLong(
                    positionsAddress,
                    i,
                    i + 1L - ListColumns.getOffset(rangesAddress, Memory.getInt(parentsAddress, i)));
        }
        return positionsAddress;
    }

    /**
     * Selects the active rows whose packed lists have an element at index {@code round}, and returns their count. For each, it
     * stores its previous index among the active rows and the index of that element.
     */
    @NoInline
    private static int selectSurvivors(
            long rangesAddress,
            int round,
            long activeRowsAddress,
            int activeCount,
            long survivorsAddress,
            long elementIndexesAddress) {
        int survivorCount = 0;
        for (int i = 0; i < activeCount; i++) {
            int row = Memory.getInt(activeRowsAddress, i);
            Memory.setInt(survivorsAddress, survivorCount, i);
            Memory.setInt(elementIndexesAddress, survivorCount, ListColumns.getOffset(rangesAddress, row) + round);
            survivorCount += (round - ListColumns.getLength(rangesAddress, row)) >>> 31;
        }
        return survivorCount;
    }

    /** Points each active, non-null list of {@code length} elements to its accumulator. Returns whether there is one. */
    @NoInline
    private static boolean finishLists(
            Column.Flat lists,
            int length,
            long activeRowsAddress,
            int activeCount,
            long resultIndexesAddress,
            int resultOffset) {
        boolean hasFinishedList = false;
        for (int i = 0; i < activeCount; i++) {
            int row = Memory.getInt(activeRowsAddress, i);
            if (ListColumns.getLength(lists.valuesAddress(), row) == length && !lists.isNull(row)) {
                Memory.setInt(resultIndexesAddress, row, resultOffset + i);
                hasFinishedList = true;
            }
        }
        return hasFinishedList;
    }

    /**
     * Each round consumes one more element of every list that has one. A list's result comes from the last round in
     * which it was active.
     */
    private Column reduce(
            ExpressionExecutor evaluator,
            Column.Flat lists,
            Column.@Nullable Flat initial,
            Batch captured,
            Type type,
            ArenaAllocator arena) {
        int rowCount = captured.rowCount();
        long activeRowsAddress = SelectionVectors.createSequence(0, rowCount, arena);
        long resultIndexesAddress = SelectionVectors.allocate(rowCount, arena);
        Memory.fill(resultIndexesAddress, 4L * rowCount, -1);
        List<Column.Flat> rounds = new ArrayList<>(List.of(Columns.createNulls(type, 0, arena)));
        IntStream.Builder sizes = IntStream.builder().add(0);
        // Only the rounds in which a list ends are kept, so the heap does not grow with the lists' lengths.
        Column.Flat accumulated = initial != null ? initial : rounds.getFirst();
        for (int round = 0, activeCount = rowCount, resultOffset = 0; activeCount > 0; round++) {
            arena.getAllocator().checkCancelled();
            boolean hasAccumulator = round > 0 || initial != null;
            long survivorsAddress = SelectionVectors.allocate(activeCount, arena);
            long elementIndexesAddress = SelectionVectors.allocate(activeCount, arena);
            int survivorCount = selectSurvivors(
                    lists.valuesAddress(),
                    round,
                    activeRowsAddress,
                    activeCount,
                    survivorsAddress,
                    elementIndexesAddress);
            if (survivorCount < activeCount) {
                if (finishLists(lists, round, activeRowsAddress, activeCount, resultIndexesAddress, resultOffset)) {
                    if (!hasAccumulator) {
                        throw SheafException.data("list_reduce cannot take an empty list without an initial value");
                    }
                    rounds.add(accumulated);
                    sizes.add(activeCount);
                    resultOffset += activeCount;
                }
                Gather.gatherValues(4, activeRowsAddress, survivorsAddress, activeRowsAddress, survivorCount);
                activeCount = survivorCount;
                accumulated = hasAccumulator
                        ? Gather.gatherRows(accumulated, survivorsAddress, activeCount, arena)
                        : accumulated;
            }
            Column.Flat next =
                    Gather.gatherRows(lists.children().getFirst(), elementIndexesAddress, activeCount, arena);
            accumulated = !hasAccumulator
                    ? next
                    : evaluate(
                            evaluator,
                            List.of(accumulated, next),
                            ScalarValues.toConstantColumn(Type.Primitive.BIGINT, round + 1L, arena),
                            captured.select(activeRowsAddress, activeCount, arena),
                            arena);
        }
        return Gather.gatherRowsOrNull(
                type, Columns.concat(rounds, sizes.build().toArray(), arena), resultIndexesAddress, rowCount, arena);
    }
}
