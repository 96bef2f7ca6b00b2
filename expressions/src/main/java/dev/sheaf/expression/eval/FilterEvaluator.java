package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.kernel.ComparisonKernels;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Selects the rows for which all predicates are true, for one worker. Each predicate is evaluated only on rows that
 * passed the previous ones.
 */
public final class FilterEvaluator {
    private final ExpressionCompiler compiler;
    private final List<FilterStep> steps = new ArrayList<>();

    public FilterEvaluator(List<Expr> conjuncts, List<Symbol> inputSymbols, Allocator allocator) {
        compiler = new ExpressionCompiler(inputSymbols, allocator);
        for (Expr group : groupConjuncts(conjuncts)) {
            steps.add(new FilterStep(
                    compiler.compile(group), findSimpleComparisonColumns(group, inputSymbols), allocator.region()));
        }
    }

    /**
     * Returns the columns of a predicate that only compares numeric columns and literals, or an empty array for any
     * other.
     */
    private static int[] findSimpleComparisonColumns(Expr predicate, List<Symbol> inputSymbols) {
        boolean isSimpleComparison = Exprs.extractConjuncts(predicate).stream()
                .allMatch(term -> term instanceof Expr.Compare(var _, Symbol column, Expr other)
                        && (column.type().layout().fitsLong()
                                || column.type().layout().isFloat())
                        && (other instanceof Symbol || other instanceof Expr.Literal));
        return Exprs.getSymbols(predicate).stream()
                .filter(_ -> isSimpleComparison)
                .mapToInt(Symbol.createIndexLookup(inputSymbols))
                .toArray();
    }

    /** Joins the predicates that use the same columns, so that they cost one look-up on a dictionary. */
    public static List<Expr> groupConjuncts(List<Expr> conjuncts) {
        Map<Object, List<Expr>> groups = new LinkedHashMap<>();
        for (Expr conjunct : conjuncts) {
            groups.computeIfAbsent(
                            Casts.canFail(conjunct) ? new Object() : Exprs.getSymbols(conjunct), _ -> new ArrayList<>())
                    .add(conjunct);
        }
        return groups.isEmpty()
                ? List.of(Expr.TRUE)
                : groups.values().stream().map(Exprs::and).toList();
    }

    /** Writes the rows that pass to {@code selectionAddress}, in ascending order, and returns their number. */
    public int select(Batch batch, long selectionAddress, ArenaAllocator scratch) {
        int rowCount = batch.rowCount();
        if (rowCount == 0) {
            return 0;
        }
        EvaluationContext context = compiler.createContext(batch, scratch);
        long passingBitmapAddress = steps.getFirst().evaluate(context);
        int s = 1;
        // While many rows remain, comparing all rows is cheaper than gathering the selected ones.
        while (s < steps.size()
                && steps.get(s).isSimpleComparison(batch)
                && Bitmaps.countSetBits(passingBitmapAddress, rowCount) > rowCount / 4) {
            passingBitmapAddress =
                    Bitmaps.and(passingBitmapAddress, steps.get(s++).evaluate(context), rowCount, scratch);
        }
        int count = SelectionVectors.fromBitmap(passingBitmapAddress, rowCount, selectionAddress);
        for (; s < steps.size() && count > 0; s++) {
            long passingRowsAddress = SelectionVectors.allocate(count, scratch);
            count = SelectionVectors.fromBitmap(
                    steps.get(s).evaluate(context.narrow(selectionAddress, count)), count, passingRowsAddress);
            Gather.gatherValues(4, selectionAddress, passingRowsAddress, selectionAddress, count);
        }
        return count;
    }

    private static final class FilterStep {
        private final ExpressionEvaluator predicate;
        private final int[] simpleComparisonColumns;
        private final ArenaAllocator arena;
        private @Nullable Dictionary dictionary;

        /** One byte for each entry of {@link #dictionary}: 1 if it passes. */
        private long entryFlagsAddress;

