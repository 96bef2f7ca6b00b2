package dev.sheaf.engine;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** A random schema and rows, written by parquet-java with random settings. It records the expected text of each row. */
final class RandomParquetFile {
    /** Generates values of a primitive type from an ordinal in 0 to 9,999. Values increase with the ordinal. */
    record PrimitiveGenerator(
            String physicalType,
            String annotation,
            Type getType,
            IntFunction<Object> physicalValue,
            IntFunction<Object> value) {
        String formatLiteral(int ordinal) {
            return "'" + ValueFormatter.format(getType, value.apply(ordinal)) + "'::" + getType;
        }
    }

    private static final List<PrimitiveGenerator> GENERATORS = List.of(
            new PrimitiveGenerator("boolean", "", Type.Primitive.BOOLEAN, n -> n > 5000, n -> n > 5000),
            new PrimitiveGenerator("int32", "", Type.Primitive.INTEGER, n -> n * 3 - 9000, n -> n * 3L - 9000),
            new PrimitiveGenerator(
                    "int32", "(INTEGER(8,true))", Type.Primitive.TINYINT, n -> n / 40 - 125, n -> n / 40 - 125L),
            new PrimitiveGenerator(
                    "int32", "(INTEGER(32,false))", Type.Primitive.UINTEGER, n -> n * 429_000, n -> n * 429_000L),
            new PrimitiveGenerator("int64", "", Type.Primitive.BIGINT, n -> (n - 5000L) << 50, n -> (n - 5000L) << 50),
            new PrimitiveGenerator(
                    "int64",
                    "(INTEGER(64,false))",
                    Type.Primitive.UBIGINT,
                    n -> (long) n << 50,
                    n -> BigInteger.valueOf(n).shiftLeft(50)),
            new PrimitiveGenerator("int32", "(DATE)", Type.Primitive.DATE, n -> n - 3000, n -> n - 3000L),
            new PrimitiveGenerator(
                    "int64",
                    "(TIMESTAMP(MILLIS,false))",
                    Type.Primitive.TIMESTAMP,
                    n -> (n - 3000L) * 7_000_001,
                    n -> (n - 3000L) * 7_000_001_000L),
            new PrimitiveGenerator(
                    "int32", "(DECIMAL(8,2))", new Type.Decimal(8, 2), n -> n * 7 - 900, n -> n * 7L - 900),
            new PrimitiveGenerator(
                    "fixed_len_byte_array(3)",
                    "(DECIMAL(6,1))",
                    new Type.Decimal(6, 1),
                    n -> encodeBigEndian(n * 50L - 70_000, 3),
                    n -> n * 50L - 70_000),
            new PrimitiveGenerator(
                    "fixed_len_byte_array(11)",
                    "(DECIMAL(25,3))",
                    new Type.Decimal(25, 3),
                    n -> encodeBigEndian((n - 700L) << 40, 11),
                    n -> BigInteger.valueOf((n - 700L) << 40)),
            new PrimitiveGenerator(
                    "float",
                    "",
                    Type.Primitive.FLOAT,
                    n -> (float) generateDouble(n),
                    RandomParquetFile::generateDouble),
            new PrimitiveGenerator(
                    "double",
                    "",
                    Type.Primitive.DOUBLE,
                    RandomParquetFile::generateDouble,
                    RandomParquetFile::generateDouble),
            new PrimitiveGenerator(
                    "binary",
                    "(STRING)",
                    Type.Primitive.VARCHAR,
                    n -> Binary.fromString(generateString(n)),
                    n -> ByteString.fromUtf8(generateString(n))));

    /** A field: a primitive, or a struct, list or map of other fields. */
    record GeneratedField(
            String name,
            boolean optional,
            String category,
            PrimitiveGenerator generator,
            List<GeneratedField> children,
            int distribution,
            double nullFraction) {
        String formatDeclaration() {
            String repetition = optional ? "optional " : "required ";
            String childDeclarations =
                    children.stream().map(GeneratedField::formatDeclaration).collect(Collectors.joining());
            return switch (category) {
                case "struct" -> repetition + "group " + name + " {" + childDeclarations + "}";
                case "list" ->
                    repetition + "group " + name + " (LIST) { repeated group list {" + childDeclarations + "}}";
                case "map" ->
                    repetition + "group " + name + " (MAP) { repeated group key_value {" + childDeclarations + "}}";
                default -> repetition + generator.physicalType + " " + name + " " + generator.annotation + ";";
            };
        }

        Type getType() {
            return switch (category) {
                case "struct" ->
                    new Type.Struct(children.stream()
                            .map(child -> new Field(child.name, child.getType()))
                            .toList());
                case "list" -> new Type.ListType(children.getFirst().getType());
                case "map" ->
                    new Type.MapType(children.get(0).getType(), children.get(1).getType());
                default -> generator.getType;
            };
        }
    }

    final List<GeneratedField> columns = new ArrayList<>();
    /** Each row's number, and its values as text. */
    final List<String> expectedRows = new ArrayList<>();

    private final Random random;
    private final int rowCount;

