package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.operators.Strategy;

/** How GROUP BY finds the group of each row. Each worker has a table of its own, and they are merged into one at the end. */
public interface AggregateStrategy extends Strategy {
    /** One worker's table. */
    interface Finder {
        /**
         * Writes the 32-bit group of each key to {@code outputAddress}, and adds the groups that are new.
         *
         * @param keysAddress side by side, {@link Groups#keyBytes} apart
         * @param hashesAddress 64 bits for each key
         */
        void find(long keysAddress, long hashesAddress, int count, long outputAddress);
    }

    /** Creates one worker's table. Memory from {@code allocator} is valid until the aggregation ends. */
    Finder open(Groups groups, Allocator allocator);
}
