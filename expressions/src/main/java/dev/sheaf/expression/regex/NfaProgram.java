package dev.sheaf.expression.regex;

import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * A pattern as a Thompson NFA. Each instruction has an opcode, an argument and a successor. Instruction 0 is the match.
 */
final class NfaProgram {
    static final int MAX_INSTRUCTION_COUNT = 500;

    static final int MATCH = 0;

    /** Consumes a character that matches the atom in the argument. */
    static final int CHARACTER = 1;

    /** Continues at the successor or, if that fails, at the argument. */
    static final int SPLIT = 2;

    /** Records the current offset as the start or end of a group. */
    static final int SAVE = 3;

    static final int AT_START = 4;
    static final int AT_END = 5;

    /** Asserts a word boundary if its argument is 1, and no word boundary if it is 0. */
    static final int WORD_BOUNDARY = 6;

    final CharacterClassMap characterClasses = new CharacterClassMap();
    final int[] opcodes = new int[MAX_INSTRUCTION_COUNT];
    final int[] arguments = new int[MAX_INSTRUCTION_COUNT];
    final int[] successors = new int[MAX_INSTRUCTION_COUNT];
    int instructionCount = 1;
    int startInstruction;

    /** Whether the program scans the text backward, in which case {@link #AT_START} means the end of the text. */
    boolean reverse;

    /**
     * Adds the epsilon closure of {@code instruction} to {@code closure}. Instructions whose opcode is in the bit set
     * {@code blockedOpcodes} are not followed.
     */
    void addEpsilonClosure(int instruction, int blockedOpcodes, BitSet closure) {
        if (!closure.get(instruction)) {
            closure.set(instruction);
            if (opcodes[instruction] > CHARACTER && (blockedOpcodes >> opcodes[instruction] & 1) == 0) {
                addEpsilonClosure(successors[instruction], blockedOpcodes, closure);
            }
            if (opcodes[instruction] == SPLIT) {
                addEpsilonClosure(arguments[instruction], blockedOpcodes, closure);
            }
        }
    }

    /** A match can continue from {@code instruction} only if the next character's mask has one of the returned bits. */
    long computeLookaheadMask(int instruction) {
        BitSet closure = new BitSet();
        addEpsilonClosure(instruction, 1 << AT_END, closure);
        return closure.stream()
                .mapToLong(index -> switch (opcodes[index]) {
                    case MATCH -> CharacterClassMap.ANY;
                    case CHARACTER -> 1L << arguments[index];
                    case AT_END -> CharacterClassMap.END;
                    default -> 0;
                })
                .reduce(0, (a, b) -> a | b);
    }

    /** Whether a match can only begin at the start. */
    boolean isAnchored() {
        BitSet closure = new BitSet();
        addEpsilonClosure(startInstruction, 1 << AT_START, closure);
        return closure.stream().allMatch(instruction -> opcodes[instruction] > CHARACTER);
    }

    /** Returns the longest literal that every match contains. */
    String findRequiredLiteral() {
        String longest = "";
        for (int first = 1; first < instructionCount; first++) {
            StringBuilder literal = new StringBuilder();
            for (int instruction = first;
                    opcodes[instruction] == SAVE
                            || (opcodes[instruction] == CHARACTER
                                    && characterClasses.getLiteral(arguments[instruction]) != 0);
                    instruction = successors[instruction]) {
                literal.append(opcodes[instruction] == SAVE ? "" : characterClasses.getLiteral(arguments[instruction]));
            }
            if (literal.length() > longest.length()) {
                BitSet visited = new BitSet();
                visited.set(first);
                longest = canReachMatch(startInstruction, visited) ? longest : literal.toString();
            }
        }
        return longest;
    }

    private boolean canReachMatch(int instruction, BitSet visited) {
        if (visited.get(instruction)) {
            return false;
        }
        visited.set(instruction);
        return opcodes[instruction] == MATCH
                || canReachMatch(successors[instruction], visited)
                || (opcodes[instruction] == SPLIT && canReachMatch(arguments[instruction], visited));
    }

    boolean containsOpcode(int opcode) {
        return IntStream.range(0, instructionCount).anyMatch(instruction -> opcodes[instruction] == opcode);
    }
}
