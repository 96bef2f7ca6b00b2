package dev.sheaf.connector.file;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.cast.Casts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Builds a {@link FileTable} with one split for each file of a reader, adding the columns derived from paths. */
public final class FileTableBuilder {
    private final FormatReader reader;
    private final int storedFieldCount;
    private final List<Field> fields;
    private final Set<Integer> overriddenFieldIndexes = new HashSet<>();
    private final List<FileSplit> splits = new ArrayList<>();

    public FileTableBuilder(FormatReader reader, int fileCount) {
        this.reader = reader;
        fields = new ArrayList<>(Field.withDistinctNames(reader.getFields()));
        storedFieldCount = fields.size();
        for (int fileIndex = 0; fileIndex < fileCount; fileIndex++) {
            splits.add(FileSplit.of(fileIndex, new HashMap<>()));
        }
    }

    /** Adds the column {@code name}, with one of {@code fileNames} for each file. */
    public void addFilenameColumn(String name, List<String> fileNames) {
        int fieldIndex = addField(new Field(name, Type.Primitive.VARCHAR));
        for (FileSplit split : splits) {
            split.partitionValues().put(fieldIndex, ByteString.fromUtf8(fileNames.get(split.fileIndex())));
        }
    }

    /**
     * A key that every path has overrides the values and type of a stored column, which keeps its position. Any other
     * key with the name of a stored column supplies values only for the files that lack the column.
     */
    public void addPartitionColumn(PartitionColumn column) {
        Field key = column.field();
        int storedIndex = new Type.Struct(List.copyOf(fields.subList(0, storedFieldCount))).indexOf(key.name());
        if (storedIndex >= 0 && !column.overridesStoredColumn()) {
            addDefaultValues(storedIndex, column);
            return;
        }
        if (storedIndex >= 0) {
            fields.set(storedIndex, new Field(fields.get(storedIndex).name(), key.type()));
            overriddenFieldIndexes.add(storedIndex);
        }
        int fieldIndex = storedIndex >= 0 ? storedIndex : addField(key);
        for (FileSplit split : splits) {
            split.partitionValues().put(fieldIndex, column.values().get(split.fileIndex()));
        }
    }

    private void addDefaultValues(int fieldIndex, PartitionColumn column) {
        for (FileSplit split : splits) {
            Object value = column.values().get(split.fileIndex());
            if (value != null
                    && !reader.mayHaveColumn(split.fileIndex(), column.field().name())) {
                Object text = Casts.convert(value, column.field().type(), Type.Primitive.VARCHAR);
                split.partitionValues()
                        .put(
                                fieldIndex,
                                Casts.convert(
                                        text,
                                        Type.Primitive.VARCHAR,
                                        fields.get(fieldIndex).type()));
            }
        }
    }

    private int addField(Field field) {
        if (new Type.Struct(List.copyOf(fields)).indexOf(field.name()) >= 0) {
            throw SheafException.semantic("the files have a column \"" + field.name() + "\" already");
        }
        fields.add(field);
        return fields.size() - 1;
    }

    /** @param pruningEnabled whether partition values, statistics and indexes are used to skip data */
    public FileTable build(String name, boolean pruningEnabled) {
        FileTableSchema schema = new FileTableSchema(List.copyOf(fields), storedFieldCount, overriddenFieldIndexes);
        return new FileTable(name, schema, reader, splits, splits.size(), pruningEnabled);
    }
}
