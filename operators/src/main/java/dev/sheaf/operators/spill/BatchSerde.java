package dev.sheaf.operators.spill;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;

/**
 * Serializes a batch for spilling, or for sending to another process of the same version.
 *
 * <p>A block is its row count, then its columns. A column is a has-nulls word, its validity bitmap if so, its values,
 * and its children. Integers use frame-of-reference encoding with the narrowest of 1, 2, 4 or 8 bytes. Strings are
 * lengths in that encoding, then their bytes. Each section is padded to a multiple of 8 bytes.
 */
public final class BatchSerde {
    private static final KernelSpecializer<WidthConversion, FrameOfReferenceKernel> SPECIALIZER =
            new KernelSpecializer<>(
                    MethodHandles.lookup(), FrameOfReferenceKernel.class, FrameOfReferenceTemplate.class);

    record WidthConversion(int sourceWidth, int targetWidth) {}

    /** Adds {@code delta} to signed integers and converts their width. Both operations wrap on overflow. */
    interface FrameOfReferenceKernel {
        void run(long sourceAddress, long targetAddress, int rowCount, long delta);
    }

    private BatchSerde() {}

    /**
     * Appends {@code batch}, in any column encoding, to {@code output}. Resets {@code scratch}, and returns the decoded
     * size in bytes.
     */
    public static long encode(Batch batch, GrowableBuffer output, ArenaAllocator scratch) {
        BatchEncoder encoder = new BatchEncoder(output, scratch);
        output.appendWord(batch.rowCount(), 8);
        for (Column column : batch.columns()) {
            scratch.reset();
            encoder.writeColumn(Columns.flatten(column, batch.rowCount(), scratch), batch.rowCount());
        }
        return encoder.decodedBytes;
    }

    /** The result refers to the block, which must be followed by padding. */
    public static Batch decode(List<Type> types, long blockAddress, long bytes, ArenaAllocator arena) {
        BatchDecoder decoder = new BatchDecoder(blockAddress, blockAddress + bytes, arena);
        long rowCount = decoder.readWord();
        if (rowCount < 0 || rowCount > Columns.MAX_ROW_COUNT) {
            throw decoder.createCorruptionException(
                    blockAddress, "row count " + rowCount + " is not between 0 and " + Columns.MAX_ROW_COUNT);
        }
        List<Column> columns = new ArrayList<>();
        types.forEach(type -> columns.add(decoder.readColumn(type, (int) rowCount)));
        return new Batch((int) rowCount, columns, 0);
    }

    private static long alignToWord(long bytes) {
        return (bytes + 7) & -8L;
    }

    private static int getChildRowCount(PhysicalType physicalType, long valuesAddress, int rowCount) {
        return physicalType == PhysicalType.LIST ? ListColumns.getMaxEndOffset(valuesAddress, rowCount) : rowCount;
    }

    private static final class BatchEncoder {
        private final GrowableBuffer output;
        private final ArenaAllocator scratch;
        private long decodedBytes;

        BatchEncoder(GrowableBuffer output, ArenaAllocator scratch) {
            this.output = output;
            this.scratch = scratch;
        }

        /** The padding is cleared, so that it compresses. */
        private long allocate(long bytes) {
            long startAddress = output.extend(alignToWord(bytes));
            Memory.setLong(startAddress + (bytes & -8L), 0, 0);
            return startAddress;
        }

        private void writeRaw(long valuesAddress, long bytes) {
            Memory.copy(valuesAddress, allocate(bytes), bytes);
        }

        void writeColumn(Column.Flat input, int rowCount) {
            PhysicalType physicalType = input.layout();
            Column.Flat column = physicalType == PhysicalType.LIST ? ListColumns.pack(input, rowCount, scratch) : input;
            decodedBytes += physicalType.getByteCount(rowCount)
                    + (column.mayHaveNulls() ? PhysicalType.BIT.getByteCount(rowCount) : 0);
            output.appendWord(column.mayHaveNulls() ? 1 : 0, 8);
            if (column.mayHaveNulls()) {
                writeRaw(column.validityAddress(), PhysicalType.BIT.getByteCount(rowCount));
            }
            switch (physicalType) {
                case I8, I16, I32, I64 -> writeIntegers(physicalType, column.valuesAddress(), rowCount);
                case I128 -> writeInt128s(column, rowCount);
                case STRING -> writeStrings(column.valuesAddress(), rowCount);
                case BIT, F32, F64, LIST, STRUCT ->
                    writeRaw(column.valuesAddress(), physicalType.getByteCount(rowCount));
            }
            column.children()
                    .forEach(child ->
                            writeColumn(child, getChildRowCount(physicalType, column.valuesAddress(), rowCount)));
        }

        private void writeIntegers(PhysicalType physicalType, long valuesAddress, int rowCount) {
            IntegerRange range = IntegerRange.of(physicalType, valuesAddress, rowCount);
            long span = range.max() - range.min();
            int width = span >>> 8 == 0 ? 1 : span >>> 16 == 0 ? 2 : span >>> 32 == 0 ? 4 : 8;
            long base = range.min() + (1L << (8 * width - 1));
            output.appendWord(width, 8);
            output.appendWord(base, 8);
            SPECIALIZER
                    .get(new WidthConversion(physicalType.getWidth(), width))
                    .run(valuesAddress, allocate((long) width * rowCount), rowCount, -base);
        }

