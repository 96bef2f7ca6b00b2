package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Tracks the candidate parsers that accept every value of a column so far. Thread-safe. */
public final class ColumnTypeInferrer {
    /** Most candidates fail immediately, so this many rows are tried first. */
    private static final int PROBE_ROW_COUNT = 8;

    private final List<FieldParser> candidates;

    /** The largest digit counts so far, by decimal separator. */
    private final Map<Byte, DigitCounts> digitCounts = new ConcurrentHashMap<>();

    private volatile @Nullable String example;

    private record DigitCounts(int integer, int fraction) {
        DigitCounts mergeWith(DigitCounts other) {
            return new DigitCounts(Math.max(integer, other.integer), Math.max(fraction, other.fraction));
        }
    }

    public ColumnTypeInferrer(List<FieldParser> fieldParsers) {
        candidates = new CopyOnWriteArrayList<>(fieldParsers);
    }

    public void add(FieldSlices slices, int rowCount, ArenaAllocator scratch) {
        for (int row = 0; row < rowCount && example == null; row++) {
            if (Bitmaps.isValid(slices.validityAddress(), row)
                    && (!FieldParser.isNullMarker(
                                    FieldSlices.getAddress(slices.entriesAddress(), row),
                                    FieldSlices.getLength(slices.entriesAddress(), row))
                            || slices.isLiteral().test(row))) {
                example = FieldSlices.getString(slices.entriesAddress(), row);
            }
        }
        for (FieldParser fieldParser : candidates) {
            if (NumberCandidates.isImplied(fieldParser, this)) {
                continue;
            }
            for (int count : new int[] {Math.min(rowCount, PROBE_ROW_COUNT), rowCount}) {
                if (hasCandidate(fieldParser)) {
                    Column.Flat values = fieldParser.parseColumn(
                            slices, count, scratch, _ -> !candidates.remove(fieldParser) && hasCandidate(fieldParser));
                    if (NumberCandidates.DIGIT_COUNTS.equals(fieldParser.parser()) && hasCandidate(fieldParser)) {
                        addDigitCounts(fieldParser, values, count);
                    }
                }
            }
        }
    }

    private void addDigitCounts(FieldParser fieldParser, Column.Flat counts, int rowCount) {
        int integer = 0;
        int fraction = 0;
        for (int row = 0; row < rowCount; row++) {
            if (!counts.isNull(row)) {
                integer = Math.max(integer, Memory.getInt(counts.valuesAddress(), 2 * row));
                fraction = Math.max(fraction, Memory.getInt(counts.valuesAddress(), 2 * row + 1));
            }
        }
        digitCounts.merge(getDecimalSeparator(fieldParser), new DigitCounts(integer, fraction), DigitCounts::mergeWith);
    }

    private static byte getDecimalSeparator(FieldParser fieldParser) {
        return fieldParser.normalizer() instanceof NumberFormatSymbols symbols
                ? symbols.decimalSeparator()
                : (byte) '.';
    }

    /** Returns the final parser for a remaining candidate, or null if that is a {@code DECIMAL} of too many digits. */
    @Nullable
    FieldParser resolveCandidate(FieldParser candidate) {
        if (!NumberCandidates.DIGIT_COUNTS.equals(candidate.parser())) {
            return candidate;
        }
        DigitCounts counts = digitCounts.getOrDefault(getDecimalSeparator(candidate), new DigitCounts(0, 0));
        int scale = counts.fraction;
        return counts.integer + scale > Type.Decimal.MAX_PRECISION
                ? null
                : new FieldParser(
                        new Type.Decimal(Type.Decimal.MAX_PRECISION, scale),
                        candidate.normalizer(),
                        (dataAddress, length, valuesAddress, row) ->
                                StrictParsers.parseDecimal(dataAddress, length, scale, valuesAddress, row));
    }

    /** Merges the state of {@code other}. */
    public void add(ColumnTypeInferrer other) {
        candidates.retainAll(other.candidates);
        other.digitCounts.forEach((separator, counts) -> digitCounts.merge(separator, counts, DigitCounts::mergeWith));
        example = Optional.ofNullable(example).orElse(other.example);
    }

    /** Whether any value was not a null marker. */
    public boolean hasValue() {
        return example != null;
    }

    @Nullable
    String getExample() {
        return example;
    }

    public List<FieldParser> getCandidates() {
        return candidates;
    }

    boolean hasCandidate(FieldParser fieldParser) {
        return candidates.contains(fieldParser);
    }
}
