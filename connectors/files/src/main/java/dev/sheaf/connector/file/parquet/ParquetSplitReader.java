package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantPath;
import dev.sheaf.connector.ElementProjection;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.VariantProjection;
import dev.sheaf.connector.file.FileSplit;
import dev.sheaf.connector.file.SplitReader;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.parquet.scan.RowGroupPrefetcher;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Reads Parquet splits, with row groups as morsels. Footers are loaded only once rows or statistics are requested.
 */
final class ParquetSplitReader implements SplitReader {
    /**
     * A row group is split across workers only into morsels of at least this many rows divided by the thread count. The more
     * threads would be idle, the more repeated decompression is worthwhile.
     */
    private static final int SPLIT_ROW_BUDGET = 1 << 19;

    private static final int MIN_MORSEL_ROW_COUNT = 1 << 15;

    private static final int LOW_CARDINALITY_THRESHOLD = 4096;
    private static final int MIN_ROWS_PER_DISTINCT_VALUE = 10;

    /** The rows {@code [startRow, endRow)} of a row group. */
    record RowGroupMorsel(FileColumnMapping file, int rowGroup, int startRow, int endRow) {}

    private final ParquetFormatReader formatReader;
    private final ParquetTableSchema schema;
    private final List<FileSplit> splits;
    private final boolean pruningEnabled;
    private final Map<Integer, ColumnStatistics> statisticsCache = new HashMap<>();
    private @Nullable List<RowGroupMorsel> rowGroups;
    private long totalRowCount;

    ParquetSplitReader(
            ParquetFormatReader formatReader,
            ParquetTableSchema schema,
            List<FileSplit> splits,
            boolean pruningEnabled) {
        this.formatReader = formatReader;
        this.schema = schema;
        this.splits = splits;
        this.pruningEnabled = pruningEnabled;
    }

    private synchronized List<RowGroupMorsel> getRowGroups() {
        if (rowGroups == null) {
            List<ParquetMetadata> metadataList = formatReader.loadMetadata(splits);
            // Most files of a table share a schema, so columns are matched once per distinct schema.
            Map<List<Field>, int[]> columnIndexesBySchema = new HashMap<>();
            rowGroups = new ArrayList<>();
            for (int splitIndex = 0; splitIndex < splits.size(); splitIndex++) {
                FileSplit split = splits.get(splitIndex);
                ParquetMetadata metadata = metadataList.get(splitIndex);
                int[] columnIndexes = columnIndexesBySchema.computeIfAbsent(
                        metadata.getFields(), _ -> formatReader.mapColumns(metadata, schema.getTableSchema()));
                FileColumnMapping file = new FileColumnMapping(schema, split, metadata, columnIndexes, totalRowCount);
                for (int rowGroup = 0; rowGroup < metadata.getRowGroupCount(); rowGroup++) {
                    if (containsRowGroup(split, metadata, rowGroup)) {
                        rowGroups.add(new RowGroupMorsel(file, rowGroup, 0, metadata.getRowCount(rowGroup)));
                        totalRowCount += metadata.getRowCount(rowGroup);
                    }
                }
            }
            rowGroups.removeIf(morsel -> morsel.endRow == 0);
        }
        return rowGroups;
    }

    private static boolean containsRowGroup(FileSplit split, ParquetMetadata metadata, int rowGroup) {
        return split.coversEntireFile()
                || (metadata.getMidpointOffset(rowGroup) >= split.startOffset()
                        && metadata.getMidpointOffset(rowGroup) < split.endOffset());
    }

    @Override
    public boolean isRowCountExact() {
        return true;
    }

    @Override
    public long getRowCount() {
        return getRowGroups().isEmpty() ? 0 : totalRowCount - getDeletedRowCount();
    }

    private long getDeletedRowCount() {
        return splits.stream()
                .mapToLong(split -> split.deleteFilter().deletedRowCount())
                .sum();
    }

    @Override
    public ColumnStatistics getStatistics(int fieldIndex) {
        return statisticsCache.computeIfAbsent(
                fieldIndex,
                _ -> adjustForDeletedRows(mergeStatistics(getRowGroups().stream()
                        .map(morsel -> getRowGroupStatistics(morsel, fieldIndex))
                        .toList())));
    }

    private ColumnStatistics getRowGroupStatistics(RowGroupMorsel morsel, int fieldIndex) {
        return formatReader
                .getVariantProjections()
                .getScanColumn(morsel.file, morsel.rowGroup, fieldIndex)
                .getStatistics(morsel.file.getMetadata(), morsel.rowGroup);
    }

    /** The min, the max or any null may belong to a deleted row, so the statistics become inexact. */
    private ColumnStatistics adjustForDeletedRows(ColumnStatistics merged) {
        return getDeletedRowCount() == 0
                ? merged
                : new ColumnStatistics(
                        getRowCount(),
                        merged.min(),
                        merged.max(),
                        false,
                        merged.nullCount() == 0 ? 0 : -1,
                        merged.distinctCount());
    }

