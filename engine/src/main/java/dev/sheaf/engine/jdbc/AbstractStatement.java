package dev.sheaf.engine.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The methods of {@link Statement} that are unsupported or return a constant. */
abstract class AbstractStatement extends AbstractJdbcWrapper implements Statement {

    @Override
    public ResultSet getGeneratedKeys() throws SQLException {
        throw createUnsupportedError("getGeneratedKeys");
    }

    @Override
    public int executeUpdate(String sql, int[] columnIndexes) throws SQLException {
        throw createUnsupportedError("executeUpdate");
    }

    @Override
    public int executeUpdate(String sql, String[] columnNames) throws SQLException {
        throw createUnsupportedError("executeUpdate");
    }

    @Override
    public boolean execute(String sql, int[] columnIndexes) throws SQLException {
        throw createUnsupportedError("execute");
    }

    @Override
    public boolean execute(String sql, String[] columnNames) throws SQLException {
        throw createUnsupportedError("execute");
    }

    @Override
    public int getResultSetConcurrency() {
        return ResultSet.CONCUR_READ_ONLY;
    }

    @Override
    public int getResultSetType() {
        return ResultSet.TYPE_FORWARD_ONLY;
    }

    @Override
    public int getResultSetHoldability() {
        return ResultSet.HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    public int getFetchDirection() {
        return ResultSet.FETCH_FORWARD;
    }

    @Override
    public void setEscapeProcessing(boolean enabled) {}

    /** Does nothing, as JDBC specifies for a driver without positioned updates. */
    @Override
    public void setCursorName(String name) {}

    @Override
    public void setFetchDirection(int direction) throws SQLException {
        if (direction < ResultSet.FETCH_FORWARD || direction > ResultSet.FETCH_UNKNOWN) {
            throw createInvalidArgumentError("fetch direction", direction);
        }
    }
}
