package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.kernel.ComparisonKernels;
import dev.sheaf.expression.kernel.InList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Compiles expressions into evaluators, one per distinct subexpression. */
final class ExpressionCompiler {
    /** An IN list of at most this size is expanded into equality comparisons. */
    private static final int MAX_EXPANDED_IN_LIST_SIZE = 8;

    private static final int MAX_DICTIONARY_COUNT = 6;

    private final ToIntFunction<Symbol> columnIndexLookup;
    private final Allocator allocator;
    private final ArenaAllocator constantArena;
    private final Map<Expr, ExpressionEvaluator> flatEvaluators = new HashMap<>();
    private final Map<Expr, ExpressionEvaluator> dictionaryAwareEvaluators = new HashMap<>();
    private final Map<Expr, ExpressionEvaluator> dayEncoders = new HashMap<>();
    private final List<InputColumn> inputs = new ArrayList<>();

    private record InputColumn(ExpressionEvaluator evaluator, int columnIndex) {}

    ExpressionCompiler(List<Symbol> inputSymbols, Allocator allocator) {
        columnIndexLookup = Symbol.createIndexLookup(inputSymbols);
        this.allocator = allocator;
        this.constantArena = allocator.region();
    }

    EvaluationContext createContext(Batch batch, ArenaAllocator arena) {
        EvaluationContext context = new EvaluationContext(batch.rowCount(), arena);
        for (InputColumn input : inputs) {
            context.put(input.evaluator, batch.getColumn(input.columnIndex));
        }
        return context;
    }

    /**
     * Each maximal single-column subexpression can be evaluated on that column's dictionary, and a string expression
     * over a few columns on their combined dictionaries.
     */
    ExpressionEvaluator compile(Expr expr) {
        ExpressionEvaluator evaluator = dictionaryAwareEvaluators.get(expr);
        if (evaluator == null) {
            evaluator = expr instanceof Symbol
                    ? compileFlat(expr)
                    : Exprs.containsPerRowCall(expr) ? createEvaluator(expr, this::compile) : compilePure(expr);
            dictionaryAwareEvaluators.put(expr, evaluator);
        }
        return evaluator;
    }

    private ExpressionEvaluator compilePure(Expr expr) {
        Set<Symbol> symbols = Exprs.getSymbols(expr);
        return switch (symbols.size()) {
            case 0 -> compileFlat(expr);
            case 1 -> compileSingleColumn(compileFlat(symbols.iterator().next()), expr);
            default -> compileMultiColumn(symbols, expr);
        };
    }

    /** Only string expressions use dictionaries: computing numbers is as fast as combining their dictionary indexes. */
    private ExpressionEvaluator compileMultiColumn(Set<Symbol> symbols, Expr expr) {
        ExpressionEvaluator rowEvaluator = createEvaluator(expr, this::compile);
        if (symbols.size() > MAX_DICTIONARY_COUNT
                || !(isString(expr) || Exprs.getChildren(expr).stream().anyMatch(ExpressionCompiler::isString))) {
            return rowEvaluator;
        }
        List<ExpressionEvaluator> columns =
                symbols.stream().map(this::compileFlat).toList();
        return new DictionaryAwareEvaluator(columns, columns, compileFlat(expr), rowEvaluator, allocator);
    }

    private static boolean isString(Expr expr) {
        return expr.type().layout() == PhysicalType.STRING;
    }

    private ExpressionEvaluator compileSingleColumn(ExpressionEvaluator column, Expr expr) {
        ExpressionEvaluator body = compileFlat(expr);
        ExpressionEvaluator fallback = body;
        if (DayDictionaryEncoder.findTimestampInput(expr) instanceof Expr timestamp) {
            ExpressionEvaluator input = compileFlat(timestamp);
            ExpressionEvaluator dayEncoder =
                    dayEncoders.computeIfAbsent(timestamp, _ -> new DayDictionaryEncoder(input, allocator));
            fallback = new DictionaryAwareEvaluator(List.of(input), List.of(dayEncoder), body, body, allocator);
        }
        return new DictionaryAwareEvaluator(List.of(column), List.of(column), body, fallback, allocator);
    }

    private ExpressionEvaluator compileFlat(Expr expr) {
        ExpressionEvaluator evaluator = flatEvaluators.get(expr);
        if (evaluator == null) {
            evaluator = createEvaluator(expr, this::compileFlat);
            if (expr instanceof Expr.Call
                    && (expr.type().layout().isNested() || isString(expr))
                    && Exprs.getSymbols(expr).isEmpty()) {
                evaluator = new CachedConstantNode(evaluator, constantArena);
            }
            flatEvaluators.put(expr, evaluator);
        }
        return evaluator;
    }

