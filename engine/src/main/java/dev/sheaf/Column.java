package dev.sheaf;

/**
 * A column of a result or of a {@link TableSource}.
 *
 * @param type the SQL type name, such as {@code DECIMAL(9,2)}
 */
public record Column(String name, String type) {}
