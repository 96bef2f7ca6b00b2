package dev.sheaf.engine.jdbc;

import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;

/** The methods of {@link ResultSet} that are unsupported or return a constant. */
abstract class AbstractForwardOnlyResultSet extends AbstractJdbcWrapper implements ResultSet {
    @Deprecated
    @Override
    public InputStream getUnicodeStream(int columnIndex) throws SQLException {
        throw createUnsupportedError("getUnicodeStream");
    }

    @Deprecated
    @Override
    public InputStream getUnicodeStream(String columnLabel) throws SQLException {
        throw createUnsupportedError("getUnicodeStream");
    }

    @Override
    public String getCursorName() throws SQLException {
        throw createUnsupportedError("getCursorName");
    }

    @Override
    public boolean isLast() throws SQLException {
        throw createUnsupportedError("isLast");
    }

    @Override
    public void beforeFirst() throws SQLException {
        throw createUnsupportedError("beforeFirst");
    }

    @Override
    public void afterLast() throws SQLException {
        throw createUnsupportedError("afterLast");
    }

    @Override
    public boolean first() throws SQLException {
        throw createUnsupportedError("first");
    }

    @Override
    public boolean last() throws SQLException {
        throw createUnsupportedError("last");
    }

    @Override
    public boolean absolute(int row) throws SQLException {
        throw createUnsupportedError("absolute");
    }

    @Override
    public boolean relative(int rowOffset) throws SQLException {
        throw createUnsupportedError("relative");
    }

    @Override
    public boolean previous() throws SQLException {
        throw createUnsupportedError("previous");
    }

    @Override
    public void updateNull(int columnIndex) throws SQLException {
        throw createUnsupportedError("updateNull");
    }

    @Override
    public void updateBoolean(int columnIndex, boolean value) throws SQLException {
        throw createUnsupportedError("updateBoolean");
    }

    @Override
    public void updateByte(int columnIndex, byte value) throws SQLException {
        throw createUnsupportedError("updateByte");
    }

    @Override
    public void updateShort(int columnIndex, short value) throws SQLException {
        throw createUnsupportedError("updateShort");
    }

    @Override
    public void updateInt(int columnIndex, int value) throws SQLException {
        throw createUnsupportedError("updateInt");
    }

    @Override
    public void updateLong(int columnIndex, long value) throws SQLException {
        throw createUnsupportedError("updateLong");
    }

    @Override
    public void updateFloat(int columnIndex, float value) throws SQLException {
        throw createUnsupportedError("updateFloat");
    }

    @Override
    public void updateDouble(int columnIndex, double value) throws SQLException {
        throw createUnsupportedError("updateDouble");
    }

    @Override
    public void updateBigDecimal(int columnIndex, BigDecimal value) throws SQLException {
        throw createUnsupportedError("updateBigDecimal");
    }

    @Override
    public void updateString(int columnIndex, String value) throws SQLException {
        throw createUnsupportedError("updateString");
    }

    @Override
    public void updateBytes(int columnIndex, byte[] value) throws SQLException {
        throw createUnsupportedError("updateBytes");
    }

    @Override
    public void updateDate(int columnIndex, Date value) throws SQLException {
        throw createUnsupportedError("updateDate");
    }

    @Override
    public void updateTime(int columnIndex, Time value) throws SQLException {
        throw createUnsupportedError("updateTime");
    }

    @Override
    public void updateTimestamp(int columnIndex, Timestamp value) throws SQLException {
        throw createUnsupportedError("updateTimestamp");
    }

    @Override
    public void updateAsciiStream(int columnIndex, InputStream value, int length) throws SQLException {
        throw createUnsupportedError("updateAsciiStream");
    }

    @Override
    public void updateBinaryStream(int columnIndex, InputStream value, int length) throws SQLException {
        throw createUnsupportedError("updateBinaryStream");
    }

    @Override
    public void updateCharacterStream(int columnIndex, Reader value, int length) throws SQLException {
        throw createUnsupportedError("updateCharacterStream");
    }

    @Override
    public void updateObject(int columnIndex, Object value, int scaleOrLength) throws SQLException {
        throw createUnsupportedError("updateObject");
    }

