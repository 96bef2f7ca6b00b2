package dev.sheaf.connector.iceberg;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.scheduler.TaskGroup;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.FileSplit;
import dev.sheaf.connector.file.FileTable;
import dev.sheaf.connector.file.lakehouse.TableScans;
import dev.sheaf.connector.file.parquet.ParquetFormatReader;
import dev.sheaf.connector.file.parquet.ParquetMetadataCache;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.InputFile;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/** Resolves the three kinds of delete files to row positions. It reads a file that applies to several data files once. Thread-safe. */
final class DeleteReader {
    /** Indexes that no file is using are freed once all together exceed this fraction of the memory budget. */
    private static final int KEY_CACHE_DIVISOR = 4;

    /** The index of one set of equality deletes. It is built on first use. */
    private static final class SharedKeys {
        final Allocator allocator;
        final ReentrantLock buildLock = new ReentrantLock();

        @Nullable
        EqualityKeyIndex index;

        int userCount;

        SharedKeys(Allocator allocator) {
            this.allocator = allocator;
        }
    }

    private final IcebergLog log;
    private final ConnectorContext context;
    private final ParquetMetadataCache footerCache;
    private final Map<String, Map<String, RoaringBitmap>> positionsByDeleteFile = new ConcurrentHashMap<>();

    private final Map<EqualityDeletes, SharedKeys> keysByDeletes = new HashMap<>();

    DeleteReader(IcebergLog log, ParquetMetadataCache footerCache, ConnectorContext context) {
        this.log = log;
        this.footerCache = footerCache;
        this.context = context;
    }

    RoaringBitmap readPositions(IcebergDataFile file) {
        if (file.getRowCount() > Integer.MAX_VALUE) {
            throw SheafException.unsupported("deletes in \"" + file.getPath() + "\", which has over 2^31 rows,");
        }
        RoaringBitmap positions = new RoaringBitmap();
        for (DeleteFile delete : file.getPositionDeletes()) {
            InputFile input = context.fileSystem()
                    .newInputFile(log.resolveEntry(delete, file.getTableLocation()), delete.fileSizeInBytes());
            if (ContentFileUtil.isDV(delete)) {
                positions.or(readVector(input, delete, file.getRowCount()));
            } else {
                Map<String, RoaringBitmap> positionsByPath = ContentFileUtil.isFileScoped(delete)
                        ? readPositionFile(input)
                        : positionsByDeleteFile.computeIfAbsent(delete.location(), _ -> readPositionFile(input));
                positions.or(positionsByPath.getOrDefault(file.getPath(), new RoaringBitmap()));
            }
        }
        positions.remove(file.getRowCount(), 1L << Integer.SIZE);
        file.getEqualityDeletes().forEach(deletes -> addMatchingRows(file, deletes, positions));
        positions.runOptimize();
        return positions;
    }

    private static RoaringBitmap readVector(InputFile input, DeleteFile vector, long rowCount) {
        try (RandomAccessInput reader = input.open()) {
            long offset = vector.contentOffset();
            long size = vector.contentSizeInBytes();
            CorruptFileException.require(
                    offset >= 0 && size > 0 && size <= Math.min(Integer.MAX_VALUE, input.getSize() - offset),
                    "the deletion vector at offset %d with length %d exceeds the file's size %d",
                    offset,
                    size,
                    input.getSize());
            QueryScope.checkHeapAllocation(size, "a deletion vector");
            byte[] bytes = new byte[(int) size];
            reader.read(offset, ByteBuffer.wrap(bytes));
            RoaringBitmapWriter<RoaringBitmap> positions =
                    RoaringBitmapWriter.writer().get();
            PositionDeleteIndex.deserialize(bytes, vector).forEach(position -> {
                if (position >= rowCount) {
                    throw new CorruptFileException(
                            "it deletes row " + position + " of a file with " + rowCount + " rows");
                }
                positions.add((int) position);
            });
            return positions.get();
        } catch (IOException | RuntimeException e) {
            throw FileExceptions.of("\"" + input.getName() + "\"", e);
        }
    }

