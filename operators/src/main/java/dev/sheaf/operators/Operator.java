package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One worker's node in a pull-based operator chain. Not thread-safe. */
public interface Operator extends AutoCloseable {
    /** The next batch, which has at least one row and is valid until the next call, or null at the end. */
    @Nullable
    Batch next();

    /**
     * Releases resources other than memory, such as files, and closes the input. Memory is freed with the operator's
     * allocator.
     */
    @Override
    default void close() {}

    /** Returns an operator that applies {@code mapper} to each batch. Closing it closes this operator. */
    default Operator map(UnaryOperator<Batch> mapper) {
        return withBatchSupplier(() -> next() instanceof Batch batch ? mapper.apply(batch) : null);
    }

    /** Returns an operator that ends once {@code stopCondition} is true. Closing it closes this operator. */
    default Operator takeUntil(BooleanSupplier stopCondition) {
        return withBatchSupplier(() -> stopCondition.getAsBoolean() ? null : next());
    }

    private Operator withBatchSupplier(Supplier<@Nullable Batch> batchSupplier) {
        Operator input = this;
        return new Operator() {
            @Override
            public @Nullable Batch next() {
                return batchSupplier.get();
            }

            @Override
            public void close() {
                input.close();
            }
        };
    }
}