    @Override
    public void updateObject(int columnIndex, Object value) throws SQLException {
        throw createUnsupportedError("updateObject");
    }

    @Override
    public void updateNull(String columnLabel) throws SQLException {
        throw createUnsupportedError("updateNull");
    }

    @Override
    public void updateBoolean(String columnLabel, boolean value) throws SQLException {
        throw createUnsupportedError("updateBoolean");
    }

    @Override
    public void updateByte(String columnLabel, byte value) throws SQLException {
        throw createUnsupportedError("updateByte");
    }

    @Override
    public void updateShort(String columnLabel, short value) throws SQLException {
        throw createUnsupportedError("updateShort");
    }

    @Override
    public void updateInt(String columnLabel, int value) throws SQLException {
        throw createUnsupportedError("updateInt");
    }

    @Override
    public void updateLong(String columnLabel, long value) throws SQLException {
        throw createUnsupportedError("updateLong");
    }

    @Override
    public void updateFloat(String columnLabel, float value) throws SQLException {
        throw createUnsupportedError("updateFloat");
    }

    @Override
    public void updateDouble(String columnLabel, double value) throws SQLException {
        throw createUnsupportedError("updateDouble");
    }

    @Override
    public void updateBigDecimal(String columnLabel, BigDecimal value) throws SQLException {
        throw createUnsupportedError("updateBigDecimal");
    }

    @Override
    public void updateString(String columnLabel, String value) throws SQLException {
        throw createUnsupportedError("updateString");
    }

    @Override
    public void updateBytes(String columnLabel, byte[] value) throws SQLException {
        throw createUnsupportedError("updateBytes");
    }

    @Override
    public void updateDate(String columnLabel, Date value) throws SQLException {
        throw createUnsupportedError("updateDate");
    }

    @Override
    public void updateTime(String columnLabel, Time value) throws SQLException {
        throw createUnsupportedError("updateTime");
    }

    @Override
    public void updateTimestamp(String columnLabel, Timestamp value) throws SQLException {
        throw createUnsupportedError("updateTimestamp");
    }

    @Override
    public void updateAsciiStream(String columnLabel, InputStream value, int length) throws SQLException {
        throw createUnsupportedError("updateAsciiStream");
    }

    @Override
    public void updateBinaryStream(String columnLabel, InputStream value, int length) throws SQLException {
        throw createUnsupportedError("updateBinaryStream");
    }

    @Override
    public void updateCharacterStream(String columnLabel, Reader value, int length) throws SQLException {
        throw createUnsupportedError("updateCharacterStream");
    }

    @Override
    public void updateObject(String columnLabel, Object value, int scaleOrLength) throws SQLException {
        throw createUnsupportedError("updateObject");
    }

    @Override
    public void updateObject(String columnLabel, Object value) throws SQLException {
        throw createUnsupportedError("updateObject");
    }

    @Override
    public void insertRow() throws SQLException {
        throw createUnsupportedError("insertRow");
    }

    @Override
    public void updateRow() throws SQLException {
        throw createUnsupportedError("updateRow");
    }

    @Override
    public void deleteRow() throws SQLException {
        throw createUnsupportedError("deleteRow");
    }

    @Override
    public void refreshRow() throws SQLException {
        throw createUnsupportedError("refreshRow");
    }

    @Override
    public void cancelRowUpdates() throws SQLException {
        throw createUnsupportedError("cancelRowUpdates");
    }

    @Override
    public void moveToInsertRow() throws SQLException {
        throw createUnsupportedError("moveToInsertRow");
    }

    @Override
    public void moveToCurrentRow() throws SQLException {
        throw createUnsupportedError("moveToCurrentRow");
    }

    @Override
    public Ref getRef(int columnIndex) throws SQLException {
        throw createUnsupportedError("getRef");
    }

    @Override
    public Blob getBlob(int columnIndex) throws SQLException {
        throw createUnsupportedError("getBlob");
    }

    @Override
    public Clob getClob(int columnIndex) throws SQLException {
        throw createUnsupportedError("getClob");
    }

    @Override
    public Ref getRef(String columnLabel) throws SQLException {
        throw createUnsupportedError("getRef");
    }

    @Override
    public Blob getBlob(String columnLabel) throws SQLException {
        throw createUnsupportedError("getBlob");
    }

