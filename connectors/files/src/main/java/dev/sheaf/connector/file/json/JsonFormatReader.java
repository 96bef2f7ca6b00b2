package dev.sheaf.connector.file.json;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.ReadRequest;
import dev.sheaf.connector.file.SequentialFormatReader;
import dev.sheaf.connector.file.text.SchemaInferencePass;
import dev.sheaf.connector.file.text.TextBlock;
import dev.sheaf.connector.file.text.TextBlockReader;
import dev.sheaf.connector.file.text.TextFile;
import dev.sheaf.connector.file.text.TextSplitSource;
import dev.sheaf.connector.file.text.TuningOptions;
import dev.sheaf.connector.file.text.TypeCandidates;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Source;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** JSON files as one table. Records that are all objects give a column for each key, and any others one column, {@code json}. */
final class JsonFormatReader implements SequentialFormatReader {
    private static final int PREFIX_BYTES = 64 << 10;
    private static final Pattern ARRAY_START = Pattern.compile("(?:\u00EF\u00BB\u00BF)?[ \t\r\n]*\\[");

    /** An array on one line, and another on the next. */
    private static final Pattern ARRAY_LINES = Pattern.compile("[^\n]*\\][ \t\r]*\n\\s*\\[");

    /** An unindented line that holds a whole object or array, which a pretty-printed file does not have. */
    private static final Pattern RECORD_LINE =
            Pattern.compile("(?md)^(?:\u00EF\u00BB\u00BF)?[{\\[].*[}\\]],?[ \t\r]*$");

    private final List<TextSplitSource.TextFileRange> fileRanges = new ArrayList<>();
    private final BitSet featureCollections = new BitSet();
    private final JsonSchema schema;

    /** For each column, the member indexes that lead to it from a record. */
    private final List<List<Integer>> columnPaths;

    private final List<Field> fields;
    private final SchemaInferencePass inferencePass;
    private final boolean isSampled;
    private final boolean ignoresErrors;

    /** The indexes of the files whose malformed lines are skipped. */
    private final BitSet lenientFiles = new BitSet();

