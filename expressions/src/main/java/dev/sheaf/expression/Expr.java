package dev.sheaf.expression;

import dev.sheaf.columnar.type.Type;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A bound scalar expression. Every conversion is explicit: operands that must agree in type already do.
 *
 * <p>An expression is a DAG: {@code nullif} and BETWEEN, for example, use one operand object twice. A recursion must go
 * through {@link ExprMemo} or {@link Exprs}, or it can take exponential time.
 */
public sealed interface Expr
        permits Symbol, Expr.Literal, Expr.Call, Expr.Cast, Expr.Case, Expr.Coalesce, Expr.Condition {
    Literal TRUE = new Literal(Type.Primitive.BOOLEAN, true);
    Literal FALSE = new Literal(Type.Primitive.BOOLEAN, false);

    Type type();

    /** @param value in the representation that {@code ScalarValues} describes */
    record Literal(Type type, @Nullable Object value) implements Expr {}

    /** A function, or an operator such as {@code +} or LIKE, which is a function of that name. */
    record Call(ScalarFunction function, List<Expr> arguments, Type type) implements Expr {
        @Override
        public boolean equals(@Nullable Object other) {
            return ExprEquality.areEqual(this, other);
        }

        @Override
        public int hashCode() {
            return ExprEquality.computeHash(this);
        }
    }

    /** @param lenient whether a value that does not convert gives null, as in TRY_CAST, and not an error */
    record Cast(Expr input, Type type, boolean lenient) implements Expr {}

    /** A branch is evaluated only for the rows that reach it. */
    record Case(List<When> branches, Expr otherwise) implements Expr {
        @Override
        public Type type() {
            return otherwise.type();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return ExprEquality.areEqual(this, other);
        }

        @Override
        public int hashCode() {
            return ExprEquality.computeHash(this);
        }
    }

    record When(Expr condition, Expr result) {}

    record Coalesce(List<Expr> arguments) implements Expr {
        @Override
        public Type type() {
            return arguments.getFirst().type();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return ExprEquality.areEqual(this, other);
        }

        @Override
        public int hashCode() {
            return ExprEquality.computeHash(this);
        }
    }

    /** The forms that always give a boolean. */
    sealed interface Condition extends Expr {
        @Override
        default Type type() {
            return Type.Primitive.BOOLEAN;
        }
    }

    record Compare(Comparison comparison, Expr left, Expr right) implements Condition {
        @Override
        public boolean equals(@Nullable Object other) {
            return ExprEquality.areEqual(this, other);
        }

        @Override
        public int hashCode() {
            return ExprEquality.computeHash(this);
        }

        /**
         * Returns the equivalent comparison with only {@code columns} on the right and only other symbols on the left,
         * or null if there is none.
         */
        public @Nullable Compare orientTo(Set<Symbol> columns) {
            Set<Symbol> leftSymbols = Exprs.getSymbols(left);
            Set<Symbol> rightSymbols = Exprs.getSymbols(right);
            if (leftSymbols.isEmpty() || rightSymbols.isEmpty()) {
                return null;
            }
            return columns.containsAll(rightSymbols) && Collections.disjoint(leftSymbols, columns)
                    ? this
                    : columns.containsAll(leftSymbols) && Collections.disjoint(rightSymbols, columns)
                            ? new Compare(comparison.flip(), /* left= */ right, /* right= */ left)
                            : null;
        }
    }

    /** Membership in a list of constants, which may hold a null. A list of other expressions is an {@link Or}. */
    record In(Expr input, List<Literal> items) implements Condition {}

    record IsNull(Expr input) implements Condition {}

    record Not(Expr input) implements Condition {}

    record And(List<Expr> terms) implements Condition {
        @Override
        public boolean equals(@Nullable Object other) {
            return ExprEquality.areEqual(this, other);
        }

        @Override
        public int hashCode() {
            return ExprEquality.computeHash(this);
        }
    }

    record Or(List<Expr> terms) implements Condition {
        @Override
        public boolean equals(@Nullable Object other) {
            return ExprEquality.areEqual(this, other);
        }

        @Override
        public int hashCode() {
            return ExprEquality.computeHash(this);
        }
    }
}
