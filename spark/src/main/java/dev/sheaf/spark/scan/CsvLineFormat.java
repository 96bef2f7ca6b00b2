package dev.sheaf.spark.scan;

import dev.sheaf.columnar.memory.ArenaAllocator;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * CSV in UTF-8 with a record on each line, whose delimiter, quote and escape are distinct ASCII characters, except that the
 * last two may be equal.
 *
 * @param filters let Spark's parser skip a record before it meets a malformed value
 */
@SuppressWarnings("serial") // Scala's lists are serializable.
public record CsvLineFormat(CSVOptions options, StructType dataSchema, StructType readSchema, Seq<Filter> filters)
        implements LineParser.LineFormat {
    @Override
    public Option<byte[]> getLineSeparator() {
        return options.lineSeparatorInRead();
    }

    @Override
    public LineParser createParser(ArenaAllocator arena) {
        return new CsvLineParser(this, arena);
    }
}
