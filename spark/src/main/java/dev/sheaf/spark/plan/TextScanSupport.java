package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.scan.CsvLineFormat;
import dev.sheaf.spark.scan.JsonLineFormat;
import dev.sheaf.spark.scan.TextScanSpec;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JSONOptionsInRead;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import scala.collection.immutable.Seq;

/** Plans scans of JSON and CSV files that have a record on each line. */
final class TextScanSupport {
    /** The options that change which well-formed lines Spark accepts, or their values. */
    private static final List<String> UNSUPPORTED_OPTIONS = List.of(
            "singleVariantColumn",
            "maxNestingDepth",
            "maxNumLen",
            "maxStringLen",
            "maxCharsPerColumn",
            "charToEscapeQuoteEscaping",
            "nanValue",
            "positiveInf",
            "negativeInf");

    private TextScanSupport() {}

    static void checkSupported(FileScanDescription scan) {
        boolean isJson = scan.format().getClass() == JsonFileFormat.class;
        FallbackException.throwIf(
                !isJson && scan.format().getClass() != CSVFileFormat.class, "the format " + scan.format());
        CaseInsensitiveMap<String> options = CaseInsensitiveMap$.MODULE$.apply(scan.options());
        UNSUPPORTED_OPTIONS.forEach(name -> FallbackException.throwIf(options.contains(name), "the option " + name));
        FallbackException.throwIf(
                scan.readSchema().existsRecursively(type -> switch (type) {
                    case VariantType _ -> true;
                    case MapType map -> !map.keyType().equals(DataTypes.StringType);
                    case StructType struct ->
                        hasRepeatedNames(struct) || !Stream.of(struct.fields()).allMatch(StructField::nullable);
                    default -> false;
                }),
                "a variant, a map whose keys are not strings, or a field that is repeated or not nullable");
        if (isJson) {
            JSONOptions jsonOptions = createJsonOptions(scan);
            checkLineOriented(jsonOptions.multiLine(), jsonOptions.encoding().getOrElse(() -> "UTF-8"));
        } else {
            checkCsvSupported(scan);
        }
    }

    private static boolean hasRepeatedNames(StructType struct) {
        return Stream.of(struct.fieldNames()).distinct().count() < struct.size();
    }

    private static void checkLineOriented(boolean multiLine, String encoding) {
        FallbackException.throwIf(multiLine, "the option multiLine");
        FallbackException.throwIf(
                !Charset.forName(encoding).equals(StandardCharsets.UTF_8), "the encoding " + encoding);
    }

    private static void checkCsvSupported(FileScanDescription scan) {
        CSVOptions options = createCsvOptions(scan);
        checkLineOriented(options.multiLine(), options.charset());
        FallbackException.throwIf(
                options.ignoreLeadingWhiteSpaceInRead() || options.ignoreTrailingWhiteSpaceInRead(),
                "ignoreLeadingWhiteSpace or ignoreTrailingWhiteSpace is set");
        String delimiter = options.delimiter();
        FallbackException.throwIf(
                !delimiter.matches("[\\x01\\t\\x1F -~]")
                        || !("" + options.quote() + options.escape()).matches("[!-~]+")
                        || delimiter.indexOf(options.quote()) >= 0
                        || delimiter.indexOf(options.escape()) >= 0
                        || options.comment() > '~'
                        || options.lineSeparator().exists(separator -> !separator.matches("[\r\n]+")),
                "this delimiter, quote, escape, comment or lineSep");
        FallbackException.throwIf(
                scan.dataSchema().size() >= options.maxColumns()
                        || hasRepeatedNames(scan.dataSchema())
                        || scan.readSchema().exists(field -> SparkTypeConverter.isNested(field.dataType())),
                "too many, repeated or nested columns");
    }

    private static JSONOptions createJsonOptions(FileScanDescription scan) {
        SQLConf sqlConf = scan.getSqlConf();
        return new JSONOptionsInRead(
                scan.options(), sqlConf.sessionLocalTimeZone(), sqlConf.columnNameOfCorruptRecord());
    }

    private static CSVOptions createCsvOptions(FileScanDescription scan) {
        SQLConf sqlConf = scan.getSqlConf();
        return new CSVOptions(
                scan.options(),
                sqlConf.csvColumnPruning(),
                sqlConf.sessionLocalTimeZone(),
                sqlConf.columnNameOfCorruptRecord());
    }

    static TextScanSpec createScanSpec(FileScanDescription scan, Seq<Filter> filters) {
        if (scan.format() instanceof JsonFileFormat) {
            return new TextScanSpec(
                    scan.getColumns(),
                    new JsonLineFormat(createJsonOptions(scan), scan.readSchema(), filters),
                    scan.broadcastHadoopConf());
        }
        CSVOptions options = createCsvOptions(scan);
        List<Filter> valueFilters = ScalaConverters.toList(filters).stream()
                .filter(filter -> !List.of(filter.references()).contains(options.columnNameOfCorruptRecord()))
                .toList();
        return new TextScanSpec(
                scan.getColumns(),
                new CsvLineFormat(options, scan.dataSchema(), scan.readSchema(), ScalaConverters.toSeq(valueFilters)),
                scan.broadcastHadoopConf());
    }
}
