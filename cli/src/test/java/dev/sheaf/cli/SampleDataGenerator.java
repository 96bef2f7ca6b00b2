package dev.sheaf.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes the demo's synthetic sample with parquet-java. Run it with the resource's path to regenerate the resource. */
final class SampleDataGenerator {
    private static final List<String> CITIES =
            List.of("Lisbon", "Osaka", "Nairobi", "Lima", "Oslo", "Perth", "Zürich", "Hanoi");
    private static final List<String> PRODUCTS = List.of("kettle", "lamp", "teapot", "chair", "rug", "clock");
    private static final MessageType SCHEMA = MessageTypeParser.parseMessageType(
            "message sales { required int32 day (DATE); required binary city (STRING); required binary product (STRING); required int32 price (DECIMAL(7,2)); }");

    private SampleDataGenerator() {}

    public static void main(String[] arguments) throws IOException {
        write(Path.of(arguments[0]));
    }

    static void write(Path file) throws IOException {
        Random random = new Random(1);
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(SCHEMA)
                .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
                .withCompressionCodec(CompressionCodecName.UNCOMPRESSED)
                .withRowGroupRowCountLimit(2500)
                .build()) {
            for (int row = 0; row < 20_000; row++) {
                int product = random.nextInt(PRODUCTS.size());
                writer.write(new SimpleGroupFactory(SCHEMA)
                        .newGroup()
                        .append("day", (int) LocalDate.of(2025, 1, 1).toEpochDay() + row * 730 / 20_000)
                        .append("city", CITIES.get(random.nextInt(1 + random.nextInt(CITIES.size()))))
                        .append("product", PRODUCTS.get(product))
                        .append("price", 1995 + 500 * random.nextInt(12 + product % 2)));
            }
        }
    }
}
