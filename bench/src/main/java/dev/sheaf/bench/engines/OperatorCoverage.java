package dev.sheaf.bench.engines;

import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts the operators of some Spark queries that ran in Sheaf.
 *
 * @param notes a line for each fallback operator, and for the expressions that Spark evaluated
 */
public record OperatorCoverage(int inSheaf, int inSpark, List<String> notes) {
    public static final OperatorCoverage NONE = new OperatorCoverage(0, 0, List.of());

    public OperatorCoverage plus(OperatorCoverage other) {
        return new OperatorCoverage(
                inSheaf + other.inSheaf,
                inSpark + other.inSpark,
                Stream.concat(notes.stream(), other.notes.stream()).toList());
    }

    public double getSheafFraction() {
        return (double) inSheaf / (inSheaf + inSpark);
    }

    @Override
    public String toString() {
        return String.format(
                        Locale.ROOT,
                        "%d of %d operators ran in Sheaf (%.1f%%)",
                        inSheaf,
                        inSheaf + inSpark,
                        100 * getSheafFraction())
                + notes.stream()
                        .collect(Collectors.groupingBy(String::strip, TreeMap::new, Collectors.counting()))
                        .entrySet()
                        .stream()
                        .map(note -> "\n  " + note.getValue() + " x " + note.getKey())
                        .collect(Collectors.joining());
    }
}
