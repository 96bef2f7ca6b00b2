package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.statistics.PruningStatistics;
import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.parquet.column.ColumnReader;
import dev.sheaf.parquet.column.RowGroupReader;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetField;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The columns of one scanner. Each is decoded on first access, and only for the rows that are still selected. */
final class LazyColumnLoader implements AutoCloseable {
    /** Below this size, decompressing a chunk takes less time than waking another thread. */
    private static final long MIN_PARALLEL_CHUNK_BYTES = 64 << 10;

    private final RowGroupReader reader;
    private final @Nullable ColumnReader[] columnReaders;
    private final @Nullable Column[] loadedColumns;

    /** For each column, the first one that is converted from the same group of chunks, such as a path of the same VARIANT. */
    private final int[] sourceIndexes;

    /** For each source column that is loaded, its values before conversion. */
    private final @Nullable DecodedValues[] decodedSources;

    /** For each loaded column, how many of {@link #selections} have been applied to it. */
    private final int[] appliedSelectionCounts;

    private final List<SelectionStep> selections = new ArrayList<>();
    private @Nullable ScanMorsel morsel;
    private List<ScanColumn> columns = List.of();

    private long @Nullable [] deletedRowNumbers;
    private int batchStartRow;
    private int batchRowCount;
    private long selectionAddress;
    private int selectedCount;

    /** @param selectionCount how many of {@link #selections} have been applied to {@code values} */
    private record DecodedValues(Column values, int selectionCount) {}

    private record SelectionStep(int inputCount, long indexesAddress, int outputCount) {}

    LazyColumnLoader(int columnCount, Allocator allocator) {
        reader = new RowGroupReader(allocator);
        columnReaders = new ColumnReader[columnCount];
        loadedColumns = new Column[columnCount];
        appliedSelectionCounts = new int[columnCount];
        sourceIndexes = new int[columnCount];
        decodedSources = new DecodedValues[columnCount];
    }

    ScanMetrics getMetrics() {
        return reader.getMetrics();
    }

    void startMorsel(ScanMorsel nextMorsel, @Nullable RandomAccessInput prefetchedInput) {
        morsel = nextMorsel;
        deletedRowNumbers = null;
        columns = nextMorsel.columns();
        List<FileColumn> storedColumns = new ArrayList<>();
        Map<ParquetField, Integer> indexesByGroup = new HashMap<>();
        for (int c = 0; c < columns.size(); c++) {
            sourceIndexes[c] = c;
            if (columns.get(c) instanceof ScanColumn.Stored(FileColumn fileColumn, var converter)) {
                if (converter != null
                        && fileColumn.parquetField() instanceof ParquetField.GroupField
                        && indexesByGroup.putIfAbsent(fileColumn.parquetField(), c) instanceof Integer sourceIndex) {
                    sourceIndexes[c] = sourceIndex;
                } else {
                    storedColumns.add(fileColumn);
                }
            }
        }
        reader.start(nextMorsel.metadata(), nextMorsel.rowGroup(), storedColumns);
        if (prefetchedInput != null) {
            reader.setPrefetchedInput(prefetchedInput);
        }
        Arrays.fill(columnReaders, null);
    }

    PruningStatistics getPruningStatistics(int columnIndex) {
        ScanMorsel current = Objects.requireNonNull(morsel);
        ScanColumn column = columns.get(columnIndex);
        if (column instanceof ScanColumn.Stored(FileColumn fileColumn, var converter)) {
            PruningStatistics statistics = reader.getPruningStatistics(fileColumn);
            return converter != null && converter.changesType()
                    ? statistics.map(converter::convertStatistics)
                    : statistics;
        }
        return () -> column.getStatistics(current.metadata(), current.rowGroup());
    }

