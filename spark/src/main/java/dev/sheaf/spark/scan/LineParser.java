package dev.sheaf.spark.scan;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.Iterator;

/** Parses the lines of a JSON or CSV scan in one task: well-formed ones into columns, and any other with Spark's parser. */
public interface LineParser {
    /** The options and schema of a scan. */
    interface LineFormat extends Serializable {
        /** Empty for any of the usual line ends. */
        Option<byte[]> getLineSeparator();

        /** @param arena is reset after each {@link #finish} */
        LineParser createParser(ArenaAllocator arena);

        /** The columns that Spark's parser itself produces. */
        static StructType removeColumn(StructType schema, String corruptRecordColumn) {
            return new StructType(Stream.of(schema.fields())
                    .filter(field -> !field.name().equals(corruptRecordColumn))
                    .toArray(StructField[]::new));
        }
    }

    /** Consumes the header of {@code file} from its {@code lines}, if it has one. */
    default void skipHeader(PartitionedFile file, Iterator<Text> lines) {}

    /**
     * Parses a line into {@code row}. If it returns false, the row has arbitrary values and must be discarded.
     *
     * @param lineAddress valid UTF-8 that is followed by a zero byte, lives as long as the batch, and may be overwritten
     */
    boolean parse(long lineAddress, int length, int row);

    /** Returns Spark's rows for {@code line}, or throws its error, as the scan's {@code mode} demands. */
    Iterator<InternalRow> parseWithSpark(Text line);

    /** Returns the columns of the rows that {@link #parse} was given, and starts the next batch. */
    List<Column.Flat> finish(int rowCount);
}
