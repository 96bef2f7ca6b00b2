package dev.sheaf.connector.file.parquet;

import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.GeographyType;
import org.apache.parquet.format.GeometryType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.VariantType;
import org.jspecify.annotations.Nullable;

/** Formats a Parquet logical type as the C++ Thrift classes do, which is what DuckDB's {@code parquet_schema} shows. */
final class LogicalTypeText {
    private LogicalTypeText() {}

    /** Null for a type that is absent or unknown. */
    static @Nullable String format(@Nullable LogicalType type) {
        if (type == null || !type.isSet()) {
            return null;
        }
        return switch (type.getFieldValue()) {
            case DecimalType decimal -> "DecimalType(scale=" + decimal.scale + ", precision=" + decimal.precision + ")";
            case IntType integer ->
                "IntType(bitWidth=" + integer.bitWidth + ", isSigned=" + formatFlag(integer.isSigned) + ")";
            case TimeType time -> "TimeType" + formatTimeParameters(time.isAdjustedToUTC, time.unit);
            case TimestampType timestamp ->
                "TimestampType" + formatTimeParameters(timestamp.isAdjustedToUTC, timestamp.unit);
            case VariantType variant ->
                "VariantType(specification_version="
                        + formatOptional(variant.isSetSpecification_version(), variant.specification_version) + ")";
            case GeometryType geometry -> "GeometryType(crs=" + formatOptional(geometry.isSetCrs(), geometry.crs) + ")";
            case GeographyType geography ->
                "GeographyType(crs=" + formatOptional(geography.isSetCrs(), geography.crs) + ", algorithm="
                        + formatOptional(geography.isSetAlgorithm(), geography.algorithm) + ")";
            case Object withoutParameters -> withoutParameters.toString();
        };
    }

    private static String formatTimeParameters(boolean isAdjustedToUtc, TimeUnit unit) {
        return "(isAdjustedToUTC=" + formatFlag(isAdjustedToUtc) + ", unit=TimeUnit(MILLIS="
                + formatOptional(unit.isSetMILLIS(), "MilliSeconds()") + ", MICROS="
                + formatOptional(unit.isSetMICROS(), "MicroSeconds()") + ", NANOS="
                + formatOptional(unit.isSetNANOS(), "NanoSeconds()") + "))";
    }

    private static String formatFlag(boolean flag) {
        return flag ? "1" : "0";
    }

    private static String formatOptional(boolean isSet, @Nullable Object value) {
        return isSet ? String.valueOf(value) : "<null>";
    }
}
