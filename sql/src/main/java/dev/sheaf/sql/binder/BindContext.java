package dev.sheaf.sql.binder;

import dev.sheaf.connector.Table;
import dev.sheaf.connector.Transaction;
import dev.sheaf.expression.Expr;
import dev.sheaf.sql.ast.Query;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The catalog and session state against which a statement's names are resolved.
 *
 * @param transaction resolves the table functions and paths of all connectors
 * @param relations resolves the names of tables and views
 * @param tableParameter the value of {@link Query.TableParameter}
 * @param queryRunner executes a query at bind time and returns its first column, as PIVOT requires to determine its
 *     columns
 */
public record BindContext(
        Transaction transaction,
        RelationResolver relations,
        FunctionResolver functions,
        List<? extends Expr> parameters,
        @Nullable Table tableParameter,
        Function<RelationPlan, List<Expr.Literal>> queryRunner,
        InstantSource clock) {
    /** The time at which the transaction began, which is the value of {@code now()}. */
    public Instant statementTime() {
        return clock.instant();
    }

    BindContext withClock(InstantSource replacement) {
        return new BindContext(transaction, relations, functions, parameters, tableParameter, queryRunner, replacement);
    }
}
