package dev.sheaf.connector.memory;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.connector.CatalogTransaction;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.QualifiedName;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.connector.SchemaObject;
import dev.sheaf.connector.SystemTable;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableChange;
import dev.sheaf.connector.TableDefinition;
import dev.sheaf.connector.TableProcedure;
import dev.sheaf.connector.TableRewrite;
import dev.sheaf.connector.TableWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Stages changes on a snapshot of a {@link MemoryCatalog}. Of two concurrent transactions that change the same entry, the
 * second to commit fails, unless it only appended rows.
 */
final class MemoryTransaction implements CatalogTransaction {
    private final MemoryCatalog catalog;
    private final MemoryCatalog.CatalogSnapshot snapshot;
    private final EntryMap changes = new EntryMap();

    /** For each table whose only changes are appends, the number of rows appended. They are its last rows. */
    private final Map<EntryKey, Long> appendedRowCounts = new TreeMap<>();

    /** The blocks that the current statement has read or created. */
    private final Set<ColumnBlock> statementBlocks = new HashSet<>();

    private @Nullable ConnectorContext context;
    private boolean prepared;

    MemoryTransaction(MemoryCatalog catalog, MemoryCatalog.CatalogSnapshot snapshot) {
        this.catalog = catalog;
        this.snapshot = snapshot;
    }

    @Override
    public void beginStatement(ConnectorContext statementContext) {
        context = statementContext;
    }

    @Override
    public void endStatement() {
        for (ColumnBlock block : statementBlocks) {
            block.release();
        }
        statementBlocks.clear();
    }

    @Override
    public void finishResolution() {
        snapshot.close();
    }

    private ConnectorContext getContext() {
        return Objects.requireNonNull(context);
    }

    boolean isPruningEnabled() {
        return getContext().pruningEnabled();
    }

    private @Nullable SchemaObject findEntry(EntryKey key) {
        if (!changes.containsKey(key)) {
            return snapshot.find(key, this::retainBlock);
        }
        if (changes.get(key) instanceof TableVersion table) {
            table.forEachBlock(this::retainBlock);
        }
        return changes.get(key);
    }

    @Override
    public @Nullable SchemaObject findObject(String kind, QualifiedName name) {
        return findEntry(EntryKey.of(kind, name));
    }

    @Override
    public List<SchemaObject> listObjects(String kind, String schema) {
        Map<EntryKey, @Nullable SchemaObject> entries = snapshot.copyEntries();
        entries.putAll(changes.asMap());
        List<SchemaObject> objects = new ArrayList<>();
        entries.forEach((key, entry) -> {
            if (entry != null && key.isIn(kind, schema)) {
                objects.add(entry);
            }
        });
        return objects;
    }

    @Override
    public void putObject(String kind, QualifiedName name, @Nullable SchemaObject object) {
        stage(EntryKey.of(kind, name), object);
    }

    @Override
    public List<String> listSchemaNames() {
        return listObjects(EntryKey.SCHEMA_KIND, "").stream()
                .map(SchemaObject::getName)
                .toList();
    }

    @Override
    public List<String> listTableNames(String schema) {
        return listObjects(EntryKey.TABLE_KIND, schema).stream()
                .map(SchemaObject::getName)
                .toList();
    }

    @Override
    public @Nullable MemoryTable findTable(QualifiedName name) {
        return findObject(EntryKey.TABLE_KIND, name) instanceof TableVersion version
                ? new MemoryTable(this, name.schema(), version)
                : null;
    }

    private MemoryTable getTable(QualifiedName name) {
        return Objects.requireNonNull(findTable(name));
    }

    @Override
    public void createSchema(String schema) {
        stage(EntryKey.ofSchema(schema), new MemoryCatalog.SchemaEntry(schema));
    }

    @Override
    public void dropSchema(String schema) {
        stage(EntryKey.ofSchema(schema), null);
    }

    @Override
    public TableWriter createTable(String schema, TableDefinition definition) {
        return new MemoryTableWriter(
                this, new MemoryTable(this, schema, new TableVersion(definition, List.of())), false);
    }

    @Override
    public boolean alterTable(QualifiedName name, TableChange change) {
        if (change instanceof TableChange.AddColumn
                || change instanceof TableChange.DropColumn
                || change instanceof TableChange.SetColumnType) {
            return false;
        }
        MemoryTable table = getTable(name);
        dropTable(name);
        stage(new MemoryTable(
                this, name.schema(), new TableVersion(table.getDefinition().apply(change), table.getSegments())));
        return true;
    }

    @Override
    public void dropTable(QualifiedName name) {
        putObject(EntryKey.TABLE_KIND, name, null);
    }

    /** Rewrites the whole table, which removes its deleted rows and orders its segments. */
    @Override
    public TableRewrite planRewrite(QualifiedName name, ScanSpec filter, List<Integer> zOrderColumns) {
        MemoryTable table = getTable(name);
        return new TableRewrite(
                table,
                zOrderColumns.isEmpty() ? table.getDefinition().layout().clustering() : zOrderColumns,
                createTable(name.schema(), table.getDefinition()));
    }

