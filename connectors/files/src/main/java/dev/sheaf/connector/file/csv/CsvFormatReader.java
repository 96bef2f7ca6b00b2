package dev.sheaf.connector.file.csv;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.ReadRequest;
import dev.sheaf.connector.file.RejectRecorder;
import dev.sheaf.connector.file.SequentialFormatReader;
import dev.sheaf.connector.file.text.ColumnTypeInferrer;
import dev.sheaf.connector.file.text.DateFormatNames;
import dev.sheaf.connector.file.text.FieldParser;
import dev.sheaf.connector.file.text.FieldSlices;
import dev.sheaf.connector.file.text.SchemaInferencePass;
import dev.sheaf.connector.file.text.TextBlock;
import dev.sheaf.connector.file.text.TextBlockReader;
import dev.sheaf.connector.file.text.TextFile;
import dev.sheaf.connector.file.text.TextSplitSource;
import dev.sheaf.connector.file.text.TypeCandidates;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Source;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CSV files as one table. Each has its own dialect, and columns are merged by case-insensitive name. */
final class CsvFormatReader implements SequentialFormatReader, RejectRecorder {
    private final FormatOptions formatOptions;
    private final CsvOptions options;
    private final List<CsvSniffer> sniffers;
    private final List<Field> fields = new ArrayList<>();
    private final List<FieldParser> fieldParsers = new ArrayList<>();

    /** For each file, the table field index of each of its columns. */
    private final List<List<Integer>> fieldIndexesByFile = new ArrayList<>();

    private final Map<Integer, Type> specifiedTypes = new HashMap<>();
    private final BitSet notNullFields = new BitSet();
    private final List<ColumnTypeInferrer> inferrers;
    private final SchemaInferencePass inferencePass;
    private final @Nullable CsvRejectLog rejectLog;

    /** The indexes of the files in which the inference pass saw a quote, or an escape. */
    private final Set<Integer> filesWithQuotes = ConcurrentHashMap.newKeySet();

    private final Set<Integer> filesWithEscapes = ConcurrentHashMap.newKeySet();

    /** @param readsAllRecords whether the inference pass must not stop after a sample */
    CsvFormatReader(ReadRequest request, boolean readsAllRecords) {
        formatOptions = request.options();
        ExecutionContext execution = request.context();
        Allocator allocator = request.allocator();
        options = CsvOptions.of(formatOptions);
        List<TextFile> files = request.files().stream()
                .map(inputFile -> options.applyDelimiter(TextFile.of(inputFile, formatOptions)))
                .toList();
        rejectLog = options.rejects() instanceof CsvOptions.RejectOptions rejects
                ? new CsvRejectLog(rejects, options.delimiter().orElse(""))
                : null;
        formatOptions.rejectUnknownOptions();
        CsvSniffer[] results = new CsvSniffer[files.size()];
        execution.forEach(results.length, f -> results[f] = CsvSniffer.of(files.get(f), options, allocator));
        sniffers = List.of(results);
        Map<String, Integer> fieldIndexesByName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (CsvSniffer sniffer : sniffers) {
            fieldIndexesByFile.add(sniffer.names().stream()
                    .map(name -> fieldIndexesByName.computeIfAbsent(
                            name, _ -> fields.add(new Field(name, Type.Primitive.VARCHAR)) ? fields.size() - 1 : -1))
                    .toList());
        }
        if (fields.isEmpty()) {
            fields.add(new Field("column0", Type.Primitive.VARCHAR));
        }
        Stream.concat(options.columns().stream(), options.types().stream())
                .forEach(field -> specifiedTypes.put(Field.indexOf(fields, field.name()), field.type()));
        if (options.positionalTypes().size() > fields.size()) {
            throw FormatOptions.createInvalidValueError(
                    "types", "a list of at most " + fields.size() + " types, one for each column");
        }
        for (int field = 0; field < options.positionalTypes().size(); field++) {
            specifiedTypes.put(field, options.positionalTypes().get(field));
        }
        if (options.notNullNames().equals(List.of("*"))) {
            notNullFields.set(0, fields.size());
        } else {
            options.notNullNames().forEach(name -> notNullFields.set(Field.indexOf(fields, name)));
        }
        if (options.allVarchar()) {
            IntStream.range(0, fields.size())
                    .forEach(field -> specifiedTypes.putIfAbsent(field, Type.Primitive.VARCHAR));
        }
        List<FieldParser> candidates = options.typeCandidates().getFieldCandidates();
        inferrers = IntStream.range(0, fields.size())
                .mapToObj(field -> new ColumnTypeInferrer(
                        specifiedTypes.get(field) == Type.Primitive.VARCHAR ? List.of() : candidates))
                .toList();
        inferencePass = SchemaInferencePass.run(
                getFileRanges(),
                !readsAllRecords && ((request.allowsSampling() && rejectLog == null) || isAllVarchar()),
                this::createRecordReader,
                this::inferBlockTypes,
                execution,
                allocator);
        chooseFieldParsers();
    }

