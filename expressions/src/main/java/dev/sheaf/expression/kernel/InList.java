package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Tests membership in a long list of constants. A small bitmap, indexed by a hash of each value's first word, rejects
 * most rows before the search.
 */
public final class InList implements Kernel {
    private static final int FILTER_BITS = 16;

    private final Type type;
    private final boolean hasNull;
    private final Set<@Nullable Object> items = new TreeSet<>(ScalarValues::compare);
    private final long[] integers;

    /** Empty for the types whose equal values can differ in their bits. */
    private final long[] prefilter;

    public InList(Type type, List<Expr.Literal> literals) {
        this.type = type;
        literals.forEach(literal -> items.add(literal.value()));
        hasNull = items.remove(null);
        integers = type.layout().fitsLong()
                ? items.stream()
                        .mapToLong(item -> (Long) Objects.requireNonNull(item))
                        .toArray()
                : new long[0];
        prefilter =
                new long[type.layout().fitsLong() || type.layout() == PhysicalType.STRING ? 1 << (FILTER_BITS - 6) : 0];
        try (Allocator allocator = MemoryPool.createScratchAllocator()) {
            Column.Flat column = ScalarValues.toColumn(type, new ArrayList<>(items), allocator.region());
            for (int row = 0; row < items.size() && prefilter.length > 0; row++) {
                int bit = getFilterBit(getFirstWord(column, row));
                prefilter[bit >>> 6] |= 1L << bit;
            }
        }
    }

    /** An integer, or a string's length and first bytes. */
    private static long getFirstWord(Column.Flat column, int row) {
        return column.layout() == PhysicalType.STRING
                ? Int128.getLow(column.valuesAddress(), row)
                : Memory.getInteger(column.valuesAddress(), row, column.layout().getWidth());
    }

    private static int getFilterBit(long word) {
        return (int) (Hashes.mix(word) >>> (Long.SIZE - FILTER_BITS));
    }

    private boolean contains(Column.Flat column, int row) {
        if (prefilter.length > 0) {
            long word = getFirstWord(column, row);
            int bit = getFilterBit(word);
            if ((prefilter[bit >>> 6] >>> bit & 1) == 0) {
                return false;
            }
            if (column.layout() != PhysicalType.STRING) {
                return Arrays.binarySearch(integers, word) >= 0;
            }
        }
        return items.contains(ScalarValues.get(type, column, row));
    }

    @Override
    public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        Column.Flat column = Columns.flatten(arguments.getFirst(), rowCount, arena);
        long matchBitsAddress = Bitmaps.allocateFilled(rowCount, false, arena);
        for (int row = 0; row < rowCount; row++) {
            if (contains(column, row)) {
                Bitmaps.set(matchBitsAddress, row);
            }
        }
        return new Column.Flat(
                PhysicalType.BIT,
                matchBitsAddress,
                hasNull ? Bitmaps.and(validityAddress, matchBitsAddress, rowCount, arena) : validityAddress);
    }
}