    /** @param readsRawRecords whether each record is one JSON value, as in {@code read_json_objects} */
    JsonFormatReader(ReadRequest request, boolean readsRawRecords) {
        FormatOptions options = request.options();
        String format = options.getChoice(List.of("auto", "array", "newline_delimited", "nd", "unstructured"), "format")
                .orElse(options.getBoolean("array").orElse(false) ? "array" : "auto");
        ignoresErrors = options.getBoolean("ignore_errors").orElse(false);
        String records =
                options.getChoice(List.of("auto", "true", "false"), "records").orElse("auto");
        int maxDepth = readsRawRecords
                ? 0
                : options.getInteger("maximum_depth", -1, Integer.MAX_VALUE)
                        .filter(depth -> depth >= 0)
                        .orElse(Integer.MAX_VALUE);
        TuningOptions.acceptTextReaderOptions(options, "maximum_object_size", "maximum_sample_files");
        List<Field> columns = readsRawRecords ? List.of() : options.getColumns();
        if (records.equals("false") && columns.size() > 1) {
            throw FormatOptions.createInvalidValueError("columns", "one column, because records = false");
        }
        TypeCandidates typeCandidates = new TypeCandidates(options);
        options.getBoolean("auto_detect");
        options.getBoolean("union_by_name");
        List<TextFile> files = request.files().stream()
                .map(inputFile -> TextFile.of(inputFile, options))
                .toList();
        options.rejectUnknownOptions();
        for (TextFile file : files) {
            long featuresOffset = format.equals("auto") && !readsRawRecords && GeoJson.hasExtension(file)
                    ? GeoJson.findFeaturesOffset(file.readPrefix(PREFIX_BYTES))
                    : 0;
            featureCollections.set(fileRanges.size(), featuresOffset > 0);
            fileRanges.add(new TextSplitSource.TextFileRange(
                    file, featuresOffset > 0 ? featuresOffset : findArrayStart(file, format)));
            lenientFiles.set(
                    fileRanges.size() - 1,
                    ignoresErrors && fileRanges.getLast().start() == 0 && isLineDelimited(file, format));
        }
        JsonSchemaInferrer mergedInferrer = new JsonSchemaInferrer(typeCandidates);
        inferencePass = SchemaInferencePass.run(
                fileRanges,
                request.allowsSampling() || !columns.isEmpty() || maxDepth == 0,
                this::createCursor,
                (fileIndex, cursor, block, scratch) -> {
                    JsonSchemaInferrer blockInferrer = new JsonSchemaInferrer(typeCandidates);
                    long blockOffset = (long) fileIndex << 40 | block.offset() + block.from();
                    int rowCount = 0;
                    for (cursor.startBlock(block); cursor.nextRecord(); rowCount++) {
                        if (!cursor.isRecordMalformed()) {
                            blockInferrer.add(cursor, blockOffset, 0, scratch);
                        }
                    }
                    blockInferrer.flush(scratch);
                    synchronized (mergedInferrer) {
                        mergedInferrer.merge(blockInferrer, 0, scratch);
                    }
                    return rowCount;
                },
                request.context(),
                request.allocator());
        isSampled = !inferencePass.isComplete() && columns.isEmpty() && maxDepth > 0;
        String recordName = records.equals("false") && !columns.isEmpty()
                ? columns.getFirst().name()
                : "json";
        boolean hasFeatures = !readsRawRecords
                && !records.equals("false")
                && (!featureCollections.isEmpty()
                        || (format.equals("auto")
                                && GeoJson.hasExtension(files.getFirst())
                                && GeoJson.hasFeatureKeys(mergedInferrer)));
        List<Field> recordMembers = hasFeatures ? GeoJson.nestProperties(columns, mergedInferrer) : columns;
        JsonSchema inferredSchema;
        try {
            inferredSchema = columns.isEmpty()
                    ? maxDepth == 0
                            ? JsonSchema.RAW
                            : limitDepth(mergedInferrer.inferSchema("json", isSampled), maxDepth)
                    : records.equals("false")
                            ? mergedInferrer.createSchema(columns.getFirst().type(), recordName, false)
                            : createSchema(mergedInferrer, recordMembers, options.hasTargetColumns());
        } catch (SheafException e) {
            throw new SheafException(
                    e.code(), "cannot read \"" + request.files().getFirst().getName() + "\": " + e.getMessage(), e);
        }
        if (records.equals("true")
                && !(inferredSchema instanceof JsonSchema.StructSchema)
                && !mergedInferrer.isEmpty()) {
            throw SheafException.data("cannot read \""
                    + request.files().getFirst().getName() + "\": records = true needs every record to be an object");
        }
        if (inferredSchema instanceof JsonSchema.StructSchema members && !records.equals("false")) {
            boolean features = columns.isEmpty() && hasFeatures;
            schema = features ? GeoJson.keepGeometryAsJson(members) : members;
            columnPaths = features
                    ? GeoJson.listColumnPaths(members)
                    : !recordMembers.equals(columns)
                            ? GeoJson.findColumnPaths(columns, recordMembers)
                            : IntStream.range(0, members.keys().size())
                                    .mapToObj(List::of)
                                    .toList();
        } else {
            schema = inferredSchema;
            columnPaths = List.of(List.of());
        }
        Type recordType = schema.getType();
        fields = Field.withDistinctNames(columnPaths.stream()
                .map(path -> getField(new Field(recordName, recordType), path))
                .toList());
    }

    private static boolean isLineDelimited(TextFile file, String format) {
        return format.equals("auto")
                ? RECORD_LINE.matcher(file.readPrefix(PREFIX_BYTES)).find()
                : !format.equals("unstructured");
    }

    /** Keeps the values that are {@code depth} levels below {@code schema} as JSON. */
    private static JsonSchema limitDepth(JsonSchema schema, int depth) {
        return depth == 0
                ? JsonSchema.RAW
                : switch (schema) {
                    case JsonSchema.ScalarSchema scalar -> scalar;
                    case JsonSchema.ArraySchema array ->
                        new JsonSchema.ArraySchema(limitDepth(array.element(), depth - 1));
                    case JsonSchema.MapSchema map ->
                        new JsonSchema.MapSchema(map.key(), limitDepth(map.value(), depth - 1));
                    case JsonSchema.StructSchema struct ->
                        new JsonSchema.StructSchema(
                                struct.keys(),
                                struct.names(),
                                struct.values().stream()
                                        .map(value -> limitDepth(value, depth - 1))
                                        .toList(),
                                struct.rejectsUnknownKeys());
                };
    }

    /** @param isCopyTarget whether {@code columns} are those of the target of a {@code COPY} */
    private static JsonSchema createSchema(JsonSchemaInferrer sample, List<Field> columns, boolean isCopyTarget) {
        if (isCopyTarget && !sample.isEmpty()) {
            if (!sample.hasObjects() && columns.size() == 1) {
                return sample.createSchema(columns.getFirst().type(), "json", true);
            }
            if (columns.stream()
                    .allMatch(column -> sample.findKey(column.name()).isEmpty())) {
                throw SheafException.data("no key has the name of a target column: "
                        + columns.stream().map(Field::name).toList());
            }
        }
        return sample.createSchema(new Type.Struct(columns), "json", isCopyTarget);
    }

