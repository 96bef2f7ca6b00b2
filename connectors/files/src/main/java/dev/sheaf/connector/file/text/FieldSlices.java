package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * A text column that points into the read buffer: an address and a length for each row. Most fields are parsed as
 * numbers, for which a string view's inline copy would be wasted.
 *
 * @param isLiteral whether a row's text is a value even if it equals a null marker such as {@code NA}
 */
public record FieldSlices(long entriesAddress, long validityAddress, IntPredicate isLiteral) {
    /** The size of an entry. An all-zero entry is empty text. */
    public static final int ENTRY_BYTES = 16;

    public FieldSlices(long entriesAddress, long validityAddress) {
        this(entriesAddress, validityAddress, _ -> false);
    }

    public static FieldSlices of(List<String> texts, ArenaAllocator arena) {
        long entriesAddress = arena.allocate((long) ENTRY_BYTES * texts.size());
        for (int row = 0; row < texts.size(); row++) {
            byte[] bytes = texts.get(row).getBytes(StandardCharsets.UTF_8);
            long dataAddress = arena.allocatePacked(bytes.length);
            Memory.copyFromArray(bytes, 0, dataAddress, bytes.length);
            set(entriesAddress, row, dataAddress, bytes.length);
        }
        return new FieldSlices(entriesAddress, 0);
    }

    public static void set(long entriesAddress, int row, long dataAddress, int length) {
        Int128.set(entriesAddress, row, length, dataAddress);
    }

    public static long getAddress(long entriesAddress, int row) {
        return Int128.getHigh(entriesAddress, row);
    }

    public static int getLength(long entriesAddress, int row) {
        return (int) Int128.getLow(entriesAddress, row);
    }

    public static String getString(long entriesAddress, int row) {
        return new String(
                Memory.toArray(getAddress(entriesAddress, row), getLength(entriesAddress, row)),
                StandardCharsets.UTF_8);
    }

    /** Long strings still point into the text. */
    Column.Flat toStringColumn(int rowCount, ArenaAllocator arena) {
        long viewsAddress = arena.allocate(16L * rowCount);
        StringViews.fromPairs(entriesAddress, viewsAddress, rowCount);
        return new Column.Flat(PhysicalType.STRING, viewsAddress, validityAddress);
    }
}
