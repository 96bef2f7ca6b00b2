package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Combines the dictionary indexes of several columns into one mixed-radix index. Valid while their dictionaries are
 * unchanged.
 */
public final class DictionaryIndexCombiner {
    /** The columns that share one index vector, such as those from one side of a join. */
    public static final class MixedRadixDigit {
        private final List<Integer> columns = new ArrayList<>();
        private final List<Column> entries = new ArrayList<>();
        private int radix = Integer.MAX_VALUE;
        private long remappingAddress;

        public List<Column> getEntries() {
            return entries;
        }

        public int getRadix() {
            return radix;
        }

        public boolean isRemapped() {
            return remappingAddress != 0;
        }

        /** Maps each dictionary index to a new index below {@code count}, shared by equal entries. */
        public void remap(long newIndicesAddress, int count) {
            remappingAddress = newIndicesAddress;
            radix = count;
        }
    }

    private final List<Dictionary> dictionaries = new ArrayList<>();
    private final int[] representativeColumns;
    private final List<MixedRadixDigit> digits = new ArrayList<>();

    private DictionaryIndexCombiner(List<Column> columns) {
        representativeColumns = new int[columns.size()];
        MixedRadixDigit[] digitsByColumn = new MixedRadixDigit[columns.size()];
        for (int c = 0; c < representativeColumns.length; c++) {
            Dictionary dictionary = ((Column.DictionaryEncoded) columns.get(c)).dictionary();
            dictionaries.add(dictionary);
            representativeColumns[c] = findRepresentativeColumn(c, columns);
            if (representativeColumns[c] == c) {
                digitsByColumn[c] = new MixedRadixDigit();
                digits.add(digitsByColumn[c]);
            }
            MixedRadixDigit digit = digitsByColumn[representativeColumns[c]];
            digit.columns.add(c);
            digit.entries.add(dictionary.getEntries());
            digit.radix = Math.min(digit.radix, dictionary.size());
        }
        digits.sort(Comparator.comparingInt(MixedRadixDigit::getRadix));
    }

    /**
     * Returns {@code previous} if it is still valid, or else a new combiner. Returns null unless every column has a
     * dictionary that persists across batches.
     */
    @SuppressWarnings("ReferenceEquality") // The object is a dictionary's identity.
    public static @Nullable DictionaryIndexCombiner of(
            List<Column> columns, @Nullable DictionaryIndexCombiner previous) {
        DictionaryIndexCombiner reusable = previous;
        for (int c = 0; c < columns.size(); c++) {
            if (!(columns.get(c) instanceof Column.DictionaryEncoded encodedColumn)
                    || !encodedColumn.dictionary().isShared()) {
                return null;
            }
            if (reusable != null
                    && (reusable.dictionaries.get(c) != encodedColumn.dictionary()
                            || reusable.representativeColumns[c] != findRepresentativeColumn(c, columns))) {
                reusable = null;
            }
        }
        return reusable != null ? reusable : new DictionaryIndexCombiner(columns);
    }

    private static int findRepresentativeColumn(int column, List<Column> columns) {
        int first = 0;
        while (getIndicesAddress(columns, first) != getIndicesAddress(columns, column)) {
            first++;
        }
        return first;
    }

    private static long getIndicesAddress(List<Column> columns, int column) {
        return ((Column.DictionaryEncoded) columns.get(column)).codesAddress();
    }

    /** The most significant first. */
    public List<MixedRadixDigit> getDigits() {
        return digits;
    }

    public double getCombinationCount() {
        double product = 1;
        for (MixedRadixDigit digit : digits) {
            product *= digit.radix;
        }
        return product;
    }

    /** Returns the address of each row's combined index. The combination count must fit in an int. */
    public long combineIndices(List<Column> columns, int rowCount, ArenaAllocator scratch) {
        long combinedAddress = 0;
        long outputAddress = digits.size() > 1 ? SelectionVectors.allocate(rowCount, scratch) : 0;
        for (MixedRadixDigit digit : digits) {
            long codesAddress = getIndicesAddress(columns, digit.columns.getFirst());
            if (digit.isRemapped()) {
                long indicesAddress = SelectionVectors.allocate(rowCount, scratch);
                Gather.gatherValues(4, digit.remappingAddress, codesAddress, indicesAddress, rowCount);
                codesAddress = indicesAddress;
            }
            if (combinedAddress != 0) {
                appendDigit(combinedAddress, digit.radix, codesAddress, outputAddress, rowCount);
            }
            combinedAddress = combinedAddress == 0 ? codesAddress : outputAddress;
        }
        return combinedAddress;
    }

    private static void appendDigit(
            long indicesAddress, int radix, long digitsAddress, long outputAddress, int rowCount) {
        for (int i = 0; i < rowCount; i++) {
            Memory.setInt(outputAddress, i, Memory.getInt(indicesAddress, i) * radix + Memory.getInt(digitsAddress, i));
        }
    }

    /** Returns each column's value for every combination, in index order. No digit may have been remapped. */
    public List<Column> enumerateValues(ArenaAllocator arena) {
        int count = (int) getCombinationCount();
        Column[] values = new Column[representativeColumns.length];
        int weight = count;
        for (MixedRadixDigit digit : digits) {
            weight /= digit.radix;
            long codesAddress = digit.radix == count ? 0 : computeDigits(count, weight, digit.radix, arena);
            for (int column : digit.columns) {
                Column.Flat entries = dictionaries.get(column).getEntries();
                values[column] = codesAddress == 0 ? entries : Gather.gatherRows(entries, codesAddress, count, arena);
            }
        }
        return List.of(values);
    }

    private static long computeDigits(int count, int weight, int radix, ArenaAllocator arena) {
        long digitsAddress = SelectionVectors.allocate(count, arena);
        for (int combination = 0; combination < count; combination++) {
            Memory.setInt(digitsAddress, combination, combination / weight % radix);
        }
        return digitsAddress;
    }
}
