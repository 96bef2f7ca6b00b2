package dev.sheaf.expression.cast;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.kernel.TextKernels;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;

/**
 * Casts between VARCHAR and the types whose common formats are handled without allocation. Other formats use the boxed
 * fallback.
 */
final class VarcharCasts {
    /** The maximum text length in bytes of a timestamp or a 64-bit number. */
    private static final int MAX_TEXT_LENGTH = 26;

    private VarcharCasts() {}

    private static boolean hasFastFormatter(Type type) {
        return type == Type.Primitive.DATE
                || type == Type.Primitive.TIMESTAMP
                || (NumericTypes.isExact(type)
                        && type.layout().fitsLong()
                        && !(type instanceof Type.Decimal decimal && decimal.scale() == decimal.precision()));
    }

    static boolean hasFastParser(Type type) {
        return hasFastFormatter(type) || type == Type.Primitive.DOUBLE || type == Type.Primitive.UUID;
    }

    static Kernel createToVarcharKernel(Type from, BoxedKernel fallback) {
        if (from instanceof Type.ListType(Type elementType) && NumericTypes.isNumeric(elementType)) {
            return createListFormatKernel(Casts.createKernel(elementType, Type.Primitive.VARCHAR, false));
        }
        if (from == Type.Primitive.UUID) {
            return UuidCasts.createFormatKernel();
        }
        if (from == Type.Primitive.DOUBLE) {
            return RowCursor.createKernel(
                    Type.Primitive.VARCHAR, row -> row.setText(ValueFormatter.format(from, row.getDouble(0))));
        }
        return hasFastFormatter(from) ? createFormatKernel(from, fallback) : fallback;
    }

    static Kernel createToNestedKernel(Type to, boolean lenient, ZoneId zone) {
        if (to instanceof Type.ListType(Type elementType) && elementType == Type.Primitive.JSON) {
            return JsonCasts.createArrayParser(lenient);
        }
        Kernel splitter = RowCursor.createKernel(
                NestedAssembler.ITEMS,
                CastKernels.catchDataErrors(lenient, row -> NestedValueParser.splitItems(row, to)));
        return NestedAssembler.createKernel(
                splitter, to, lenient, itemType -> Casts.createKernel(Type.Primitive.VARCHAR, itemType, lenient, zone));
    }

    /** For elements that never need quotes. */
    private static Kernel createListFormatKernel(Kernel elementCast) {
        Kernel join = TextKernels.join(false);
        Kernel concat = TextKernels.createConcatKernel();
        return (arguments, rowCount, validityAddress, arena) -> {
            Function<String, Column> createConstant =
                    text -> ScalarValues.toConstantColumn(Type.Primitive.VARCHAR, ByteString.fromUtf8(text), arena);
            Column.Flat lists = ListColumns.pack(arguments.getFirst(), rowCount, arena);
            Column.Flat child = lists.children().getFirst();
            int elementCount = ListColumns.getMaxEndOffset(lists.valuesAddress(), rowCount);
            Column.Flat items = Columns.flatten(
                    elementCast.apply(List.of(child), elementCount, child.validityAddress(), arena),
                    elementCount,
                    arena);
            long nullViewAddress = createConstant.apply("NULL").base().valuesAddress();
            for (int i = 0; items.mayHaveNulls() && i < elementCount; i++) {
                if (items.isNull(i)) {
                    Int128.set(items.valuesAddress(), i, Int128.getLow(nullViewAddress, 0), 0);
                }
            }
            Column stringLists = new Column.Flat(
                    PhysicalType.LIST, lists.valuesAddress(), validityAddress, List.of(items.withValidity(0)));
            Column joined =
                    join.apply(List.of(stringLists, createConstant.apply(", ")), rowCount, validityAddress, arena);
            return concat.apply(
                    List.of(createConstant.apply("["), joined, createConstant.apply("]")),
                    rowCount,
                    validityAddress,
                    arena);
        };
    }

