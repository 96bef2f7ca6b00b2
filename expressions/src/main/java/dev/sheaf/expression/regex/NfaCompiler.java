package dev.sheaf.expression.regex;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compiles a pattern that RE2/J has validated to an {@link NfaProgram}. Atoms are opaque to it. */
final class NfaCompiler {
    private static final Pattern ATOM = Pattern.compile(
            "\\[\\^?+\\]?+(?:\\[:\\^?[a-z]+:\\]|\\\\.|[^\\]\\\\])*+\\]|\\\\[pPx]\\{[^}]*\\}|\\\\(?:[pP].|x..|[0-7]{1,3}|[^QEC])|[^\\\\*+?]",
            Pattern.DOTALL);
    private static final Pattern REPEAT = Pattern.compile("(?:[*+?]|\\{(0|[1-9]\\d*)(,(0|[1-9]\\d*)?)?\\})(\\??)");
    private static final Pattern ANCHOR = Pattern.compile("[$^]|\\\\[AzbB]");
    private static final Pattern GROUP_START =
            Pattern.compile("\\((?:\\?(?:P?<\\w+>|([is]*)(?:-([is]+))?([:)]))|(?!\\?))");

    /**
     * A subexpression. {@code emit} adds its instructions, continuing at {@code next}, and returns the entry
     * instruction. Repetition emits it several times.
     */
    private interface NfaFragment {
        int emit(int next);
    }

    private final String pattern;
    private final Matcher token;
    private final NfaProgram program = new NfaProgram();
    private int offset;
    private int flags;
    private int groupCount;
    private boolean unsupported;

    private NfaCompiler(String pattern, int flags, boolean reverse) {
        program.reverse = reverse;
        this.pattern = pattern;
        this.flags = flags;
        token = ATOM.matcher(pattern);
    }

    /** Null for a large pattern, and for rare syntax: {@code \Q}, and flags other than {@code i} and {@code s}. */
    static @Nullable NfaProgram compile(String pattern, int flags, boolean fullMatch) {
        return compile(pattern, flags, fullMatch, false);
    }

    /** Returns a program that scans the text backward, if every match is anchored at its end; otherwise null. */
    static @Nullable NfaProgram compileReverse(String pattern, int flags) {
        NfaProgram program =
                pattern.contains("$") || pattern.contains("\\z") ? compile(pattern, flags, false, true) : null;
        return program != null && program.isAnchored() ? program : null;
    }

    private static @Nullable NfaProgram compile(String pattern, int flags, boolean fullMatch, boolean reverse) {
        if (pattern.length() > NfaProgram.MAX_INSTRUCTION_COUNT || pattern.contains("-[:")) {
            return null;
        }
        NfaCompiler compiler = new NfaCompiler(pattern, flags, reverse);
        NfaFragment root = compiler.createCaptureGroup(0, compiler.parseAlternation());
        compiler.program.startInstruction = fullMatch
                ? compiler.addInstruction(
                        NfaProgram.AT_START, 0, root.emit(compiler.addInstruction(NfaProgram.AT_END, 0, 0)))
                : root.emit(0);
        return compiler.unsupported || compiler.program.characterClasses.size() > CharacterClassMap.MAX_ATOM_COUNT
                ? null
                : compiler.program;
    }

    private int addInstruction(int opcode, int argument, int next) {
        unsupported |= program.instructionCount == NfaProgram.MAX_INSTRUCTION_COUNT;
        return unsupported ? 0 : setInstruction(program.instructionCount++, opcode, argument, next);
    }

    private int setInstruction(int instruction, int opcode, int argument, int next) {
        program.opcodes[instruction] = opcode;
        program.arguments[instruction] = argument;
        program.successors[instruction] = next;
        return instruction;
    }

    private boolean acceptToken(Pattern syntax) {
        boolean found =
                token.usePattern(syntax).region(offset, pattern.length()).lookingAt();
        offset = found ? token.end() : offset;
        return found;
    }