    /**
     * A chunk's distinct count is used for the table only if the chunk is likely to contain every value: the
     * cardinality is low, or values repeat often and the chunks are not sorted by this column.
     */
    private static ColumnStatistics mergeStatistics(List<ColumnStatistics> chunkStatistics) {
        ColumnStatistics merged =
                chunkStatistics.stream().reduce(ColumnStatistics.ofConstant(0, null), ColumnStatistics::union);
        boolean isDistinctCountReliable = merged.distinctCount() < LOW_CARDINALITY_THRESHOLD
                || chunkStatistics.size() == 1
                || (MIN_ROWS_PER_DISTINCT_VALUE * merged.distinctCount()
                                <= chunkStatistics.getFirst().rowCount()
                        && ScalarValues.compare(
                                        chunkStatistics.getLast().min(),
                                        chunkStatistics.getFirst().max())
                                < 0
                        && ScalarValues.compare(
                                        chunkStatistics.getFirst().min(),
                                        chunkStatistics.getLast().max())
                                < 0);
        return isDistinctCountReliable
                ? merged
                : new ColumnStatistics(
                        merged.rowCount(), merged.min(), merged.max(), merged.exact(), merged.nullCount(), 0);
    }

    @Override
    public int getMemberFieldIndex(int fieldIndex, int memberIndex) {
        return schema.getMemberFieldIndex(fieldIndex, memberIndex);
    }

    @Override
    public int getElementFieldIndex(ElementProjection projection) {
        return schema.getElementProjections().register(projection);
    }

    @Override
    public int getVariantFieldIndex(VariantProjection projection) {
        return formatReader.getVariantProjections().register(projection);
    }

    @Override
    public @Nullable Type findShreddedType(int fieldIndex, VariantPath path) {
        return VariantScanColumns.findShreddedType(getRowGroups().stream()
                .map(morsel -> new VariantScanColumns(morsel.file, morsel.rowGroup, fieldIndex, path))
                .toList());
    }

    @Override
    public int getRowNumberFieldIndex() {
        return schema.getTableRowNumberFieldIndex();
    }

    @Override
    public Source scan(ScanRequest request) {
        int threadCount = request.context().getThreadCount();
        List<RowGroupMorsel> morsels = new ArrayList<>();
        boolean hasRemoteFiles = false;
        int minMorselRowCount = Math.max(MIN_MORSEL_ROW_COUNT, SPLIT_ROW_BUDGET / threadCount);
        int lastRoundSize = getRowGroups().size() % threadCount;
        for (RowGroupMorsel morsel : request.preferredOrder() instanceof SortKey key && pruningEnabled
                ? sortRowGroups(key, request.spec().getFieldIndex(key.symbol()))
                : getRowGroups()) {
            // Each morsel of a split row group decompresses the shared dictionary and boundary pages again, so only the
            // last, incomplete round of row groups is split.
            boolean isUnsplit = getRowGroups().size() >= 4 * threadCount
                    || morsels.size() < getRowGroups().size() - lastRoundSize;
            // Each part of a remote row group would fetch all of it.
            boolean isRemote = morsel.file.getMetadata().getFile().isRemote();
            hasRemoteFiles |= isRemote;
            int splitCount = isUnsplit || isRemote
                    ? 1
                    : Math.clamp(morsel.endRow / minMorselRowCount, 1, Math.ceilDiv(threadCount, lastRoundSize));
            for (long splitIndex = 0; splitIndex < splitCount; splitIndex++) {
                morsels.add(new RowGroupMorsel(
                        morsel.file, morsel.rowGroup, (int) (morsel.endRow * splitIndex / splitCount), (int)
                                (morsel.endRow * (splitIndex + 1) / splitCount)));
            }
        }
        ParquetScan.GlobalScanState globalState = new ParquetScan.GlobalScanState(
                morsels,
                pruningEnabled,
                new AtomicInteger(),
                ConcurrentHashMap.newKeySet(),
                request.counters().apply("files read"),
                hasRemoteFiles
                        ? new RowGroupPrefetcher(
                                morsels.size(), Math.min(threadCount, morsels.size()), request.allocator())
                        : null);
        return new Source(
                morsels.size(), () -> new ParquetScan(request, globalState, formatReader.getVariantProjections()));
    }

    /** The row groups sorted by their min, or by their max if {@code key} is descending. */
    private List<RowGroupMorsel> sortRowGroups(SortKey key, int fieldIndex) {
        Comparator<ColumnStatistics> order = key.descending()
                ? (a, b) -> ScalarValues.compare(b.max(), a.max())
                : (a, b) -> ScalarValues.compare(a.min(), b.min());
        return getRowGroups().stream()
                .map(morsel -> Map.entry(morsel, getRowGroupStatistics(morsel, fieldIndex)))
                .sorted(Map.Entry.comparingByValue(order))
                .map(Map.Entry::getKey)
                .toList();
    }
}
