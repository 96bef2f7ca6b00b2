package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.function.nested.ListFunctions;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.kernel.TextKernels;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Functions that encode and decode text: radixes, URLs, regular expression literals, sizes and bars. */
public final class TextConversionFunctions {
    private static final Type TEXT = Type.Primitive.VARCHAR;
    private static final Type BLOB = Type.Primitive.BLOB;
    private static final Type BIGINT = Type.Primitive.BIGINT;
    private static final Type DOUBLE = Type.Primitive.DOUBLE;
    private static final String DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

    /** For each byte, its value as a hexadecimal digit, or -1. */
    private static final int[] DIGIT_VALUES = IntStream.range(0, 256)
            .map(character -> HexFormat.isHexDigit(character) ? HexFormat.fromHexDigit(character) : -1)
            .toArray();

    private static final int DEFAULT_BAR_WIDTH = 80;
    private static final int MAX_BAR_WIDTH = 1000;

    private TextConversionFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                ScalarFunctionDefinition.ofRowFunction(
                                "bin, to_binary(integer)",
                                "In binary.",
                                List.of(BIGINT),
                                TEXT,
                                row -> formatBinary(row))
                        .restrictTo(arguments -> !arguments.isEmpty()
                                && NumericTypes.isInteger(arguments.getFirst().type())),
                ScalarFunctionDefinition.ofRowFunction(
                        "bin, to_binary(text)",
                        "The bytes in binary.",
                        List.of(TEXT),
                        TEXT,
                        TextConversionFunctions::encodeBits),
                ScalarFunctionDefinition.ofRowFunction(
                        "unbin, from_binary(bits)",
                        "The bytes that binary digits stand for.",
                        List.of(TEXT),
                        BLOB,
                        row -> decodeDigits(row, 1)),
                ScalarFunctionDefinition.ofRowFunction(
                        "unhex, from_hex(hex)",
                        "The bytes that hexadecimal digits stand for.",
                        List.of(TEXT),
                        BLOB,
                        row -> decodeDigits(row, 4)),
                ScalarFunctionDefinition.ofRowFunction(
                        "to_base(count, base[, length])",
                        "In a base from 2 to 36, padded with zeros.",
                        List.of(BIGINT, BIGINT, BIGINT),
                        TEXT,
                        TextConversionFunctions::formatRadix),
                ScalarFunctionDefinition.ofRowFunction(
                        "url_encode(text)",
                        "Percent-encoded.",
                        List.of(TEXT),
                        TEXT,
                        TextConversionFunctions::encodeUrl),
                ScalarFunctionDefinition.ofRowFunction(
                        "url_decode(text)",
                        "Percent-decoded.",
                        List.of(TEXT),
                        TEXT,
                        TextConversionFunctions::decodeUrl),
                ScalarFunctionDefinition.ofRowFunction(
                        "regexp_escape(text)",
                        "The regular expression that matches exactly the text.",
                        List.of(TEXT),
                        TEXT,
                        TextConversionFunctions::escapeRegex),
                ScalarFunctionDefinition.ofRowFunction(
                        "format_bytes, formatreadablesize, pg_size_pretty(integer)",
                        "A size in KiB, MiB and so on.",
                        List.of(BIGINT),
                        TEXT,
                        row -> formatSize(row, 1024)),
                ScalarFunctionDefinition.ofRowFunction(
                        "formatreadabledecimalsize(integer)",
                        "A size in kB, MB and so on.",
                        List.of(BIGINT),
                        TEXT,
                        row -> formatSize(row, 1000)),
                ScalarFunctionDefinition.ofRowFunction(
                        "bar(x, min, max[, width])",
                        "A bar of block characters, 80 wide at the maximum by default.",
                        List.of(DOUBLE, DOUBLE, DOUBLE, DOUBLE),
                        TEXT,
                        TextConversionFunctions::drawBar),
                ScalarFunctionDefinition.ofRowFunction(
                        "list_slice, array_slice(blob, from, to)",
                        "`blob[from:to]`.",
                        List.of(BLOB, BIGINT, BIGINT),
                        BLOB,
                        row -> {
                            int start = ListFunctions.resolveSliceBound(row.getLong(1), row.getLength(0), 1);
                            row.setText(
                                    row.getDataAddress(0) + start,
                                    Math.max(
                                            ListFunctions.resolveSliceBound(row.getLong(2), row.getLength(0), 0)
                                                    - start,
                                            0));
                        }),
                ScalarFunctionDefinition.ofRowFunction(
                        "repeat(blob, count)",
                        "The bytes, count times.",
                        List.of(BLOB, BIGINT),
                        BLOB,
                        StringKernels::repeat));
    }

    private static void formatBinary(RowCursor row) {
        long value = row.getLong(0);
        int length = Long.SIZE - Long.numberOfLeadingZeros(value | 1);
        long outputAddress = row.reserve(length);
        for (int offset = 0; offset < length; offset += Byte.SIZE) {
            Memory.writeLong(outputAddress, offset, toBinaryDigits((int) (value << (offset - length) >>> 56)));
        }
        row.setText(outputAddress, length);
    }

    /** The eight ASCII digits of an unsigned byte, with the most significant in the lowest byte. */
    private static long toBinaryDigits(int unsignedByte) {
        // The product has a copy of the byte every 9 bits, so each byte of the word ends in another of its bits.
        return ((unsignedByte * 0x8040_2010_0804_0201L) >>> 7 & 0x0101_0101_0101_0101L) | 0x3030_3030_3030_3030L;
    }

    private static void encodeBits(RowCursor row) {
        int length = TextKernels.checkLength(8.0 * row.getLength(0));
        long inputAddress = row.getDataAddress(0);
        long outputAddress = row.reserve(length);
        for (int i = 0; i < length / 8; i++) {
            Memory.setLong(outputAddress, i, toBinaryDigits(Memory.getByte(inputAddress, i) & 0xFF));
        }
        row.setText(outputAddress, length);
    }

    /** The first byte may have fewer digits than the others. */
    private static void decodeDigits(RowCursor row, int digitBits) {
        long inputAddress = row.getDataAddress(0);
        int length = row.getLength(0);
        int digitsPerByte = Byte.SIZE / digitBits;
        long outputAddress = row.reserve(length);
        int outputLength = 0;
        for (int i = 0, value = 0; i < length; i++) {
            int digit = DIGIT_VALUES[Memory.getByte(inputAddress, i) & 0xFF];
            if (digit >>> digitBits != 0) {
                throw SheafException.data(
                        "byte " + (i + 1) + " of the text is not a digit in base " + (1 << digitBits));
            }
            value = value << digitBits | digit;
            if (((length - 1 - i) & (digitsPerByte - 1)) == 0) {
                Memory.setByte(outputAddress, outputLength++, (byte) value);
                value = 0;
            }
        }
        row.setText(outputAddress, outputLength);
    }

    private static void formatRadix(RowCursor row) {
        long value = row.getLong(0);
        long radix = row.getLong(1);
        long minLength = row.getArgumentCount() > 2 ? row.getLong(2) : 0;
        if (value < 0 || radix < 2 || radix > DIGITS.length() || minLength < 0 || minLength > Long.SIZE) {
            throw SheafException.data(
                    "to_base(%d, %d, %d) needs a number that is not negative, a base from 2 to 36, and a length from 0 to 64"
                            .formatted(value, radix, minLength));
        }
        long outputAddress = row.reserve(Long.SIZE);
        int start = Long.SIZE;
        do {
            Memory.setByte(outputAddress, --start, (byte) DIGITS.charAt((int) (value % radix)));
            value /= radix;
        } while (value > 0 || Long.SIZE - start < minLength);
        Memory.copy(outputAddress + start, outputAddress, Long.SIZE - start);
        row.setText(outputAddress, Long.SIZE - start);
    }

    private static boolean isWordByte(int value) {
        return ((value | 0x20) >= 'a' && (value | 0x20) <= 'z') || (value >= '0' && value <= '9') || value == '_';
    }

    private static void encodeUrl(RowCursor row) {
        long inputAddress = row.getDataAddress(0);
        long outputAddress = row.reserve(TextKernels.checkLength(3.0 * row.getLength(0)));
        int outputLength = 0;
        for (int i = 0, length = row.getLength(0); i < length; i++) {
            int value = Memory.getByte(inputAddress, i) & 0xFF;
            if (isWordByte(value) || value == '-' || value == '.' || value == '~') {
                Memory.setByte(outputAddress, outputLength++, (byte) value);
            } else {
                Memory.writeLong(
                        outputAddress,
                        outputLength,
                        '%' | (long) DIGITS.charAt(value >> 4) << 8 | (long) DIGITS.charAt(value & 0xF) << 16);
                outputLength += 3;
            }
        }
        row.setText(outputAddress, outputLength);
    }

    /** A percent sign that is not followed by two hexadecimal digits is kept. */
    private static void decodeUrl(RowCursor row) {
        long inputAddress = row.getDataAddress(0);
        int length = row.getLength(0);
        long outputAddress = row.reserve(length);
        int outputLength = 0;
        for (int i = 0; i < length; i++) {
            byte value = Memory.getByte(inputAddress, i);
            int decoded = value != '%' || i + 2 >= length
                    ? -1
                    : Character.digit(Memory.getByte(inputAddress, i + 1) & 0xFF, 16) << 4
                            | Character.digit(Memory.getByte(inputAddress, i + 2) & 0xFF, 16);
            Memory.setByte(outputAddress, outputLength++, decoded < 0 ? value : (byte) decoded);
            i += decoded < 0 ? 0 : 2;
        }
        if (outputLength < length && Utf8.findInvalidOffset(outputAddress, 0, outputLength) >= 0) {
            throw SheafException.data("url_decode: the bytes that '" + row.getString(0) + "' stands for are not UTF-8");
        }
        row.setText(outputAddress, outputLength);
    }

    private static void escapeRegex(RowCursor row) {
        long inputAddress = row.getDataAddress(0);
        for (int i = 0, length = row.getLength(0); i < length; i++) {
            byte value = Memory.getByte(inputAddress, i);
            if (value >= 0 && !isWordByte(value)) {
                row.appendByte('\\');
            }
            if (value == 0) {
                row.append("x00");
            } else {
                row.appendByte(value);
            }
        }
        row.finishText();
    }

    /** One fractional digit, truncated. */
    private static void formatSize(RowCursor row, int unitRatio) {
        long size = Math.absExact(row.getLong(0));
        long remainder = 0;
        int exponent = 0;
        for (; size >= unitRatio && exponent < 5; exponent++) {
            remainder = size % unitRatio;
            size /= unitRatio;
        }
        String sign = row.getLong(0) < 0 ? "-" : "";
        row.setText(
                exponent == 0
                        ? sign + size + (size == 1 ? " byte" : " bytes")
                        : sign + size + "." + remainder * 10 / unitRatio + " "
                                + (unitRatio == 1000 ? "kMGTP" : "KMGTP").charAt(exponent - 1)
                                + (unitRatio == 1000 ? "B" : "iB"));
    }

    private static void drawBar(RowCursor row) {
        double value = row.getDouble(0);
        double min = row.getDouble(1);
        double max = row.getDouble(2);
        double maxWidth = row.getArgumentCount() > 3 ? row.getDouble(3) : DEFAULT_BAR_WIDTH;
        if (!(maxWidth >= 1 && maxWidth <= MAX_BAR_WIDTH)) {
            throw SheafException.data("the width of a bar must be from 1 to " + MAX_BAR_WIDTH + ", but is " + maxWidth);
        }
        double width = !(value > min) || Double.isNaN(max)
                ? 0
                : value >= max ? maxWidth : maxWidth * (value - min) / (max - min);
        if (!Double.isFinite(width)) {
            throw SheafException.data("the width of the bar for " + value + " is not finite");
        }
        long outputAddress = row.reserve(3L * MAX_BAR_WIDTH);
        int length = 0;
        int cellCount = 0;
        // U+2588 to U+258F are blocks of 8 down to 1 eighths of a cell.
        for (int eighths = (int) (8 * width); eighths > 0; eighths -= 8, cellCount++) {
            length += Utf8.encode(outputAddress, length, 0x2590 - Math.min(eighths, 8));
        }
        for (; cellCount < (int) maxWidth; cellCount++) {
            Memory.setByte(outputAddress, length++, (byte) ' ');
        }
        row.setText(outputAddress, length);
    }
}
