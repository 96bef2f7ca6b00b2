package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A group of rows in columnar form. A batch is borrowed: its memory is reused when its producer is asked for the next
 * batch.
 *
 * @param ordinal the index of the batch's morsel in its source. Sorting batches by ordinal, and by arrival within one
 *     ordinal, gives the source's row order.
 */
public record Batch(int rowCount, List<Column> columns, long ordinal) {
    /** Large enough to amortize per-call overhead, small enough that a few columns fit in the L2 cache. */
    public static final int DEFAULT_ROW_COUNT = 4096;

    public Column getColumn(int index) {
        return columns.get(index);
    }

    public Batch withColumns(List<Column> newColumns) {
        return new Batch(rowCount, newColumns, ordinal);
    }

    public Batch project(int[] indices) {
        List<Column> projected = new ArrayList<>(indices.length);
        for (int index : indices) {
            projected.add(columns.get(index));
        }
        return withColumns(projected);
    }

    /**
     * Selects the rows at {@code count} 32-bit indices. No value is copied, and the result refers to
     * {@code indicesAddress}.
     */
    public Batch select(long indicesAddress, int count, ArenaAllocator arena) {
        List<Column> selected = new ArrayList<>(columns.size());
        for (Column column : columns) {
            selected.add(
                    column instanceof Column.DictionaryEncoded encoded
                                    && findColumnWithSameCodes(encoded, selected.size()) instanceof Integer sharedIndex
                            ? new Column.DictionaryEncoded(
                                    encoded.dictionary(),
                                    ((Column.DictionaryEncoded) selected.get(sharedIndex)).codesAddress())
                            : Columns.select(column, rowCount, indicesAddress, count, arena));
        }
        return new Batch(count, selected, ordinal);
    }

    /** Columns from the same filter or join share one code array. Finding the earlier column preserves that sharing. */
    private @Nullable Integer findColumnWithSameCodes(Column.DictionaryEncoded encoded, int columnIndex) {
        for (int i = columnIndex - 1; i >= Math.max(0, columnIndex - 16); i--) {
            if (columns.get(i) instanceof Column.DictionaryEncoded previous
                    && previous.codesAddress() == encoded.codesAddress()) {
                return i;
            }
        }
        return null;
    }

    public Batch slice(int from, int count, ArenaAllocator arena) {
        List<Column> sliced = new ArrayList<>(columns.size());
        for (Column column : columns) {
            sliced.add(Columns.slice(column, from, count, arena));
        }
        return new Batch(count, sliced, ordinal);
    }

    /** Concatenates one or more batches of flat columns. String bytes are not copied. */
    public static Batch concat(List<Batch> batches, ArenaAllocator arena) {
        int[] rowCounts = batches.stream().mapToInt(Batch::rowCount).toArray();
        List<Column> columns = IntStream.range(0, batches.getFirst().columns.size())
                .<Column>mapToObj(c -> Columns.concat(
                        batches.stream().map(batch -> batch.getColumn(c).base()).toList(), rowCounts, arena))
                .toList();
        return new Batch(Arrays.stream(rowCounts).sum(), columns, 0);
    }

    /** A deep copy that lives as long as {@code arena}. Its columns are flat. */
    public Batch copy(ArenaAllocator arena) {
        List<Column> copies = new ArrayList<>(columns.size());
        for (Column column : columns) {
            copies.add(Columns.copy(column, rowCount, arena));
        }
        return withColumns(copies);
    }

    /** Like {@link #copy}, but string columns with a shared dictionary stay dictionary-encoded. */
    public Batch copyPreservingDictionaries(ArenaAllocator arena) {
        return withColumns(columns.stream()
                .<Column>map(column -> column instanceof Column.DictionaryEncoded encoded
                                && encoded.layout() == PhysicalType.STRING
                                && encoded.dictionary().isShared()
                                && encoded.dictionary().size() < 64L * rowCount
                        ? Columns.copyDictionaryEncoded(encoded, rowCount, arena)
                        : Columns.copy(column, rowCount, arena))
                .toList());
    }
}
