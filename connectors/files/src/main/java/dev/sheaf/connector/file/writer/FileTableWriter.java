package dev.sheaf.connector.file.writer;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.OwnedBatch;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.connector.CopyRequest;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.TableWriter;
import dev.sheaf.connector.WriteContext;
import dev.sheaf.connector.file.FileFormat;
import dev.sheaf.connector.file.FormatWriter;
import dev.sheaf.connector.file.directory.HivePaths;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes rows to a file or a partitioned directory, for {@code COPY ... TO}. */
public final class FileTableWriter implements TableWriter {
    private final Location location;
    private final List<Field> fields;
    private final int[] partitionColumns;
    private final int[] dataColumns;
    private final PartitionedDirectoryCommitter.WriteMode mode;
    private final FileFormat format;
    private final OutputLayout layout;
    private final boolean isStandardOutput;
    private final boolean writesEmptyFile;
    private final FormatWriter<?> formatWriter;
    private final CommitContext commitContext;
    private @Nullable OutputCommitter committer;
    private @Nullable ParallelFileWriter<?> fileWriter;
    private @Nullable ArenaAllocator scratch;
    private long rowCount;

    /** @param location the resolved {@link CopyRequest#path} */
    public FileTableWriter(Location location, FileFormat format, CopyRequest request, CommitContext commitContext) {
        this.location = location;
        this.format = format;
        this.commitContext = commitContext;
        fields = request.fields();
        FormatOptions options = request.options();
        List<String> partitionNames = options.getList("partition_by");
        partitionColumns = partitionNames.equals(List.of("*"))
                ? IntStream.range(0, fields.size()).toArray()
                : partitionNames.stream()
                        .mapToInt(name -> Field.indexOf(fields, name))
                        .distinct()
                        .toArray();
        IntStream.of(partitionColumns)
                .forEach(key -> fields.get(key).type().layout().requireNonNested("partitioning by"));
        boolean writesPartitionColumns =
                options.getBoolean("write_partition_columns").orElse(false);
        dataColumns = IntStream.range(0, fields.size())
                .filter(c ->
                        writesPartitionColumns || IntStream.of(partitionColumns).noneMatch(key -> key == c))
                .toArray();
        if (dataColumns.length == 0) {
            throw SheafException.semantic("PARTITION_BY leaves no column for the files. Set WRITE_PARTITION_COLUMNS");
        }
        List<PartitionedDirectoryCommitter.WriteMode> modes = Stream.of(
                        PartitionedDirectoryCommitter.WriteMode.values())
                .skip(1)
                .filter(candidate -> options.getBoolean(candidate.name().toLowerCase(Locale.ROOT))
                        .orElse(false))
                .toList();
        if (modes.size() > 1) {
            throw SheafException.semantic(
                    "the options " + modes.get(0) + " and " + modes.get(1) + " exclude each other");
        }
        mode = modes.isEmpty() ? PartitionedDirectoryCommitter.WriteMode.REFUSE : modes.getFirst();
        layout = OutputLayout.parse(options);
        writesEmptyFile = options.getBoolean("write_empty_file").orElse(true) && partitionColumns.length == 0;
        isStandardOutput = request.path().equals(StandardOutputCommitter.PATH);
        validateDestination();
        List<Field> dataFields = IntStream.of(dataColumns).mapToObj(fields::get).toList();
        List<CopyRequest.SortField> dataSortOrder = request.sortOrder().stream()
                .filter(key -> dataFields.contains(key.field()))
                .toList();
        formatWriter = format.createWriter(dataFields, dataSortOrder, location.toString(), options);
        options.rejectUnknownOptions();
    }

    private boolean writesDirectory() {
        return partitionColumns.length > 0 || layout.isDirectory();
    }

    private void validateDestination() {
        boolean isAppend = mode == PartitionedDirectoryCommitter.WriteMode.APPEND;
        boolean hasPattern = !layout.namePattern().equals(FileNamePattern.DEFAULT);
        if ((isAppend && !writesDirectory())
                || (mode == PartitionedDirectoryCommitter.WriteMode.OVERWRITE_PARTITIONS
                        && partitionColumns.length == 0)) {
            throw SheafException.semantic(mode + " changes a partitioned directory: it needs PARTITION_BY");
        }
        if (isAppend && hasPattern && !layout.namePattern().isUnique()) {
            throw SheafException.semantic("APPEND needs {uuid} in FILENAME_PATTERN, so that it replaces no file");
        }
        if (isStandardOutput && writesDirectory()) {
            throw SheafException.semantic(
                    "standard output is one file: it excludes PARTITION_BY, FILE_SIZE_BYTES and PER_THREAD_OUTPUT");
        }
    }