    private NfaFragment parseAlternation() {
        List<NfaFragment> fragments = new ArrayList<>();
        while (!unsupported
                && offset < pattern.length()
                && pattern.charAt(offset) != '|'
                && pattern.charAt(offset) != ')') {
            fragments.add(parseTerm());
        }
        NfaFragment first = next -> {
            int instruction = next;
            for (NfaFragment fragment : program.reverse ? fragments : fragments.reversed()) {
                instruction = fragment.emit(instruction);
            }
            return instruction;
        };
        if (unsupported || !pattern.startsWith("|", offset++)) {
            return first;
        }
        NfaFragment remaining = parseAlternation();
        return next -> addInstruction(NfaProgram.SPLIT, remaining.emit(next), first.emit(next));
    }

    private NfaFragment parseTerm() {
        if (acceptToken(GROUP_START)) {
            String terminator = token.group(3);
            int outerFlags = flags;
            flags = (flags | parseFlags(token.group(1))) & ~parseFlags(token.group(2));
            if (")".equals(terminator)) {
                return next -> next;
            }
            NfaFragment body =
                    terminator == null ? createCaptureGroup(++groupCount, parseAlternation()) : parseAlternation();
            flags = outerFlags;
            return parseRepetition(body);
        }
        if (acceptToken(ANCHOR)) {
            String anchor = token.group();
            boolean isStartAnchor = "^\\A".contains(anchor) != program.reverse;
            int opcode = anchor.equalsIgnoreCase("\\b")
                    ? NfaProgram.WORD_BOUNDARY
                    : isStartAnchor ? NfaProgram.AT_START : NfaProgram.AT_END;
            return parseRepetition(next -> addInstruction(opcode, anchor.equals("\\b") ? 1 : 0, next));
        }
        unsupported |= pattern.charAt(offset) == '(' || acceptToken(REPEAT) || !acceptToken(ATOM);
        int atom = unsupported ? 0 : program.characterClasses.addAtom(token.group(), flags);
        return parseRepetition(next -> addInstruction(NfaProgram.CHARACTER, atom, next));
    }

    /** Converts option letters to RE2/J flags. */
    static int parseFlags(@Nullable String options) {
        return options == null
                ? 0
                : (options.contains("i") ? com.google.re2j.Pattern.CASE_INSENSITIVE : 0)
                        | (options.contains("s") ? com.google.re2j.Pattern.DOTALL : 0);
    }

    private NfaFragment createCaptureGroup(int groupIndex, NfaFragment body) {
        return next -> addInstruction(
                NfaProgram.SAVE, 2 * groupIndex, body.emit(addInstruction(NfaProgram.SAVE, 2 * groupIndex + 1, next)));
    }

    /** As in RE2, {@code x*} is {@code (x+)?}, and {@code x{2,4}} is {@code xx(xx?)?}. */
    private NfaFragment parseRepetition(NfaFragment fragment) {
        if (!acceptToken(REPEAT)) {
            return fragment;
        }
        char quantifier = token.group().charAt(0);
        int minCount = quantifier == '{' ? Integer.parseInt(token.group(1)) : quantifier == '+' ? 1 : 0;
        boolean unbounded = quantifier == '{' ? ",".equals(token.group(2)) : quantifier != '?';
        int maxCount = quantifier == '?' ? 1 : token.group(3) != null ? Integer.parseInt(token.group(3)) : minCount;
        boolean greedy = token.group(4).isEmpty();
        return next -> {
            int instruction = next;
            if (unbounded) {
                int loop = addInstruction(NfaProgram.SPLIT, 0, 0);
                instruction = fragment.emit(loop);
                setInstruction(loop, NfaProgram.SPLIT, greedy ? next : instruction, greedy ? instruction : next);
            }
            int copyCount = unbounded ? Math.max(minCount, 1) : maxCount;
            for (int copy = copyCount; copy > 0 && !unsupported; copy--) {
                instruction = unbounded && copy == copyCount ? instruction : fragment.emit(instruction);
                instruction = copy <= minCount
                        ? instruction
                        : addInstruction(NfaProgram.SPLIT, greedy ? next : instruction, greedy ? instruction : next);
            }
            return instruction;
        };
    }
}
