package dev.sheaf.sql.binder;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.aggregate.AggregateCall;
import java.util.List;

/**
 * Resolves lower-case names to built-in and user-defined functions. Implementations must be thread-safe. The bind
 * methods throw {@code SheafException} if no overload accepts the arguments.
 */
public interface FunctionResolver {
    boolean isScalar(String name);

    boolean isAggregate(String name);

    /** Returns the sorted names of all functions. */
    List<String> getFunctionNames();

    Expr bindScalar(String name, List<Expr> arguments);

    AggregateCall bindAggregate(String name, List<Expr> arguments);
}
