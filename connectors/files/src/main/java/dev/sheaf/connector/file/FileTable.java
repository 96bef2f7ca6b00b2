package dev.sheaf.connector.file;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.statistics.PruningResult;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantPath;
import dev.sheaf.connector.ElementProjection;
import dev.sheaf.connector.PruningPredicateBuilder;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.VariantProjection;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.Source;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table of data files in any {@link FileFormat}. It owns the splits and prunes them by their partition values and
 * statistics; a {@link SplitReader} reads those that remain.
 */
public final class FileTable implements Table {
    private final String name;
    private final FileTableSchema schema;
    private final FormatReader formatReader;
    private final List<FileSplit> splits;
    private final int unprunedSplitCount;
    private final boolean pruningEnabled;
    private final SplitReader splitReader;
    private @Nullable Supplier<@Nullable String> versionTagSupplier;
    private @Nullable Function<List<String>, Table> virtualColumnProvider;

    FileTable(
            String name,
            FileTableSchema schema,
            FormatReader formatReader,
            List<FileSplit> splits,
            int unprunedSplitCount,
            boolean pruningEnabled) {
        this.name = name;
        this.schema = schema;
        this.formatReader = formatReader;
        this.splits = splits;
        this.unprunedSplitCount = unprunedSplitCount;
        this.pruningEnabled = pruningEnabled;
        splitReader = formatReader.createSplitReader(schema, splits, pruningEnabled);
    }

    /**
     * Creates a table whose splits come from a catalog or a transaction log instead of a listing.
     *
     * @param fields those of {@code reader}, followed by any that only the splits' partition values provide
     * @param pruningEnabled whether partition values, statistics and indexes are used to skip data
     */
    public static FileTable fromSplits(
            String name, List<Field> fields, List<FileSplit> splits, FormatReader reader, boolean pruningEnabled) {
        FileTableSchema schema = new FileTableSchema(fields, reader.getFields().size(), Set.of());
        return new FileTable(name, schema, reader, splits, splits.size(), pruningEnabled);
    }

    /** Sets the source of {@link #getVersionTag}, such as {@link FileVersionTag}. Returns this table. */
    public FileTable withVersionTag(Supplier<@Nullable String> supplier) {
        versionTagSupplier = supplier;
        return this;
    }

    @Override
    public @Nullable String getVersionTag() {
        return versionTagSupplier != null && versionTagSupplier.get() instanceof String tag
                ? tag + ":" + getFields().toString().hashCode()
                : null;
    }

    /** Sets the implementation of {@link #withVirtualColumns}. Returns this table. */
    public FileTable withVirtualColumnProvider(Function<List<String>, Table> provider) {
        virtualColumnProvider = provider;
        return this;
    }

    @Override
    public Table withVirtualColumns(List<String> names) {
        return virtualColumnProvider == null ? this : virtualColumnProvider.apply(names);
    }

    public FileTableSchema getSchema() {
        return schema;
    }

    public FormatReader getFormatReader() {
        return formatReader;
    }

    @Override
    public String getName() {
        return splits.size() == unprunedSplitCount
                ? name
                : name + " (" + splits.size() + " of " + unprunedSplitCount + " files)";
    }

    @Override
    public List<Field> getFields() {
        return schema.fields();
    }

    @Override
    public long getRowCount() {
        return splitReader.getRowCount();
    }

    @Override
    public boolean isRowCountExact() {
        return splitReader.isRowCountExact();
    }

    @Override
    public ColumnStatistics getStatistics(int fieldIndex) {
        return pruningEnabled ? splitReader.getStatistics(fieldIndex) : Table.super.getStatistics(fieldIndex);
    }

    @Override
    public int getMemberFieldIndex(int fieldIndex, int memberIndex) {
        return splitReader.getMemberFieldIndex(fieldIndex, memberIndex);
    }

    @Override
    public int getElementFieldIndex(ElementProjection projection) {
        return splitReader.getElementFieldIndex(projection);
    }

    @Override
    public int getVariantFieldIndex(VariantProjection projection) {
        return splitReader.getVariantFieldIndex(projection);
    }

    @Override
    public @Nullable Type findShreddedType(int fieldIndex, VariantPath path) {
        return pruningEnabled ? splitReader.findShreddedType(fieldIndex, path) : null;
    }

    @Override
    public int getRowNumberFieldIndex() {
        return splitReader.getRowNumberFieldIndex();
    }

    /** The field index under which a Parquet table's row ids can be scanned. It follows that of the row numbers. */
    public int getRowIdFieldIndex() {
        return getRowNumberFieldIndex() + 1;
    }

    @Override
    public Table prunePartitions(ScanSpec spec) {
        if (!pruningEnabled || !canPrune(spec)) {
            return this;
        }
        PruningPredicate<PruningPredicateBuilder.Operand> predicate =
                PruningPredicateBuilder.of(Exprs.and(spec.filters()));
        try (Allocator allocator = MemoryPool.createScratchAllocator()) {
            PruningPredicateBuilder predicateBuilder = new PruningPredicateBuilder(allocator);
            List<FileSplit> retainedSplits = splits.stream()
                    .filter(split -> predicate.evaluateBounds(predicateBuilder.createStatisticsProvider(
                                    symbol -> () -> split.getStatistics(spec.getFieldIndex(symbol))))
                            != PruningResult.NEVER)
                    .toList();
            return new FileTable(name, schema, formatReader, retainedSplits, unprunedSplitCount, pruningEnabled);
        }
    }

    /** Whether a filter references a field with split-level values or statistics. */
    private boolean canPrune(ScanSpec spec) {
        for (Symbol symbol : Exprs.getSymbols(spec.filters())) {
            if (schema.isPartitionField(spec.getFieldIndex(symbol))) {
                return true;
            }
        }
        for (FileSplit split : splits) {
            if (split.statistics() != null) {
                return !spec.filters().isEmpty();
            }
        }
        return false;
    }

    @Override
    public Source scan(ScanRequest request) {
        Source source = splitReader.scan(request);
        request.counters().apply("files skipped by partition").add(unprunedSplitCount - splits.size());
        return source;
    }

    /** Tables are equal if they are the same table pruned to the same splits. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
        return other instanceof FileTable that && schema == that.schema && splits.equals(that.splits);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }
}