        private int passingEntryCount;

        /** The only entry that passes, or the only one that fails; or -1. */
        private int singletonEntry;

        FilterStep(ExpressionEvaluator predicate, int[] simpleComparisonColumns, ArenaAllocator arena) {
            this.simpleComparisonColumns = simpleComparisonColumns;
            this.predicate = predicate;
            this.arena = arena;
        }

        boolean isSimpleComparison(Batch batch) {
            for (int column : simpleComparisonColumns) {
                if (!(batch.getColumn(column) instanceof Column.Flat)) {
                    return false;
                }
            }
            return simpleComparisonColumns.length > 0;
        }

        /** A bitmap of the rows that pass. */
        long evaluate(EvaluationContext context) {
            if (!(context.get(predicate) instanceof Column.DictionaryEncoded encodedColumn)
                    || !encodedColumn.dictionary().isShared()) {
                return context.getTrueBitmap(predicate);
            }
            if (encodedColumn.dictionary() != dictionary) {
                buildEntryFlags(encodedColumn.dictionary());
            }
            int rowCount = context.getRowCount();
            if (passingEntryCount == 0
                    || passingEntryCount == encodedColumn.dictionary().size()) {
                return Bitmaps.allocateFilled(rowCount, passingEntryCount > 0, context.getArena());
            }
            if (singletonEntry < 0) {
                return gatherFlags(entryFlagsAddress, encodedColumn.codesAddress(), rowCount, context.getArena());
            }
            long equalBitmapAddress = ComparisonKernels.compareEqual(
                    Type.Primitive.INTEGER, encodedColumn.codesAddress(), singletonEntry, rowCount, context.getArena());
            return passingEntryCount == 1
                    ? equalBitmapAddress
                    : Bitmaps.not(equalBitmapAddress, rowCount, context.getArena());
        }

        private void buildEntryFlags(Dictionary resultDictionary) {
            dictionary = resultDictionary;
            arena.reset();
            entryFlagsAddress = arena.allocate(resultDictionary.size());
            long truthAddress = Bitmaps.and(
                    resultDictionary.getEntries().valuesAddress(),
                    resultDictionary.getEntries().validityAddress(),
                    resultDictionary.size(),
                    arena);
            passingEntryCount = Bitmaps.countSetBits(truthAddress, resultDictionary.size());
            singletonEntry = passingEntryCount == 1 || passingEntryCount == resultDictionary.size() - 1
                    ? Bitmaps.findFirstSetBit(
                            passingEntryCount == 1
                                    ? truthAddress
                                    : Bitmaps.not(truthAddress, resultDictionary.size(), arena),
                            0,
                            resultDictionary.size())
                    : -1;
            for (int entry = 0; singletonEntry < 0 && entry < resultDictionary.size(); entry++) {
                Memory.setByte(entryFlagsAddress, entry, (byte) Bitmaps.getBit(truthAddress, entry));
            }
        }

        private static long gatherFlags(long entryFlagsAddress, long codesAddress, int rowCount, ArenaAllocator arena) {
            long bitmapAddress = Bitmaps.allocate(rowCount + 1, arena);
            for (int group = 0; group < rowCount >>> 3; group++) {
                long blockAddress = codesAddress + 32L * group;
                int resultBits = 0;
                for (int i = 0; i < 8; i++) {
                    resultBits |= Memory.getByte(entryFlagsAddress, Memory.getInt(blockAddress, i)) << i;
                }
                Memory.setByte(bitmapAddress, group, (byte) resultBits);
            }
            int resultBits = 0;
            for (int row = rowCount & -8; row < rowCount; row++) {
                resultBits |= Memory.getByte(entryFlagsAddress, Memory.getInt(codesAddress, row)) << (row & 7);
            }
            Memory.setByte(bitmapAddress, rowCount >>> 3, (byte) resultBits);
            return bitmapAddress;
        }
    }
}