    /** The column's dictionary if it covers every value of the chunk and needs no cast, or else null. */
    @Nullable
    Dictionary getCompleteDictionary(int columnIndex) {
        return columns.get(columnIndex) instanceof ScanColumn.Stored(FileColumn fileColumn, var converter)
                        && (converter == null || !converter.changesType())
                ? getColumnReader(columnIndex, fileColumn).getCompleteDictionary()
                : null;
    }

    /** The relative cost per row of decoding these columns and evaluating a filter on them. */
    double estimateCostPerRow(int[] columnIndexes) {
        ScanMorsel current = Objects.requireNonNull(morsel);
        ParquetMetadata metadata = current.metadata();
        double cost = 2;
        for (int columnIndex : columnIndexes) {
            if (columns.get(columnIndex) instanceof ScanColumn.Stored(FileColumn fileColumn, var _)) {
                cost += (double) metadata.getUncompressedSize(current.rowGroup(), fileColumn.parquetField())
                        / metadata.getRowCount(current.rowGroup())
                        / 2;
            }
        }
        return cost;
    }

    /** Returns false if all rows of the batch are deleted. */
    boolean startBatch(int firstRow, int rowCount, ArenaAllocator arena) {
        batchStartRow = firstRow;
        batchRowCount = rowCount;
        selectionAddress = 0;
        selectedCount = rowCount;
        selections.clear();
        Arrays.fill(loadedColumns, null);
        Arrays.fill(decodedSources, null);
        ScanMorsel current = Objects.requireNonNull(morsel);
        deletedRowNumbers = deletedRowNumbers != null
                ? deletedRowNumbers
                : current.deletedRowNumbers().get();
        if (deletedRowNumbers.length > 0) {
            long firstRowNumber = current.metadata().getFirstRow(current.rowGroup()) + batchStartRow;
            long liveBitmapAddress = Bitmaps.allocateFilled(batchRowCount, true, arena);
            int searchIndex = Arrays.binarySearch(deletedRowNumbers, firstRowNumber);
            for (int d = searchIndex < 0 ? ~searchIndex : searchIndex;
                    d < deletedRowNumbers.length && deletedRowNumbers[d] < firstRowNumber + batchRowCount;
                    d++) {
                Bitmaps.clear(liveBitmapAddress, (int) (deletedRowNumbers[d] - firstRowNumber));
            }
            long indexesAddress = SelectionVectors.allocate(batchRowCount, arena);
            applySelection(
                    indexesAddress,
                    SelectionVectors.fromBitmap(liveBitmapAddress, batchRowCount, indexesAddress),
                    arena);
        }
        return selectedCount > 0;
    }

    /** Retains the rows at {@code indexesAddress}, which are indexes into the current selection. */
    void applySelection(long indexesAddress, int retainedCount, ArenaAllocator arena) {
        if (retainedCount < selectedCount) {
            selections.add(new SelectionStep(selectedCount, indexesAddress, retainedCount));
            long composedAddress =
                    selectionAddress == 0 ? indexesAddress : SelectionVectors.allocate(retainedCount, arena);
            if (selectionAddress != 0) {
                Gather.gatherValues(4, selectionAddress, indexesAddress, composedAddress, retainedCount);
            }
            selectionAddress = composedAddress;
            selectedCount = retainedCount;
        }
    }

    /** Decompresses the first pages of these columns in parallel on idle threads, ahead of decoding. */
    void preloadPages(int[] columnIndexes, ScanContext context) {
        ScanMorsel current = Objects.requireNonNull(morsel);
        Map<ColumnReader, Long> sizesByReader = new IdentityHashMap<>();
        for (int c : columnIndexes) {
            if (loadedColumns[c] == null && columns.get(c) instanceof ScanColumn.Stored(FileColumn fileColumn, var _)) {
                long bytes = current.metadata().getUncompressedSize(current.rowGroup(), fileColumn.parquetField());
                if (bytes >= MIN_PARALLEL_CHUNK_BYTES) {
                    sizesByReader.put(getColumnReader(c, fileColumn), bytes);
                }
            }
        }
        List<ColumnReader> readersBySizeDescending = sizesByReader.keySet().stream()
                .sorted(Comparator.comparing(sizesByReader::get).reversed())
                .toList();
        int row = batchStartRow + (selectionAddress == 0 ? 0 : Memory.getInt(selectionAddress, 0));
        context.forEach(
                readersBySizeDescending.size(),
                c -> readersBySizeDescending.get(c).loadPage(row));
    }

