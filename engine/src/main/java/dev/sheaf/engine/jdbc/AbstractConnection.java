package dev.sheaf.engine.jdbc;

import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.Struct;
import java.util.concurrent.Executor;

/** The unsupported methods of {@link Connection}. */
abstract class AbstractConnection extends AbstractJdbcWrapper implements Connection {

    @Override
    public CallableStatement prepareCall(String sql) throws SQLException {
        throw createUnsupportedError("prepareCall");
    }

    @Override
    public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
        throw createUnsupportedError("prepareCall");
    }

    @Override
    public Savepoint setSavepoint() throws SQLException {
        throw createUnsupportedError("setSavepoint");
    }

    @Override
    public Savepoint setSavepoint(String name) throws SQLException {
        throw createUnsupportedError("setSavepoint");
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        throw createUnsupportedError("rollback");
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        throw createUnsupportedError("releaseSavepoint");
    }

    @Override
    public CallableStatement prepareCall(String sql, int type, int concurrency, int holdability) throws SQLException {
        throw createUnsupportedError("prepareCall");
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int[] columnIndexes) throws SQLException {
        throw createUnsupportedError("prepareStatement");
    }

    @Override
    public PreparedStatement prepareStatement(String sql, String[] columnNames) throws SQLException {
        throw createUnsupportedError("prepareStatement");
    }

    @Override
    public Clob createClob() throws SQLException {
        throw createUnsupportedError("createClob");
    }

    @Override
    public Blob createBlob() throws SQLException {
        throw createUnsupportedError("createBlob");
    }

    @Override
    public NClob createNClob() throws SQLException {
        throw createUnsupportedError("createNClob");
    }

    @Override
    public SQLXML createSQLXML() throws SQLException {
        throw createUnsupportedError("createSQLXML");
    }

    @Override
    public Struct createStruct(String typeName, Object[] attributes) throws SQLException {
        throw createUnsupportedError("createStruct");
    }

    @Override
    public void setNetworkTimeout(Executor executor, int timeoutMillis) throws SQLException {
        throw createUnsupportedError("setNetworkTimeout");
    }

    @Override
    public int getNetworkTimeout() throws SQLException {
        throw createUnsupportedError("getNetworkTimeout");
    }
}