    private static Kernel createFormatKernel(Type from, BoxedKernel fallback) {
        int width = from.layout().getWidth();
        int scale = NumericTypes.getScale(from);
        return (arguments, rowCount, validityAddress, arena) -> {
            long valuesAddress =
                    Columns.flatten(arguments.getFirst(), rowCount, arena).valuesAddress();
            long viewsAddress = arena.allocateZeroed(16L * rowCount);
            // Written backward: each string ends where the previous one starts.
            long endAddress = arena.allocate(MAX_TEXT_LENGTH * (rowCount + 1L)) + MAX_TEXT_LENGTH * (rowCount + 1L);
            for (int wordIndex = 0; wordIndex < Bitmaps.getWordCount(rowCount); wordIndex++) {
                for (long remainingBits = Bitmaps.getValidityWord(validityAddress, wordIndex, rowCount);
                        remainingBits != 0;
                        remainingBits &= remainingBits - 1) {
                    int row = 64 * wordIndex + Long.numberOfTrailingZeros(remainingBits);
                    long value = Memory.getInteger(valuesAddress, row, width);
                    long startAddress = from == Type.Primitive.DATE
                            ? IsoDateTimeCodec.writeDate(value, endAddress)
                            : from == Type.Primitive.TIMESTAMP
                                    ? IsoDateTimeCodec.writeTimestamp(value, endAddress)
                                    : NumberCodec.writeDecimal(value, scale, endAddress);
                    if (startAddress != 0) {
                        Int128.set(viewsAddress, row, endAddress - startAddress, startAddress);
                        endAddress = startAddress;
                    } else {
                        long viewAddress = ScalarValues.toConstantColumn(
                                        Type.Primitive.VARCHAR, fallback.evaluateRow(arguments, row), arena)
                                .base()
                                .valuesAddress();
                        Int128.set(
                                viewsAddress,
                                row,
                                StringViews.getLength(viewAddress, 0),
                                StringViews.getDataAddress(viewAddress, 0));
                    }
                }
            }
            StringViews.fromPairs(viewsAddress, viewsAddress, rowCount);
            return new Column.Flat(PhysicalType.STRING, viewsAddress, validityAddress);
        };
    }

    static Kernel createFromVarcharKernel(Type to, BoxedKernel fallback) {
        if (to == Type.Primitive.UUID) {
            return UuidCasts.createParseKernel(fallback);
        }
        PhysicalType physicalType = to.layout();
        long min = Math.max(NumericTypes.getMinValue(to).longValue(), NumberCodec.NOT_PARSED + 1);
        long max = NumericTypes.getMaxValue(to).longValue();
        return (arguments, rowCount, validityAddress, arena) -> {
            long viewsAddress =
                    Columns.flatten(arguments.getFirst(), rowCount, arena).valuesAddress();
            long valuesAddress = arena.allocate(physicalType.getByteCount(rowCount));
            long resultValidityAddress = validityAddress;
            for (int wordIndex = 0; wordIndex < Bitmaps.getWordCount(rowCount); wordIndex++) {
                for (long remainingBits = Bitmaps.getValidityWord(validityAddress, wordIndex, rowCount);
                        remainingBits != 0;
                        remainingBits &= remainingBits - 1) {
                    int row = 64 * wordIndex + Long.numberOfTrailingZeros(remainingBits);
                    long value = parseValue(
                            to,
                            StringViews.getDataAddress(viewsAddress, row),
                            StringViews.getLength(viewsAddress, row));
                    if (value >= min && value <= max) {
                        Memory.setInteger(valuesAddress, row, physicalType.getWidth(), value);
                    } else {
                        resultValidityAddress = fallback.computeRow(
                                arguments, row, valuesAddress, rowCount, validityAddress, resultValidityAddress, arena);
                    }
                }
            }
            return new Column.Flat(physicalType, valuesAddress, resultValidityAddress);
        };
    }

    /** A double is returned as its raw bits. */
    private static long parseValue(Type type, long dataAddress, int length) {
        if (type == Type.Primitive.DOUBLE) {
            double doubleValue = NumberCodec.parseDouble(dataAddress, length);
            return Double.isNaN(doubleValue) ? NumberCodec.NOT_PARSED : Double.doubleToRawLongBits(doubleValue);
        }
        if (type instanceof Type.Decimal decimal) {
            return NumberCodec.parseDecimal(dataAddress, length, decimal.scale());
        }
        return type == Type.Primitive.DATE
                ? IsoDateTimeCodec.parseDate(dataAddress, length)
                : type == Type.Primitive.TIMESTAMP
                        ? IsoDateTimeCodec.parseTimestamp(dataAddress, length, 6)
                        : NumberCodec.parseLong(dataAddress, length);
    }
}
