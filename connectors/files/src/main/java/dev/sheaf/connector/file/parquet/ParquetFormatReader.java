package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.FileSplit;
import dev.sheaf.connector.file.FileTableSchema;
import dev.sheaf.connector.file.FormatReader;
import dev.sheaf.connector.file.ReadRequest;
import dev.sheaf.connector.file.SplitReader;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.parquet.metadata.ValueReadOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Parquet files with one schema, to which each file's columns are matched by case-insensitive name. */
public final class ParquetFormatReader implements FormatReader {
    /** Where the schema comes from, which decides how a file may differ from it. */
    private enum SchemaMode {
        /** The union of all files' columns, with types widened. */
        UNION_BY_NAME,
        /** The first file's. Every file must have each column, with a type that widens to it. */
        FIRST_FILE,
        /** The caller's. A file's columns are cast to it. */
        EXPLICIT
    }

    /** The options of {@code read_parquet}. */
    private record ScanOptions(boolean includesRowNumber, boolean unionByName, ValueReadOptions readOptions) {
        static ScanOptions parse(FormatOptions options) {
            ScanOptions scanOptions = new ScanOptions(
                    options.getBoolean("file_row_number").orElse(false),
                    options.getBoolean("union_by_name").orElse(true),
                    ValueReadOptionsParser.parseOptions(options));
            options.rejectUnknownOptions();
            return scanOptions;
        }

        ParquetMetadata applyTo(ParquetMetadata metadata) {
            return readOptions.equals(ValueReadOptions.DEFAULT) ? metadata : metadata.withOptions(readOptions);
        }
    }

    private final VariantProjections variantProjections = new VariantProjections();
    private final ElementProjections elementProjections = new ElementProjections();
    private final SchemaMode mode;
    private final Function<List<Integer>, List<ParquetMetadata>> metadataLoader;

    /** The metadata of the files from which the schema was merged. */
    private final List<ParquetMetadata> schemaMetadata;

    private final List<Field> fields = new ArrayList<>();

    /** Keyed by case-folded name. It omits {@code file_row_number}. */
    private final Map<String, Integer> fieldIndexesByName = new HashMap<>();

    private int rowNumberFieldIndex = -1;

    private ParquetFormatReader(
            SchemaMode mode,
            Function<List<Integer>, List<ParquetMetadata>> metadataLoader,
            List<ParquetMetadata> schemaMetadata) {
        this.mode = mode;
        this.metadataLoader = metadataLoader;
        this.schemaMetadata = schemaMetadata;
    }

    /**
     * Creates a reader with a given schema, such as that of a transaction log. A column that a file lacks has the
     * split's partition value, or else is null.
     *
     * @param footerReader returns the metadata for a {@link FileSplit#fileIndex}. It is called on the threads of {@code
     *     context}, and only for the splits that remain after pruning.
     */
    public static ParquetFormatReader withSchema(
            List<Field> fields, IntFunction<ParquetMetadata> footerReader, ExecutionContext context) {
        return withSchema(fields, new ParquetMetadataLoader(footerReader, context)::load);
    }

    static ParquetFormatReader withSchema(
            List<Field> fields, Function<List<Integer>, List<ParquetMetadata>> metadataLoader) {
        ParquetFormatReader reader = new ParquetFormatReader(SchemaMode.EXPLICIT, metadataLoader, List.of());
        fields.forEach(reader::addField);
        return reader;
    }

    static ParquetFormatReader open(ReadRequest request, ParquetMetadataCache cache) {
        ScanOptions options = ScanOptions.parse(request.options());
        ParquetMetadataLoader loader = new ParquetMetadataLoader(
                fileIndex -> options.applyTo(cache.get(request.files().get(fileIndex))), request.context());
        ParquetFormatReader reader = new ParquetFormatReader(
                options.unionByName ? SchemaMode.UNION_BY_NAME : SchemaMode.FIRST_FILE,
                loader::load,
                loader.load(options.unionByName ? listFileIndexes(request) : List.of(0)));
        Set<List<Field>> distinctSchemas = new HashSet<>();
        for (ParquetMetadata metadata : reader.schemaMetadata) {
            if (distinctSchemas.add(metadata.getFields())) {
                reader.mergeSchema(metadata, request.overriddenColumnNames());
            }
        }
        if (options.includesRowNumber) {
            reader.addRowNumberField();
        }
        return reader;
    }

    /** Returns the footers of all files as they are stored. The options of {@code read_parquet} have no effect. */
    static List<ParquetMetadata> readMetadata(ReadRequest request, ParquetMetadataCache cache) {
        var _ = ScanOptions.parse(request.options());
        return new ParquetMetadataLoader(fileIndex -> cache.get(request.files().get(fileIndex)), request.context())
                .load(listFileIndexes(request));
    }

    private static List<Integer> listFileIndexes(ReadRequest request) {
        return IntStream.range(0, request.files().size()).boxed().toList();
    }

    private void addField(Field field) {
        if (fieldIndexesByName.putIfAbsent(field.foldedName(), fields.size()) != null) {
            throw SheafException.semantic("the files have a column \"" + field.name() + "\" already");
        }
        fields.add(field);
    }

