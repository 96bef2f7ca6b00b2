package dev.sheaf.spark.scan;

import java.time.ZoneId;
import java.util.Locale;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import scala.Option;

/** The options of a JSON or CSV scan that decide what the text of a value means. */
record TextValueFormats(
        Option<String> dateFormat,
        Option<String> timestampFormat,
        Option<String> timestampNtzFormat,
        Locale locale,
        ZoneId zone) {
    /** Whether Spark reads the ISO or positional notation of {@code type} as that notation defines. */
    boolean hasStandardNotation(DataType type) {
        boolean isProleptic = !SQLConf.get().legacyTimeParserPolicy().toString().equals("LEGACY");
        if (type.equals(DataTypes.DateType)) {
            return isProleptic && dateFormat.forall("yyyy-MM-dd"::equals);
        }
        if (type.equals(DataTypes.TimestampType)) {
            return isProleptic && timestampFormat.isEmpty();
        }
        if (type.equals(DataTypes.TimestampNTZType)) {
            return isProleptic && timestampNtzFormat.isEmpty();
        }
        return type instanceof DecimalType ? locale.equals(Locale.US) : !type.equals(DataTypes.BinaryType);
    }
}
