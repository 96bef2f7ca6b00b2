package dev.sheaf.expression.function.string;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds the name that a user probably meant. */
public final class NameSuggester {
    private NameSuggester() {}

    /**
     * Returns a "Did you mean" suffix for an error message, or an empty string if no candidate is similar to
     * {@code unknownName}.
     */
    public static String formatSuggestion(String unknownName, Collection<String> candidates) {
        return candidates.stream()
                .filter(name -> Math.abs(name.length() - unknownName.length()) <= 8
                        && computeEditDistance(unknownName, name) <= Math.max(2, unknownName.length() / 3))
                .min(Comparator.comparingInt(name -> computeEditDistance(unknownName, name)))
                .map(name -> ". Did you mean \"" + name + "\"?")
                .orElse("");
    }

    private static int computeEditDistance(String left, String right) {
        return EditDistance.computeDistance(left.toLowerCase(Locale.ROOT), right.toLowerCase(Locale.ROOT));
    }
}
