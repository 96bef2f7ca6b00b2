package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import java.util.ArrayList;
import java.util.List;

/** Evaluates expressions on one worker's batches. Common subexpressions are computed once. */
public final class ExpressionExecutor {
    private final ExpressionCompiler compiler;
    private final List<ExpressionEvaluator> evaluators;

    /** @param inputSymbols the symbol of each column of the batches */
    public ExpressionExecutor(List<? extends Expr> expressions, List<Symbol> inputSymbols, Allocator allocator) {
        compiler = new ExpressionCompiler(inputSymbols, allocator);
        evaluators = expressions.stream().map(compiler::compile).toList();
    }

    /**
     * Returns one column per expression, in any encoding. They are valid until {@code arena} is reset or the next call.
     */
    public List<Column> evaluate(Batch batch, ArenaAllocator arena) {
        EvaluationContext context = compiler.createContext(batch, arena);
        List<Column> columns = new ArrayList<>(evaluators.size());
        for (ExpressionEvaluator evaluator : evaluators) {
            columns.add(context.get(evaluator));
        }
        return columns;
    }
}
