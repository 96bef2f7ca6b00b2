package dev.sheaf.connector.iceberg;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.join.JoinStrategy;
import dev.sheaf.operators.join.KeyIndex;
import dev.sheaf.operators.join.OpenAddressingJoinStrategy;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The keys of equality delete files in a join's hash table, each with the highest sequence number that deletes it. Its
 * memory is the allocator's, which is file-backed past the memory limit. Immutable.
 */
final class EqualityKeyIndex {
    /** Passes the key fields of a file's rows to a consumer, in order of position. */
    interface KeyScanner {
        void scan(IcebergDataFile file, Consumer<Batch> consumer);
    }

    private final KeyScanner scanner;
    private final Allocator allocator;
    private final @Nullable KeyIndex index;
    private final long sequenceNumbersAddress;

    EqualityKeyIndex(List<IcebergDataFile> files, KeyScanner scanner, ExecutionContext context, Allocator allocator) {
        this.scanner = scanner;
        this.allocator = allocator;
        int[] rowCounts = new int[files.size()];
        List<Column> keys = readKeys(files, rowCounts);
        int rowCount = IntStream.of(rowCounts).sum();
        if (rowCount == 0) {
            index = null;
            sequenceNumbersAddress = 0;
            return;
        }
        KeyLayout layout = new KeyLayout(keys.stream()
                .map(key -> new KeyField(key.base().layout(), true, null))
                .toList());
        index = new OpenAddressingJoinStrategy()
                .index(new JoinStrategy.Keys(layout, keys, 0, rowCount), context, allocator);
        sequenceNumbersAddress = allocator.allocateZeroed(8L * index.ranks()).getAddress();
        for (int fileIndex = 0, row = 0; fileIndex < files.size(); fileIndex++) {
            long sequenceNumber = files.get(fileIndex).getEntry().dataSequenceNumber();
            for (int endRow = row + rowCounts[fileIndex]; row < endRow; row++) {
                QueryScope.checkCancelledAt(row);
                int rank = index.rankOfRows() == 0 ? row : Memory.getInt(index.rankOfRows(), row);
                Memory.setLong(
                        sequenceNumbersAddress,
                        rank,
                        Math.max(sequenceNumber, Memory.getLong(sequenceNumbersAddress, rank)));
            }
        }
    }

    /** Returns one column for each leaf of the key, and sets the row count of each file. */
    private List<Column> readKeys(List<IcebergDataFile> files, int[] rowCounts) {
        try (ArenaAllocator partArena = allocator.region();
                ArenaAllocator scratch = allocator.region()) {
            ArenaAllocator arena = allocator.region();
            List<List<Column.Flat>> parts = new ArrayList<>();
            IntStream.Builder partRowCounts = IntStream.builder();
            for (int fileIndex = 0; fileIndex < files.size(); fileIndex++) {
                int currentIndex = fileIndex;
                scanner.scan(files.get(fileIndex), batch -> {
                    scratch.reset();
                    parts.add(getLeaves(batch, scratch).stream()
                            .map(leaf -> Columns.copy(leaf, batch.rowCount(), partArena, arena))
                            .toList());
                    partRowCounts.add(batch.rowCount());
                    rowCounts[currentIndex] = Columns.checkRowCount((long) rowCounts[currentIndex] + batch.rowCount());
                });
            }
            int[] counts = partRowCounts.build().toArray();
            return IntStream.range(0, parts.isEmpty() ? 0 : parts.getFirst().size())
                    .<Column>mapToObj(leaf -> Columns.concat(
                            parts.stream().map(part -> part.get(leaf)).toList(), counts, arena))
                    .toList();
        }
    }

    private static List<Column.Flat> getLeaves(Batch batch, ArenaAllocator arena) {
        List<Column.Flat> leaves = new ArrayList<>();
        batch.columns().forEach(column -> addLeaves(Columns.flatten(column, batch.rowCount(), arena), leaves));
        return leaves;
    }

    /** The members of a null struct are null, as a key requires. */
    private static void addLeaves(Column.Flat column, List<Column.Flat> leaves) {
        if (column.layout() == PhysicalType.STRUCT) {
            column.children().forEach(member -> addLeaves(member, leaves));
        } else {
            leaves.add(column);
        }
    }

    /** Adds the positions of the rows of {@code file} whose keys were deleted after it was committed. */
    void addDeletedRows(IcebergDataFile file, RoaringBitmap positions, Allocator scratchAllocator) {
        if (index == null) {
            return;
        }
        KeyIndex keyIndex = index;
        long sequenceNumber = file.getEntry().dataSequenceNumber();
        AtomicInteger nextPosition = new AtomicInteger();
        try (ArenaAllocator scratch = scratchAllocator.region()) {
            scanner.scan(file, batch -> {
                scratch.reset();
                int firstPosition = nextPosition.getAndAdd(batch.rowCount());
                long hitsAddress = SelectionVectors.allocate(batch.rowCount(), scratch);
                long ranksAddress = SelectionVectors.allocate(batch.rowCount(), scratch);
                int hitCount = keyIndex.lookUp(
                        getLeaves(batch, scratch), batch.rowCount(), hitsAddress, ranksAddress, scratch);
                for (int hit = 0; hit < hitCount; hit++) {
                    if (Memory.getLong(sequenceNumbersAddress, Memory.getInt(ranksAddress, hit)) > sequenceNumber) {
                        positions.add(firstPosition + Memory.getInt(hitsAddress, hit));
                    }
                }
            });
        }
    }
}
