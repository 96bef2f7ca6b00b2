package dev.sheaf.connector.file.lakehouse;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantPath;
import dev.sheaf.connector.ElementProjection;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableDefinition;
import dev.sheaf.connector.VariantProjection;
import dev.sheaf.connector.file.FileTable;
import dev.sheaf.expression.Expr;
import dev.sheaf.operators.Source;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some files of one version of a table. It prunes them by the table's metadata, so that only the footers of the remaining
 * files are read, and adds each use of its rows or statistics to a {@link ReadSet}.
 */
class LakehouseTable implements Table {
    /** With more files, the optimizer gets the statistics of the table's metadata, which have no distinct counts. */
    private static final int MAX_FILE_COUNT_FOR_FOOTER_STATISTICS = 256;

    private final TableFiles tableFiles;
    private final @Nullable String versionTag;
    private final ReadSet readSet;
    private final int[] fileIndexes;

    /** Whether {@link #readSet} has a predicate that covers all uses of this instance. */
    private final boolean isPruned;

    private final Map<Integer, ColumnStatistics> mergedStatistics = new ConcurrentHashMap<>();
    private @Nullable FileTable fileTable;

    /** Supplies the field indexes, which depend only on the columns. */
    private final FileTable emptyTable;

    LakehouseTable(TableFiles tableFiles, @Nullable String versionTag, ReadSet readSet) {
        this.tableFiles = tableFiles;
        this.versionTag = versionTag;
        this.readSet = readSet;
        fileIndexes = IntStream.range(0, tableFiles.getFiles().size()).toArray();
        isPruned = false;
        emptyTable = tableFiles.createFileTable(new int[0]);
    }

    private LakehouseTable(LakehouseTable source, int[] fileIndexes) {
        tableFiles = source.tableFiles;
        versionTag = null;
        readSet = source.readSet;
        this.fileIndexes = fileIndexes;
        isPruned = true;
        emptyTable = source.emptyTable;
    }

    private synchronized FileTable getFileTable() {
        if (fileTable == null) {
            fileTable = tableFiles.createFileTable(fileIndexes);
        }
        return fileTable;
    }

    private void recordUnfilteredRead() {
        if (!isPruned) {
            readSet.addAllRows();
        }
    }

    @Override
    public String getName() {
        int fileCount = tableFiles.getFiles().size();
        return tableFiles.getName()
                + (fileIndexes.length == fileCount ? "" : " (" + fileIndexes.length + " of " + fileCount + " files)");
    }

    @Override
    public List<Field> getFields() {
        return tableFiles.getFields();
    }

    @Override
    public TableDefinition getDefinition() {
        return tableFiles.getSnapshot().getDefinition(tableFiles.getName());
    }

    @Override
    public @Nullable String getVersionTag() {
        return versionTag;
    }

    @Override
    public long getRowCount() {
        recordUnfilteredRead();
        tableFiles.loadUncountedDeletes(fileIndexes);
        long rowCount = 0;
        for (int fileIndex : fileIndexes) {
            DataFile file = tableFiles.getFiles().get(fileIndex);
            if (file.getRowCount() < 0) {
                return getFileTable().getRowCount();
            }
            rowCount += file.getRowCount() - tableFiles.getDeletedRowCount(file);
        }
        return rowCount;
    }

    @Override
    public ColumnStatistics getStatistics(int fieldIndex) {
        recordUnfilteredRead();
        if (fileIndexes.length <= MAX_FILE_COUNT_FOR_FOOTER_STATISTICS) {
            return getFileTable().getStatistics(fieldIndex);
        }
        return fieldIndex < getFields().size()
                        && tableFiles.getContext().pruningEnabled()
                        && tableFiles.hasValidStatistics()
                ? mergedStatistics.computeIfAbsent(fieldIndex, this::mergeStatistics)
                : ColumnStatistics.ofUnknown(getRowCount());
    }

    private ColumnStatistics mergeStatistics(int columnIndex) {
        MappedField column = tableFiles.getSnapshot().getColumns().get(columnIndex);
        ColumnStatistics merged = ColumnStatistics.ofConstant(0, null);
        for (int fileIndex : fileIndexes) {
            merged = merged.union(FileFilter.getStatistics(
                    tableFiles.getFiles().get(fileIndex),
                    column,
                    tableFiles.getContext().zone()));
        }
        return new ColumnStatistics(
                getRowCount(), merged.min(), merged.max(), false, merged.nullCount() == 0 ? 0 : -1, 0);
    }

    @Override
    public int getMemberFieldIndex(int fieldIndex, int memberIndex) {
        return emptyTable.getMemberFieldIndex(fieldIndex, memberIndex);
    }

    @Override
    public int getElementFieldIndex(ElementProjection projection) {
        return emptyTable.getElementFieldIndex(projection);
    }

    @Override
    public int getVariantFieldIndex(VariantProjection projection) {
        return emptyTable.getVariantFieldIndex(projection);
    }

    @Override
    public @Nullable Type findShreddedType(int fieldIndex, VariantPath path) {
        return fileIndexes.length <= MAX_FILE_COUNT_FOR_FOOTER_STATISTICS
                ? getFileTable().findShreddedType(fieldIndex, path)
                : null;
    }

    @Override
    public int getRowNumberFieldIndex() {
        return emptyTable.getRowNumberFieldIndex();
    }

    public int getRowIdFieldIndex() {
        return emptyTable.getRowIdFieldIndex();
    }

    @Override
    public Table prunePartitions(ScanSpec spec) {
        if (spec.filters().isEmpty() || !tableFiles.getContext().pruningEnabled()) {
            return this;
        }
        FileFilter filter = createFilter(spec.filters(), spec);
        if (!isPruned) {
            readSet.add(filter);
        }
        return new LakehouseTable(this, selectFiles(filter));
    }

    private FileFilter createFilter(List<Expr> conjuncts, ScanSpec spec) {
        return new FileFilter(
                conjuncts,
                spec,
                tableFiles.getSnapshot().getColumns(),
                tableFiles.getContext().zone());
    }

    private int[] selectFiles(FileFilter filter) {
        return filter.selectIndexes(tableFiles.getFiles(), IntStream.of(fileIndexes), tableFiles.hasValidStatistics());
    }

    @Override
    public Source scan(ScanRequest request) {
        recordUnfilteredRead();
        int[] scannedIndexes = fileIndexes;
        // Row numbers count the rows of all files of this instance, so a scan of them cannot omit a file.
        if (!request.dynamicFilters().isEmpty()
                && tableFiles.getContext().pruningEnabled()
                && !request.spec().fieldIndexes().contains(getRowNumberFieldIndex())) {
            scannedIndexes = selectFiles(createFilter(
                    request.dynamicFilters().stream().map(Supplier::get).toList(), request.spec()));
        }
        Source source = (scannedIndexes.length == fileIndexes.length
                        ? getFileTable()
                        : tableFiles.createFileTable(scannedIndexes))
                .scan(request);
        request.counters()
                .apply("files skipped by partition")
                .add(tableFiles.getFiles().size() - scannedIndexes.length);
        return source;
    }

    /** Tables are equal if they are the same table pruned to the same files. */
    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof LakehouseTable that
                && tableFiles.equals(that.tableFiles)
                && Arrays.equals(fileIndexes, that.fileIndexes);
    }

    @Override
    public final int hashCode() {
        return tableFiles.hashCode();
    }
}
