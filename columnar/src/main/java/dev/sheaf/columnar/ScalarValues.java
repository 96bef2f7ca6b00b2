package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Single values as Java objects, for literals, statistics and tests. The class follows from the type's layout:
 *
 * <ul>
 *   <li>{@code Boolean} for BIT, {@code Double} for F32 and F64, {@link ByteString} for STRING;
 *   <li>{@code Long} for I8 to I64, and {@code BigInteger} for I128, as stored: a decimal is unscaled, a date is a day;
 *   <li>{@link Interval} for INTERVAL;
 *   <li>a {@code List} of elements for a list, of fields for a struct, and of two-item lists for a map.
 * </ul>
 */
public final class ScalarValues {
    private static final long REFERENCE_BYTES = 4;

    /** A boxed number and the reference to it. */
    private static final long OBJECT_BYTES = 28;

    private ScalarValues() {}

    /** Throws a LIMIT error if the value is too large for the heap. */
    public static @Nullable Object get(Type type, Column column, int row) {
        if (column.base().layout() == PhysicalType.STRING
                || column.base().layout().isNested()) {
            QueryScope.checkHeapAllocation(estimateHeapBytes(column, row), "a single value");
        }
        return read(type, column, row);
    }

    /** The approximate size of the value as Java objects. */
    public static long estimateHeapBytes(Column column, int row) {
        if (column.isNull(row)) {
            return REFERENCE_BYTES;
        }
        Column.Flat base = column.base();
        int index = column.getBaseIndex(row);
        long byteCount = OBJECT_BYTES;
        if (base.layout() == PhysicalType.STRING) {
            byteCount += OBJECT_BYTES + StringViews.getLength(base.valuesAddress(), index);
        } else if (base.layout() == PhysicalType.STRUCT) {
            for (Column.Flat field : base.children()) {
                byteCount += estimateHeapBytes(field, index);
            }
        } else if (base.layout() == PhysicalType.LIST) {
            Column.Flat elements = base.children().getFirst();
            int offset = ListColumns.getOffset(base.valuesAddress(), index);
            int length = ListColumns.getLength(base.valuesAddress(), index);
            if (elements.layout() != PhysicalType.STRING && !elements.layout().isNested()) {
                return byteCount + length * OBJECT_BYTES;
            }
            for (int i = 0; i < length; i++) {
                QueryScope.checkCancelledAt(i);
                byteCount += estimateHeapBytes(elements, offset + i);
            }
        }
        return byteCount;
    }

    private static @Nullable Object read(Type type, Column column, int row) {
        if (column.isNull(row)) {
            return null;
        }
        Column.Flat base = column.base();
        long valuesAddress = base.valuesAddress();
        int index = column.getBaseIndex(row);
        return switch (base.layout()) {
            case BIT -> Boolean.valueOf(Bitmaps.get(valuesAddress, index));
            case I8, I16, I32, I64 ->
                Long.valueOf(
                        Memory.getInteger(valuesAddress, index, base.layout().getWidth()));
            case I128 ->
                type == Type.Primitive.INTERVAL
                        ? Interval.of(Int128.getLow(valuesAddress, index), Int128.getHigh(valuesAddress, index))
                        : Int128.get(valuesAddress, index);
            case F32 -> Double.valueOf(Memory.getFloat(valuesAddress, index));
            case F64 -> Double.valueOf(Memory.getDouble(valuesAddress, index));
            case STRING -> new ByteString(StringViews.toArray(valuesAddress, index));
            case LIST, STRUCT -> readChildren(type.children(), base, index);
        };
    }

    private static List<@Nullable Object> readChildren(List<Type> types, Column.Flat column, int row) {
        List<@Nullable Object> items = new ArrayList<>();
        if (column.layout() == PhysicalType.STRUCT) {
            for (int fieldIndex = 0; fieldIndex < types.size(); fieldIndex++) {
                items.add(read(types.get(fieldIndex), column.children().get(fieldIndex), row));
            }
        } else {
            for (int i = 0; i < ListColumns.getLength(column.valuesAddress(), row); i++) {
                QueryScope.checkCancelledAt(i);
                items.add(read(
                        types.getFirst(),
                        column.children().getFirst(),
                        ListColumns.getOffset(column.valuesAddress(), row) + i));
            }
        }
        return items;
    }

