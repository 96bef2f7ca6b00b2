package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The checksum by which Spark detects that a retried map task sent different rows to a partition, and then reruns the
 * stages that read it. It is the sum of the row hashes, so it is independent of row order and block boundaries.
 */
public final class BlockChecksum extends RowBasedChecksum {
    private static final long serialVersionUID = 1L;

    private long sum;

    /** One checksum for each partition. */
    public static RowBasedChecksum[] createAll(int partitionCount) {
        return Stream.generate(BlockChecksum::new).limit(partitionCount).toArray(RowBasedChecksum[]::new);
    }

    @Override
    public void update(Object key, Object block) {
        sum += calculateRowChecksum(key, block);
    }

    @Override
    public long calculateRowChecksum(Object key, Object block) {
        return ShuffleBatchSerde.getChecksum((UnsafeRow) block);
    }

    @Override
    public long getValue() {
        return sum;
    }

    /** The sum of the hashes of the rows of {@code batch}. */
    static long sumRowHashes(Batch batch, ArenaAllocator scratch) {
        long hashesAddress = hashRows(batch.columns(), batch.rowCount(), scratch);
        long sum = 0;
        for (int row = 0; row < batch.rowCount(); row++) {
            sum += combineHash(Memory.getLong(hashesAddress, row), 0);
        }
        return sum;
    }

    /** Returns the address of a 64-bit hash for each row. */
    static long hashRows(List<? extends Column> columns, int rowCount, ArenaAllocator scratch) {
        long hashesAddress = Columns.createSequence(1, 0, rowCount, scratch).valuesAddress();
        for (Column column : columns) {
            Column.Flat flat = Columns.flatten(column, rowCount, scratch);
            combineColumn(hashValues(flat, rowCount, scratch), flat.validityAddress(), rowCount, hashesAddress);
        }
        return hashesAddress;
    }

    /** Floats are hashed by their bits, because -0.0 and 0.0 are different rows. */
    private static long hashValues(Column.Flat column, int rowCount, ArenaAllocator scratch) {
        return switch (column.layout()) {
            case STRUCT -> hashRows(column.children(), rowCount, scratch);
            case LIST -> hashLists(ListColumns.pack(column, rowCount, scratch), rowCount, scratch);
            case F32 ->
                Hashes.hashValues(new Column.Flat(PhysicalType.I32, column.valuesAddress(), 0), rowCount, scratch);
            case F64 ->
                Hashes.hashValues(new Column.Flat(PhysicalType.I64, column.valuesAddress(), 0), rowCount, scratch);
            case BIT, I8, I16, I32, I64, I128, STRING -> Hashes.hashValues(column, rowCount, scratch);
        };
    }

    private static long hashLists(Column.Flat packedLists, int rowCount, ArenaAllocator scratch) {
        long rangesAddress = packedLists.valuesAddress();
        long elementHashesAddress =
                hashRows(packedLists.children(), ListColumns.getMaxEndOffset(rangesAddress, rowCount), scratch);
        long hashesAddress = scratch.allocate(8L * rowCount);
        for (int row = 0, element = 0; row < rowCount; row++) {
            long hash = 1;
            for (int end = element + ListColumns.getLength(rangesAddress, row); element < end; element++) {
                hash = combineHash(hash, Memory.getLong(elementHashesAddress, element));
            }
            Memory.setLong(hashesAddress, row, hash);
        }
        return hashesAddress;
    }

    private static void combineColumn(long valueHashesAddress, long validityAddress, int rowCount, long hashesAddress) {
        for (int row = 0; row < rowCount; row++) {
            long valueHash = Bitmaps.isValid(validityAddress, row)
                    ? Memory.getLong(valueHashesAddress, row)
                    : Hashes.SECOND_FACTOR;
            Memory.setLong(hashesAddress, row, combineHash(Memory.getLong(hashesAddress, row), valueHash));
        }
    }

    private static long combineHash(long hash, long value) {
        return Hashes.mix(Long.rotateLeft(hash, 32) + value + Hashes.FIRST_FACTOR);
    }
}
