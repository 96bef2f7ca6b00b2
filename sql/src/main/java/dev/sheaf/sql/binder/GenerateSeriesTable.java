package dev.sheaf.sql.binder;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.Table;
import dev.sheaf.operators.Source;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;

/** The table of {@code range} and {@code generate_series}: {@code getRowCount} integers, {@code step} apart. */
record GenerateSeriesTable(String getName, long start, long step, long getRowCount) implements Table {
    /** {@code range} excludes the end value, and {@code generate_series} includes it. */
    static GenerateSeriesTable of(String name, long[] arguments) {
        long start = arguments.length > 1 ? arguments[0] : 0;
        long step = arguments.length > 2 ? arguments[2] : 1;
        BigInteger distance =
                BigInteger.valueOf(arguments[Math.min(1, arguments.length - 1)]).subtract(BigInteger.valueOf(start));
        BigInteger maxOffset = (step > 0 ? distance : distance.negate())
                .subtract(name.equals("range") ? BigInteger.ONE : BigInteger.ZERO);
        BigInteger count = maxOffset.signum() < 0
                ? BigInteger.ZERO
                : maxOffset.divide(BigInteger.valueOf(step).abs()).add(BigInteger.ONE);
        if (count.bitLength() > 40) {
            throw new SheafException(SheafException.Code.LIMIT, name + " would give more than 2^40 rows");
        }
        return new GenerateSeriesTable(name, start, step, count.longValue());
    }

    @Override
    public List<Field> getFields() {
        return List.of(new Field(getName, Type.Primitive.BIGINT));
    }

    @Override
    public ColumnStatistics getStatistics(int field) {
        long last = start + Math.max(getRowCount - 1, 0) * step;
        return new ColumnStatistics(getRowCount, Math.min(start, last), Math.max(start, last), false, 0, getRowCount);
    }

    @Override
    public Source scan(ScanRequest request) {
        int morselRowCount = Math.max(request.context().getBatchRowCount(), (int) (getRowCount >> 30) + 1);
        return request.applyFiltersAndProjection(Source.of(
                (int) Math.ceilDiv(getRowCount, morselRowCount),
                request.context(),
                request.allocator(),
                () -> (morsel, arena) -> {
                    long firstRow = (long) morsel * morselRowCount;
                    int batchRowCount = (int) Math.min(morselRowCount, getRowCount - firstRow);

                    return new Batch(
                            batchRowCount,
                            Collections.nCopies(
                                    request.spec().symbols().size(),
                                    Columns.createSequence(start + firstRow * step, step, batchRowCount, arena)),
                            0);
                }));
    }
}