    @Override
    public Clob getClob(String columnLabel) throws SQLException {
        throw createUnsupportedError("getClob");
    }

    @Override
    public URL getURL(int columnIndex) throws SQLException {
        throw createUnsupportedError("getURL");
    }

    @Override
    public URL getURL(String columnLabel) throws SQLException {
        throw createUnsupportedError("getURL");
    }

    @Override
    public void updateRef(int columnIndex, Ref value) throws SQLException {
        throw createUnsupportedError("updateRef");
    }

    @Override
    public void updateRef(String columnLabel, Ref value) throws SQLException {
        throw createUnsupportedError("updateRef");
    }

    @Override
    public void updateBlob(int columnIndex, Blob value) throws SQLException {
        throw createUnsupportedError("updateBlob");
    }

    @Override
    public void updateBlob(String columnLabel, Blob value) throws SQLException {
        throw createUnsupportedError("updateBlob");
    }

    @Override
    public void updateClob(int columnIndex, Clob value) throws SQLException {
        throw createUnsupportedError("updateClob");
    }

    @Override
    public void updateClob(String columnLabel, Clob value) throws SQLException {
        throw createUnsupportedError("updateClob");
    }

    @Override
    public void updateArray(int columnIndex, Array value) throws SQLException {
        throw createUnsupportedError("updateArray");
    }

    @Override
    public void updateArray(String columnLabel, Array value) throws SQLException {
        throw createUnsupportedError("updateArray");
    }

    @Override
    public RowId getRowId(int columnIndex) throws SQLException {
        throw createUnsupportedError("getRowId");
    }

    @Override
    public RowId getRowId(String columnLabel) throws SQLException {
        throw createUnsupportedError("getRowId");
    }

    @Override
    public void updateRowId(int columnIndex, RowId value) throws SQLException {
        throw createUnsupportedError("updateRowId");
    }

    @Override
    public void updateRowId(String columnLabel, RowId value) throws SQLException {
        throw createUnsupportedError("updateRowId");
    }

    @Override
    public void updateNString(int columnIndex, String value) throws SQLException {
        throw createUnsupportedError("updateNString");
    }

    @Override
    public void updateNString(String columnLabel, String value) throws SQLException {
        throw createUnsupportedError("updateNString");
    }

    @Override
    public void updateNClob(int columnIndex, NClob value) throws SQLException {
        throw createUnsupportedError("updateNClob");
    }

    @Override
    public void updateNClob(String columnLabel, NClob value) throws SQLException {
        throw createUnsupportedError("updateNClob");
    }

    @Override
    public NClob getNClob(int columnIndex) throws SQLException {
        throw createUnsupportedError("getNClob");
    }

    @Override
    public NClob getNClob(String columnLabel) throws SQLException {
        throw createUnsupportedError("getNClob");
    }

    @Override
    public SQLXML getSQLXML(int columnIndex) throws SQLException {
        throw createUnsupportedError("getSQLXML");
    }

    @Override
    public SQLXML getSQLXML(String columnLabel) throws SQLException {
        throw createUnsupportedError("getSQLXML");
    }

    @Override
    public void updateSQLXML(int columnIndex, SQLXML value) throws SQLException {
        throw createUnsupportedError("updateSQLXML");
    }

    @Override
    public void updateSQLXML(String columnLabel, SQLXML value) throws SQLException {
        throw createUnsupportedError("updateSQLXML");
    }

    @Override
    public void updateNCharacterStream(int columnIndex, Reader value, long length) throws SQLException {
        throw createUnsupportedError("updateNCharacterStream");
    }

    @Override
    public void updateNCharacterStream(String columnLabel, Reader value, long length) throws SQLException {
        throw createUnsupportedError("updateNCharacterStream");
    }

    @Override
    public void updateAsciiStream(int columnIndex, InputStream value, long length) throws SQLException {
        throw createUnsupportedError("updateAsciiStream");
    }

    @Override
    public void updateBinaryStream(int columnIndex, InputStream value, long length) throws SQLException {
        throw createUnsupportedError("updateBinaryStream");
    }

