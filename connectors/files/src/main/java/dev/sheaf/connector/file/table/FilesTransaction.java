package dev.sheaf.connector.file.table;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.CopyRequest;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.SystemTable;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableFunction;
import dev.sheaf.connector.TableWriter;
import dev.sheaf.connector.Transaction;
import dev.sheaf.connector.file.FileFormat;
import dev.sheaf.connector.file.FileFormats;
import dev.sheaf.connector.file.FileTable;
import dev.sheaf.connector.file.FileTableBuilder;
import dev.sheaf.connector.file.FileVersionTag;
import dev.sheaf.connector.file.FormatReader;
import dev.sheaf.connector.file.PartitionColumn;
import dev.sheaf.connector.file.ReadRequest;
import dev.sheaf.connector.file.directory.DirectoryReadSet;
import dev.sheaf.connector.file.writer.CommitContext;
import dev.sheaf.connector.file.writer.FileTableWriter;
import dev.sheaf.connector.file.writer.StandardOutputCommitter;
import dev.sheaf.filesystem.InputFile;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.UrlLocation;
import dev.sheaf.filesystem.remote.ParallelRequests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The directories that one statement has listed, and the column types that it has inferred from samples. */
final class FilesTransaction implements Transaction {
    private final FileFormats formats;
    private final StandardInput standardInput;
    private final TypeInferenceTracker typeInference;
    private final ConnectorContext context;
    private final DirectoryReadSet readSet = new DirectoryReadSet();

    /** The files of each URL that was expanded for the format of its extension. */
    private final Map<String, List<LocatedInputFile>> filesByUrl = new ConcurrentHashMap<>();

    /** Thrown when the URL is opened, which adds its position in the statement. Another connector may read it instead. */
    private final Map<String, SheafException> prefetchFailuresByUrl = new ConcurrentHashMap<>();

    FilesTransaction(
            FileFormats formats,
            StandardInput standardInput,
            TypeInferenceTracker typeInference,
            ConnectorContext context) {
        this.formats = formats;
        this.standardInput = standardInput;
        this.typeInference = typeInference;
        this.context = context;
    }

    @Override
    public @Nullable TableFunction findTableFunction(String name) {
        if (name.equals("glob") || name.equals("read_text") || name.equals("read_blob")) {
            return (patterns, options) -> {
                options.rejectUnknownOptions();
                return FileContentTable.create(name, findFiles(name, patterns, null));
            };
        }
        for (FileFormat format : formats.all()) {
            if (format.getFunctionNames().contains(name)) {
                return (allPatterns, options) -> {
                    List<String> patterns = options.getBoolean("allow_empty").orElse(false)
                            ? allPatterns.stream()
                                    .filter(pattern -> !findFiles(name, List.of(pattern), null)
                                            .isEmpty())
                                    .toList()
                            : allPatterns;
                    return patterns.isEmpty() && !allPatterns.isEmpty()
                            ? new SystemTable<>(name, List.of()).addBooleanColumn("empty", _ -> false)
                            : openTable(
                                    format.getVariant(name),
                                    findHintedFiles(name, patterns, format, options),
                                    patterns,
                                    options);
                };
            }
            Function<ReadRequest, Table> metadataFunction = format.findMetadataFunction(name);
            if (metadataFunction != null) {
                return (patterns, options) -> {
                    var _ = PathOptions.parse(options);
                    return metadataFunction.apply(createRequest(findFiles(name, patterns, format), options, Set.of()));
                };
            }
        }
        return null;
    }

    @Override
    public String findPathFunction(String path) {
        return formats.getForPath(redact(path)).getFunctionNames().getFirst();
    }

    @Override
    public String findCopyFunction(String path, FormatOptions options) {
        return formats.getForCopy(options, redact(path)).getFunctionNames().getFirst();
    }

    private static String redact(String path) {
        return path.contains("://") ? UrlLocation.redact(path) : path;
    }

    private List<LocatedInputFile> findFiles(String function, List<String> patterns, @Nullable FileFormat format) {
        if (patterns.isEmpty()) {
            throw SheafException.semantic(function + " takes a path, or a list of paths");
        }
        if (patterns.equals(List.of(StandardInput.PATH))) {
            return List.of(standardInput.getFile(context));
        }
        String pattern = patterns.getFirst();
        boolean isShared = patterns.size() == 1 && format != null && format.equals(findFormatOfUrl(pattern));
        if (isShared && prefetchFailuresByUrl.get(pattern) instanceof SheafException failure) {
            throw failure;
        }
        if (isShared && filesByUrl.get(pattern) instanceof List<LocatedInputFile> files) {
            return files;
        }
        List<LocatedInputFile> files = new GlobExpander(
                        context.fileSystem(), readSet, context.executionContext()::checkCancelled)
                .expand(patterns, format, formats);
        if (isShared) {
            filesByUrl.put(pattern, files);
        }
        return files;
    }

