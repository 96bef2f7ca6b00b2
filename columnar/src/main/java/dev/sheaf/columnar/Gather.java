package dev.sheaf.columnar;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.lang.invoke.MethodHandles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers rows by a vector of 32-bit indices. */
public abstract class Gather {
    private static final KernelSpecializer<Integer, Gather> KERNELS =
            new KernelSpecializer<>(MethodHandles.lookup(), Gather.class, GatherTemplate.class);

    /** In file-backed memory, each row can cost a page fault. */
    private static final int ROWS_PER_CANCELLATION_CHECK = 1 << 13;

    /** Filled without synchronization, as kernels are stateless. */
    private static final @Nullable Gather[] KERNELS_BY_WIDTH = new Gather[17];

    Gather() {}

    private static Gather getKernel(int width) {
        Gather kernel = KERNELS_BY_WIDTH[width];
        if (kernel == null) {
            kernel = KERNELS.get(width);
            KERNELS_BY_WIDTH[width] = kernel;
        }
        return kernel;
    }

    abstract void gather(long valuesAddress, long indicesAddress, long outputAddress, int count);

    abstract void scatter(long valuesAddress, long indicesAddress, long outputAddress, int count);

    /** The rows of {@code column} at the indices. String bytes and list elements are not copied. */
    public static Column.Flat gatherRows(Column.Flat column, long indicesAddress, int count, ArenaAllocator arena) {
        PhysicalType layout = column.layout();
        long validityAddress =
                column.validityAddress() == 0 ? 0 : gatherBits(column.validityAddress(), indicesAddress, count, arena);
        if (layout == PhysicalType.STRUCT) {
            List<Column.Flat> fields = column.children().stream()
                    .map(field -> gatherRows(field, indicesAddress, count, arena))
                    .toList();
            return new Column.Flat(layout, 0, validityAddress, fields);
        }
        if (layout == PhysicalType.BIT) {
            return new Column.Flat(
                    layout, gatherBits(column.valuesAddress(), indicesAddress, count, arena), validityAddress);
        }
        long valuesAddress = arena.allocate(layout.getByteCount(count));
        gatherValues(layout.getWidth(), column.valuesAddress(), indicesAddress, valuesAddress, count);
        return new Column.Flat(layout, valuesAddress, validityAddress, column.children());
    }

    /** Like {@link #gatherRows}, but a negative index produces null. */
    public static Column.Flat gatherRowsOrNull(
            Type type, Column.Flat column, long indicesAddress, int count, ArenaAllocator arena) {
        long validIndicesAddress = SelectionVectors.allocate(count, arena);
        long resultIndicesAddress = SelectionVectors.allocate(count, arena);
        int validCount = 0;
        for (int i = 0; i < count; i++) {
            int index = Memory.getInt(indicesAddress, i);
            Memory.setInt(validIndicesAddress, validCount, index);
            validCount += ~index >>> 31;
            Memory.setInt(resultIndicesAddress, i, validCount & ~index >> 31);
        }
        Column.Flat gathered = gatherRows(column, validIndicesAddress, validCount, arena);
        return validCount == count
                ? gathered
                : gatherRows(
                        Columns.concat(
                                List.of(Columns.createNulls(type, 1, arena), gathered),
                                new int[] {1, validCount},
                                arena),
                        resultIndicesAddress,
                        count,
                        arena);
    }

    /**
     * Gathers values of 1, 2, 4, 8 or 16 bytes. {@code outputAddress} may equal {@code valuesAddress} if the indices
     * ascend.
     */
    public static void gatherValues(int width, long valuesAddress, long indicesAddress, long outputAddress, int count) {
        Gather kernel = getKernel(width);
        int start = 0;
        for (; count - start > ROWS_PER_CANCELLATION_CHECK; start += ROWS_PER_CANCELLATION_CHECK) {
            kernel.gather(
                    valuesAddress,
                    indicesAddress + 4L * start,
                    outputAddress + (long) width * start,
                    ROWS_PER_CANCELLATION_CHECK);
            QueryScope.checkCancelled();
        }
        kernel.gather(valuesAddress, indicesAddress + 4L * start, outputAddress + (long) width * start, count - start);
    }

    /**
     * The inverse of {@link #gatherValues}: writes value {@code i} to the element of {@code outputAddress} at index
     * {@code i} of {@code indicesAddress}.
     */
    public static void scatter(int width, long valuesAddress, long indicesAddress, long outputAddress, int count) {
        Gather kernel = getKernel(width);
        int start = 0;
        for (; count - start > ROWS_PER_CANCELLATION_CHECK; start += ROWS_PER_CANCELLATION_CHECK) {
            kernel.scatter(
                    valuesAddress + (long) width * start,
                    indicesAddress + 4L * start,
                    outputAddress,
                    ROWS_PER_CANCELLATION_CHECK);
            QueryScope.checkCancelled();
        }
        kernel.scatter(valuesAddress + (long) width * start, indicesAddress + 4L * start, outputAddress, count - start);
    }

    public static long gatherBits(long bitmapAddress, long indicesAddress, int count, ArenaAllocator arena) {
        long resultAddress = Bitmaps.allocate(count, arena);
        gatherBits(bitmapAddress, indicesAddress, count, resultAddress);
        return resultAddress;
    }

    @NoInline
    private static void gatherBits(long bitmapAddress, long indicesAddress, int count, long resultAddress) {
        for (int group = 0; group < count >>> 3; group++) {
            long groupIndicesAddress = indicesAddress + 32L * group;
            long packedBits = 0;
            for (int i = 0; i < 8; i++) {
                packedBits |= Bitmaps.getBit(bitmapAddress, Memory.getInt(groupIndicesAddress, i)) << i;
            }
            Memory.setByte(resultAddress, group, (byte) packedBits);
        }
        long packedBits = 0;
        for (int row = count & -8; row < count; row++) {
            packedBits |= Bitmaps.getBit(bitmapAddress, Memory.getInt(indicesAddress, row)) << (row & 7);
        }
        Memory.setByte(resultAddress, count >>> 3, (byte) packedBits);
    }
}
