package dev.sheaf.columnar.arrow;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Field;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.jspecify.annotations.Nullable;

/** Copies batches of Arrow vectors into Sheaf batches. */
public final class ArrowBatchImporter {
    private interface RecordBatchLoader {
        boolean loadNext() throws IOException;
    }

    private final VectorSchemaRoot root;
    private final DictionaryProvider dictionaries;
    private final RecordBatchLoader loader;
    private final List<Field> fields;
    private int position;
    private int end;

    private ArrowBatchImporter(VectorSchemaRoot root, DictionaryProvider dictionaries, RecordBatchLoader loader) {
        this.root = root;
        this.dictionaries = dictionaries;
        this.loader = loader;
        fields = root.getSchema().getFields().stream()
                .map(this::toMessageFormat)
                .map(ArrowTypes::toField)
                .toList();
    }

    public static ArrowBatchImporter of(ArrowReader reader) {
        try {
            return new ArrowBatchImporter(reader.getVectorSchemaRoot(), reader, reader::loadNextBatch);
        } catch (IOException e) {
            throw createReadException(e);
        }
    }

    public static ArrowBatchImporter of(VectorSchemaRoot batch) {
        AtomicBoolean isFirstBatch = new AtomicBoolean(true);
        return new ArrowBatchImporter(
                batch, new DictionaryProvider.MapDictionaryProvider(), () -> isFirstBatch.getAndSet(false));
    }

    private static SheafException createReadException(Exception cause) {
        return new SheafException(SheafException.Code.FILE, "cannot read an Arrow batch: " + cause.getMessage(), cause);
    }

    public List<Field> getFields() {
        return fields;
    }

    private org.apache.arrow.vector.types.pojo.Field toMessageFormat(org.apache.arrow.vector.types.pojo.Field field) {
        try {
            return DictionaryUtility.toMessageFormat(field, dictionaries, new HashSet<>());
        } catch (IllegalArgumentException e) {
            throw new SheafException(
                    SheafException.Code.DATA,
                    "the Arrow column \"" + field.getName() + "\" lacks its dictionary. Pass a reader",
                    e);
        }
    }

    /** The next rows, or null at the end. */
    public @Nullable Batch read(ArenaAllocator arena) {
        try {
            while (position == end) {
                if (!loader.loadNext()) {
                    return null;
                }
                position = 0;
                end = root.getRowCount();
            }
            int rowCount = Math.min(end - position, 4 * Batch.DEFAULT_ROW_COUNT);
            position += rowCount;
            return copy(root, position - rowCount, rowCount, arena);
        } catch (IOException
                | IndexOutOfBoundsException
                | ArithmeticException
                | IllegalArgumentException
                | NoSuchElementException e) {
            throw createReadException(e);
        }
    }

    private Batch copy(VectorSchemaRoot vectors, int from, int rowCount, ArenaAllocator arena) {
        try (ArrowRecordBatch batch = new VectorUnloader(vectors).getRecordBatch()) {
            Iterator<ArrowFieldNode> nodes = batch.getNodes().iterator();
            Iterator<Supplier<MemorySegment>> buffers = batch.getBuffers().stream()
                    .<Supplier<MemorySegment>>map(
                            buffer -> () -> Memory.ALL.asSlice(buffer.memoryAddress(), buffer.capacity()))
                    .iterator();
            Iterator<Long> variadicBufferCounts = Objects.requireNonNullElse(
                            batch.getVariadicBufferCounts(), List.<Long>of())
                    .iterator();
            List<Column> columns = new ArrayList<>();
            for (var field : vectors.getSchema().getFields().stream()
                    .map(this::toMessageFormat)
                    .toList()) {
                columns.add(ArrowArrayImporter.consumeField(field, nodes, buffers, variadicBufferCounts)
                        .read(
                                ArrowTypes.toField(field).type(),
                                from,
                                rowCount,
                                id -> readDictionary(id, arena),
                                arena));
            }
            return new Batch(rowCount, columns, 0);
        }
    }

    private Batch readDictionary(long id, ArenaAllocator arena) {
        FieldVector entries = dictionaries.lookup(id).getVector();
        return copy(VectorSchemaRoot.of(entries), 0, entries.getValueCount(), arena);
    }
}
