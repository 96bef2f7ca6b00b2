package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.ListSorter;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.ComparisonKernels;
import dev.sheaf.expression.kernel.TextKernels;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Kernels that concatenate, reorder, flatten and join list elements. */
public final class ListKernels {
    /** Up to this many pairs for each element, comparing all pairs of two lists is faster than sorting them. */
    private static final int MAX_PAIRS_PER_ELEMENT = 6;

    private ListKernels() {}

    /** A null list counts as empty. */
    static Column concat(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        Column.Flat[] inputs = arguments.stream()
                .map(lists -> ListColumns.pack(lists, rowCount, arena))
                .toArray(Column.Flat[]::new);
        int[] sizes = Stream.of(inputs)
                .mapToInt(input -> ListColumns.getMaxEndOffset(input.valuesAddress(), rowCount))
                .toArray();
        Column.Flat concatenated = Columns.concat(
                Stream.of(inputs).map(input -> input.children().getFirst()).toList(), sizes, arena);
        long indexesAddress = SelectionVectors.allocate(
                Columns.checkRowCount(IntStream.of(sizes).asLongStream().sum()), arena);
        long rangesAddress = arena.allocate(8L * rowCount);
        int count = 0;
        for (int row = 0; row < rowCount; row++) {
            int start = count;
            for (int inputIndex = 0, startIndex = 0; inputIndex < inputs.length; startIndex += sizes[inputIndex++]) {
                for (int i = 0; i < ListColumns.getLength(inputs[inputIndex].valuesAddress(), row); i++) {
                    Memory.setInt(
                            indexesAddress,
                            count++,
                            startIndex + ListColumns.getOffset(inputs[inputIndex].valuesAddress(), row) + i);
                }
            }
            ListColumns.set(rangesAddress, row, start, count - start);
        }
        return new Column.Flat(
                PhysicalType.LIST,
                rangesAddress,
                validityAddress,
                List.of(Gather.gatherRows(concatenated, indexesAddress, count, arena)));
    }

    static Column reverse(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        Column.Flat lists = ListColumns.pack(arguments.getFirst(), rowCount, arena);
        int count = ListColumns.getMaxEndOffset(lists.valuesAddress(), rowCount);
        long indexesAddress = SelectionVectors.allocate(count, arena);
        for (int row = 0; row < rowCount; row++) {
            int startIndex = ListColumns.getOffset(lists.valuesAddress(), row);
            for (int i = 0, length = ListColumns.getLength(lists.valuesAddress(), row); i < length; i++) {
                Memory.setInt(indexesAddress, startIndex + i, startIndex + length - 1 - i);
            }
        }
        return new Column.Flat(
                PhysicalType.LIST,
                lists.valuesAddress(),
                validityAddress,
                List.of(Gather.gatherRows(lists.children().getFirst(), indexesAddress, count, arena)));
    }

    static Column flatten(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        Column.Flat outer = ListColumns.pack(arguments.getFirst(), rowCount, arena);
        Column.Flat inner = ListColumns.pack(
                outer.children().getFirst(), ListColumns.getMaxEndOffset(outer.valuesAddress(), rowCount), arena);
        long rangesAddress = arena.allocate(8L * rowCount);
        for (int row = 0, start = 0; row < rowCount; row++) {
            int last = ListColumns.getOffset(outer.valuesAddress(), row)
                    + ListColumns.getLength(outer.valuesAddress(), row)
                    - 1;
            int end = last < 0
                    ? 0
                    : ListColumns.getOffset(inner.valuesAddress(), last)
                            + ListColumns.getLength(inner.valuesAddress(), last);
            ListColumns.set(rangesAddress, row, start, end - start);
            start = end;
        }
        return new Column.Flat(PhysicalType.LIST, rangesAddress, validityAddress, inner.children());
    }

