package dev.sheaf.bench.rowengine;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Reads flat columns of a file from parquet-java's column readers into one reused row. The file is closed after the
 * last row.
 */
public final class ParquetRows implements RowOperator {
    private final ParquetFileReader file;
    private final MessageType schema;
    private final ColumnReader[] readers;
    private final PrimitiveTypeName[] types;
    private final int[] maxDefinitionLevels;
    private final BaselineRow row;
    private long remainingRowCount;

    /** Without names, all the columns are read. */
    public ParquetRows(Path path, String... names) {
        try {
            file = ParquetFileReader.open(
                    new LocalInputFile(path),
                    ParquetReadOptions.builder(new PlainParquetConfiguration()).build());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        MessageType fileSchema = file.getFileMetaData().getSchema();
        schema = names.length == 0
                ? fileSchema
                : new MessageType(
                        "rows",
                        Arrays.stream(names)
                                .map(name -> fileSchema.getType(name))
                                .toList());
        file.setRequestedSchema(schema);
        types = schema.getColumns().stream()
                .map(column -> column.getPrimitiveType().getPrimitiveTypeName())
                .toArray(PrimitiveTypeName[]::new);
        maxDefinitionLevels = schema.getColumns().stream()
                .mapToInt(ColumnDescriptor::getMaxDefinitionLevel)
                .toArray();
        readers = new ColumnReader[types.length];
        row = new BaselineRow(types.length, Arrays.asList(types).contains(PrimitiveTypeName.BINARY));
    }

    @Override
    public @Nullable BaselineRow next() {
        if (remainingRowCount == 0 && !readNextRowGroup()) {
            return null;
        }
        remainingRowCount--;
        row.nullMask = 0;
        for (int c = 0; c < readers.length; c++) {
            ColumnReader reader = readers[c];
            if (reader.getCurrentDefinitionLevel() < maxDefinitionLevels[c]) {
                row.nullMask |= 1L << c;
            } else {
                switch (types[c]) {
                    case INT32 -> row.values[c] = reader.getInteger();
                    case INT64 -> row.values[c] = reader.getLong();
                    case DOUBLE -> row.values[c] = Double.doubleToRawLongBits(reader.getDouble());
                    default -> row.strings[c] = reader.getBinary();
                }
            }
            reader.consume();
        }
        return row;
    }

    /**
     * Page buffers are not reused, so retained strings need no copy. They are copied because a separate array compares
     * faster.
     */
    @Override
    public BaselineRow retain(BaselineRow source) {
        BaselineRow copy = source.copy();
        Arrays.setAll(
                copy.strings,
                c -> copy.strings[c] == null ? null : Binary.fromConstantByteArray(copy.strings[c].getBytes()));
        return copy;
    }

    private boolean readNextRowGroup() {
        try {
            PageReadStore pages = file.readNextRowGroup();
            if (pages == null) {
                file.close();
                return false;
            }
            var store = new ColumnReadStoreImpl(
                    pages,
                    new DummyRecordConverter(schema).getRootConverter(),
                    schema,
                    file.getFileMetaData().getCreatedBy());
            Arrays.setAll(
                    readers, c -> store.getColumnReader(schema.getColumns().get(c)));
            remainingRowCount = pages.getRowCount();
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
