package dev.sheaf.bench.suites;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/**
 * Rewrites a directory of Parquet files as Spark writes one: by parquet-java with its default pages, dictionaries and
 * indexes, in Snappy, with top-level timestamps as INT96, under Spark's file names, and with a {@code _SUCCESS} marker.
 */
final class SparkLayout {
    private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;
    private static final long MICROS_PER_DAY = TimeUnit.DAYS.toMicros(1);
    private static final UUID JOB_ID = UUID.nameUUIDFromBytes("sheaf bench".getBytes(StandardCharsets.UTF_8));

    private SparkLayout() {}

    /** @param files all Parquet files under {@code directory}, whose timestamps are in microseconds */
    static void rewriteFiles(Path directory, List<Path> files) throws IOException {
        for (int index = 0; index < files.size(); index++) {
            Path source = files.get(index);
            copyFile(
                    source,
                    source.resolveSibling(
                            String.format(Locale.ROOT, "part-%05d-%s.c000.snappy.parquet", index, JOB_ID)));
            Files.delete(source);
        }
        Files.createFile(directory.resolve("_SUCCESS"));
    }

    private static void copyFile(Path source, Path target) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(source))) {
            MessageType sourceSchema = reader.getFileMetaData().getSchema();
            MessageType targetSchema = new MessageType(
                    "spark_schema",
                    sourceSchema.getFields().stream()
                            .map(SparkLayout::toSparkType)
                            .toList());
            try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(target))
                    .withType(targetSchema)
                    .withCompressionCodec(CompressionCodecName.SNAPPY)
                    .build()) {
                for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
                    RecordReader<Group> rows = new ColumnIOFactory()
                            .getColumnIO(sourceSchema)
                            .getRecordReader(pages, new GroupRecordConverter(sourceSchema));
                    for (long row = 0; row < pages.getRowCount(); row++) {
                        writer.write(convertRow(rows.read(), targetSchema));
                    }
                }
            }
        }
    }

    private static Type toSparkType(Type field) {
        return field.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation
                ? new PrimitiveType(field.getRepetition(), PrimitiveType.PrimitiveTypeName.INT96, field.getName())
                : field;
    }

    private static Group convertRow(Group source, MessageType targetSchema) {
        Group target = new SimpleGroup(targetSchema);
        for (int field = 0; field < targetSchema.getFieldCount(); field++) {
            if (source.getFieldRepetitionCount(field) > 0) {
                copyValue(source, field, target);
            }
        }
        return target;
    }

    private static void copyValue(Group source, int field, Group target) {
        Type type = target.getType().getType(field);
        if (!type.isPrimitive()) {
            target.add(field, source.getGroup(field, 0));
            return;
        }
        switch (type.asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> target.add(field, source.getBoolean(field, 0));
            case INT32 -> target.add(field, source.getInteger(field, 0));
            case INT64 -> target.add(field, source.getLong(field, 0));
            case FLOAT -> target.add(field, source.getFloat(field, 0));
            case DOUBLE -> target.add(field, source.getDouble(field, 0));
            case BINARY, FIXED_LEN_BYTE_ARRAY -> target.add(field, source.getBinary(field, 0));
            case INT96 -> {
                long micros = source.getLong(field, 0);
                target.add(
                        field,
                        new NanoTime(
                                JULIAN_DAY_OF_EPOCH + Math.toIntExact(Math.floorDiv(micros, MICROS_PER_DAY)),
                                1000 * Math.floorMod(micros, MICROS_PER_DAY)));
            }
        }
    }
}
