package dev.sheaf.expression.function.string;

/** Translates a GLOB pattern to a regular expression that must match the whole text. */
final class GlobTranslator {
    /** A character class without members. */
    private static final String MATCH_NOTHING = "[^\\x{0}-\\x{10FFFF}]";

    private GlobTranslator() {}

    /** A pattern with an unclosed bracket or a trailing backslash matches nothing. */
    static String toRegex(String glob) {
        int[] codePoints = glob.codePoints().toArray();
        StringBuilder regex = new StringBuilder("(?s)");
        for (int index = 0; index < codePoints.length; index++) {
            switch (codePoints[index]) {
                case '*' -> regex.append(".*");
                case '?' -> regex.append('.');
                case '[' -> index = appendBracket(codePoints, index + 1, regex);
                case '\\' ->
                    regex.append(++index < codePoints.length ? quoteCodePoint(codePoints[index]) : MATCH_NOTHING);
                default -> regex.append(quoteCodePoint(codePoints[index]));
            }
        }
        return regex.toString();
    }

    /** Appends the bracket expression whose content begins at {@code start}, and returns the index of its closing bracket. */
    private static int appendBracket(int[] codePoints, int start, StringBuilder regex) {
        boolean negated = start < codePoints.length && codePoints[start] == '!';
        int firstMember = negated ? start + 1 : start;
        StringBuilder ranges = new StringBuilder();
        int index = firstMember;
        // A closing bracket in the first position is a member.
        while (index < codePoints.length && (index == firstMember || codePoints[index] != ']')) {
            boolean isRange =
                    index + 2 < codePoints.length && codePoints[index + 1] == '-' && codePoints[index + 2] != ']';
            int last = isRange ? index + 2 : index;
            if (codePoints[index] <= codePoints[last]) {
                ranges.append(quoteCodePoint(codePoints[index])).append('-').append(quoteCodePoint(codePoints[last]));
            }
            index = last + 1;
        }
        if (index == codePoints.length) {
            regex.append(MATCH_NOTHING);
        } else if (ranges.isEmpty()) {
            regex.append(negated ? "." : MATCH_NOTHING);
        } else {
            regex.append(negated ? "[^" : "[").append(ranges).append(']');
        }
        return index;
    }

    private static String quoteCodePoint(int codePoint) {
        return (codePoint == '-' ? "\\" : "") + com.google.re2j.Pattern.quote(Character.toString(codePoint));
    }
}