    private ExpressionEvaluator createEvaluator(Expr expr, Function<Expr, ExpressionEvaluator> childCompiler) {
        QueryScope.checkpoint();
        return switch (expr) {
            case Symbol symbol -> compileInput(symbol);
            case Expr.Literal literal -> {
                Column value = ScalarValues.toConstantColumn(literal.type(), literal.value(), constantArena);
                yield _ -> value;
            }
            case Expr.Call call -> {
                ExpressionEvaluator evaluator = compileCall(
                        expr,
                        call.function().createKernel(call),
                        call.function().isStrict(),
                        childCompiler);
                yield FusedArithmetic.of(call) instanceof FusedArithmetic arithmetic
                        ? new FusedArithmeticEvaluator(arithmetic, call.type().layout(), childCompiler, evaluator)
                        : evaluator;
            }
            case Expr.Cast cast ->
                compileCall(
                        expr,
                        Casts.createKernel(cast.input().type(), cast.type(), cast.lenient()),
                        true,
                        childCompiler);
            case Expr.Compare(Comparison comparison, Expr left, var _) ->
                compileCall(
                        expr,
                        ComparisonKernels.createKernel(comparison, left.type()),
                        comparison != Comparison.DISTINCT && comparison != Comparison.NOT_DISTINCT,
                        childCompiler);
            case Expr.In in
            when in.items().size() > MAX_EXPANDED_IN_LIST_SIZE ->
                compileCall(expr, new InList(in.input().type(), in.items()), true, childCompiler);
            case Expr.In in ->
                createEvaluator(
                        Exprs.or(in.items().stream()
                                .<Expr>map(item -> new Expr.Compare(Comparison.EQUAL, in.input(), item))
                                .toList()),
                        childCompiler);
            case Expr.IsNull isNull -> {
                ExpressionEvaluator input = childCompiler.apply(isNull.input());
                yield context -> evaluateIsNull(context.get(input), context.getRowCount(), context.getArena());
            }
            case Expr.Not _ ->
                compileCall(
                        expr,
                        (arguments, rowCount, validityAddress, arena) -> new Column.Flat(
                                PhysicalType.BIT,
                                Bitmaps.not(arguments.getFirst().base().valuesAddress(), rowCount, arena),
                                validityAddress),
                        true,
                        childCompiler);
            case Expr.And and -> new ConjunctionEvaluator(true, and.terms(), childCompiler);
            case Expr.Or or -> new ConjunctionEvaluator(false, or.terms(), childCompiler);
            case Expr.Case caseExpr -> new CaseEvaluator(caseExpr, childCompiler);
            case Expr.Coalesce(List<Expr> arguments) ->
                new CaseEvaluator(
                        new Expr.Case(
                                arguments.subList(0, arguments.size() - 1).stream()
                                        .map(argument -> new Expr.When(Exprs.isNotNull(argument), argument))
                                        .toList(),
                                arguments.getLast()),
                        argument -> argument instanceof Expr.Not(Expr.IsNull(Expr input))
                                ? createIsNotNull(childCompiler.apply(input))
                                : childCompiler.apply(argument));
        };
    }

    private ExpressionEvaluator compileInput(Symbol symbol) {
        int columnIndex = columnIndexLookup.applyAsInt(symbol);
        if (columnIndex < 0) {
            throw new IllegalArgumentException(symbol + " is not an input column");
        }
        ExpressionEvaluator evaluator = _ -> {
            throw new IllegalStateException(symbol + " must be supplied by the input batch");
        };
        inputs.add(new InputColumn(evaluator, columnIndex));
        return evaluator;
    }

    private static ExpressionEvaluator compileCall(
            Expr expr, Kernel kernel, boolean strict, Function<Expr, ExpressionEvaluator> childCompiler) {
        return new CallEvaluator(
                kernel,
                Exprs.getChildren(expr).stream().map(childCompiler).toList(),
                strict,
                expr instanceof Expr.Call call && call.function().isCalledPerRow(),
                expr.type());
    }

    private static Column evaluateIsNull(Column value, int rowCount, ArenaAllocator arena) {
        long validityAddress = Columns.getValidity(value, rowCount, arena);
        return new Column.Flat(
                PhysicalType.BIT,
                validityAddress == 0
                        ? Bitmaps.allocateFilled(rowCount, false, arena)
                        : Bitmaps.not(validityAddress, rowCount, arena),
                0);
    }

    /** Evaluates the value itself, so that it is cached when COALESCE selects it. */
    private static ExpressionEvaluator createIsNotNull(ExpressionEvaluator value) {
        return context -> {
            long validityAddress = context.getFlat(value).validityAddress();
            return new Column.Flat(
                    PhysicalType.BIT,
                    validityAddress == 0
                            ? Bitmaps.allocateFilled(context.getRowCount(), true, context.getArena())
                            : validityAddress,
                    0);
        };
    }
}