    Batch loadBatch(int[] columnIndexes, ArenaAllocator arena) {
        List<Column> values = new ArrayList<>(columnIndexes.length);
        for (int c : columnIndexes) {
            Column column = loadedColumns[c];
            if (column == null) {
                column = decodeColumn(c, arena);
                appliedSelectionCounts[c] = selections.size();
            }
            column = applySelections(column, appliedSelectionCounts[c], arena);
            loadedColumns[c] = column;
            appliedSelectionCounts[c] = selections.size();
            values.add(column);
        }
        return new Batch(selectedCount, values, Objects.requireNonNull(morsel).ordinal());
    }

    /** Applies the selections from {@code firstIndex} on. */
    private Column applySelections(Column column, int firstIndex, ArenaAllocator arena) {
        Column selected = column;
        for (int n = firstIndex; n < selections.size(); n++) {
            SelectionStep selection = selections.get(n);
            selected = Columns.select(
                    selected, selection.inputCount, selection.indexesAddress, selection.outputCount, arena);
        }
        return selected;
    }

    /** The stored values of the selected rows. Columns with one source decode it once. */
    private Column decodeSource(int columnIndex, FileColumn fileColumn, ArenaAllocator arena) {
        DecodedValues decoded = decodedSources[sourceIndexes[columnIndex]];
        if (decoded != null) {
            return applySelections(decoded.values, decoded.selectionCount, arena);
        }
        Column values = getColumnReader(columnIndex, fileColumn)
                .read(batchStartRow, batchRowCount, selectionAddress, selectedCount, arena);
        decodedSources[sourceIndexes[columnIndex]] = new DecodedValues(values, selections.size());
        return values;
    }

    private Column decodeColumn(int columnIndex, ArenaAllocator arena) {
        ScanMorsel current = Objects.requireNonNull(morsel);
        return switch (columns.get(columnIndex)) {
            case ScanColumn.ConstantScanColumn(Type type, var value) ->
                ScalarValues.toConstantColumn(type, value, arena);
            case ScanColumn.RowNumber(long firstRowNumber) ->
                createRowNumbers(
                        firstRowNumber + current.metadata().getFirstRow(current.rowGroup()) + batchStartRow, arena);
            case ScanColumn.Stored(FileColumn fileColumn, var converter) -> {
                Column values = decodeSource(columnIndex, fileColumn, arena);
                yield converter == null
                        ? values
                        : current.metadata()
                                .runWithErrorContext(
                                        fileColumn, () -> converter.convertValues(values, selectedCount, arena));
            }
        };
    }

    private ColumnReader getColumnReader(int columnIndex, FileColumn fileColumn) {
        ColumnReader columnReader = columnReaders[sourceIndexes[columnIndex]];
        if (columnReader == null) {
            columnReader = reader.open(fileColumn);
            columnReaders[sourceIndexes[columnIndex]] = columnReader;
        }
        return columnReader;
    }

    private Column createRowNumbers(long firstRowNumber, ArenaAllocator arena) {
        long rowNumbersAddress = arena.allocate(8L * selectedCount);
        for (int i = 0; i < selectedCount; i++) {
            Memory.setLong(
                    rowNumbersAddress,
                    i,
                    firstRowNumber + (selectionAddress == 0 ? i : Memory.getInt(selectionAddress, i)));
        }
        return new Column.Flat(PhysicalType.I64, rowNumbersAddress, 0);
    }

    @Override
    public void close() {
        reader.close();
    }
}