    public static Column.Constant toConstantColumn(Type type, @Nullable Object value, ArenaAllocator arena) {
        return new Column.Constant(toColumn(type, Collections.<@Nullable Object>singletonList(value), arena));
    }

    public static Column.Flat toColumn(Type type, List<? extends @Nullable Object> items, ArenaAllocator arena) {
        PhysicalType layout = type.layout();
        long valuesAddress = arena.allocateZeroed(layout.getByteCount(items.size()));
        long validityAddress = 0;
        List<@Nullable Object> elements = new ArrayList<>();
        for (int row = 0; row < items.size(); row++) {
            Object item = items.get(row);
            if (item == null) {
                validityAddress =
                        validityAddress == 0 ? Bitmaps.allocateFilled(items.size(), true, arena) : validityAddress;
                Bitmaps.clear(validityAddress, row);
            } else if (layout == PhysicalType.LIST) {
                ListColumns.set(valuesAddress, row, elements.size(), ((List<?>) item).size());
                elements.addAll((List<?>) item);
            } else if (layout != PhysicalType.STRUCT) {
                set(layout, valuesAddress, row, item, arena);
            }
        }
        List<Column.Flat> children = new ArrayList<>();
        for (Type child : type.children()) {
            children.add(toColumn(
                    child, layout == PhysicalType.LIST ? elements : extractField(items, children.size()), arena));
        }
        return new Column.Flat(layout, valuesAddress, validityAddress, children);
    }

    private static List<@Nullable Object> extractField(List<? extends @Nullable Object> structs, int fieldIndex) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Object struct : structs) {
            values.add(struct == null ? null : ((List<?>) struct).get(fieldIndex));
        }
        return values;
    }

    /** Stores a value that is neither null nor nested. */
    public static void set(PhysicalType layout, long valuesAddress, int row, Object value, ArenaAllocator stringArena) {
        switch (value) {
            case Boolean booleanValue when booleanValue -> Bitmaps.set(valuesAddress, row);
            case Boolean _ -> Bitmaps.clear(valuesAddress, row);
            case Long integer
            when layout.fitsLong() -> Memory.setInteger(valuesAddress, row, layout.getWidth(), integer);
            case BigInteger integer when layout == PhysicalType.I128 -> Int128.set(valuesAddress, row, integer);
            case Interval interval -> Int128.set(valuesAddress, row, interval.getLowWord(), interval.micros());
            case Double doubleValue
            when layout == PhysicalType.F32 -> Memory.setFloat(valuesAddress, row, doubleValue.floatValue());
            case Double doubleValue
            when layout == PhysicalType.F64 -> Memory.setDouble(valuesAddress, row, doubleValue);
            case ByteString bytes
            when layout == PhysicalType.STRING -> StringViews.copy(valuesAddress, row, bytes.getBytes(), stringArena);
            default -> throw new IllegalArgumentException(value.getClass() + " is not a value of layout " + layout);
        }
    }

    /** SQL's order for two values of one type: both zeros are equal, NaN is the largest number, and null comes last. */
    @SuppressWarnings("unchecked")
    public static int compare(@Nullable Object left, @Nullable Object right) {
        if (left == null || right == null) {
            return Boolean.compare(left == null, right == null);
        }
        if (left instanceof Double a && right instanceof Double b) {
            return Double.compare(a + 0.0, b + 0.0);
        }
        if (left instanceof List<?> a && right instanceof List<?> b) {
            for (int i = 0; i < Math.min(a.size(), b.size()); i++) {
                int order = compare(a.get(i), b.get(i));
                if (order != 0) {
                    return order;
                }
            }
            return Integer.compare(a.size(), b.size());
        }
        return ((Comparable<Object>) left).compareTo(right);
    }
}
