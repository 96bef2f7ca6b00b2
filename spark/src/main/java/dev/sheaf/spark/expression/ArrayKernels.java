package dev.sheaf.spark.expression;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import java.util.List;

/** The operations on arrays and maps for which Sheaf has no function with Spark's semantics. */
public final class ArrayKernels {
    private ArrayKernels() {}

    /** The number of elements of an array or entries of a map, as an INTEGER. */
    public static Expr createSize(Expr collection) {
        return BuiltinScalarFunction.createCall(
                "spark_size",
                FunctionProperties.INFALLIBLE,
                List.of(collection),
                Type.Primitive.INTEGER,
                _ -> (arguments, rowCount, validityAddress, arena) -> {
                    long rangesAddress = Columns.flatten(arguments.getFirst(), rowCount, arena)
                            .valuesAddress();
                    long sizesAddress = arena.allocate(4L * rowCount);
                    for (int row = 0; row < rowCount; row++) {
                        Memory.setInt(sizesAddress, row, ListColumns.getLength(rangesAddress, row));
                    }
                    return new Column.Flat(PhysicalType.I32, sizesAddress, validityAddress);
                });
    }

    /** Whether an element of {@code array} is null. */
    static Expr createHasNullElement(Expr array) {
        return BuiltinScalarFunction.createCall(
                "spark_has_null_element",
                FunctionProperties.INFALLIBLE,
                List.of(array),
                Type.Primitive.BOOLEAN,
                _ -> (arguments, rowCount, validityAddress, arena) -> {
                    Column.Flat arrays = Columns.flatten(arguments.getFirst(), rowCount, arena);
                    long elementValidityAddress = arrays.children().getFirst().validityAddress();
                    long resultsAddress = Bitmaps.allocateFilled(rowCount, false, arena);
                    for (int row = 0; elementValidityAddress != 0 && row < rowCount; row++) {
                        int offset = ListColumns.getOffset(arrays.valuesAddress(), row);
                        for (int i = 0, count = ListColumns.getElementCount(arrays, row); i < count; i++) {
                            if (!Bitmaps.get(elementValidityAddress, offset + i)) {
                                Bitmaps.set(resultsAddress, row);
                                break;
                            }
                        }
                    }
                    return new Column.Flat(PhysicalType.BIT, resultsAddress, validityAddress);
                });
    }

    /** For an array of structs or a map, the array of field {@code fieldIndex} of its elements. Nothing is copied. */
    static Expr createFieldArray(Expr collection, int fieldIndex) {
        return BuiltinScalarFunction.createCall(
                "spark_field_array_" + fieldIndex,
                FunctionProperties.INFALLIBLE,
                List.of(collection),
                new Type.ListType(
                        collection.type().children().getFirst().children().get(fieldIndex)),
                _ -> (arguments, rowCount, validityAddress, arena) -> {
                    Column.Flat arrays = Columns.flatten(arguments.getFirst(), rowCount, arena);
                    return new Column.Flat(
                            PhysicalType.LIST,
                            arrays.valuesAddress(),
                            validityAddress,
                            List.of(arrays.children().getFirst().children().get(fieldIndex)));
                });
    }

    /** The first occurrence of each element, including null. The elements must be bitwise comparable. */
    static Expr createDistinct(Expr array) {
        return BuiltinScalarFunction.createCall(
                "spark_array_distinct",
                FunctionProperties.INFALLIBLE,
                List.of(array),
                array.type(),
                _ -> (arguments, rowCount, _, arena) -> {
                    Column.Flat arrays = ListColumns.pack(arguments.getFirst(), rowCount, arena);
                    return ListColumns.filter(arrays, rowCount, markFirstOccurrences(arrays, rowCount, arena), arena);
                });
    }

