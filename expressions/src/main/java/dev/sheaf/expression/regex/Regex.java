package dev.sheaf.expression.regex;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A regular expression, confined to one worker. RE2/J validates it and defines its atoms. RE2/J is also the fallback
 * where the faster {@link LazyDfa}, {@link FirstPathMatcher} and {@link BoundedBacktracker} do not apply: large patterns, long texts and rare
 * syntax. Offsets are in bytes.
 */
public final class Regex {
    private static final int CANCELLATION_INTERVAL = 256;

    /** The number of texts after which the table of a {@link FirstPathMatcher} repays its construction. */
    private static final int FIRST_PATH_TEXT_COUNT = 256;

    /** A text that {@link FirstPathMatcher} leaves undecided costs the gain of this many that it decides. */
    private static final int UNDECIDED_PENALTY = 2;

    private static final int MAX_FIRST_PATH_CREDIT = 1024;

    private final Pattern pattern;
    private final boolean fullMatch;
    private final int[] groupOffsets;
    private final @Nullable NfaProgram program;
    private final @Nullable LazyDfa dfa;
    /** If every match is anchored at the end of the text, finds the earliest possible start offset. */
    private final @Nullable LazyDfa reverseDfa;

    private final @Nullable BoundedBacktracker backtracker;
    private @Nullable FirstPathMatcher firstPathMatcher;

    /** Grows with each text. {@link FirstPathMatcher} is tried while it is positive. */
    private int firstPathCredit;

    /** Whether {@link #firstPathMatcher} has decided all searches in the current text. */
    private boolean usesFirstPath;

    private @Nullable Matcher fallbackMatcher;
    private long dataAddress;
    private int length;

    /** For each UTF-16 unit of the text that RE2/J has, and for its end, the offset in bytes. */
    private int[] offsets = {};

    /**
     * @param options {@code i} for case-insensitive matching, and {@code s} to let a dot match a line feed
     * @param fullMatch whether a match must cover the entire text
     */
    public Regex(String source, String options, boolean fullMatch) {
        this(source, options, fullMatch, -FIRST_PATH_TEXT_COUNT);
    }

    Regex(String source, String options, boolean fullMatch, int firstPathCredit) {
        this.firstPathCredit = firstPathCredit;
        int flags = NfaCompiler.parseFlags(options);
        RepetitionLimit.checkPattern(source);
        try {
            pattern = Pattern.compile(source, flags);
        } catch (PatternSyntaxException e) {
            throw new SheafException(SheafException.Code.DATA, String.valueOf(e.getMessage()), e);
        }
        this.fullMatch = fullMatch;
        groupOffsets = new int[2 * (pattern.groupCount() + 1)];
        program = NfaCompiler.compile(source, flags, fullMatch);
        boolean supportsDfa = program != null && !program.containsOpcode(NfaProgram.WORD_BOUNDARY);
        NfaProgram reverseProgram = program != null && supportsDfa && !program.isAnchored()
                ? NfaCompiler.compileReverse(source, flags)
                : null;
        dfa = program != null && supportsDfa
                ? new LazyDfa(reverseProgram != null ? reverseProgram : program, false)
                : null;
        reverseDfa = reverseProgram == null ? null : new LazyDfa(reverseProgram, true);
        backtracker = program == null ? null : new BoundedBacktracker(program, groupOffsets);
    }

    /**
     * Returns a literal that every match contains. It is empty if there is none, or if the DFA would usually stop
     * within a few characters.
     */
    public String getPrefilterLiteral() {
        return program == null || program.isAnchored() || reverseDfa != null ? "" : program.findRequiredLiteral();
    }

    /** The number of groups, without group 0, which is the whole match. */
    public int getGroupCount() {
        return pattern.groupCount();
    }

    /** Whether there is a match. It does not find the groups. */
    public boolean test(long dataAddress, int length) {
        checkCancelledIfLong(length);
        int dfaResult = dfa == null || length == 0 ? LazyDfa.UNKNOWN : dfa.test(dataAddress, length);
        return dfaResult == LazyDfa.UNKNOWN ? findFirst(dataAddress, length) : dfaResult == LazyDfa.MATCH;
    }