    @Override
    public void updateCharacterStream(int columnIndex, Reader value, long length) throws SQLException {
        throw createUnsupportedError("updateCharacterStream");
    }

    @Override
    public void updateAsciiStream(String columnLabel, InputStream value, long length) throws SQLException {
        throw createUnsupportedError("updateAsciiStream");
    }

    @Override
    public void updateBinaryStream(String columnLabel, InputStream value, long length) throws SQLException {
        throw createUnsupportedError("updateBinaryStream");
    }

    @Override
    public void updateCharacterStream(String columnLabel, Reader value, long length) throws SQLException {
        throw createUnsupportedError("updateCharacterStream");
    }

    @Override
    public void updateBlob(int columnIndex, InputStream value, long length) throws SQLException {
        throw createUnsupportedError("updateBlob");
    }

    @Override
    public void updateBlob(String columnLabel, InputStream value, long length) throws SQLException {
        throw createUnsupportedError("updateBlob");
    }

    @Override
    public void updateClob(int columnIndex, Reader value, long length) throws SQLException {
        throw createUnsupportedError("updateClob");
    }

    @Override
    public void updateClob(String columnLabel, Reader value, long length) throws SQLException {
        throw createUnsupportedError("updateClob");
    }

    @Override
    public void updateNClob(int columnIndex, Reader value, long length) throws SQLException {
        throw createUnsupportedError("updateNClob");
    }

    @Override
    public void updateNClob(String columnLabel, Reader value, long length) throws SQLException {
        throw createUnsupportedError("updateNClob");
    }

    @Override
    public void updateNCharacterStream(int columnIndex, Reader value) throws SQLException {
        throw createUnsupportedError("updateNCharacterStream");
    }

    @Override
    public void updateNCharacterStream(String columnLabel, Reader value) throws SQLException {
        throw createUnsupportedError("updateNCharacterStream");
    }

    @Override
    public void updateAsciiStream(int columnIndex, InputStream value) throws SQLException {
        throw createUnsupportedError("updateAsciiStream");
    }

    @Override
    public void updateBinaryStream(int columnIndex, InputStream value) throws SQLException {
        throw createUnsupportedError("updateBinaryStream");
    }

    @Override
    public void updateCharacterStream(int columnIndex, Reader value) throws SQLException {
        throw createUnsupportedError("updateCharacterStream");
    }

    @Override
    public void updateAsciiStream(String columnLabel, InputStream value) throws SQLException {
        throw createUnsupportedError("updateAsciiStream");
    }

    @Override
    public void updateBinaryStream(String columnLabel, InputStream value) throws SQLException {
        throw createUnsupportedError("updateBinaryStream");
    }

    @Override
    public void updateCharacterStream(String columnLabel, Reader value) throws SQLException {
        throw createUnsupportedError("updateCharacterStream");
    }

    @Override
    public void updateBlob(int columnIndex, InputStream value) throws SQLException {
        throw createUnsupportedError("updateBlob");
    }

    @Override
    public void updateBlob(String columnLabel, InputStream value) throws SQLException {
        throw createUnsupportedError("updateBlob");
    }

    @Override
    public void updateClob(int columnIndex, Reader value) throws SQLException {
        throw createUnsupportedError("updateClob");
    }

    @Override
    public void updateClob(String columnLabel, Reader value) throws SQLException {
        throw createUnsupportedError("updateClob");
    }

    @Override
    public void updateNClob(int columnIndex, Reader value) throws SQLException {
        throw createUnsupportedError("updateNClob");
    }

    @Override
    public void updateNClob(String columnLabel, Reader value) throws SQLException {
        throw createUnsupportedError("updateNClob");
    }

    @Override
    public int getFetchDirection() {
        return FETCH_FORWARD;
    }

    @Override
    public boolean rowUpdated() {
        return false;
    }

    @Override
    public boolean rowInserted() {
        return false;
    }

    @Override
    public boolean rowDeleted() {
        return false;
    }

    @Override
    public void setFetchDirection(int direction) throws SQLException {
        if (direction != FETCH_FORWARD) {
            throw createInvalidArgumentError("fetch direction for a forward-only result set", direction);
        }
    }

    @Override
    public int getHoldability() {
        return HOLD_CURSORS_OVER_COMMIT;
    }
}
