package dev.sheaf.engine.jdbc;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Expr;
import java.sql.SQLException;
import java.sql.Struct;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A struct value. */
final class SheafStruct implements Struct {
    private final Type.Struct type;
    private final List<?> fields;
    private final ZoneId zone;

    SheafStruct(Type.Struct type, List<?> fields, ZoneId zone) {
        this.type = type;
        this.fields = fields;
        this.zone = zone;
    }

    Expr.Literal toLiteral() {
        return new Expr.Literal(type, fields);
    }

    @Override
    public String getSQLTypeName() {
        return type.toString();
    }

    @Override
    public @Nullable Object[] getAttributes() throws SQLException {
        return AbstractJdbcWrapper.<@Nullable Object[]>callTranslatingErrors(
                () -> JdbcTypes.toObjects(fields, type.children(), zone));
    }

    @Override
    public @Nullable Object[] getAttributes(Map<String, Class<?>> classes) throws SQLException {
        return getAttributes();
    }

    @Override
    public String toString() {
        return ValueFormatter.format(type, fields, zone);
    }
}