    /** Sets the input text, and finds its first match. */
    public boolean findFirst(long dataAddress, int length) {
        this.dataAddress = dataAddress;
        this.length = length;
        checkCancelledIfLong(length);
        firstPathCredit = Math.min(firstPathCredit + 1, MAX_FIRST_PATH_CREDIT);
        usesFirstPath = firstPathCredit > 0 && startFirstPath();
        if (!usesFirstPath) {
            startBacktracking();
        }
        return find(reverseDfa == null ? 0 : reverseDfa.findEarliestStart(dataAddress, length));
    }

    /** Returns false if {@link FirstPathMatcher} does not support the pattern. */
    private boolean startFirstPath() {
        if (firstPathMatcher == null) {
            if (program == null || !FirstPathMatcher.supports(program, groupOffsets)) {
                firstPathCredit = Integer.MIN_VALUE;
                return false;
            }
            firstPathMatcher = new FirstPathMatcher(program, groupOffsets);
        }
        firstPathMatcher.reset(dataAddress, length);
        return true;
    }

    private void startBacktracking() {
        fallbackMatcher =
                backtracker != null && backtracker.reset(dataAddress, length) ? null : pattern.matcher(decode());
    }

    /**
     * Decodes the text to UTF-16. RE2/J can match UTF-8, but after a 4-byte character it treats any offset as the start
     * of the text.
     */
    private CharSequence decode() {
        QueryScope.checkHeapAllocation(12L * length, "the text of a regular expression search");
        StringBuilder text = new StringBuilder(length);
        int[] byteOffsets = new int[length + 1];
        for (int offset = 0; offset < length; offset = CharacterClassMap.getNextOffset(dataAddress, offset, length)) {
            byteOffsets[text.length()] = offset;
            byteOffsets[text.length() + 1] = offset + 1;
            text.appendCodePoint(CharacterClassMap.decodeCodePoint(dataAddress, offset, length));
        }
        byteOffsets[text.length()] = length;
        offsets = Arrays.copyOf(byteOffsets, text.length() + 1);
        return new CancellableText(text.toString());
    }

    private static void checkCancelledIfLong(int length) {
        if (length > CANCELLATION_INTERVAL) {
            QueryScope.checkCancelled();
        }
    }

    /** Checks for cancellation as RE2/J reads it, since one search takes time proportional to both text and pattern. */
    private record CancellableText(String text) implements CharSequence {
        @Override
        public char charAt(int index) {
            if (index % CANCELLATION_INTERVAL == 0) {
                QueryScope.checkCancelled();
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /**
     * Finds the first match at or after {@code from}, which must be between the end of the previous match and the end
     * of the text.
     */
    public boolean find(int from) {
        if (usesFirstPath) {
            FirstPathMatcher.Outcome outcome =
                    Objects.requireNonNull(firstPathMatcher).find(from);
            if (outcome != FirstPathMatcher.Outcome.UNDECIDED) {
                return outcome == FirstPathMatcher.Outcome.FOUND;
            }
            firstPathCredit -= firstPathCredit > 1 + UNDECIDED_PENALTY ? 1 + UNDECIDED_PENALTY : FIRST_PATH_TEXT_COUNT;
            usesFirstPath = false;
            startBacktracking();
        }
        return findByBacktracking(from);
    }

    private boolean findByBacktracking(int from) {
        if (fallbackMatcher == null) {
            boolean found = Objects.requireNonNull(backtracker).find(from);
            if (found || !backtracker.hasStackOverflowed()) {
                return found;
            }
            fallbackMatcher = pattern.matcher(decode());
        }
        boolean found =
                fullMatch ? fallbackMatcher.matches() : fallbackMatcher.find(Arrays.binarySearch(offsets, from));
        for (int group = 0; found && 2 * group < groupOffsets.length; group++) {
            groupOffsets[2 * group] = fallbackMatcher.start(group) < 0 ? -1 : offsets[fallbackMatcher.start(group)];
            groupOffsets[2 * group + 1] = fallbackMatcher.end(group) < 0 ? -1 : offsets[fallbackMatcher.end(group)];
        }
        return found;
    }

    /** The start offset of {@code group} in the last match, or -1 if the group did not participate. */
    public int getGroupStart(int group) {
        return groupOffsets[2 * group];
    }

    public int getGroupEnd(int group) {
        return groupOffsets[2 * group + 1];
    }
}
