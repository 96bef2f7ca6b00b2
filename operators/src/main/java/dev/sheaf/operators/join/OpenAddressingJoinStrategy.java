package dev.sheaf.operators.join;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.operators.ExecutionContext;

/** The default hash table, also for the dense integers that would otherwise get a bitmap. */
public final class OpenAddressingJoinStrategy implements JoinStrategy {
    @Override
    public String name() {
        return "open";
    }

    @Override
    public KeyIndex index(Keys keys, ExecutionContext context, Allocator allocator) {
        return new HashKeyIndex(keys.layout(), keys.columns(), keys.validity(), keys.rows(), context, allocator);
    }
}
