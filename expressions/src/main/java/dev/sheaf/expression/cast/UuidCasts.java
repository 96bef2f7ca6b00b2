package dev.sheaf.expression.cast;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.BoxedKernel;

/** Casts between UUID and its canonical text, without allocation. A stored UUID has its top bit inverted. */
final class UuidCasts {
    private static final int TEXT_LENGTH = 36;
    private static final long LOW_BITS = 0x0101_0101_0101_0101L;
    private static final long HYPHEN = '-';

    private UuidCasts() {}

    static Kernel createFormatKernel() {
        return (arguments, rowCount, validityAddress, arena) -> {
            long valuesAddress =
                    Columns.flatten(arguments.getFirst(), rowCount, arena).valuesAddress();
            long viewsAddress = arena.allocate(16L * rowCount);
            format(valuesAddress, arena.allocate((long) TEXT_LENGTH * rowCount), viewsAddress, rowCount);
            return new Column.Flat(PhysicalType.STRING, viewsAddress, validityAddress);
        };
    }

    /** Each store overwrites the excess bytes of the previous one. */
    private static void format(long valuesAddress, long textsAddress, long viewsAddress, int rowCount) {
        for (int row = 0; row < rowCount; row++) {
            long high = Int128.getHigh(valuesAddress, row) ^ Long.MIN_VALUE;
            long low = Int128.getLow(valuesAddress, row);
            long firstDigits = toHexDigits((int) (high >>> 32));
            long secondDigits = toHexDigits((int) high);
            long thirdDigits = toHexDigits((int) (low >>> 32));
            long textAddress = textsAddress + (long) TEXT_LENGTH * row;
            Memory.writeLong(textAddress, 0, firstDigits);
            Memory.writeLong(textAddress, 8, HYPHEN | secondDigits << 8);
            Memory.writeLong(textAddress, 13, HYPHEN | secondDigits >>> 32 << 8);
            Memory.writeLong(textAddress, 18, HYPHEN | thirdDigits << 8);
            Memory.writeLong(textAddress, 23, HYPHEN | thirdDigits >>> 32 << 8);
            Memory.writeLong(textAddress, 28, toHexDigits((int) low));
            Int128.set(viewsAddress, row, TEXT_LENGTH | firstDigits << 32, textAddress);
        }
    }

    /** The eight lowercase digits of {@code value}, with the most significant in the lowest byte. */
    private static long toHexDigits(int value) {
        long nibbles = Integer.toUnsignedLong(value);
        nibbles = (nibbles | nibbles << 16) & 0x0000_FFFF_0000_FFFFL;
        nibbles = (nibbles | nibbles << 8) & 0x00FF_00FF_00FF_00FFL;
        nibbles = (nibbles | nibbles << 4) & 0x0F0F_0F0F_0F0F_0F0FL;
        long letterBits = (nibbles + 6 * LOW_BITS) >>> 4 & LOW_BITS;
        return Long.reverseBytes(nibbles + '0' * LOW_BITS + ('a' - '0' - 10) * letterBits);
    }

    /** Text that is not canonical goes to {@code fallback}. */
    static Kernel createParseKernel(BoxedKernel fallback) {
        return (arguments, rowCount, validityAddress, arena) -> {
            Column.Flat texts = Columns.flatten(arguments.getFirst(), rowCount, arena);
            long valuesAddress = arena.allocateZeroed(16L * rowCount);
            long resultValidityAddress = validityAddress;
            for (int row = 0; row < rowCount; row++) {
                if ((validityAddress == 0 || Bitmaps.getBit(validityAddress, row) != 0)
                        && !parse(texts.valuesAddress(), row, valuesAddress)) {
                    resultValidityAddress = fallback.computeRow(
                            arguments, row, valuesAddress, rowCount, validityAddress, resultValidityAddress, arena);
                }
            }
            return new Column.Flat(PhysicalType.I128, valuesAddress, resultValidityAddress);
        };
    }

    /** Returns false unless the text is canonical. */
    private static boolean parse(long viewsAddress, int row, long valuesAddress) {
        if (StringViews.getLength(viewsAddress, row) != TEXT_LENGTH) {
            return false;
        }
        long textAddress = StringViews.getDataAddress(viewsAddress, row);
        for (int offset = 8; offset <= 23; offset += 5) {
            if (Memory.getByte(textAddress, offset) != HYPHEN) {
                return false;
            }
        }
        long first = parseHexDigits(Memory.readLong(textAddress, 0));
        long second = parseHexDigits(readTwoGroups(textAddress, 9));
        long third = parseHexDigits(readTwoGroups(textAddress, 19));
        long fourth = parseHexDigits(Memory.readLong(textAddress, 28));
        Int128.set(valuesAddress, row, third << 32 | fourth, (first << 32 | second) ^ Long.MIN_VALUE);
        return (first | second | third | fourth) >= 0;
    }

    /** The four bytes at {@code offset}, and the four after the hyphen that follows them. */
    private static long readTwoGroups(long textAddress, int offset) {
        return Integer.toUnsignedLong(Memory.readInt(textAddress, offset))
                | (long) Memory.readInt(textAddress, offset + 5) << 32;
    }

    /** The inverse of {@link #toHexDigits}, or -1 if {@code digits} is not one of its results. */
    private static long parseHexDigits(long digits) {
        long nibbles = Long.reverseBytes((digits & (0x0F * LOW_BITS)) + 9 * (digits >>> 6 & LOW_BITS));
        nibbles = (nibbles | nibbles >>> 4) & 0x00FF_00FF_00FF_00FFL;
        nibbles = (nibbles | nibbles >>> 8) & 0x0000_FFFF_0000_FFFFL;
        int value = (int) (nibbles | nibbles >>> 16);
        return toHexDigits(value) == digits ? Integer.toUnsignedLong(value) : -1;
    }
}
