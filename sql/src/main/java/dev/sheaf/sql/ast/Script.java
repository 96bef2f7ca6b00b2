package dev.sheaf.sql.ast;

import java.util.List;

/**
 * A sequence of parsed statements.
 *
 * @param parameterCount the number of parameter values that the statements require in total
 */
public record Script(List<ParsedStatement> entries, int parameterCount) {
    /** @param fingerprint the same for statements that differ only in their literals, letter case and spacing */
    public record ParsedStatement(Statement statement, String text, long fingerprint) {}
}