    RandomParquetFile(Path file, Random random) throws IOException {
        this.random = random;
        rowCount = 1 + random.nextInt(6000);
        IntStream.range(0, 4).forEach(c -> columns.add(generateNode("c" + c, c < 2 ? 0 : 3)));
        MessageType schema = MessageTypeParser.parseMessageType(columns.stream()
                .map(GeneratedField::formatDeclaration)
                .collect(Collectors.joining("", "message m { required int32 id;", "}")));
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(schema)
                .withCompressionCodec(
                        CompressionCodecName.valueOf(chooseRandom("UNCOMPRESSED", "SNAPPY", "ZSTD", "GZIP", "LZ4_RAW")))
                .withWriterVersion(chooseRandom(ParquetProperties.WriterVersion.values()))
                .withDictionaryEncoding(random.nextInt(3) > 0)
                .withDictionaryPageSize(1 << random.nextInt(8, 20))
                .withByteStreamSplitEncoding(random.nextBoolean())
                .withPageRowCountLimit(1 << random.nextInt(5, 13))
                .withRowGroupRowCountLimit(1 << random.nextInt(9, 14))
                .withBloomFilterEnabled(random.nextBoolean())
                .withMaxBloomFilterBytes(8192)
                .withStatisticsEnabled(random.nextInt(8) > 0)
                .withStatisticsTruncateLength(chooseRandom(3, 64))
                .withColumnIndexTruncateLength(chooseRandom(2, 64))
                .withPageWriteChecksumEnabled(random.nextBoolean())
                .build()) {
            for (int id = 0; id < rowCount; id++) {
                Group row = new SimpleGroupFactory(schema).newGroup().append("id", id);
                StringBuilder text = new StringBuilder(Integer.toString(id));
                for (GeneratedField column : columns) {
                    text.append('|').append(ValueFormatter.format(column.getType(), generateValue(row, column, id)));
                }
                expectedRows.add(text.toString());
                writer.write(row);
            }
        }
    }

    private static Binary encodeBigEndian(long value, int width) {
        return Binary.fromConstantByteArray(
                ByteBuffer.allocate(16).putLong(value >> 63).putLong(value).array(), 16 - width, width);
    }

    private static double generateDouble(int ordinal) {
        return ordinal >= 9990 ? Double.NaN : ordinal == 5000 ? -0.0 : (ordinal - 5001) / 4.0;
    }

    private static String generateString(int ordinal) {
        return List.of("", "a", "ab", "é", "𝄞").get(ordinal / 2000) + ordinal + "x".repeat(ordinal % 17);
    }

    @SafeVarargs
    private <T> T chooseRandom(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private GeneratedField generateNode(String name, int depth) {
        String category = depth == 0 ? "leaf" : chooseRandom("struct", "struct", "list", "map", "leaf");
        List<GeneratedField> children = switch (category) {
            case "struct" -> List.of(generateNode("a", depth - 1), generateNode("b", 0));
            case "list" -> List.of(generateNode("element", depth - 1));
            case "map" ->
                List.of(
                        new GeneratedField("key", false, "leaf", GENERATORS.get(1), List.of(), 0, 0),
                        generateNode("value", depth - 1));
            default -> List.of();
        };
        return new GeneratedField(
                name,
                random.nextInt(4) > 0,
                category,
                GENERATORS.get(random.nextInt(GENERATORS.size())),
                children,
                random.nextInt(4),
                chooseRandom(0.0, 0.02, 0.5, 2.0));
    }

    /** Adds the node's value to a group, and returns it. Some columns are null in long runs, and some nearly sorted. */
    private Object generateValue(Group parent, GeneratedField node, int id) {
        if (node.optional && (node.nullFraction > 1 ? id / 300 % 3 == 0 : random.nextDouble() < node.nullFraction)) {
            return null;
        }
        if (node.category.equals("leaf")) {
            int sorted = id * 9950 / rowCount;
            int ordinal = List.of(
                            random.nextInt(10_000),
                            random.nextInt(12) * 908,
                            sorted + random.nextInt(50),
                            sorted / 500 * 500)
                    .get(node.distribution);
            switch (node.generator.physicalValue.apply(ordinal)) {
                case Boolean value -> parent.add(node.name, value);
                case Integer value -> parent.add(node.name, value);
                case Long value -> parent.add(node.name, value);
                case Float value -> parent.add(node.name, value);
                case Double value -> parent.add(node.name, value);
                case Object value -> parent.add(node.name, (Binary) value);
            }
            return node.generator.value.apply(ordinal);
        }
        Group group = parent.addGroup(node.name);
        if (node.category.equals("struct")) {
            return node.children.stream()
                    .map(child -> generateValue(group, child, id))
                    .toList();
        }
        List<Object> elements = new ArrayList<>();
        for (int remainingCount = random.nextInt(random.nextInt(50) == 0 ? 12 : 4);
                remainingCount > 0;
                remainingCount--) {
            Group entry = group.addGroup(0);
            List<Object> parts = node.children.stream()
                    .map(child -> generateValue(entry, child, id))
                    .toList();
            elements.add(node.category.equals("map") ? parts : parts.getFirst());
        }
        return elements;
    }
}
