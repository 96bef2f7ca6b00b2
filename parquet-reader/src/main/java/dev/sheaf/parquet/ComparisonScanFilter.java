package dev.sheaf.parquet;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.scan.ScanFilter;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A bound {@link Where} as a scan filter. It is evaluated one value or dictionary entry at a time. */
final class ComparisonScanFilter implements ScanFilter<FileColumn> {
    private record DictionaryMatches(Dictionary dictionary, BitSet entryMatches) {}

    private final PruningPredicate<FileColumn> predicate;
    private final List<FileColumn> columns;

    /** For each comparison, its result on the dictionary that it was last evaluated on. */
    private final IdentityHashMap<PruningPredicate.ComparisonPredicate<FileColumn>, DictionaryMatches>
            dictionaryMatches = new IdentityHashMap<>();

    ComparisonScanFilter(PruningPredicate<FileColumn> predicate) {
        this.predicate = predicate;
        columns = findOperands(predicate).distinct().toList();
    }

    private static Stream<FileColumn> findOperands(PruningPredicate<FileColumn> node) {
        return node instanceof PruningPredicate.Junction<FileColumn> junction
                ? junction.terms().stream().flatMap(ComparisonScanFilter::findOperands)
                : Stream.of(((PruningPredicate.ComparisonPredicate<FileColumn>) node).operand());
    }

    /** The columns that the predicate references. They must be the first columns of the scan, in this order. */
    List<FileColumn> getColumns() {
        return columns;
    }

    @Override
    public int[] getColumnIndexes() {
        return IntStream.range(0, columns.size()).toArray();
    }

    @Override
    public PruningPredicate<FileColumn> getPruningPredicate() {
        return predicate;
    }

    @Override
    public int select(Batch batch, long selectionAddress, ArenaAllocator scratch) {
        return SelectionVectors.fromBitmap(
                evaluatePredicate(predicate, batch, scratch), batch.rowCount(), selectionAddress);
    }

    private long evaluatePredicate(PruningPredicate<FileColumn> node, Batch batch, ArenaAllocator arena) {
        int rowCount = batch.rowCount();
        if (node
                instanceof
                PruningPredicate.Junction<FileColumn>(
                        boolean isConjunction,
                        List<PruningPredicate<FileColumn>> terms)) {
            long resultBitmapAddress = Bitmaps.allocateFilled(rowCount, isConjunction, arena);
            for (PruningPredicate<FileColumn> term : terms) {
                long termBitmapAddress = evaluatePredicate(term, batch, arena);
                resultBitmapAddress = isConjunction
                        ? Bitmaps.and(resultBitmapAddress, termBitmapAddress, rowCount, arena)
                        : Bitmaps.or(resultBitmapAddress, termBitmapAddress, rowCount, arena);
            }
            return resultBitmapAddress;
        }
        PruningPredicate.ComparisonPredicate<FileColumn> comparison =
                (PruningPredicate.ComparisonPredicate<FileColumn>) node;
        Type type = comparison.operand().parquetField().type();
        Column column = batch.getColumn(columns.indexOf(comparison.operand()));
        BitSet entryMatches = column instanceof Column.DictionaryEncoded encoded
                ? matchDictionary(comparison, encoded.dictionary())
                : null;
        long resultBitmapAddress = Bitmaps.allocateFilled(rowCount, false, arena);
        for (int row = 0; row < rowCount; row++) {
            if (entryMatches != null
                    ? entryMatches.get(column.getBaseIndex(row))
                    : comparison.matches(ScalarValues.get(type, column, row))) {
                Bitmaps.set(resultBitmapAddress, row);
            }
        }
        return resultBitmapAddress;
    }

    private BitSet matchDictionary(PruningPredicate.ComparisonPredicate<FileColumn> comparison, Dictionary dictionary) {
        DictionaryMatches matches = dictionaryMatches.get(comparison);
        if (matches == null || matches.dictionary != dictionary) {
            matches = new DictionaryMatches(dictionary, new BitSet(dictionary.size()));
            Type type = comparison.operand().parquetField().type();
            for (int entry = 0; entry < dictionary.size(); entry++) {
                matches.entryMatches.set(
                        entry, comparison.matches(ScalarValues.get(type, dictionary.getEntries(), entry)));
            }
            dictionaryMatches.put(comparison, matches);
        }
        return matches.entryMatches;
    }
}