    private static Field getField(Field root, List<Integer> path) {
        Field field = root;
        for (int index : path) {
            field = ((Type.Struct) field.type()).fields().get(index);
        }
        return field;
    }

    /** @param memberIndexes those of the record's members that {@code records} has as children, in ascending order */
    private static Column getColumn(Column.Flat records, List<Integer> memberIndexes, List<Integer> path) {
        if (path.isEmpty()) {
            return records;
        }
        Column.Flat member = records.children().get(Collections.binarySearch(memberIndexes, path.getFirst()));
        return path.size() == 1 ? member : member.children().get(path.getLast());
    }

    /** Returns the offset after the opening bracket if the file is one array, or else 0. */
    private static long findArrayStart(TextFile file, String format) {
        String prefix = format.equals("auto") || format.equals("array") ? file.readPrefix(PREFIX_BYTES) : "";
        Matcher start = ARRAY_START.matcher(prefix);
        if (format.equals("array") && !start.lookingAt()) {
            throw new SheafException(
                    SheafException.Code.FILE,
                    "cannot read \"" + file.inputFile().getName()
                            + "\": it does not start with an array, as format = 'array' requires");
        }
        return start.lookingAt()
                        && (format.equals("array")
                                || !ARRAY_LINES
                                        .matcher(prefix)
                                        .region(start.end(), prefix.length())
                                        .lookingAt())
                ? start.end()
                : 0;
    }

    private JsonCursor createCursor(int fileIndex, Allocator allocator) {
        return new JsonCursor(
                fileRanges.get(fileIndex).start() > 0,
                featureCollections.get(fileIndex),
                lenientFiles.get(fileIndex),
                allocator);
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
        return isSampled;
    }

    @Override
    public Source scan(
            int[] fileIndexes,
            int[] projectedFields,
            ExecutionContext execution,
            Allocator allocator,
            LongAdder bytesRead) {
        TextSplitSource splitSource = new TextSplitSource(fileRanges, fileIndexes, TextSplitSource.CHUNK_BYTES, false);
        List<Integer> projectedMembers = IntStream.of(projectedFields)
                .boxed()
                .flatMap(field -> columnPaths.get(field).stream().limit(1))
                .sorted()
                .distinct()
                .toList();
        return new Source(splitSource.getMorselCount(), () -> new Operator() {
            private final TextBlockReader<JsonCursor> reader =
                    new TextBlockReader<>(splitSource, JsonFormatReader.this::createCursor, allocator);
            private final JsonColumnReader.JsonReadContext context = new JsonColumnReader.JsonReadContext(
                    allocator.region(), allocator.region(), isSampled, ignoresErrors);
            private final JsonColumnReader recordReader =
                    schema instanceof JsonSchema.StructSchema members && !columnPaths.equals(List.of(List.of()))
                            ? new JsonColumnReader.JsonStructReader(
                                    members, Set.copyOf(projectedMembers)::contains, context, "json", 0)
                            : JsonColumnReader.of(schema, context, "json", 0);
            private boolean hasRecord;

            @Override
            public @Nullable Batch next() {
                while (!hasRecord) {
                    TextBlock block = reader.next();
                    if (block == null) {
                        return null;
                    }
                    bytesRead.add(block.to() - block.from());
                    reader.getSplitter().startBlock(block);
                    hasRecord = reader.getSplitter().nextRecord();
                }
                execution.checkCancelled();
                context.batchArena().reset();
                JsonCursor cursor = reader.getSplitter();
                int rowCount = 0;
                for (; hasRecord && rowCount < execution.getBatchRowCount(); hasRecord = cursor.nextRecord()) {
                    if (!cursor.isRecordMalformed()) {
                        recordReader.read(cursor, rowCount);
                    }
                    rowCount++;
                }
                Column.Flat recordColumn = recordReader.finish(cursor, rowCount);
                List<Column> columns = IntStream.of(projectedFields)
                        .mapToObj(field -> getColumn(recordColumn, projectedMembers, columnPaths.get(field)))
                        .toList();
                return SequentialFormatReader.createBatch(
                        columns, rowCount, reader.getFileIndex(), reader.getOrdinal(), context.batchArena());
            }

            @Override
            public void close() {
                reader.close();
            }
        });
    }
}
