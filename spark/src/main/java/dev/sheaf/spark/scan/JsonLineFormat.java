package dev.sheaf.spark.scan;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.json.CreateJacksonParser$;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JacksonParser;
import org.apache.spark.sql.catalyst.util.FailureSafeParser;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/**
 * JSON Lines in UTF-8.
 *
 * @param filters let Spark's parser skip a record before it meets a malformed value
 */
@SuppressWarnings("serial") // Scala's lists are serializable.
public record JsonLineFormat(JSONOptions options, StructType schema, Seq<Filter> filters)
        implements LineParser.LineFormat {
    @Override
    public Option<byte[]> getLineSeparator() {
        return options.lineSeparatorInRead();
    }

    @Override
    public LineParser createParser(ArenaAllocator arena) {
        String corruptRecordColumn = options.columnNameOfCorruptRecord();
        JacksonParser sparkParser = new JacksonParser(
                LineParser.LineFormat.removeColumn(schema, corruptRecordColumn), options, true, filters);
        FailureSafeParser<Text> safeParser = new FailureSafeParser<>(
                line -> sparkParser.parse(
                        line,
                        (factory, text) -> options.encoding().isDefined()
                                ? CreateJacksonParser$.MODULE$.text(
                                        options.encoding().get(), factory, text)
                                : CreateJacksonParser$.MODULE$.text(factory, text),
                        text -> UTF8String.fromBytes(text.getBytes(), 0, text.getLength())),
                options.parseMode(),
                schema,
                corruptRecordColumn);
        TextValueFormats formats = new TextValueFormats(
                options.dateFormatInRead(),
                options.timestampFormatInRead(),
                options.timestampNTZFormatInRead(),
                options.locale(),
                options.zoneId());
        JsonValueReader records = new JsonValueReader.JsonObjectReader(
                schema,
                corruptRecordColumn,
                new JsonValueReader.JsonReaderContext(
                        sparkParser,
                        options.buildJsonFactory(),
                        formats,
                        arena,
                        arena.getAllocator().region()));
        StrictJsonScanner scanner = new StrictJsonScanner(arena);
        return new LineParser() {
            @Override
            public boolean parse(long lineAddress, int length, int row) {
                scanner.startLine(lineAddress);
                return records.readNonNull(scanner, row) && scanner.peek() == 0 && scanner.getPosition() == length;
            }

            @Override
            public Iterator<InternalRow> parseWithSpark(Text line) {
                return safeParser.parse(line);
            }

            @Override
            public List<Column.Flat> finish(int rowCount) {
                return records.finish(rowCount).children();
            }
        };
    }
}