    /** Returns the deleted positions by the path of the data file. */
    private Map<String, RoaringBitmap> readPositionFile(InputFile input) {
        List<Field> fields = PositionDeleteFileWriter.FIELDS;
        ParquetMetadata footer = footerCache.get(input);
        ExecutionContext execution = context.executionContext().createSingleThreadedChild();
        Map<String, RoaringBitmap> positionsByPath = new HashMap<>();
        Table table = FileTable.fromSplits(
                input.getName(),
                fields,
                List.of(FileSplit.of(0, Map.of())),
                ParquetFormatReader.withSchema(fields, _ -> footer, execution),
                false);
        scan(table, batch -> {
            Column paths = batch.getColumn(0);
            Column rowNumbers = batch.getColumn(1);
            RoaringBitmap positions = new RoaringBitmap();
            for (int row = 0; row < batch.rowCount(); row++) {
                if (paths.isNull(row) || rowNumbers.isNull(row)) {
                    throw FileExceptions.of(
                            "\"" + input.getName() + "\"",
                            new CorruptFileException("a position delete has no file_path or no pos"));
                }
                if (row == 0 || paths.getBaseIndex(row) != paths.getBaseIndex(row - 1)) {
                    positions = positionsByPath.computeIfAbsent(
                            String.valueOf(ScalarValues.get(Type.Primitive.VARCHAR, paths, row)),
                            _ -> new RoaringBitmap());
                }
                long position = Memory.getLong(rowNumbers.base().valuesAddress(), rowNumbers.getBaseIndex(row));
                if (position >= 0 && position <= Integer.MAX_VALUE) {
                    positions.add((int) position);
                }
            }
        });
        return positionsByPath;
    }

    private void addMatchingRows(IcebergDataFile file, EqualityDeletes deletes, RoaringBitmap positions) {
        SharedKeys keys = acquireKeys(deletes);
        try {
            getOrBuildIndex(keys, deletes)
                    .addDeletedRows(file.withDeletes(List.of(), List.of()), positions, context.allocator());
        } finally {
            synchronized (this) {
                keys.userCount--;
            }
        }
    }

    private synchronized SharedKeys acquireKeys(EqualityDeletes deletes) {
        SharedKeys keys = keysByDeletes.get(deletes);
        if (keys == null) {
            if (keysByDeletes.values().stream()
                            .mapToLong(cached -> cached.allocator.usedBytes())
                            .sum()
                    > context.allocator().budget() / KEY_CACHE_DIVISOR) {
                for (Iterator<SharedKeys> iterator = keysByDeletes.values().iterator(); iterator.hasNext(); ) {
                    SharedKeys cached = iterator.next();
                    if (cached.userCount == 0) {
                        cached.allocator.close();
                        iterator.remove();
                    }
                }
            }
            keys = new SharedKeys(context.allocator().spilling("equality deletes"));
            keysByDeletes.put(deletes, keys);
        }
        keys.userCount++;
        return keys;
    }

    private EqualityKeyIndex getOrBuildIndex(SharedKeys keys, EqualityDeletes deletes) {
        if (!keys.buildLock.tryLock()) {
            TaskGroup.runBlocking(keys.buildLock::lock);
        }
        try {
            if (keys.index == null) {
                keys.index = new EqualityKeyIndex(
                        deletes.getFiles(),
                        (file, consumer) ->
                                scan(log.toTable(file.getPath(), deletes.getKeySnapshot(), List.of(file)), consumer),
                        context.executionContext().createSingleThreadedChild(),
                        keys.allocator);
            }
            return keys.index;
        } finally {
            keys.buildLock.unlock();
        }
    }

    private void scan(Table table, Consumer<Batch> consumer) {
        TableScans.forEachBatch(
                table, context.executionContext().createSingleThreadedChild(), context.allocator(), consumer);
    }
}
