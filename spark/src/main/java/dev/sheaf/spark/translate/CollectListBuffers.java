package dev.sheaf.spark.translate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Kernel;
import dev.sheaf.spark.convert.BatchRowAdapter;
import dev.sheaf.spark.convert.ColumnBuilder;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/**
 * The kernels of {@link ObjectBufferFunction} for {@code collect_list}, which create no object for a primitive element.
 * Spark's serialized buffer is an {@link UnsafeRow} whose only field is the array.
 */
final class CollectListBuffers {
    private CollectListBuffers() {}

    static Kernel createKernel(DataType arrayType, boolean mergesBuffers, boolean outputsResult) {
        Type elementType = SparkTypeConverter.of(arrayType).children().getFirst();
        BatchRowAdapter adapter = new BatchRowAdapter(arrayType);
        return (arguments, rowCount, _, arena) -> {
            Column.Flat lists = Columns.flatten(arguments.getFirst(), rowCount, arena);
            Column.Flat arrays = mergesBuffers
                    ? concatenateBuffers(lists, elementType, rowCount, arena)
                    : ListColumns.pack(lists, rowCount, arena).withValidity(0);
            return outputsResult ? arrays : serializeArrays(arrays, adapter, rowCount, arena);
        };
    }

    private static Column.Flat concatenateBuffers(
            Column.Flat bufferLists, Type elementType, int rowCount, ArenaAllocator arena) {
        long viewsAddress = bufferLists.children().getFirst().valuesAddress();
        long rangesAddress = arena.allocate(8L * rowCount);
        ColumnBuilder elements = new ColumnBuilder(elementType, rowCount, arena);
        UnsafeRow buffer = new UnsafeRow(1);
        for (int row = 0; row < rowCount; row++) {
            int firstElement = elements.getRowCount();
            int offset = ListColumns.getOffset(bufferLists.valuesAddress(), row);
            for (int i = offset, end = offset + ListColumns.getElementCount(bufferLists, row); i < end; i++) {
                QueryScope.checkCancelledAt(i);
                buffer.pointTo(
                        null, StringViews.getDataAddress(viewsAddress, i), StringViews.getLength(viewsAddress, i));
                elements.addAll(buffer.getArray(0));
            }
            ListColumns.set(rangesAddress, row, firstElement, elements.getRowCount() - firstElement);
        }
        return new Column.Flat(PhysicalType.LIST, rangesAddress, 0, List.of(elements.build()));
    }

    private static Column.Flat serializeArrays(
            Column.Flat arrays, BatchRowAdapter adapter, int rowCount, ArenaAllocator arena) {
        adapter.setColumns(List.of(arrays));
        long viewsAddress = arena.allocate(16L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            UnsafeRow buffer = adapter.getUnsafeRow(row);
            long bytesAddress = arena.allocatePacked(buffer.getSizeInBytes());
            buffer.writeToMemory(null, bytesAddress);
            StringViews.set(viewsAddress, row, bytesAddress, buffer.getSizeInBytes());
        }
        return new Column.Flat(PhysicalType.STRING, viewsAddress, 0);
    }
}