    /** Returns a bitmap over the elements of packed arrays. One hash table of element indexes serves all the arrays. */
    private static long markFirstOccurrences(Column.Flat arrays, int rowCount, ArenaAllocator arena) {
        Column.Flat elements = arrays.children().getFirst();
        int elementCount = ListColumns.getMaxEndOffset(arrays.valuesAddress(), rowCount);
        long hashesAddress = Hashes.hashValues(elements, elementCount, arena);
        long bitmapAddress = Bitmaps.allocateFilled(elementCount, false, arena);
        long slotsAddress = arena.allocate(8L * elementCount);
        Memory.fill(slotsAddress, 8L * elementCount, 0xFF);
        for (int row = 0; row < rowCount; row++) {
            int offset = ListColumns.getOffset(arrays.valuesAddress(), row);
            int length = ListColumns.getLength(arrays.valuesAddress(), row);
            for (int element = offset; element < offset + length; element++) {
                long hash = elements.isNull(element) ? 0 : Memory.getLong(hashesAddress, element);
                int slot = (int) Math.unsignedMultiplyHigh(hash, 2L * length);
                // A slot that holds an index below the offset is empty, or belongs to an earlier array.
                int other = Memory.getInt(slotsAddress, slot);
                while (other >= offset && !areEqual(elements, other, element)) {
                    slot = slot + 1L == 2L * length ? 0 : slot + 1;
                    other = Memory.getInt(slotsAddress, slot);
                }
                if (other < offset) {
                    Memory.setInt(slotsAddress, slot, element);
                    Bitmaps.set(bitmapAddress, element);
                }
            }
        }
        return bitmapAddress;
    }

    private static boolean areEqual(Column.Flat column, int leftRow, int rightRow) {
        if (column.isNull(leftRow) || column.isNull(rightRow)) {
            return column.isNull(leftRow) && column.isNull(rightRow);
        }
        long valuesAddress = column.valuesAddress();
        int width = column.layout().getWidth();
        return switch (column.layout()) {
            case STRING -> StringViews.equal(valuesAddress, leftRow, valuesAddress, rightRow);
            case BIT -> Bitmaps.get(valuesAddress, leftRow) == Bitmaps.get(valuesAddress, rightRow);
            default ->
                StringViews.equalBytes(
                        valuesAddress + (long) width * leftRow, valuesAddress + (long) width * rightRow, width);
        };
    }

    /**
     * Selects an element by an integer index.
     *
     * @param isOneBased whether the index counts from 1 or back from -1, and 0 is an error. Otherwise it counts from 0.
     * @param failsOutOfBounds whether an index outside the array is an error. Otherwise the result is null.
     */
    record ArraySubscript(boolean isOneBased, boolean failsOutOfBounds) implements ScalarFunction {
        Expr createCall(List<Expr> arrayAndIndex) {
            return new Expr.Call(
                    this,
                    arrayAndIndex,
                    arrayAndIndex.getFirst().type().children().getFirst());
        }

        @Override
        public String name() {
            return isOneBased ? "spark_element_at" : "spark_array_item";
        }

        @Override
        public boolean canReturnNull() {
            return true;
        }

        @Override
        public boolean canFail() {
            return isOneBased || failsOutOfBounds;
        }

        @Override
        public Kernel createKernel(Expr.Call call) {
            return (arguments, rowCount, validityAddress, arena) -> {
                Column.Flat arrays = Columns.flatten(arguments.getFirst(), rowCount, arena);
                Column.Flat indexes = Columns.flatten(arguments.getLast(), rowCount, arena);
                long elementIndexesAddress = SelectionVectors.allocate(rowCount, arena);
                for (int row = 0, width = indexes.layout().getWidth(); row < rowCount; row++) {
                    int index = (int) Memory.getInteger(indexes.valuesAddress(), row, width);
                    Memory.setInt(
                            elementIndexesAddress,
                            row,
                            Bitmaps.isValid(validityAddress, row)
                                    ? findElement(arrays.valuesAddress(), row, index)
                                    : -1);
                }
                return Gather.gatherRowsOrNull(
                        call.type(), arrays.children().getFirst(), elementIndexesAddress, rowCount, arena);
            };
        }

        /** Returns an index in the column of elements, or -1. */
        private int findElement(long rangesAddress, int row, int index) {
            int length = ListColumns.getLength(rangesAddress, row);
            int position = !isOneBased ? index : index < 0 ? length + index : index - 1;
            if (position >= 0 && position < length) {
                return ListColumns.getOffset(rangesAddress, row) + position;
            }
            if (failsOutOfBounds || (isOneBased && index == 0)) {
                throw SheafException.data("index " + index + " is invalid for an array of " + length + " elements");
            }
            return -1;
        }
    }
}
