package dev.sheaf.engine;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;

/** Reads the files that Sheaf writes with parquet-java. */
final class ParquetJavaReader {
    private ParquetJavaReader() {}

    /** Reads the rows that pass {@code filter}, with all pruning enabled and page checksums verified. */
    static List<Group> readRows(Path file, FilterCompat.Filter filter) throws IOException {
        List<Group> rows = new ArrayList<>();
        try (ParquetReader<Group> reader = ParquetReader.builder(
                        new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toUri()))
                .usePageChecksumVerification()
                .withFilter(filter)
                .build()) {
            for (Group row = reader.read(); row != null; row = reader.read()) {
                rows.add(row);
            }
        }
        return rows;
    }

    /** A field of a group, in the representation of {@code ScalarValues}. */
    static Object getFieldValue(Group group, int field, Type type) {
        if (group.getFieldRepetitionCount(field) == 0) {
            return null;
        }
        if (type instanceof Type.Struct struct) {
            return getMemberValues(group.getGroup(field, 0), struct);
        }
        if (type.layout().isNested()) {
            Group list = group.getGroup(field, 0);
            Type element = type.children().getFirst();
            return IntStream.range(0, list.getFieldRepetitionCount(0))
                    .mapToObj(i -> type instanceof Type.MapType
                            ? getMemberValues(list.getGroup(0, i), element)
                            : getFieldValue(list.getGroup(0, i), 0, element))
                    .toList();
        }
        return switch (group.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> group.getBoolean(field, 0);
            case INT32 ->
                NumericTypes.isUnsigned(type)
                        ? Integer.toUnsignedLong(group.getInteger(field, 0))
                        : (long) group.getInteger(field, 0);
            case INT64 ->
                NumericTypes.isUnsigned(type)
                        ? Int128.toBigInteger(group.getLong(field, 0), 0)
                        : (Object) group.getLong(field, 0);
            case FLOAT -> (double) group.getFloat(field, 0);
            case DOUBLE -> group.getDouble(field, 0);
            case BINARY -> new ByteString(group.getBinary(field, 0).getBytes());
            default -> new BigInteger(group.getBinary(field, 0).getBytes());
        };
    }

    private static List<Object> getMemberValues(Group group, Type struct) {
        return IntStream.range(0, struct.children().size())
                .mapToObj(f -> getFieldValue(group, f, struct.children().get(f)))
                .toList();
    }
}
