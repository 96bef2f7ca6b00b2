package dev.sheaf.bench.engines;

import dev.hardwood.HardwoodContext;
import dev.hardwood.InputFile;
import dev.hardwood.reader.BinaryValues;
import dev.hardwood.reader.ColumnReader;
import dev.hardwood.reader.ParquetFileReader;
import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Scans with Hardwood's batch column readers, which decode into arrays on their own threads. Integers and lengths are
 * then summed.
 */
final class HardwoodRunner implements QueryRunner {
    private final HardwoodContext context;
    /** Prevents dead-code elimination of the decoded values. */
    volatile long checksum;

    HardwoodRunner(int threadCount) {
        context = HardwoodContext.create(threadCount);
    }

    @Override
    public List<List<@Nullable Object>> fetch(Suite.BenchmarkQuery query) throws IOException {
        long valueCount = 0;
        try (ParquetFileReader file =
                ParquetFileReader.open(InputFile.of(Objects.requireNonNull(query.scannedFile())), context)) {
            for (int c = 0; c < file.getFileSchema().getColumnCount(); c++) {
                try (ColumnReader column = file.columnReader(c)) {
                    while (column.nextBatch()) {
                        valueCount += column.getValueCount()
                                - column.getLeafValidity().nullCount(column.getValueCount());
                        checksum = sum(column, column.getValueCount());
                    }
                }
            }
        }
        return List.of(List.of(valueCount));
    }

    private static long sum(ColumnReader column, int count) {
        return switch (column.getColumnSchema().type()) {
            case BOOLEAN -> column.getBooleans().length;
            case INT32 -> sum(column.getInts(), count);
            case INT64 -> sum(column.getLongs(), count);
            case FLOAT -> column.getFloats().length;
            case DOUBLE -> column.getDoubles().length;
            default -> sum(column.getBinaryValues(), count);
        };
    }

    private static long sum(BinaryValues values, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values.length(i);
        }
        return sum;
    }

    private static long sum(int[] values, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[i];
        }
        return sum;
    }

    private static long sum(long[] values, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[i];
        }
        return sum;
    }

    @Override
    public void close() {
        context.close();
    }
}