        private void writeInt128s(Column.Flat column, int rowCount) {
            long lowWordsAddress = scratch.allocate(8L * rowCount);
            long overflowBits = 0;
            for (int row = 0; row < rowCount; row++) {
                long mask = Bitmaps.isValid(column.validityAddress(), row) ? -1 : 0;
                long low = Int128.getLow(column.valuesAddress(), row);
                overflowBits |= (Int128.getHigh(column.valuesAddress(), row) ^ low >> 63) & mask;
                Memory.setLong(lowWordsAddress, row, low & mask);
            }
            output.appendWord(overflowBits, 8);
            if (overflowBits == 0) {
                writeIntegers(PhysicalType.I64, lowWordsAddress, rowCount);
            } else {
                writeRaw(column.valuesAddress(), PhysicalType.I128.getByteCount(rowCount));
            }
        }

        private void writeStrings(long viewsAddress, int rowCount) {
            long lengthsAddress = scratch.allocate(4L * rowCount);
            long totalBytes = 0;
            for (int row = 0; row < rowCount; row++) {
                Memory.setInt(lengthsAddress, row, StringViews.getLength(viewsAddress, row));
                totalBytes += StringViews.getLength(viewsAddress, row);
            }
            writeIntegers(PhysicalType.I32, lengthsAddress, rowCount);
            long cursorAddress = allocate(totalBytes);
            for (int row = 0; row < rowCount; row++) {
                Memory.copyPadded(
                        StringViews.getDataAddress(viewsAddress, row),
                        cursorAddress,
                        StringViews.getLength(viewsAddress, row));
                cursorAddress += StringViews.getLength(viewsAddress, row);
            }
            Memory.setLong(cursorAddress, 0, 0);
            decodedBytes += totalBytes;
        }
    }

    private static final class BatchDecoder {
        private final long startAddress;
        private final long endAddress;
        private final ArenaAllocator arena;
        private long cursorAddress;

        BatchDecoder(long startAddress, long endAddress, ArenaAllocator arena) {
            cursorAddress = startAddress;
            this.startAddress = startAddress;
            this.endAddress = endAddress;
            this.arena = arena;
        }

        SheafException createCorruptionException(long address, String violation) {
            return new SheafException(
                    SheafException.Code.FILE,
                    "a serialized block of spilled or shuffled rows is corrupt at offset " + (address - startAddress)
                            + " of " + (endAddress - startAddress) + " bytes: " + violation);
        }

        private long consume(long bytes) {
            if (alignToWord(bytes) > endAddress - cursorAddress) {
                throw createCorruptionException(cursorAddress, "a section of " + bytes + " bytes exceeds the block");
            }
            cursorAddress += alignToWord(bytes);
            return cursorAddress - alignToWord(bytes);
        }

        long readWord() {
            return Memory.getLong(consume(8), 0);
        }

        Column.Flat readColumn(Type type, int rowCount) {
            PhysicalType physicalType = type.layout();
            long validityAddress = readWord() == 0 ? 0 : consume(PhysicalType.BIT.getByteCount(rowCount));
            long valuesAddress = switch (physicalType) {
                case I8, I16, I32, I64 -> readIntegers(physicalType, rowCount);
                case I128 ->
                    readWord() == 0
                            ? widenToInt128(readIntegers(PhysicalType.I64, rowCount), rowCount)
                            : consume(physicalType.getByteCount(rowCount));
                case STRING -> readStrings(readIntegers(PhysicalType.I32, rowCount), rowCount);
                case BIT, F32, F64, LIST, STRUCT -> consume(physicalType.getByteCount(rowCount));
            };
            List<Column.Flat> children = new ArrayList<>();
            type.children()
                    .forEach(child ->
                            children.add(readColumn(child, getChildRowCount(physicalType, valuesAddress, rowCount))));
            return new Column.Flat(physicalType, valuesAddress, validityAddress, children);
        }

        private long readIntegers(PhysicalType physicalType, int rowCount) {
            long width = readWord();
            long base = readWord();
            if (width <= 0 || width > 8 || Long.bitCount(width) != 1) {
                throw createCorruptionException(cursorAddress - 16, "integer width " + width + " is not 1, 2, 4 or 8");
            }
            long encodedAddress = consume(width * rowCount);
            long valuesAddress = arena.allocate(physicalType.getByteCount(rowCount));
            SPECIALIZER
                    .get(new WidthConversion((int) width, physicalType.getWidth()))
                    .run(encodedAddress, valuesAddress, rowCount, base);
            return valuesAddress;
        }

        private long widenToInt128(long lowWordsAddress, int rowCount) {
            long valuesAddress = arena.allocate(PhysicalType.I128.getByteCount(rowCount));
            for (int row = 0; row < rowCount; row++) {
                Int128.set(
                        valuesAddress,
                        row,
                        Memory.getLong(lowWordsAddress, row),
                        Memory.getLong(lowWordsAddress, row) >> 63);
            }
            return valuesAddress;
        }

        private long readStrings(long lengthsAddress, int rowCount) {
            long viewsAddress = arena.allocate(PhysicalType.STRING.getByteCount(rowCount));
            long dataAddress = cursorAddress;
            for (int row = 0; row < rowCount; row++) {
                int length = Memory.getInt(lengthsAddress, row);
                if (length < 0 || length > endAddress - dataAddress) {
                    throw createCorruptionException(
                            dataAddress, "the string of row " + row + " has invalid length " + length);
                }
                StringViews.set(viewsAddress, row, dataAddress, length);
                dataAddress += length;
            }
            consume(dataAddress - cursorAddress);
            return viewsAddress;
        }
    }
}