    /** Like {@code join(true)}, but an empty list gives the empty string. */
    static Column joinOrEmpty(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        Column.Flat texts =
                TextKernels.join(true).apply(arguments, rowCount, 0, arena).base();
        Column.Flat lists = Columns.flatten(arguments.getFirst(), rowCount, arena);
        for (int row = 0; row < rowCount; row++) {
            if (ListColumns.getElementCount(lists, row) == 0) {
                Bitmaps.set(texts.validityAddress(), row);
            }
        }
        return texts.withValidity(Bitmaps.and(texts.validityAddress(), validityAddress, rowCount, arena));
    }

    /** For each row, the elements of the second list that are in the first. None is null. */
    static Kernel createCommonElementsKernel(Type elementType) {
        Kernel equalityKernel = ComparisonKernels.createKernel(Comparison.NOT_DISTINCT, elementType);
        return (arguments, rowCount, validityAddress, arena) -> {
            Column.Flat leftLists = Columns.flatten(arguments.getFirst(), rowCount, arena);
            Column.Flat rightLists = ListColumns.pack(arguments.getLast(), rowCount, arena);
            if (!elementType.layout().isNested() && hasFewPairs(leftLists, rightLists, rowCount)) {
                return selectByComparingPairs(leftLists, rightLists, equalityKernel, rowCount, arena)
                        .withValidity(validityAddress);
            }
            Column.Flat concatenated = concat(List.of(leftLists, rightLists), rowCount, validityAddress, arena)
                    .base();
            Column.Flat items = concatenated.children().getFirst();
            long matchBitsAddress = new ListSorter(concatenated, rowCount, elementType, items, false, false, arena)
                    .markDuplicatesOfPrefix(leftLists);
            return ListColumns.filter(
                    concatenated,
                    rowCount,
                    Bitmaps.and(
                            matchBitsAddress,
                            items.validityAddress(),
                            ListColumns.getMaxEndOffset(concatenated.valuesAddress(), rowCount),
                            arena),
                    arena);
        };
    }

    private static boolean hasFewPairs(Column.Flat leftLists, Column.Flat rightLists, int rowCount) {
        long pairCount = 0;
        long elementCount = 0;
        for (int row = 0; row < rowCount; row++) {
            long leftCount = ListColumns.getElementCount(leftLists, row);
            long rightCount = ListColumns.getElementCount(rightLists, row);
            pairCount += leftCount * rightCount;
            elementCount += leftCount + rightCount;
        }
        return pairCount <= Math.min(MAX_PAIRS_PER_ELEMENT * elementCount, Integer.MAX_VALUE / 2);
    }

    /** Keeps the non-null elements of the packed {@code rightLists} that are in the left list of their row. */
    private static Column.Flat selectByComparingPairs(
            Column.Flat leftLists, Column.Flat rightLists, Kernel equalityKernel, int rowCount, ArenaAllocator arena) {
        Column.Flat elements = rightLists.children().getFirst();
        int count = ListColumns.getMaxEndOffset(rightLists.valuesAddress(), rowCount);
        long parentsAddress = ListColumns.computeParentRows(rightLists.valuesAddress(), rowCount, count, arena);
        Column.Flat candidates =
                ListColumns.pack(Gather.gatherRows(leftLists, parentsAddress, count, arena), count, arena);
        long indexesAddress = ElementAtKernels.findFirstMatches(
                candidates, candidates.children().getFirst(), elements, equalityKernel, count, arena);
        long matchBitsAddress = Bitmaps.allocate(count, arena);
        for (int start = 0; start < count; start += Long.SIZE) {
            long bits = 0;
            for (int bit = 0; bit < Math.min(count - start, Long.SIZE); bit++) {
                bits |= (long) (~Memory.getInt(indexesAddress, start + bit) >>> 31) << bit;
            }
            Memory.setLong(matchBitsAddress, start / Long.SIZE, bits);
        }
        return ListColumns.filter(
                rightLists, rowCount, Bitmaps.and(matchBitsAddress, elements.validityAddress(), count, arena), arena);
    }
}
