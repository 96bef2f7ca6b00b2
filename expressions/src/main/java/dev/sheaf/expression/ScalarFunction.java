package dev.sheaf.expression;

import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.type.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * One overload of a scalar function, and the properties that rules and evaluators may rely on. Each default is the
 * conservative one, except {@link #isStrict}.
 *
 * <p>Unless {@link #isCalledPerRow}, an implementation is immutable and thread-safe, and equal arguments give equal results, so a call
 * may be folded, shared or repeated. The binder turns {@code random()} and {@code now()} into other expressions.
 */
public interface ScalarFunction {
    /** For plans and error messages only. A name implies no property. */
    String name();

    /** A kernel for one worker, which may prepare for the call's constant arguments. */
    Kernel createKernel(Expr.Call call);

    /** Whether the result is null wherever an argument is. */
    default boolean isStrict() {
        return true;
    }

    /** Whether the result can be null where no argument is. */
    default boolean canReturnNull() {
        return !isStrict();
    }

    /** Whether some values raise an error, so that the call must not run on rows that a condition excludes. */
    default boolean canFail() {
        return true;
    }

    /**
     * Whether the calls are observable, so that the evaluator makes one for each row, and none for a dictionary entry or
     * for a batch of constants. Such a function cannot be part of a plan that is optimized.
     */
    default boolean isCalledPerRow() {
        return false;
    }

    /** Whether a result depends on the earlier calls, so that no dynamic filter may remove rows first. Implies {@link #isCalledPerRow}. */
    default boolean isStateful() {
        return false;
    }

    /** Whether the result depends on a timestamp argument only through its date. */
    default boolean dependsOnlyOnDate() {
        return false;
    }

    default Monotonicity getMonotonicity() {
        return Monotonicity.NONE;
    }

    /** The arithmetic operator that this function implements, or null. */
    default @Nullable ArithmeticOperator getOperator() {
        return null;
    }

    /**
     * The range of the integer results of {@code call} if the function bounds them for any input, or null.
     *
     * @param inputRange the range of the first argument, if known
     */
    default @Nullable IntegerRange getResultRange(Expr.Call call, @Nullable IntegerRange inputRange) {
        return null;
    }

    /**
     * For a cyclic function such as {@code month}, an expression that is monotonic in the first argument of {@code call}
     * and constant within one cycle, in which the function is monotonic. Otherwise null.
     */
    default @Nullable Expr getEnclosingPeriod(Expr.Call call) {
        return null;
    }

    /** For a predicate, the prefix of every first argument for which {@code call} is true, or null if none is known. */
    default @Nullable RequiredPrefix getRequiredPrefix(Expr.Call call) {
        return null;
    }

    /** @param sufficient whether the predicate is also true for every string that has the prefix */
    record RequiredPrefix(ByteString prefix, boolean sufficient) {}

    /** Whether {@link #canReturnNull} holds only because an infinite date or timestamp argument gives null. */
    default boolean isNullOnlyForInfinity() {
        return false;
    }
}
