package dev.sheaf.spark.scan;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.cast.NumberCodec;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** Fills a column from the text of its values. It accepts only notations whose meaning in Spark is certain. */
final class ScalarTextParser {
    enum Notation {
        TEXT,
        BOOLEAN,
        INTEGER,
        DECIMAL,
        FLOATING_POINT,
        DATE,
        TIMESTAMP,
        /** Only Spark's converter reads the values. */
        NONE
    }

    private static final long TRUE_BYTES = 0x6575_7274L;
    private static final long FALSE_BYTES = 0x65_736C_6166L;

    /** The bits that a double has beyond those of a float, and their value halfway between two floats. */
    private static final long EXCESS_BITS = (1L << 29) - 1;

    private static final long HALFWAY_BITS = 1L << 28;

    private final Type type;
    private final PhysicalType layout;
    private final Notation notation;
    private final @Nullable ZoneId zone;
    private final long maxValue;
    private final ArenaAllocator arena;
    private final ParsedColumn column;

    ScalarTextParser(DataType dataType, TextValueFormats formats, ArenaAllocator arena) {
        this.arena = arena;
        type = SparkTypeConverter.of(dataType);
        layout = type.layout();
        column = new ParsedColumn(layout, arena);
        notation = formats.hasStandardNotation(dataType) ? getNotation(dataType) : Notation.NONE;
        zone = dataType.equals(DataTypes.TimestampType) ? formats.zone().normalized() : null;
        maxValue = dataType instanceof DecimalType decimal
                ? Math.powExact(10L, Math.min(decimal.precision(), 18)) - 1
                : notation == Notation.INTEGER ? Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * layout.getWidth()) : 0;
    }

    private static Notation getNotation(DataType type) {
        return type instanceof DecimalType
                ? Notation.DECIMAL
                : switch (type.typeName()) {
                    case "string" -> Notation.TEXT;
                    case "boolean" -> Notation.BOOLEAN;
                    case "byte", "short", "integer", "long" -> Notation.INTEGER;
                    case "float", "double" -> Notation.FLOATING_POINT;
                    case "date" -> Notation.DATE;
                    case "timestamp", "timestamp_ntz" -> Notation.TIMESTAMP;
                    default -> Notation.NONE;
                };
    }

    Notation getNotation() {
        return notation;
    }

    /** Returns whether {@code row} was set. The text must be valid UTF-8, and live as long as the batch. */
    boolean parse(long textAddress, int length, int row) {
        return switch (notation) {
            case TEXT -> {
                StringViews.set(column.setValid(row), row, textAddress, length);
                yield true;
            }
            case BOOLEAN -> parseBoolean(textAddress, length, row);
            case INTEGER ->
                setBounded(length == 0 ? NumberCodec.NOT_PARSED : NumberCodec.parseLong(textAddress, length), row);
            case DECIMAL ->
                length > 0
                        && setBounded(
                                NumberCodec.parseDecimal(textAddress, length, ((Type.Decimal) type).scale()), row);
            case FLOATING_POINT -> length > 0 && parseFloatingPoint(textAddress, length, row);
            case DATE ->
                length == IsoDateTimeParser.DATE_LENGTH && setInteger(IsoDateTimeParser.parseDays(textAddress), row);
            case TIMESTAMP -> setInteger(IsoDateTimeParser.parseMicros(textAddress, length, zone), row);
            case NONE -> false;
        };
    }

    private boolean parseBoolean(long textAddress, int length, int row) {
        long word =
                length == 4 || length == 5 ? Memory.getLong(textAddress, 0) & StringViews.getLowBytesMask(length) : 0;
        if (word != (length == 4 ? TRUE_BYTES : FALSE_BYTES)) {
            return false;
        }
        long valuesAddress = column.setValid(row);
        if (length == 4) {
            Bitmaps.set(valuesAddress, row);
        }
        return true;
    }

    private boolean setBounded(long value, int row) {
        return value >= -maxValue && value <= maxValue && setInteger(value, row);
    }

    private boolean setInteger(long value, int row) {
        if (value == NumberCodec.NOT_PARSED) {
            return false;
        }
        if (layout == PhysicalType.I128) {
            Int128.set(column.setValid(row), row, value, value >> 63);
        } else {
            Memory.setInteger(column.setValid(row), row, layout.getWidth(), value);
        }
        return true;
    }

    /** The sign of {@code -0} depends on Spark's parser, and rounding twice can give another float than rounding once. */
    private boolean parseFloatingPoint(long textAddress, int length, int row) {
        double value = NumberCodec.parseDouble(textAddress, length);
        long bits = Double.doubleToRawLongBits(value);
        if (!Double.isFinite(value) || bits == Long.MIN_VALUE) {
            return false;
        }
        if (layout == PhysicalType.F64) {
            Memory.setDouble(column.setValid(row), row, value);
            return true;
        }
        if ((bits & EXCESS_BITS) == HALFWAY_BITS || (value != 0 && Math.abs(value) < Float.MIN_NORMAL)) {
            return false;
        }
        Memory.setFloat(column.setValid(row), row, (float) value);
        return true;
    }

    /** Sets {@code row} to the result of Spark's converter. Returns false if that throws, which makes the record malformed. */
    boolean convert(Supplier<@Nullable Object> sparkConverter, int row) {
        Object catalystValue;
        try {
            catalystValue = sparkConverter.get();
        } catch (Exception malformed) {
            return false;
        }
        if (SparkTypeConverter.convertValue(catalystValue, type) instanceof Object value) {
            ScalarValues.set(layout, column.setValid(row), row, value, arena);
        }
        return true;
    }

    Column.Flat finish(int rowCount) {
        return column.finish(rowCount, List.of());
    }
}