    /** Returns null for a local path, and for one without a known extension, which may be another connector's table. */
    private @Nullable FileFormat findFormatOfUrl(String pattern) {
        return GlobExpander.isRemote(pattern) ? formats.findByFileName(redact(pattern)) : null;
    }

    @Override
    public void prefetchUrls(List<String> urls) {
        try {
            ParallelRequests.forEach(urls.size(), index -> prefetchUrl(urls.get(index)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void prefetchUrl(String url) {
        try {
            if (findFormatOfUrl(url) instanceof FileFormat format) {
                var _ = findFiles(format.getName(), List.of(url), format);
            }
        } catch (SheafException e) {
            prefetchFailuresByUrl.put(url, e);
        }
    }

    /** The binder gives the equalities of the WHERE clause as {@code partition_hints}. */
    private List<LocatedInputFile> findHintedFiles(
            String function, List<String> patterns, FileFormat format, FormatOptions options) {
        if (options.asMap().containsKey("partition_hints")) {
            Map<String, String> hints = options.getMap("partition_hints");
            if (patterns.size() == 1
                    && PathOptions.parse(options).usesHivePartitioning()
                    && !options.asMap().containsKey("hive_types")) {
                List<LocatedInputFile> files = new RemoteGlobExpander(
                                context.fileSystem(), readSet, context.executionContext()::checkCancelled)
                        .expandPartition(patterns.getFirst(), hints, format, formats);
                if (!files.isEmpty()) {
                    return files;
                }
            }
        }
        return findFiles(function, patterns, format);
    }

    private ReadRequest createRequest(
            List<LocatedInputFile> files, FormatOptions options, Set<String> overriddenNames) {
        return new ReadRequest(
                files,
                options,
                overriddenNames,
                context.speculationEnabled(),
                context.executionContext(),
                context.allocator());
    }

    private FileTable openTable(
            FileFormat format, List<LocatedInputFile> files, List<String> patterns, FormatOptions options) {
        PathOptions pathOptions = PathOptions.parse(options);
        List<PartitionColumn> partitionColumns = pathOptions.findPartitionColumns(files, options.getZone());
        Set<String> overriddenNames = new HashSet<>();
        for (PartitionColumn column : partitionColumns) {
            if (column.overridesStoredColumn()) {
                overriddenNames.add(column.field().foldedName());
            }
        }
        Supplier<@Nullable String> versionTag =
                FileVersionTag.createSupplier(format.getName() + format.getFunctionNames(), options, files);
        ReadRequest request = createRequest(files, options, overriddenNames);
        FormatReader reader = format.isText() ? typeInference.openReader(format, request) : format.openReader(request);
        List<String> names = new ArrayList<>();
        for (String pattern : patterns) {
            names.add(redact(pattern));
        }
        Function<@Nullable String, FileTable> tableFactory = filenameColumn -> {
            FileTableBuilder builder = new FileTableBuilder(reader, files.size());
            if (filenameColumn != null) {
                builder.addFilenameColumn(
                        filenameColumn, files.stream().map(InputFile::getName).toList());
            }
            partitionColumns.forEach(builder::addPartitionColumn);
            return builder.build(String.join(", ", names), context.pruningEnabled())
                    .withVersionTag(versionTag);
        };
        return tableFactory.apply(pathOptions.filenameColumn()).withVirtualColumnProvider(virtualNames -> {
            if (virtualNames.contains("file_row_number") && format.getName().equals("parquet")) {
                return openTable(format, files, patterns, options.withOption("file_row_number", "true"))
                        .withVirtualColumns(
                                virtualNames.stream().filter("filename"::equals).toList());
            }
            return tableFactory.apply(
                    pathOptions.filenameColumn() == null && virtualNames.contains("filename")
                            ? "filename"
                            : pathOptions.filenameColumn());
        });
    }

    @Override
    public TableWriter createCopyWriter(CopyRequest request) {
        Location location = GlobExpander.parseLocation(context.fileSystem(), request.path());
        if (request.path().equals(StandardOutputCommitter.PATH)) {
            typeInference.endSpeculation(context.executionContext(), context.allocator());
        }
        return new FileTableWriter(
                location,
                formats.getForCopy(request.options(), location.toString()),
                request,
                new CommitContext(context.fileSystem(), readSet, context.executionContext()::checkCancelled));
    }

    @Override
    public List<Table> getDiagnosticTables() {
        return typeInference.createRejectTables();
    }

    @Override
    public boolean isSpeculative() {
        return typeInference.hasSampledTypes();
    }

    @Override
    public void requireExactTypes(Table table, List<Integer> fieldIndexes) {
        if (table instanceof FileTable fileTable) {
            typeInference.requireExactTypes(fileTable, fieldIndexes);
        }
    }

    @Override
    public void requireExactTypes() {
        typeInference.requireExactTypes();
    }

    @Override
    public void verify() {
        typeInference.verifyTypes(context.executionContext(), context.allocator());
    }
}
