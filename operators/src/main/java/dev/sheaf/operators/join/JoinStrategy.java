package dev.sheaf.operators.join;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Strategy;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;

/** How a join finds the build side's keys. Join kinds, duplicates, conditions and output are the same for all. */
public interface JoinStrategy extends Strategy {
    /**
     * The keys of a build side.
     *
     * @param layout packs the keys of both sides into words, and hashes and compares those
     * @param columns where a field of the layout is not nullable, they carry no validity
     * @param validity a bitmap of the rows to enter, or 0 for all
     */
    record Keys(KeyLayout layout, List<Column> columns, long validity, int rows) {}

    /** Builds the index. Memory from {@code allocator} is valid until the join ends. */
    KeyIndex index(Keys keys, ExecutionContext context, Allocator allocator);
}
