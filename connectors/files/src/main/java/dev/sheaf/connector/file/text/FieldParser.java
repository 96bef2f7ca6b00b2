package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.cast.CastKernels;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Converts text to values of one type. Type inference and scans use the same parsers, so an inferred type accepts the
 * sampled values.
 *
 * @param normalizer rewrites the text to the format that {@code parser} accepts
 * @param parser null for a cast, which may round
 * @param zone the time zone of a cast
 */
public record FieldParser(
        Type type,
        @Nullable TextNormalizer normalizer,
        @Nullable ValueParser parser,
        ZoneId zone) {
    public static final FieldParser TEXT = new FieldParser(Type.Primitive.VARCHAR, null, null);

    /** For text that is known to be valid JSON. */
    public static final FieldParser JSON = new FieldParser(Type.Primitive.JSON, null, null);

    /** For a column with no non-null value in the sample. */
    static final FieldParser NULL_ONLY = createNullOnly(Type.Primitive.VARCHAR);

    private static final KernelSpecializer<Class<?>, ParseLoop> LOOPS =
            new KernelSpecializer<>(MethodHandles.lookup(), ParseLoop.class, FieldParserTemplate.class);
    private static final Set<String> NULL_MARKERS =
            Set.of("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "\\N");

    /** Each of {@link #NULL_MARKERS} as its little-endian bytes, with its length in the upper half. */
    private static final long[] NULL_MARKER_WORDS = NULL_MARKERS.stream()
            .mapToLong(marker ->
                    ByteBuffer.wrap(Arrays.copyOf(marker.getBytes(StandardCharsets.US_ASCII), Integer.BYTES))
                                    .order(ByteOrder.LITTLE_ENDIAN)
                                    .getInt()
                            | (long) marker.length() << 32)
            .sorted()
            .toArray();

    /** Stores a value if the text is exactly one. */
    interface ValueParser {
        boolean parse(long dataAddress, int length, long valuesAddress, int row);
    }

    /**
     * Writes the text in canonical format, at most {@link #MAX_GROWTH_BYTES} bytes longer. Returns its length, or -1 if
     * the text does not match.
     */
    interface TextNormalizer {
        int MAX_GROWTH_BYTES = 16;

        int normalize(long dataAddress, int length, long outputAddress);
    }

    interface ParseLoop {
        /** Returns the first row that {@code parser} rejects, or {@code to}. */
        int run(ValueParser parser, long slicesAddress, long validityAddress, long valuesAddress, int from, int to);
    }

    FieldParser(Type type, @Nullable TextNormalizer normalizer, @Nullable ValueParser parser) {
        this(type, normalizer, parser, ZoneOffset.UTC);
    }

    /** Returns a parser that rejects every value. */
    public static FieldParser createNullOnly(Type type) {
        return new FieldParser(type, null, (_, _, _, _) -> false);
    }

    /** Whether the text denotes a missing value in a column of numbers or dates. */
    public static boolean isNullMarker(long dataAddress, int length) {
        int start = 0;
        int end = length <= Long.BYTES ? length : -1;
        while (start < end && Memory.getByte(dataAddress, start) == ' ') {
            start++;
        }
        while (start < end && Memory.getByte(dataAddress, end - 1) == ' ') {
            end--;
        }
        if (end < 0 || end - start > Integer.BYTES) {
            return false;
        }
        long word =
                start == end ? 0 : Memory.getLong(dataAddress + start, 0) & StringViews.getLowBytesMask(end - start);
        return Arrays.binarySearch(NULL_MARKER_WORDS, word | (long) (end - start) << 32) >= 0;
    }

    public static boolean isNullMarker(String text) {
        return NULL_MARKERS.contains(text.strip());
    }

    /**
     * Returns the error for a value that is not of its column's type. If {@code isSampled}, the error is not shown to
     * the user, so the line number is not computed.
     */
    public static SheafException createConversionError(
            TextBlock block, int position, String column, String value, String expected, boolean isSampled) {
        String message = "cannot convert '" + (value.length() > 80 ? value.substring(0, 80) + "..." : value) + "' to "
                + expected;
        return isSampled
                ? SheafException.data(message)
                : block.createError(SheafException.Code.DATA, position, "\"" + column + "\"", message);
    }

    /**
     * @param errorHandler receives each row that fails to parse, which becomes null, and returns whether to continue
     */
    @SuppressWarnings("ReferenceEquality")
    public Column.Flat parseColumn(
            FieldSlices original, int rowCount, ArenaAllocator arena, IntPredicate errorHandler) {
        if (parser == null && (type == Type.Primitive.VARCHAR || this == JSON)) {
            return original.toStringColumn(rowCount, arena);
        }
        FieldSlices slices = normalizer == null ? original : normalizeSlices(original, rowCount, normalizer, arena);
        if (parser == null) {
            return cast(slices, rowCount, arena, errorHandler);
        }
        ParseLoop loop = LOOPS.get(parser.getClass());
        long slicesAddress = slices.entriesAddress();
        long valuesAddress = arena.allocateZeroed(type.layout().getByteCount(rowCount));
        long validityAddress = slices.validityAddress();
        for (int row = -1;
                (row = loop.run(parser, slicesAddress, slices.validityAddress(), valuesAddress, row + 1, rowCount))
                        < rowCount; ) {
            long dataAddress = getTrimmedAddress(slicesAddress, row);
            int length = getTrimmedLength(slicesAddress, row);
            if (length == 0 || !parser.parse(dataAddress, length, valuesAddress, row)) {
                validityAddress = validityAddress == slices.validityAddress()
                        ? copyValidity(validityAddress, rowCount, arena)
                        : validityAddress;
                Bitmaps.clear(validityAddress, row);
                if ((equals(NULL_ONLY)
                                || !isNullMarker(dataAddress, length)
                                || slices.isLiteral().test(row))
                        && !errorHandler.test(row)) {
                    break;
                }
            }
        }
        return new Column.Flat(type.layout(), valuesAddress, validityAddress);
    }

    private Column.Flat cast(FieldSlices slices, int rowCount, ArenaAllocator arena, IntPredicate errorHandler) {
        Column.Flat values = Columns.flatten(
                CastKernels.castOrNull(Type.Primitive.VARCHAR, type, zone)
                        .apply(
                                List.of(slices.toStringColumn(rowCount, arena)),
                                rowCount,
                                slices.validityAddress(),
                                arena),
                rowCount,
                arena);
        for (int row = 0; values.validityAddress() != slices.validityAddress() && row < rowCount; row++) {
            if (values.isNull(row)
                    && Bitmaps.isValid(slices.validityAddress(), row)
                    && !isNullMarker(
                            getTrimmedAddress(slices.entriesAddress(), row),
                            getTrimmedLength(slices.entriesAddress(), row))
                    && !errorHandler.test(row)) {
                break;
            }
        }
        return values;
    }

    private static long copyValidity(long validityAddress, int rowCount, ArenaAllocator arena) {
        long copyAddress = Bitmaps.allocate(rowCount, arena);
        Bitmaps.copy(validityAddress, 0, copyAddress, 0, rowCount);
        return copyAddress;
    }

    /** Text that {@code normalizer} rejects becomes a question mark, unless it is a null marker. */
    private static FieldSlices normalizeSlices(
            FieldSlices slices, int rowCount, TextNormalizer normalizer, ArenaAllocator arena) {
        long slicesAddress = arena.allocate((long) FieldSlices.ENTRY_BYTES * rowCount);
        for (int row = 0; row < rowCount; row++) {
            long dataAddress = getTrimmedAddress(slices.entriesAddress(), row);
            int length = getTrimmedLength(slices.entriesAddress(), row);
            long writeAddress = arena.allocatePacked(length + TextNormalizer.MAX_GROWTH_BYTES);
            int normalizedLength = length == 0 ? 0 : normalizer.normalize(dataAddress, length, writeAddress);
            if (normalizedLength < 0) {
                Memory.setByte(writeAddress, 0, (byte) '?');
                normalizedLength = isNullMarker(dataAddress, length) ? 0 : 1;
            }
            FieldSlices.set(slicesAddress, row, writeAddress, normalizedLength);
        }
        return new FieldSlices(slicesAddress, slices.validityAddress(), slices.isLiteral());
    }

    private static long getTrimmedAddress(long slicesAddress, int row) {
        long dataAddress = FieldSlices.getAddress(slicesAddress, row);
        for (long endAddress = dataAddress + FieldSlices.getLength(slicesAddress, row);
                dataAddress < endAddress && Memory.getByte(dataAddress, 0) == ' '; ) {
            dataAddress++;
        }
        return dataAddress;
    }

    private static int getTrimmedLength(long slicesAddress, int row) {
        long startAddress = getTrimmedAddress(slicesAddress, row);
        long endAddress = FieldSlices.getAddress(slicesAddress, row) + FieldSlices.getLength(slicesAddress, row);
        while (endAddress > startAddress && Memory.getByte(endAddress - 1, 0) == ' ') {
            endAddress--;
        }
        return (int) (endAddress - startAddress);
    }
}
