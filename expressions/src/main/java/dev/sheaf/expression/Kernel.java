package dev.sheaf.expression;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import java.util.List;

/** Computes a function for a batch. */
public interface Kernel {
    /**
     * @param arguments each flat or constant
     * @param validityAddress for a strict function, the rows in which no argument is null, or 0 for all. Only those rows may
     *     raise an error, and the result must be null in the others.
     * @param arena holds the result, which may also refer to the arguments' memory
     */
    Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena);
}
