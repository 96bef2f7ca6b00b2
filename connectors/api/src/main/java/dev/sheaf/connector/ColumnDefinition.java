package dev.sheaf.connector;

import dev.sheaf.columnar.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * A column of a {@link TableDefinition}.
 *
 * @param defaultExpression the SQL text of the default value, which each INSERT binds; null if the default is NULL
 */
public record ColumnDefinition(
        String name, Type type, boolean notNull, @Nullable String defaultExpression) {}
