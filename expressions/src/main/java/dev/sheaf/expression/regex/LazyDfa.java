package dev.sheaf.expression.regex;

import dev.sheaf.columnar.memory.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tests whether a text has a match, with one table lookup per character. A DFA state is a set of NFA instructions,
 * built when it is first reached.
 */
final class LazyDfa {
    static final int NO_MATCH = -1;
    static final int MATCH = -2;

    /** The pattern exceeds the state or column limit. */
    static final int UNKNOWN = -3;

    private static final int MAX_STATE_COUNT = 1000;

    /** A state's row has a column for each ASCII character, and then one for each mask that other characters have had. */
    private static final int COLUMN_COUNT = 160;

    private static final int END_COLUMN = COLUMN_COUNT - 1;

    private final NfaProgram program;
    private final List<BitSet> states = new ArrayList<>(List.of(new BitSet()));
    private final Map<BitSet, Integer> rowOffsetsByState = new HashMap<>();
    private final long[] masks = new long[END_COLUMN - 128];
    private final boolean continuesAfterMatch;
    private final int startRow;

    /** Each entry is the offset of the next state's row, a negative result code, or 0 if it has not been computed. */
    private int[] transitions = new int[8 * COLUMN_COUNT];

    /** Where the last test stopped. */
    private int stopOffset;

    /**
     * @param program must have no word boundary assertion
     * @param continuesAfterMatch whether to keep scanning after a match, while another is possible
     */
    LazyDfa(NfaProgram program, boolean continuesAfterMatch) {
        this.program = program;
        this.continuesAfterMatch = continuesAfterMatch;
        BitSet closure = new BitSet();
        program.addEpsilonClosure(program.startInstruction, 1 << NfaProgram.AT_END, closure);
        startRow = getOrAddState(closure);
    }

    /** Returns {@link #MATCH}, {@link #NO_MATCH} or {@link #UNKNOWN} for a non-empty text. */
    int test(long dataAddress, int length) {
        int row = program.reverse ? scanBackward(dataAddress, length) : scanForward(dataAddress, length);
        return row < 0
                ? row
                : transitions[row + END_COLUMN] != 0 ? transitions[row + END_COLUMN] : computeEndTransition(row);
    }

    /** Returns an offset before which no match starts. Requires a reverse program and {@code continuesAfterMatch}. */
    int findEarliestStart(long dataAddress, int length) {
        return scanBackward(dataAddress, length) == NO_MATCH ? stopOffset : 0;
    }

    private int scanForward(long dataAddress, int length) {
        int row = startRow;
        for (int offset = 0;
                offset < length && row > 0;
                offset = CharacterClassMap.getNextOffset(dataAddress, offset, length)) {
            row = getTransition(row, dataAddress, offset, length);
        }
        return row;
    }

    private int scanBackward(long dataAddress, int length) {
        int row = startRow;
        for (stopOffset = length; stopOffset > 0 && row > 0; ) {
            stopOffset = CharacterClassMap.getPreviousOffset(dataAddress, stopOffset, length);
            row = getTransition(row, dataAddress, stopOffset, length);
        }
        return row;
    }

    private int getTransition(int row, long dataAddress, int offset, int length) {
        int firstByte = Memory.getByte(dataAddress, offset);
        int next = firstByte >= 0 ? transitions[row + firstByte] : 0;
        return next != 0
                ? next
                : computeTransition(row, firstByte, program.characterClasses.getMask(dataAddress, offset, length));
    }

    private int computeTransition(int row, int firstByte, long mask) {
        int column = firstByte >= 0 ? firstByte : getOrAddColumn(mask);
        if (column == END_COLUMN) {
            return UNKNOWN;
        }
        if (transitions[row + column] == 0) {
            int blockedOpcodes = 1 << NfaProgram.AT_START | 1 << NfaProgram.AT_END;
            BitSet closure = new BitSet();
            program.addEpsilonClosure(program.startInstruction, blockedOpcodes, closure);
            states.get(row / COLUMN_COUNT).stream()
                    .filter(instruction -> program.opcodes[instruction] == NfaProgram.CHARACTER
                            && (mask >>> program.arguments[instruction] & 1) != 0)
                    .forEach(instruction ->
                            program.addEpsilonClosure(program.successors[instruction], blockedOpcodes, closure));
            int next = getOrAddState(closure);
            transitions[row + column] = next;
        }
        return transitions[row + column];
    }

    private int getOrAddColumn(long mask) {
        int index = 0;
        while (index < masks.length && masks[index] != mask && masks[index] != 0) {
            index++;
        }
        if (index < masks.length) {
            masks[index] = mask;
        }
        return 128 + index;
    }

    private int computeEndTransition(int row) {
        BitSet closure = new BitSet();
        states.get(row / COLUMN_COUNT).stream()
                .forEach(instruction -> program.addEpsilonClosure(instruction, 1 << NfaProgram.AT_START, closure));
        transitions[row + END_COLUMN] = closure.get(0) ? MATCH : NO_MATCH;
        return transitions[row + END_COLUMN];
    }

    private int getOrAddState(BitSet closure) {
        BitSet pendingInstructions = new BitSet();
        closure.stream()
                .filter(instruction -> program.opcodes[instruction] == NfaProgram.CHARACTER
                        || program.opcodes[instruction] == NfaProgram.AT_END)
                .forEach(pendingInstructions::set);
        if (closure.get(0) && !continuesAfterMatch) {
            return MATCH;
        }
        if (pendingInstructions.isEmpty()) {
            return NO_MATCH;
        }
        if (states.size() == MAX_STATE_COUNT) {
            return rowOffsetsByState.getOrDefault(pendingInstructions, UNKNOWN);
        }
        return rowOffsetsByState.computeIfAbsent(pendingInstructions, _ -> {
            states.add(pendingInstructions);
            transitions = states.size() * COLUMN_COUNT > transitions.length
                    ? Arrays.copyOf(transitions, 2 * transitions.length)
                    : transitions;
            return (states.size() - 1) * COLUMN_COUNT;
        });
    }
}