    @Override
    public String getName() {
        return location.toString();
    }

    @Override
    public List<Integer> getPartitionColumns() {
        return IntStream.of(partitionColumns).boxed().toList();
    }

    @Override
    public boolean acceptsDictionaryColumns() {
        return formatWriter.acceptsDictionaryColumns();
    }

    @Override
    public void open(WriteContext context) {
        Allocator allocator = context.allocator().child("COPY");
        runIo(() -> {
            committer = openDestination(commitContext);
            fileWriter = new ParallelFileWriter<>(
                    formatWriter, committer, layout.maxFileBytes(), context.executionContext(), allocator);
        });
        scratch = allocator.region();
    }

    @Override
    public void append(Batch batch, Function<Batch, OwnedBatch> retainer) {
        ParallelFileWriter<?> writer = Objects.requireNonNull(fileWriter);
        ArenaAllocator arena = Objects.requireNonNull(scratch);
        arena.reset();
        runIo(() -> {
            if (ParallelFileWriter.isCopied(batch)) {
                writePartitionRuns(batch, writer, arena);
            } else {
                OwnedBatch owned = retainer.apply(batch);
                writePartitionRuns(owned.batch(), writer, owned.allocator().region());
                writer.releaseAfterWrite(owned.allocator());
            }
        });
        rowCount += batch.rowCount();
    }

    @Override
    public long finish() {
        runIo(() -> Objects.requireNonNull(fileWriter).finish(writesEmptyFile));
        return rowCount;
    }

    @Override
    public void commit() {
        commitContext.fileSystem().checkAccess(location);
        runIo(Objects.requireNonNull(committer)::commit);
    }

    @Override
    public void close() {
        runIo(() -> {
            try (OutputCommitter _ = committer) {
                if (fileWriter != null) {
                    fileWriter.close();
                }
            }
        });
    }

    private interface IoAction {
        void run() throws IOException;
    }

    /** Runs {@code action}, and converts its I/O exceptions. */
    private void runIo(IoAction action) {
        try {
            action.run();
        } catch (IOException e) {
            throw FileExceptions.ofWrite(location, e);
        } catch (UncheckedIOException e) {
            throw FileExceptions.ofWrite(location, Objects.requireNonNull(e.getCause()));
        }
    }

    private OutputCommitter openDestination(CommitContext context) throws IOException {
        if (isStandardOutput) {
            return new StandardOutputCommitter();
        }
        Location target = OutputCommitter.resolveTarget(context.fileSystem(), location);
        return !writesDirectory()
                ? new SingleFileCommitter(context.fileSystem(), target)
                : OutputCommitter.openDirectory(
                        context,
                        target,
                        mode,
                        format,
                        layout.extension().orElse(formatWriter.getExtension()),
                        layout.namePattern(),
                        partitionColumns.length == 0);
    }

    private static @Nullable String formatPartitionValue(Field field, @Nullable Object value) {
        if (value instanceof ByteString text && field.type().isText()) {
            try {
                return StandardCharsets.UTF_8
                        .newDecoder()
                        .decode(ByteBuffer.wrap(text.getBytes()))
                        .toString();
            } catch (CharacterCodingException e) {
                throw SheafException.data(
                        "the partition column \"" + field.name() + "\" has a value that is not valid UTF-8: "
                                + ValueFormatter.format(Type.Primitive.BLOB, text));
            }
        }
        // Adding zero turns -0.0 into 0.0, which sorts as equal to it.
        return value == null
                ? null
                : ValueFormatter.format(field.type(), value instanceof Double number ? number + 0.0 : value);
    }

    /** Passes each run of rows with equal partition values to {@code writer}. */
    private void writePartitionRuns(Batch batch, ParallelFileWriter<?> writer, ArenaAllocator arena) {
        List<Type> keyTypes = IntStream.of(partitionColumns)
                .mapToObj(key -> fields.get(key).type())
                .toList();
        PartitionRuns.forEachRun(batch.project(partitionColumns), keyTypes, arena, (from, count, values) -> {
            List<String> partitionNames = new ArrayList<>();
            for (int key : partitionColumns) {
                Field field = fields.get(key);
                partitionNames.add(HivePaths.formatName(
                        field.name(), formatPartitionValue(field, values.get(partitionNames.size()))));
            }
            writer.add(partitionNames, batch.project(dataColumns).slice(from, count, arena));
        });
    }
}
