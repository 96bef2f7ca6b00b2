package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.engine.session.Engine;
import dev.sheaf.engine.session.Session;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.parquet.compression.Codecs;
import dev.sheaf.parquet.encoding.ByteCursor;
import dev.sheaf.parquet.encoding.Decoders;
import dev.sheaf.parquet.encoding.LevelDecoder;
import dev.sheaf.parquet.encoding.RleBitPackedDecoder;
import dev.sheaf.parquet.encoding.ValueDecoder;
import dev.sheaf.sql.parser.Parser;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Targets for Jazzer, which runs each for {@code fuzz.seconds}. They may throw only Sheaf's own exception types. */
public class FuzzTest {
    /** Parses a script, and plans it if it is a query. */
    public static final class SqlFuzzTarget {
        private static final Session SESSION =
                new Engine(Map.of("enable_external_access", "false", "memory_limit", "64MB")).connect();

        static {
            for (String name : List.of("t", "u", "v", "e")) {
                SESSION.execute(
                                "CREATE TABLE " + name
                                        + " (id INT, a INT, b SMALLINT, big BIGINT, m DECIMAL(9,2), x DOUBLE, s VARCHAR, w VARCHAR, d DATE, f BOOLEAN)")
                        .close();
            }
        }

        private SqlFuzzTarget() {}

        public static void fuzzerTestOneInput(byte[] input) {
            String script = new String(input, StandardCharsets.UTF_8);
            try {
                if (Parser.parse(script).entries().size() == 1) {
                    SESSION.execute("EXPLAIN " + script).close();
                }
            } catch (SheafException error) {
                assertThat(error.getMessage()).isNotBlank();
            }
        }
    }

    /** The first four bytes select a decoder and a value count, and the remaining bytes are the page. */
    public static final class PageFuzzTarget {
        private static final List<PhysicalType> PHYSICAL_TYPES = List.of(
                PhysicalType.BIT,
                PhysicalType.I32,
                PhysicalType.I64,
                PhysicalType.F32,
                PhysicalType.F64,
                PhysicalType.STRING);

        private PageFuzzTarget() {}

        public static void fuzzerTestOneInput(byte[] input) throws IOException {
            if (input.length < 5) {
                return;
            }
            int valueCount = (input[2] & 0xFF) << (input[3] & 3);
            int size = input.length - 4;
            try (Allocator allocator = MemoryPool.createScratchAllocator()) {
                long bytesAddress = allocator.allocate(size).getAddress();
                Memory.copyFromArray(input, 4, bytesAddress, size);
                ByteCursor page = new ByteCursor(bytesAddress, size);
                PhysicalType physicalType = PHYSICAL_TYPES.get(Math.floorMod(input[1], PHYSICAL_TYPES.size()));
                Encoding encoding = Encoding.values()[Math.floorMod(input[0] >> 2, Encoding.values().length)];
                switch (input[0] & 3) {
                    case 0 -> {
                        int uncompressedSize = (int) new ByteCursor(bytesAddress, size).readVarint() & 0xFFFF;
                        Codecs.decompress(
                                CompressionCodec.SNAPPY,
                                bytesAddress,
                                size,
                                allocator.allocate(uncompressedSize).getAddress(),
                                uncompressedSize,
                                true);
                    }
                    case 1 -> exerciseDecoder(new RleBitPackedDecoder(input[1] & 63, page), valueCount, allocator);
                    case 2 -> LevelDecoder.decode(Encoding.RLE, input[1] & 7, page, valueCount, allocator.region());
                    default ->
                        exerciseDecoder(
                                Decoders.createDecoder(
                                        encoding.getValue(),
                                        physicalType,
                                        physicalType == PhysicalType.STRING
                                                ? input[3] >> 2 & 15
                                                : physicalType.getWidth(),
                                        page,
                                        valueCount,
                                        null,
                                        allocator.region()),
                                valueCount,
                                allocator);
                }
            } catch (CorruptFileException | SheafException error) {
                assertThat(error.getMessage()).isNotBlank();
            }
        }

        private static void exerciseDecoder(ValueDecoder decoder, int valueCount, Allocator allocator) {
            ArenaAllocator arena = allocator.region();
            int quarter = valueCount / 4;
            Columns.copy(decoder.read(quarter, arena), quarter, arena);
            decoder.skip(quarter);
            decoder.select(quarter, SelectionVectors.createSequence(0, quarter / 9, arena), quarter / 9, arena);
            Columns.copy(decoder.read(valueCount - 3 * quarter, arena), valueCount - 3 * quarter, arena);
        }
    }

    @Test
    void randomPagesAreDecodedOrRejected() throws IOException {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            byte[] input = new byte[random.nextInt(200)];
            random.nextBytes(input);
            PageFuzzTarget.fuzzerTestOneInput(input);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {SqlFuzzTarget.class, PageFuzzTarget.class})
    @EnabledIfSystemProperty(named = "fuzz.seconds", matches = "\\d+")
    void jazzerReportsNoFindings(Class<?> target, @TempDir Path corpus) throws IOException, InterruptedException {
        for (String name : target == SqlFuzzTarget.class ? SqlFilesTest.listFileNames() : List.<String>of()) {
            for (String line : Files.readAllLines(Path.of("src/test/resources/sql", name))) {
                if (line.matches("[A-Z(].*")) {
                    Files.writeString(corpus.resolve(Integer.toHexString(line.hashCode())), line);
                }
            }
        }
        Path log = Files.createDirectories(Path.of("target")).resolve("fuzz-" + target.getSimpleName() + ".log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-modules=jdk.incubator.vector",
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:+EnableDynamicAgentLoading",
                        "-Dsheaf.checkMemory=true",
                        "-Dsheaf.simd=128",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + target.getName(),
                        "--instrumentation_includes=dev.sheaf.**",
                        "--instrumentation_excludes=dev.sheaf.columnar.memory.**",
                        "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.RegexInjection",
                        "--reproducer_path=target",
                        "--keep_going=40",
                        "-artifact_prefix=target/",
                        "-max_len=1000",
                        "-timeout=60",
                        "-rss_limit_mb=0",
                        "-max_total_time=" + Integer.getInteger("fuzz.seconds"),
                        corpus.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        assertThat(jazzer.waitFor()).as("see %s", log.toAbsolutePath()).isZero();
        assertThat(Files.readString(log, StandardCharsets.ISO_8859_1))
                .as("see %s", log.toAbsolutePath())
                .doesNotContain("== Java Exception")
                .contains("Done ");
    }
}
