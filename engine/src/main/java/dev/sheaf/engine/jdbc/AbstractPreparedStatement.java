package dev.sheaf.engine.jdbc;

import dev.sheaf.engine.interop.LegacyDates;
import dev.sheaf.engine.interop.ParameterValue;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/** The setters that delegate to {@code setObject}, and the unsupported ones. */
abstract class AbstractPreparedStatement extends SheafStatement implements PreparedStatement {
    private static final long UNKNOWN_LENGTH = -1;

    AbstractPreparedStatement(SheafConnection connection) {
        super(connection);
    }

    @Override
    public void setBoolean(int index, boolean value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setByte(int index, byte value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setShort(int index, short value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setInt(int index, int value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setLong(int index, long value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setFloat(int index, float value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setDouble(int index, double value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setBigDecimal(int index, @Nullable BigDecimal value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setString(int index, @Nullable String value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setDate(int index, @Nullable Date value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setTime(int index, @Nullable Time value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setTimestamp(int index, @Nullable Timestamp value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setArray(int index, @Nullable Array value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setNString(int index, @Nullable String value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setBytes(int index, byte @Nullable [] value) throws SQLException {
        setObject(index, value);
    }

    @Override
    public void setNull(int index, int type) throws SQLException {
        setObject(index, null);
    }

    @Override
    public void setNull(int index, int type, String name) throws SQLException {
        setObject(index, null);
    }

    @Override
    public void setDate(int index, @Nullable Date value, @Nullable Calendar calendar) throws SQLException {
        setObject(
                index,
                value == null
                        ? null
                        : LegacyDates.toLocalDateTime(value, calendar).toLocalDate());
    }

    @Override
    public void setTime(int index, @Nullable Time value, @Nullable Calendar calendar) throws SQLException {
        setObject(
                index,
                value == null
                        ? null
                        : LegacyDates.toLocalDateTime(value, calendar).toLocalTime());
    }

    @Override
    public void setTimestamp(int index, @Nullable Timestamp value, @Nullable Calendar calendar) throws SQLException {
        setObject(index, value == null ? null : callTranslatingErrors(() -> ParameterValue.of(value, calendar)));
    }

    @Override
    public void setObject(int index, @Nullable Object value, int type) throws SQLException {
        setConverted(index, value, type, null);
    }

    @Override
    public void setObject(int index, @Nullable Object value, int type, int scale) throws SQLException {
        setConverted(index, value, type, scale);
    }

    @Override
    public void setObject(int index, @Nullable Object value, SQLType type) throws SQLException {
        setConverted(index, value, type.getVendorTypeNumber(), null);
    }

    @Override
    public void setObject(int index, @Nullable Object value, SQLType type, int scale) throws SQLException {
        setConverted(index, value, type.getVendorTypeNumber(), scale);
    }

    @Override
    public void setAsciiStream(int index, @Nullable InputStream source) throws SQLException {
        setAsciiStream(index, source, UNKNOWN_LENGTH);
    }

    @Override
    public void setAsciiStream(int index, @Nullable InputStream source, int length) throws SQLException {
        setAsciiStream(index, source, (long) length);
    }

    @Override
    public void setAsciiStream(int index, @Nullable InputStream source, long length) throws SQLException {
        setCharacterStream(
                index, source == null ? null : new InputStreamReader(source, StandardCharsets.US_ASCII), length);
    }

    @Override
    public void setBinaryStream(int index, @Nullable InputStream source) throws SQLException {
        setBinaryStream(index, source, UNKNOWN_LENGTH);
    }

    @Override
    public void setBinaryStream(int index, @Nullable InputStream source, int length) throws SQLException {
        setBinaryStream(index, source, (long) length);
    }

    @Override
    public void setBinaryStream(int index, @Nullable InputStream source, long length) throws SQLException {
        try {
            byte[] bytes =
                    source == null ? null : source.readNBytes(length < 0 ? Integer.MAX_VALUE : toSaturatedInt(length));
            setObject(index, bytes);
        } catch (IOException e) {
            throw createStreamError(index, e);
        }
    }

    @Override
    public void setCharacterStream(int index, @Nullable Reader source) throws SQLException {
        setCharacterStream(index, source, UNKNOWN_LENGTH);
    }

    @Override
    public void setCharacterStream(int index, @Nullable Reader source, int length) throws SQLException {
        setCharacterStream(index, source, (long) length);
    }

    @Override
    public void setCharacterStream(int index, @Nullable Reader source, long length) throws SQLException {
        try {
            setObject(
                    index,
                    source == null ? null : length < 0 ? source.readAllAsString() : readCharacters(source, length));
        } catch (IOException e) {
            throw createStreamError(index, e);
        }
    }

    @Override
    public void setNCharacterStream(int index, @Nullable Reader source) throws SQLException {
        setCharacterStream(index, source);
    }

    @Override
    public void setNCharacterStream(int index, @Nullable Reader source, long length) throws SQLException {
        setCharacterStream(index, source, length);
    }

    private void setConverted(int index, @Nullable Object value, int type, @Nullable Integer scale)
            throws SQLException {
        switch (value) {
            case null -> setObject(index, null);
            case InputStream stream -> setBinaryStream(index, stream, scale == null ? UNKNOWN_LENGTH : scale);
            case Reader reader -> setCharacterStream(index, reader, scale == null ? UNKNOWN_LENGTH : scale);
            default ->
                setObject(
                        index,
                        callTranslatingErrors(() -> JdbcConversions.convertParameter(
                                value, type, scale, getSession().getZone())));
        }
    }

    private static String readCharacters(Reader source, long length) throws IOException {
        StringBuilder text = new StringBuilder();
        char[] buffer = new char[8192];
        while (text.length() < length) {
            int count = source.read(buffer, 0, (int) Math.min(buffer.length, length - text.length()));
            if (count < 0) {
                break;
            }
            text.append(buffer, 0, count);
        }
        return text.toString();
    }

    private static SQLException createStreamError(int index, IOException cause) {
        return new SQLException(
                "cannot read the stream of parameter " + index + ": " + cause.getMessage(), "58030", cause);
    }

    @Override
    public void setRef(int index, Ref value) throws SQLException {
        throw createUnsupportedError("setRef");
    }

    @Override
    public void setURL(int index, URL value) throws SQLException {
        throw createUnsupportedError("setURL");
    }

    @Override
    public void setRowId(int index, RowId value) throws SQLException {
        throw createUnsupportedError("setRowId");
    }

    @Override
    public void setSQLXML(int index, SQLXML value) throws SQLException {
        throw createUnsupportedError("setSQLXML");
    }

    @Override
    public void setBlob(int index, Blob value) throws SQLException {
        throw createUnsupportedError("setBlob");
    }

    @Override
    public void setBlob(int index, InputStream value) throws SQLException {
        throw createUnsupportedError("setBlob");
    }

    @Override
    public void setBlob(int index, InputStream value, long length) throws SQLException {
        throw createUnsupportedError("setBlob");
    }

    @Override
    public void setClob(int index, Clob value) throws SQLException {
        throw createUnsupportedError("setClob");
    }

    @Override
    public void setClob(int index, Reader value) throws SQLException {
        throw createUnsupportedError("setClob");
    }

    @Override
    public void setClob(int index, Reader value, long length) throws SQLException {
        throw createUnsupportedError("setClob");
    }

    @Override
    public void setNClob(int index, NClob value) throws SQLException {
        throw createUnsupportedError("setNClob");
    }

    @Override
    public void setNClob(int index, Reader value) throws SQLException {
        throw createUnsupportedError("setNClob");
    }

    @Override
    public void setNClob(int index, Reader value, long length) throws SQLException {
        throw createUnsupportedError("setNClob");
    }

    @Deprecated
    @Override
    public void setUnicodeStream(int index, InputStream value, int length) throws SQLException {
        throw createUnsupportedError("setUnicodeStream");
    }
}