    private boolean isAllVarchar() {
        return specifiedTypes.size() == fields.size()
                && specifiedTypes.values().stream().allMatch(Type.Primitive.VARCHAR::equals);
    }

    /** Quotes mark a field as text, which they cannot do if another type was given. */
    private boolean allowsQuotedNulls(int field) {
        return specifiedTypes.getOrDefault(field, Type.Primitive.VARCHAR) != Type.Primitive.VARCHAR;
    }

    /** Reads the file's {@code column}, which is the table's {@code field}. */
    private FieldSlices readField(
            CsvRecordReader recordReader, int column, int field, int from, int rowCount, ArenaAllocator arena) {
        FieldSlices slices =
                recordReader.getFieldReader().readField(column, from, rowCount, allowsQuotedNulls(field), arena);
        return notNullFields.get(field) ? new FieldSlices(slices.entriesAddress(), 0, _ -> true) : slices;
    }

    @Override
    public boolean recordsRejects() {
        return rejectLog != null;
    }

    @Override
    public List<Table> createRejectTables() {
        return Objects.requireNonNull(rejectLog).createTables(describeFiles());
    }

    List<CsvDescription> describeFiles() {
        String dateFormat = findFormat(Type.Primitive.DATE, "dateformat", "date_format");
        String timestampFormat = findFormat(Type.Primitive.TIMESTAMP, "timestampformat", "timestamp_format");
        return IntStream.range(0, sniffers.size())
                .mapToObj(fileIndex -> new CsvDescription(
                        fileIndex,
                        sniffers.get(fileIndex),
                        fieldIndexesByFile.get(fileIndex).stream()
                                .map(fields::get)
                                .toList(),
                        filesWithQuotes.contains(fileIndex)
                                || sniffers.get(fileIndex).hasQuoteBeforeData(),
                        filesWithEscapes.contains(fileIndex),
                        dateFormat,
                        timestampFormat,
                        formatOptions))
                .toList();
    }

    /** Returns the specified format, or else the one that all columns of {@code type} have. */
    private @Nullable String findFormat(Type type, String... optionNames) {
        List<Optional<String>> formats = IntStream.range(0, fields.size())
                .filter(field -> fields.get(field).type().equals(type))
                .mapToObj(field ->
                        Optional.ofNullable(DateFormatNames.findFormat(fieldParsers.get(field), inferrers.get(field))))
                .distinct()
                .toList();
        return formatOptions
                .getString(optionNames)
                .or(() -> formats.size() == 1 ? formats.getFirst() : Optional.empty())
                .orElse(null);
    }

    private List<TextSplitSource.TextFileRange> getFileRanges() {
        return sniffers.stream().map(CsvSniffer::dataRange).toList();
    }

    private CsvRecordReader createRecordReader(int fileIndex, Allocator allocator) {
        return new CsvRecordReader(
                sniffers.get(fileIndex).dialect(),
                Math.max(fieldIndexesByFile.get(fileIndex).size(), 1),
                options,
                allocator);
    }

