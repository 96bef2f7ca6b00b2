package dev.sheaf.engine.jdbc;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;

/** The columns of a result. */
final class SheafResultSetMetaData extends AbstractJdbcWrapper implements ResultSetMetaData {
    private static final int DISPLAY_SIZE = 30;

    private final List<Field> fields;

    SheafResultSetMetaData(List<Field> fields) {
        this.fields = fields;
    }

    Field getField(int column) throws SQLException {
        if (column < 1 || column > fields.size()) {
            throw new SQLException("no column " + column + ": valid indexes are 1 to " + fields.size(), "07009");
        }
        return fields.get(column - 1);
    }

    @Override
    public int getColumnCount() {
        return fields.size();
    }

    @Override
    public boolean isAutoIncrement(int column) {
        return false;
    }

    @Override
    public boolean isCaseSensitive(int column) throws SQLException {
        return getField(column).type().isText();
    }

    @Override
    public boolean isSearchable(int column) {
        return true;
    }

    @Override
    public boolean isCurrency(int column) {
        return false;
    }

    @Override
    public int isNullable(int column) {
        return columnNullable;
    }

    @Override
    public boolean isSigned(int column) throws SQLException {
        return NumericTypes.isNumeric(getField(column).type())
                && !NumericTypes.isUnsigned(getField(column).type());
    }

    @Override
    public int getColumnDisplaySize(int column) throws SQLException {
        return Math.max(getPrecision(column) + 2, DISPLAY_SIZE);
    }

    @Override
    public String getColumnLabel(int column) throws SQLException {
        return getField(column).name();
    }

    @Override
    public String getColumnName(int column) throws SQLException {
        return getField(column).name();
    }

    @Override
    public String getSchemaName(int column) {
        return "";
    }

    @Override
    public String getTableName(int column) {
        return "";
    }

    @Override
    public String getCatalogName(int column) {
        return "";
    }

    @Override
    public int getPrecision(int column) throws SQLException {
        return NumericTypes.isExact(getField(column).type())
                ? NumericTypes.asDecimal(getField(column).type()).precision()
                : 0;
    }

    @Override
    public int getScale(int column) throws SQLException {
        return NumericTypes.getScale(getField(column).type());
    }

    @Override
    public int getColumnType(int column) throws SQLException {
        return JdbcTypes.getTypeCode(getField(column).type());
    }

    @Override
    public String getColumnTypeName(int column) throws SQLException {
        return getField(column).type().toString();
    }

    @Override
    public String getColumnClassName(int column) throws SQLException {
        return JdbcTypes.getJavaClass(getField(column).type()).getName();
    }

    @Override
    public boolean isReadOnly(int column) {
        return true;
    }

    @Override
    public boolean isWritable(int column) {
        return false;
    }

    @Override
    public boolean isDefinitelyWritable(int column) {
        return false;
    }
}
