package example;

import dev.sheaf.Sheaf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Reads a Delta table, writes its rows to an Arrow file, and reads that file as Arrow batches. */
public final class FormatConversion {
    private static final String DELTA_COMMIT = """
            {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
            {"metaData":{"id":"example","format":{"provider":"parquet","options":{}},"partitionColumns":[],"configuration":{},\
            "schemaString":"{\\"type\\":\\"struct\\",\\"fields\\":[{\\"name\\":\\"id\\",\\"type\\":\\"long\\",\\"nullable\\":true,\\"metadata\\":{}}]}"}}
            {"add":{"path":"part-0.parquet","partitionValues":{},"size":%s,"modificationTime":0,"dataChange":true}}
            """;

    private FormatConversion() {}

    public static void main(String[] arguments) throws IOException {
        Path outputDirectory = Files.createTempDirectory(Path.of("target"), "conversion");
        Path table = Files.createDirectory(outputDirectory.resolve("table"));
        String arrowFile = outputDirectory.resolve("ids.arrow").toString();
        try (Sheaf sheaf = Sheaf.open()) {
            createDeltaTable(sheaf, table);
            sheaf.scan(table.toString()).write(arrowFile, "FORMAT arrow");
            try (BufferAllocator allocator = Sheaf.newArrowAllocator();
                    ArrowReader reader = sheaf.query(
                                    "SELECT max(id) AS max_id FROM read_arrow(?) WHERE repeat(id::VARCHAR, 40) LIKE '%99999%'",
                                    arrowFile)
                            .toArrow(allocator)) {
                while (reader.loadNextBatch()) {
                    System.out.print(reader.getVectorSchemaRoot().contentToTSVString());
                }
            }
        }
    }

    /** Sheaf only reads Delta tables, so this writes the log of a table with one data file. */
    private static void createDeltaTable(Sheaf sheaf, Path table) throws IOException {
        Path dataFile = table.resolve("part-0.parquet");
        sheaf.execute("COPY (FROM range(1000) t(id)) TO '" + dataFile.toString().replace("'", "''") + "'");
        Files.writeString(
                Files.createDirectory(table.resolve("_delta_log")).resolve("00000000000000000000.json"),
                DELTA_COMMIT.formatted(Files.size(dataFile)));
    }
}