    /** A table in memory has no log and no unused files, so VACUUM and CHECKPOINT have nothing to do. */
    @Override
    public Table executeProcedure(QualifiedName name, TableProcedure procedure) {
        return switch (procedure) {
            case TableProcedure.Vacuum _, TableProcedure.Checkpoint _ ->
                new SystemTable<>(procedure.getKeyword(), List.of());
            case TableProcedure.History _, TableProcedure.Restore _ ->
                CatalogTransaction.super.executeProcedure(name, procedure);
        };
    }

    private void stage(EntryKey key, @Nullable SchemaObject entry) {
        appendedRowCounts.remove(key);
        changes.put(key, entry);
    }

    /** Makes {@code table} the version that {@link #commit} publishes. */
    void stage(MemoryTable table) {
        stage(table.getKey(), table.getVersion());
    }

    /** @param table the current version with {@code rowCount} more rows at its end */
    void stageAppend(MemoryTable table, long rowCount) {
        EntryKey key = table.getKey();
        if (!changes.containsKey(key) || appendedRowCounts.containsKey(key)) {
            appendedRowCounts.put(key, appendedRowCounts.getOrDefault(key, 0L) + rowCount);
        }
        changes.put(key, table.getVersion());
    }

    /** Segments are rewritten in parallel. */
    private synchronized void retainBlock(ColumnBlock block) {
        if (statementBlocks.add(block)) {
            block.retain();
        }
    }

    ColumnBlock createBlock(TableDefinition table, List<Batch> batches) {
        ColumnBlock block = new ColumnBlock(
                table.getTypes(), batches, getContext().tableAllocator().child("the table " + table.name()));
        retainBlock(block);
        for (int c = 0; c < table.columns().size(); c++) {
            if (table.columns().get(c).notNull() && block.getStatistics(c).nullCount() > 0) {
                throw new SheafException(
                                SheafException.Code.CONSTRAINT,
                                "column \"" + table.columns().get(c).name() + "\" of \"" + table.name()
                                        + "\" must not be null")
                        .withSqlState("23502");
            }
        }
        return block;
    }

    Segment createSegment(TableDefinition table, List<Batch> batches) {
        return new Segment(createBlock(table, batches));
    }

    @Override
    public void prepareCommit() {
        Set<EntryKey> supersededKeys = snapshot.copySupersededKeys();
        for (EntryKey superseded : supersededKeys) {
            EntryKey schemaKey = EntryKey.ofSchema(superseded.schema());
            if (changes.containsKey(schemaKey) && catalog.findLatest(superseded, _ -> {}) != null) {
                throw CatalogTransaction.createConflictError(
                        superseded.name(), "changed it while its schema was being dropped");
            }
        }
        for (EntryKey key : supersededKeys.isEmpty()
                ? List.<EntryKey>of()
                : List.copyOf(changes.asMap().keySet())) {
            if (supersededKeys.contains(EntryKey.ofSchema(key.schema()))) {
                throw CatalogTransaction.createConflictError(key.name(), "dropped its schema");
            }
            if (supersededKeys.contains(key)) {
                reapplyAppends(key);
            } else if (supersededKeys.stream()
                    .anyMatch(other -> other.schema().equalsIgnoreCase(key.schema())
                            && other.name().equalsIgnoreCase(key.name()))) {
                throw CatalogTransaction.createConflictError(key.name(), "changed another object of that name");
            }
        }
        prepared = true;
    }

    /** Appends this transaction's new rows to the latest version of a table that a concurrent transaction has changed. */
    @SuppressWarnings("ReferenceEquality") // A table that was replaced by an equal definition is another table.
    private void reapplyAppends(EntryKey key) {
        Long rowCount = appendedRowCounts.get(key);
        if (rowCount == null
                || !(findEntry(key) instanceof TableVersion own)
                || !(catalog.findLatest(key, this::retainBlock) instanceof TableVersion latest)
                || latest.definition() != own.definition()) {
            throw CatalogTransaction.createConflictError(key.name(), "changed it first");
        }
        MemoryTable base = new MemoryTable(this, key.schema(), latest);
        List<Segment> appended = collectLastRows(own, rowCount);
        MemoryTable merged = base.withAppendedSegments(appended, getContext().allocator());
        for (List<Integer> uniqueKey : latest.definition().getUniqueKeys()) {
            new UniqueKeyChecker(merged, uniqueKey, getContext().zone(), null).checkInsert(base.withSegments(appended));
        }
        stage(merged);
    }

    private List<Segment> collectLastRows(TableVersion table, long rowCount) {
        List<Segment> segments = new ArrayList<>();
        long remainingCount = rowCount;
        for (int s = table.segments().size() - 1; remainingCount > 0; s--) {
            Segment segment = table.segments().get(s);
            if (segment.getRowCount() > remainingCount) {
                try (ArenaAllocator scratch = getContext().allocator().region()) {
                    int count = (int) remainingCount;
                    segment = createSegment(
                            table.definition(),
                            List.of(segment.readAllRows(scratch).slice(segment.getRowCount() - count, count, scratch)));
                }
            }
            segments.add(segment);
            remainingCount -= segment.getRowCount();
        }
        return segments.reversed();
    }

    @Override
    public void commit() {
        if (!prepared) {
            prepareCommit();
        }
        catalog.publish(changes, snapshot);
        changes.clear();
    }

    @Override
    public void close() {
        endStatement();
        changes.clear();
        snapshot.close();
    }
}
