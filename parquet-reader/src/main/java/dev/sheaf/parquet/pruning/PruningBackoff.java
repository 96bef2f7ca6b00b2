package dev.sheaf.parquet.pruning;

import java.util.function.BooleanSupplier;

/**
 * Limits the cost of an ineffective pruning method: after {@link #MAX_CONSECUTIVE_MISSES} misses, it is tried once per
 * that many calls.
 */
public final class PruningBackoff {
    private static final int MAX_CONSECUTIVE_MISSES = 16;

    private int missCount;

    /** Runs {@code attempt} unless backing off, and returns whether it pruned anything. */
    public boolean tryPrune(BooleanSupplier attempt) {
        boolean pruned = (missCount < MAX_CONSECUTIVE_MISSES || missCount % MAX_CONSECUTIVE_MISSES == 0)
                && attempt.getAsBoolean();
        missCount = pruned ? 0 : missCount + 1;
        return pruned;
    }
}
