package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import java.util.List;
import java.util.stream.Stream;

/**
 * A key for the source order of rows, independent of the threads that process them. An order-dependent function takes a
 * key as its last argument. If the call has no ORDER BY, that is the placeholder {@link #KEY}, whose values the
 * executing operator supplies.
 */
public final class InputOrderKey {
    public static final Expr KEY = new Expr.Literal(Type.Primitive.HUGEINT, null);

    private long nextRowNumber;

    /** The arguments, and then {@link #KEY}. */
    static List<Expr> appendTo(List<Expr> arguments) {
        return Stream.concat(arguments.stream(), Stream.of(KEY)).toList();
    }

    public static boolean isUsedBy(AggregateCall call) {
        return call.function().dependsOnOrder() && call.arguments().getLast().equals(KEY);
    }

    /** Returns the keys of a worker's next {@code rowCount} rows, which belong to the morsel {@code morselOrdinal}. */
    public Column.Flat next(long morselOrdinal, int rowCount, ArenaAllocator arena) {
        long keysAddress = arena.allocate(16L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            Int128.set(keysAddress, row, nextRowNumber++, morselOrdinal);
        }
        return new Column.Flat(PhysicalType.I128, keysAddress, 0);
    }
}
