package dev.sheaf.spark.convert;

/** Thrown during planning when an operator or expression must fall back to Spark. The message is the reason. */
public final class FallbackException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public FallbackException(String reason) {
        super(reason, null, false, false);
    }

    public static void throwIf(boolean condition, String reason) {
        if (condition) {
            throw new FallbackException(reason);
        }
    }

    public String getReason() {
        return String.valueOf(getMessage());
    }
}
