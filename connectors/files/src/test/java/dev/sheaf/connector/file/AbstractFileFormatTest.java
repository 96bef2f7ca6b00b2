package dev.sheaf.connector.file;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.connector.Table;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.local.LocalFileSystem;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Source;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Reads and writes files in a temporary directory without an engine. Batches are small, so that scans return several. */
public abstract class AbstractFileFormatTest {
    private static final int BATCH_ROW_COUNT = 64;

    @TempDir
    protected Path directory;

    protected final FileSystem fileSystem = new LocalFileSystem(FileSystems.getDefault());
    protected final ExecutionContext context = new ExecutionContext(BATCH_ROW_COUNT);
    private final MemoryPool pool = new MemoryPool();
    protected final Allocator allocator = pool.createAllocator("test");

    @AfterEach
    void releaseMemory() {
        allocator.close();
        pool.close();
    }

    /** A type in an option is the name of a {@link Type.Primitive}. */
    protected static FormatOptions createOptions(Map<String, Object> values) {
        return new FormatOptions(values, Type.Primitive::valueOf);
    }

    protected Path writeText(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        return Files.writeString(directory.resolve(name), text);
    }

    protected LocatedInputFile toInputFile(Path path) {
        return fileSystem.newInputFile(fileSystem.parseLocation(path.toString()));
    }

    /** Writes each of {@code chunks}, a list of rows, as one chunk of a file. */
    protected Path writeFile(FileFormat format, String name, List<Field> fields, List<List<List<Object>>> chunks)
            throws IOException {
        Path path = directory.resolve(name);
        Files.createDirectories(path.getParent());
        try (PositionOutputStream output = new PositionOutputStream(Channels.newChannel(Files.newOutputStream(path)))) {
            writeChunks(format.createWriter(fields, List.of(), name, createOptions(Map.of())), fields, chunks, output);
        }
        return path;
    }

    private <P> void writeChunks(
            FormatWriter<P> writer, List<Field> fields, List<List<List<Object>>> chunks, PositionOutputStream output)
            throws IOException {
        FormatWriter.FileAppender<P> appender = writer.beginFile(output, allocator);
        ArenaAllocator arena = allocator.region();
        for (List<List<Object>> rows : chunks) {
            List<Column> columns = IntStream.range(0, fields.size())
                    .<Column>mapToObj(fieldIndex -> ScalarValues.toColumn(
                            fields.get(fieldIndex).type(),
                            rows.stream().map(row -> row.get(fieldIndex)).toList(),
                            arena))
                    .toList();
            appender.append(writer.encode(List.of(new Batch(rows.size(), columns, 0)), allocator));
        }
        appender.finish();
    }

    /** Creates a row in the representation of {@link ScalarValues}, converting integers and strings. */
    protected static List<Object> createRow(Object... values) {
        return Stream.of(values)
                .map(value -> switch (value) {
                    case Integer number -> (Object) number.longValue();
                    case String text -> ByteString.fromUtf8(text);
                    case null, default -> value;
                })
                .toList();
    }

    protected FormatReader openReader(
            FileFormat format, Map<String, Object> options, boolean allowsSampling, Path... paths) {
        List<LocatedInputFile> files = Stream.of(paths).map(this::toInputFile).toList();
        return format.openReader(
                new ReadRequest(files, createOptions(options), Set.of(), allowsSampling, context, allocator));
    }

    /** Opens a table whose types are inferred from all rows. */
    protected Table openTable(FileFormat format, Map<String, Object> options, Path... paths) {
        return new FileTableBuilder(openReader(format, options, false, paths), paths.length).build("test", true);
    }

    protected static List<String> describeFields(List<Field> fields) {
        return fields.stream().map(field -> field.name() + " " + field.type()).toList();
    }

    /** Returns a scan of all columns, with the filters that {@code filterFactory} builds from their symbols. */
    protected static ScanSpec createScanSpec(Table table, Function<List<Symbol>, List<Expr>> filterFactory) {
        List<Symbol> symbols = table.getFields().stream()
                .map(field -> Symbol.create(field.name(), field.type()))
                .toList();
        return new ScanSpec(
                symbols, IntStream.range(0, symbols.size()).boxed().toList(), filterFactory.apply(symbols), symbols);
    }

    protected List<List<Object>> readRows(Table table) {
        return readRows(table, createScanSpec(table, _ -> List.of()));
    }

    protected List<List<Object>> readRows(Table table, ScanSpec spec) {
        Source source = table.scan(new ScanRequest(spec, List.of(), null, context, allocator, _ -> new LongAdder()));
        List<List<Object>> rows = new ArrayList<>();
        try (Operator batches = source.operatorFactory().get()) {
            for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
                for (int rowIndex = 0; rowIndex < batch.rowCount(); rowIndex++) {
                    List<Object> row = new ArrayList<>();
                    for (Symbol symbol : spec.output()) {
                        row.add(ScalarValues.get(symbol.type(), batch.getColumn(row.size()), rowIndex));
                    }
                    rows.add(row);
                }
            }
        }
        return rows;
    }
}
