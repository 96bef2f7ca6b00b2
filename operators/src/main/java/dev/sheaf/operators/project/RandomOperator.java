package dev.sheaf.operators.project;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.operators.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Appends a column of random doubles in [0, 1). They depend only on the seed, the morsel and each row's index in it.
 */
public final class RandomOperator implements Operator {
    private final Operator input;
    private final long seed;
    private final ArenaAllocator arena;
    private long ordinal = -1;
    private SplittableRandom random = new SplittableRandom(0);

    public RandomOperator(Operator input, long seed, Allocator allocator) {
        this.input = input;
        this.seed = seed;
        arena = allocator.region();
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = input.next();
        if (batch == null) {
            return null;
        }
        if (batch.ordinal() != ordinal) {
            ordinal = batch.ordinal();
            random = new SplittableRandom(new SplittableRandom(seed).nextLong() + ordinal).split();
        }
        arena.reset();
        long valuesAddress = arena.allocate(8L * batch.rowCount());
        for (int row = 0; row < batch.rowCount(); row++) {
            Memory.setDouble(valuesAddress, row, random.nextDouble());
        }
        List<Column> columns = new ArrayList<>(batch.columns());
        columns.add(new Column.Flat(PhysicalType.F64, valuesAddress, 0));
        return batch.withColumns(columns);
    }

    @Override
    public void close() {
        input.close();
    }
}
