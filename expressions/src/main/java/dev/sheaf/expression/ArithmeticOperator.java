package dev.sheaf.expression;

/** The arithmetic operation that a function computes, on whichever types its overload takes. */
public enum ArithmeticOperator {
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    DIVIDE("/"),
    INTEGER_DIVIDE("//"),
    MODULO("%"),
    ABS("abs");

    private final String symbol;

    ArithmeticOperator(String symbol) {
        this.symbol = symbol;
    }

    /** The name that binds this operator. */
    public String getSymbol() {
        return symbol;
    }

    public boolean isAdditive() {
        return this == ADD || this == SUBTRACT;
    }

    /** Whether this is addition, subtraction or multiplication, which never round an integer or decimal result. */
    public boolean isExact() {
        return isAdditive() || this == MULTIPLY;
    }

    /** Whether overflow is the only error, and equal numbers, such as 0.0 and -0.0, give equal results. */
    public boolean failsOnlyOnOverflow() {
        return isExact() || this == ABS;
    }

    /** Applies the operator to integers, or throws {@link ArithmeticException}. {@link #ABS} ignores {@code right}. */
    public long applyExact(long left, long right) {
        return switch (this) {
            case ADD -> Math.addExact(left, right);
            case SUBTRACT -> Math.subtractExact(left, right);
            case MULTIPLY -> Math.multiplyExact(left, right);
            case DIVIDE, INTEGER_DIVIDE -> Math.divideExact(left, right);
            case MODULO -> left % right;
            case ABS -> Math.absExact(left);
        };
    }

    public Monotonicity getMonotonicity() {
        return switch (this) {
            case ADD, SUBTRACT, MULTIPLY -> Monotonicity.ALL_ARGUMENTS;
            case DIVIDE, INTEGER_DIVIDE -> Monotonicity.FIRST_ARGUMENT;
            case MODULO, ABS -> Monotonicity.NONE;
        };
    }
}