    private int inferBlockTypes(int fileIndex, CsvRecordReader recordReader, TextBlock block, ArenaAllocator scratch) {
        int recordCount = recordReader.indexRecords(block);
        if (recordReader.getTokenizer().hasQuotes()) {
            filesWithQuotes.add(fileIndex);
        }
        if (recordReader.getTokenizer().getEscapesAddress() != 0) {
            filesWithEscapes.add(fileIndex);
        }
        for (int column = 0; column < fieldIndexesByFile.get(fileIndex).size(); column++) {
            int field = fieldIndexesByFile.get(fileIndex).get(column);
            ColumnTypeInferrer inferrer = inferrers.get(field);
            for (int from = 0;
                    from < recordCount
                            && !(inferrer.hasValue() && inferrer.getCandidates().isEmpty());
                    from += Batch.DEFAULT_ROW_COUNT) {
                scratch.reset();
                int rowCount = Math.min(Batch.DEFAULT_ROW_COUNT, recordCount - from);
                inferrer.add(readField(recordReader, column, field, from, rowCount, scratch), rowCount, scratch);
            }
        }
        return recordCount;
    }

    private void chooseFieldParsers() {
        boolean hasDecimalCommas = inferrers.stream().anyMatch(TypeCandidates::requiresDecimalComma);
        boolean hasSemicolonDelimiter =
                sniffers.stream().anyMatch(sniffer -> sniffer.dialect().delimiter() == ';');
        boolean allCommaDelimited =
                sniffers.stream().allMatch(sniffer -> sniffer.dialect().delimiter() == ',');
        for (int f = 0; f < fields.size(); f++) {
            String name = fields.get(f).name();
            ColumnTypeInferrer inferrer = inferrers.get(f);
            // A semicolon delimiter implies that a comma is a decimal separator, but not that a point is a thousands
            // separator.
            TypeCandidates.SeparatorHint hint = allCommaDelimited
                    ? hasDecimalCommas
                                    && !TypeCandidates.acceptsDecimalPoint(inferrer)
                                    && !TypeCandidates.requiresDecimalComma(inferrer)
                            ? TypeCandidates.SeparatorHint.NONE
                            : TypeCandidates.SeparatorHint.POINT
                    : hasDecimalCommas || (hasSemicolonDelimiter && !TypeCandidates.acceptsDecimalPoint(inferrer))
                            ? TypeCandidates.SeparatorHint.COMMA
                            : TypeCandidates.SeparatorHint.NONE;
            try {
                fieldParsers.add(
                        specifiedTypes.get(f) instanceof Type type
                                ? options.typeCandidates().createParser(type, name, inferrer, isSchemaSampled(), hint)
                                : options.typeCandidates().chooseParser(name, inferrer, isSchemaSampled(), hint));
            } catch (SheafException e) {
                throw new SheafException(
                        e.code(),
                        "cannot read \""
                                + sniffers.getFirst()
                                        .dataRange()
                                        .file()
                                        .inputFile()
                                        .getName() + "\": " + e.getMessage(),
                        e);
            }
            fields.set(f, new Field(name, fieldParsers.getLast().type()));
        }
    }

    @Override
    public List<Field> getFields() {
        return fields;
    }

    @Override
    public long estimateRowCount(int[] fileIndexes) {
        return inferencePass.estimateRowCount(fileIndexes);
    }

    @Override
    public boolean isSchemaSampled() {
        return !inferencePass.isComplete() && !isAllVarchar();
    }

    @Override
    public Source scan(
            int[] fileIndexes,
            int[] projectedFields,
            ExecutionContext execution,
            Allocator allocator,
            LongAdder bytesRead) {
        TextSplitSource splitSource =
                new TextSplitSource(getFileRanges(), fileIndexes, TextSplitSource.CHUNK_BYTES, false);
        return new Source(
                splitSource.getMorselCount(),
                () -> new CsvScanOperator(
                        new TextBlockReader<>(splitSource, this::createRecordReader, allocator),
                        projectedFields,
                        execution,
                        allocator.region(),
                        bytesRead));
    }

