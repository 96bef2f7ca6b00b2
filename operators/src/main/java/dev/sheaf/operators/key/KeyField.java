package dev.sheaf.operators.key;

import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.type.PhysicalType;
import org.jspecify.annotations.Nullable;

/**
 * One column of a key.
 *
 * @param physicalType any but a nested one
 * @param nullable whether null is a value of its own. If not, the column has no nulls.
 * @param range for an integer, bounds that every value is within, so that it needs fewer bits
 */
public record KeyField(
        PhysicalType physicalType,
        boolean nullable,
        @Nullable IntegerRange range) {
    public KeyField {
        physicalType.requireNonNested("grouping or joining by");
    }

    int getBitWidth() {
        return range != null
                ? range.getBitWidth()
                : physicalType == PhysicalType.BIT ? 1 : Byte.SIZE * physicalType.getWidth();
    }

    long getBaseValue() {
        return range != null ? range.min() : 0;
    }
}
