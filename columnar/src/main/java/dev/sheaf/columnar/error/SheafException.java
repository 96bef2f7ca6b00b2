package dev.sheaf.columnar.error;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An error that a user can act on. Its message is self-contained and is shown without a stack trace. */
public final class SheafException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The error category, with the SQLSTATE that JDBC reports for it. */
    public enum Code {
        /** The text is not valid SQL. */
        SYNTAX("42601"),
        /** The statement has an unresolved name or a type mismatch. */
        SEMANTIC("42000"),
        UNSUPPORTED("0A000"),
        /** A value cannot be converted, is out of range, or is otherwise not allowed. */
        DATA("22000"),
        /** A row would violate a key or NOT NULL constraint. */
        CONSTRAINT("23000"),
        /** A file is missing, unreadable or corrupt. */
        FILE("58030"),
        /** A memory, size or nesting limit was exceeded. */
        LIMIT("54000"),
        /** The engine's settings do not allow it. */
        FORBIDDEN("42501"),
        CANCELLED("57014"),
        CLOSED("08003");

        private final String sqlState;

        Code(String sqlState) {
            this.sqlState = sqlState;
        }

        public String sqlState() {
            return sqlState;
        }
    }

    private final Code code;
    private String sqlState;

    public SheafException(Code code, String message) {
        this(code, message, null);
    }

    public SheafException(Code code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        sqlState = code.sqlState();
    }

    /** Sets an SQLSTATE that is more specific than the code's. Returns this exception. */
    public SheafException withSqlState(String specificState) {
        sqlState = specificState;
        return this;
    }

    public String getSqlState() {
        return sqlState;
    }

    /** For an {@code action} that a user-defined function or table source attempts on the statement that called it. */
    public static SheafException reentrantCall(String action) {
        return new SheafException(Code.FORBIDDEN, "a function or table source cannot " + action).withSqlState("38003");
    }

    public static SheafException data(String message) {
        return new SheafException(Code.DATA, message);
    }

    public static SheafException cancelled() {
        return new SheafException(Code.CANCELLED, "the query was cancelled");
    }

    public static SheafException semantic(String message) {
        return new SheafException(Code.SEMANTIC, message);
    }

    public static SheafException unsupported(String feature) {
        return new SheafException(Code.UNSUPPORTED, feature + " is not supported");
    }

    public Code code() {
        return code;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}