    private void addRowNumberField() {
        addField(new Field("file_row_number", Type.Primitive.BIGINT));
        setRowNumberField(fields.size() - 1);
    }

    /** Makes a field number the rows of each file, instead of being read from it. */
    void setRowNumberField(int fieldIndex) {
        rowNumberFieldIndex = fieldIndex;
        fieldIndexesByName.remove(fields.get(fieldIndex).foldedName());
    }

    private void mergeSchema(ParquetMetadata metadata, Set<String> overriddenColumnNames) {
        for (Field field : Field.withDistinctNames(metadata.getFields())) {
            Integer fieldIndex = fieldIndexesByName.get(field.foldedName());
            if (fieldIndex == null) {
                addField(field);
            } else if (!overriddenColumnNames.contains(field.foldedName())) {
                Field merged = fields.get(fieldIndex);
                if (!(TypeCoercion.findLosslessCommonType(merged.type(), field.type()) instanceof Type commonType)) {
                    throw createTypeMismatchError(field, metadata);
                }
                fields.set(fieldIndex, new Field(merged.name(), commonType));
            }
        }
    }

    private SheafException createTypeMismatchError(Field field, ParquetMetadata metadata) {
        for (ParquetMetadata other : schemaMetadata) {
            for (Field otherField : Field.withDistinctNames(other.getFields())) {
                boolean conflicts = mode == SchemaMode.FIRST_FILE
                        || TypeCoercion.findLosslessCommonType(otherField.type(), field.type()) == null;
                if (otherField.name().equalsIgnoreCase(field.name()) && conflicts) {
                    return SheafException.data("column \"%s\" is %s in \"%s\" but %s in \"%s\". %s"
                            .formatted(
                                    field.name(),
                                    otherField.type(),
                                    other.getFile().getName(),
                                    field.type(),
                                    metadata.getFile().getName(),
                                    mode != SchemaMode.FIRST_FILE
                                            ? "Read the files separately, and cast the column"
                                            : "Remove union_by_name = false"));
                }
            }
        }
        Type tableType = fields.get(Field.indexOf(fields, field.name())).type();
        return SheafException.data("column \"" + field.name() + "\" is " + field.type() + " in \""
                + metadata.getFile().getName() + "\", which does not fit its type in the table, " + tableType);
    }

    @Override
    public List<Field> getFields() {
        return fields;
    }

    @Override
    public boolean mayHaveColumn(int fileIndex, String columnName) {
        return mode != SchemaMode.UNION_BY_NAME
                || new Type.Struct(schemaMetadata.get(fileIndex).getFields()).indexOf(columnName) >= 0;
    }

    /** Shared by all split readers, so that a field index stays valid when a table is pruned. */
    VariantProjections getVariantProjections() {
        return variantProjections;
    }

    @Override
    public SplitReader createSplitReader(FileTableSchema schema, List<FileSplit> splits, boolean pruningEnabled) {
        return new ParquetSplitReader(
                this, new ParquetTableSchema(schema, rowNumberFieldIndex, elementProjections), splits, pruningEnabled);
    }

    List<ParquetMetadata> loadMetadata(List<FileSplit> splits) {
        return metadataLoader.apply(splits.stream().map(FileSplit::fileIndex).toList());
    }

    /** Returns, for each of {@link #getFields}, the index of the file's column that supplies it, or -1. */
    int[] mapColumns(ParquetMetadata metadata, FileTableSchema schema) {
        int[] columnIndexes = new int[fields.size()];
        Arrays.fill(columnIndexes, -1);
        List<Field> fileFields = Field.withDistinctNames(metadata.getFields());
        for (int columnIndex = 0; columnIndex < fileFields.size(); columnIndex++) {
            Field fileField = fileFields.get(columnIndex);
            Integer fieldIndex = fieldIndexesByName.get(fileField.foldedName());
            if (fieldIndex != null && !schema.isPartitionField(fieldIndex)) {
                if (!canRead(fileField.type(), fields.get(fieldIndex).type())) {
                    throw createTypeMismatchError(fileField, metadata);
                }
                columnIndexes[fieldIndex] = columnIndex;
            }
        }
        for (int fieldIndex = 0; mode == SchemaMode.FIRST_FILE && fieldIndex < fields.size(); fieldIndex++) {
            if (columnIndexes[fieldIndex] < 0
                    && fieldIndex != rowNumberFieldIndex
                    && !schema.isPartitionField(fieldIndex)) {
                throw SheafException.data("\"" + metadata.getFile().getName() + "\" has no column \""
                        + fields.get(fieldIndex).name() + "\". Remove union_by_name = false");
            }
        }
        return columnIndexes;
    }

    private boolean canRead(Type storedType, Type tableType) {
        return switch (mode) {
            case UNION_BY_NAME -> true;
            case FIRST_FILE -> tableType.equals(TypeCoercion.findLosslessCommonType(tableType, storedType));
            case EXPLICIT -> Casts.canCast(storedType, tableType);
        };
    }
}
