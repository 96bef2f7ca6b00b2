package dev.sheaf.expression.regex;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Bounds the size of a pattern's compiled program before RE2/J builds it on the heap. RE2/J expands counted repetitions without
 * limiting their product, so {@code ((a{1000}){1000}){1000}} would need a billion instructions.
 */
final class RepetitionLimit {
    /** RE2's limit on the product of nested repetition counts. */
    private static final int MAX_REPETITION_PRODUCT = 1000;

    private static final long HEAP_BYTES_PER_INSTRUCTION = 200;

    /** A quoted run, an escape, a character class, a counted repetition with its bounds as groups, or any one character. */
    private static final Pattern TOKEN = Pattern.compile(
            "\\\\Q.*?(?:\\\\E|\\z)|\\\\[xpP]\\{[^{}]*+\\}|\\\\.|\\[\\^?+\\]?+(?:\\[:\\^?\\w++:\\]|\\\\.|[^\\]])*+\\]?|\\{(\\d{1,8})(?:,(\\d{1,8})?)?\\}|.",
            Pattern.DOTALL);

    private RepetitionLimit() {}

    static void checkPattern(String pattern) {
        long instructionCount = pattern.indexOf('{') < 0 ? pattern.length() : countInstructions(pattern);
        QueryScope.checkHeapAllocation(HEAP_BYTES_PER_INSTRUCTION * instructionCount, "a regular expression");
    }

    /** The expanded size of a subexpression, and the largest product of nested counts in it. */
    private record ExpandedSize(long instructionCount, long repetitionProduct) {
        static final ExpandedSize EMPTY = new ExpandedSize(0, 1);

        ExpandedSize concat(ExpandedSize next) {
            return new ExpandedSize(
                    instructionCount + next.instructionCount, Math.max(repetitionProduct, next.repetitionProduct));
        }
    }

    private static long countInstructions(String pattern) {
        Deque<ExpandedSize> enclosingPrefixes = new ArrayDeque<>();
        ExpandedSize prefix = ExpandedSize.EMPTY;
        ExpandedSize operand = ExpandedSize.EMPTY;
        for (Matcher token = TOKEN.matcher(pattern); token.find(); ) {
            if (token.group(1) != null) {
                long count = Math.max(Long.parseLong(token.group(token.group(2) != null ? 2 : 1)), 1);
                operand = new ExpandedSize(operand.instructionCount * count, operand.repetitionProduct * count);
                if (operand.repetitionProduct > MAX_REPETITION_PRODUCT) {
                    throw SheafException.data("invalid repetition size " + token.group() + " at offset " + token.start()
                            + " of a regular expression: the product of nested counts must be at most "
                            + MAX_REPETITION_PRODUCT);
                }
            } else if (token.group().equals("(")) {
                enclosingPrefixes.push(prefix.concat(operand));
                prefix = ExpandedSize.EMPTY;
                operand = ExpandedSize.EMPTY;
            } else if (token.group().equals(")") && !enclosingPrefixes.isEmpty()) {
                operand = prefix.concat(operand);
                prefix = enclosingPrefixes.pop();
            } else {
                prefix = prefix.concat(operand);
                operand = new ExpandedSize(token.end() - token.start(), 1);
            }
        }
        return prefix.concat(operand).instructionCount;
    }
}