    private final class CsvScanOperator implements Operator {
        private final TextBlockReader<CsvRecordReader> reader;
        private final int[] projectedFields;
        private final ExecutionContext execution;
        private final ArenaAllocator arena;
        private final LongAdder bytesRead;
        private int[] columns = {};
        private int fileIndex = -1;
        private int position;
        private int recordCount;

        CsvScanOperator(
                TextBlockReader<CsvRecordReader> reader,
                int[] projectedFields,
                ExecutionContext execution,
                ArenaAllocator arena,
                LongAdder bytesRead) {
            this.reader = reader;
            this.projectedFields = projectedFields;
            this.execution = execution;
            this.arena = arena;
            this.bytesRead = bytesRead;
        }

        @Override
        public @Nullable Batch next() {
            while (position < recordCount || nextBlock()) {
                execution.checkCancelled();
                int rowCount = Math.min(recordCount - position, execution.getBatchRowCount());
                Batch batch = rowCount == 0 ? null : readBatch(reader.getSplitter(), position, rowCount);
                position += rowCount;
                if (batch != null && batch.rowCount() > 0) {
                    return batch;
                }
            }
            return null;
        }

        private boolean nextBlock() {
            TextBlock block = reader.next();
            if (block == null) {
                return false;
            }
            if (reader.getFileIndex() != fileIndex) {
                fileIndex = reader.getFileIndex();
                columns = IntStream.of(projectedFields)
                        .map(fieldIndexesByFile.get(fileIndex)::indexOf)
                        .toArray();
                if (rejectLog != null) {
                    reader.getSplitter().setRejects(rejectLog.beginFile(fileIndex));
                }
            }
            bytesRead.add(block.to() - block.from());
            recordCount = reader.getSplitter().indexRecords(block);
            position = 0;
            return true;
        }

        private Batch readBatch(CsvRecordReader recordReader, int from, int rowCount) {
            arena.reset();
            long retainedBitmapAddress = options.ignoresErrors() ? Bitmaps.allocateFilled(rowCount, true, arena) : 0;
            List<Column> values = new ArrayList<>();
            for (int column : columns) {
                int field = projectedFields[values.size()];
                FieldParser fieldParser = fieldParsers.get(field);
                if (column < 0) {
                    values.add(ScalarValues.toConstantColumn(fieldParser.type(), null, arena));
                    continue;
                }
                FieldSlices slices = readField(recordReader, column, field, from, rowCount, arena);
                values.add(fieldParser.parseColumn(slices, rowCount, arena, row -> {
                    if (retainedBitmapAddress == 0 || isSchemaSampled()) {
                        throw FieldParser.createConversionError(
                                recordReader.getBlock(),
                                recordReader.getFieldStart(from + row, column),
                                fields.get(field).name(),
                                FieldSlices.getString(slices.entriesAddress(), row),
                                fieldParser.type().toString(),
                                isSchemaSampled());
                    }
                    if (rejectLog != null) {
                        recordReader.rejectField(
                                from + row,
                                column,
                                "CAST",
                                "cannot convert '" + FieldSlices.getString(slices.entriesAddress(), row) + "' to "
                                        + fieldParser.type());
                    }
                    Bitmaps.clear(retainedBitmapAddress, row);
                    return true;
                }));
            }
            Batch batch = SequentialFormatReader.createBatch(values, rowCount, fileIndex, reader.getOrdinal(), arena);
            long selectionAddress = retainedBitmapAddress == 0 ? 0 : SelectionVectors.allocate(rowCount, arena);
            return retainedBitmapAddress == 0
                    ? batch
                    : batch.select(
                            selectionAddress,
                            SelectionVectors.fromBitmap(retainedBitmapAddress, rowCount, selectionAddress),
                            arena);
        }

        @Override
        public void close() {
            reader.close();
        }
    }
}
