package dev.sheaf.expression.regex;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.memory.Memory;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Finds matches and their capture groups by depth-first search. As in RE2's BitState, each split is visited at most
 * once per offset, so finding all matches takes linear time. One character of lookahead resolves most splits without
 * pushing a backtrack point.
 */
final class BoundedBacktracker {
    private static final int MAX_VISITED_BITS = 1 << 25;
    private static final int MAX_STACK_SIZE = 1 << 20;

    private final NfaProgram program;
    private final long[] lookaheadMasks;
    private final boolean anchored;
    /** For each split instruction, its index among the splits. */
    private final int[] splitIndexes;

    private int splitCount;
    private final int[] groupOffsets;
    /** One bit for each pair of offset and split. */
    private long[] visited = {};

    /**
     * Pairs: an instruction and the offset at which to resume, or the complement of an index in {@code groupOffsets}
     * and its previous value.
     */
    private int[] stack = new int[64];

    private int stackSize;
    private long dataAddress;
    private int length;

    /** @param groupOffsets receives the start and end offsets of each group of a match, or -1 */
    BoundedBacktracker(NfaProgram program, int[] groupOffsets) {
        this.program = program;
        this.groupOffsets = groupOffsets;
        anchored = program.isAnchored();
        lookaheadMasks = IntStream.range(0, program.instructionCount)
                .mapToLong(program::computeLookaheadMask)
                .toArray();
        splitIndexes = new int[program.instructionCount];
        for (int instruction = 0; instruction < program.instructionCount; instruction++) {
            splitIndexes[instruction] = program.opcodes[instruction] == NfaProgram.SPLIT ? splitCount++ : 0;
        }
    }

    /** Sets the input text. Returns false if it needs more than {@link #MAX_VISITED_BITS} visited bits. */
    boolean reset(long textAddress, int byteCount) {
        if ((byteCount + 1L) * splitCount > MAX_VISITED_BITS) {
            return false;
        }
        dataAddress = textAddress;
        length = byteCount;
        int wordCount = Bitmaps.getWordCount((byteCount + 1) * splitCount);
        visited = visited.length < wordCount ? new long[2 * wordCount] : visited;
        Arrays.fill(visited, 0, wordCount, 0);
        return true;
    }

    /**
     * Finds the first match at or after {@code from}, which must not precede the end of the previous match. See also
     * {@link #hasStackOverflowed}.
     */
    boolean find(int from) {
        // Visited bits at later offsets record failures and remain valid. Those at this offset may belong to the
        // previous match.
        for (int bit = from * splitCount; bit < (from + 1) * splitCount; bit++) {
            visited[bit >>> 6] &= ~(1L << bit);
        }
        stackSize = 0;
        Arrays.fill(groupOffsets, -1);
        long startMask = lookaheadMasks[program.startInstruction];
        for (int offset = from; ; offset = CharacterClassMap.getNextOffset(dataAddress, offset, length)) {
            long mask = program.characterClasses.getMask(dataAddress, offset, length);
            if ((mask & startMask) != 0 && matchAt(offset, mask)) {
                return true;
            }
            if (offset == length || anchored || hasStackOverflowed()) {
                return false;
            }
        }
    }

    /** Whether the last search was aborted because the backtrack stack reached {@link #MAX_STACK_SIZE}. */
    boolean hasStackOverflowed() {
        return stackSize >= MAX_STACK_SIZE;
    }

    private boolean matchAt(int from, long firstMask) {
        int offset = from;
        long mask = firstMask;
        // Until there is a backtrack point or another start offset, no offset can be revisited, so a run of characters
        // sets no visited bits.
        boolean mayRevisit = !anchored;
        stackSize = 0;
        for (int instruction = program.startInstruction; instruction != 0; ) {
            if (hasStackOverflowed()) {
                return false;
            }
            int opcode = program.opcodes[instruction];
            int argument = program.arguments[instruction];
            int next = program.successors[instruction];
            boolean matches = (mask & lookaheadMasks[instruction]) != 0
                    && (opcode == NfaProgram.SPLIT
                            ? markVisited(instruction, offset)
                            : testAssertion(opcode, argument, offset));
            if (!matches) {
                for (; stackSize > 0 && stack[stackSize - 2] < 0; stackSize -= 2) {
                    groupOffsets[~stack[stackSize - 2]] = stack[stackSize - 1];
                }
                if (stackSize == 0) {
                    return false;
                }
                offset = stack[--stackSize];
                next = stack[--stackSize];
                mask = program.characterClasses.getMask(dataAddress, offset, length);
            } else if (opcode == NfaProgram.SAVE) {
                push(~argument, groupOffsets[argument]);
                groupOffsets[argument] = offset;
            } else if (opcode == NfaProgram.SPLIT && (mask & lookaheadMasks[next]) == 0) {
                next = argument;
            } else {
                if (opcode == NfaProgram.SPLIT && (mask & lookaheadMasks[argument]) != 0) {
                    push(argument, offset);
                    mayRevisit = true;
                }
                // A split consumes the following character in the same iteration and, if it loops over it, all
                // characters that rule out the other branch. Subsequent character instructions run in that iteration
                // too.
                boolean isFused = opcode == NfaProgram.SPLIT && program.opcodes[next] == NfaProgram.CHARACTER;
                if (opcode == NfaProgram.CHARACTER || isFused) {
                    long loopMask = isFused && program.successors[next] == instruction ? lookaheadMasks[next] : 0;
                    long exitMask = isFused ? lookaheadMasks[argument] : 0;
                    next = isFused ? program.successors[next] : next;
                    do {
                        offset = CharacterClassMap.getNextOffset(dataAddress, offset, length);
                        mask = program.characterClasses.getMask(dataAddress, offset, length);
                    } while ((mask & loopMask) != 0
                            && (mask & exitMask) == 0
                            && (!mayRevisit || markVisited(instruction, offset)));
                    while (program.opcodes[next] == NfaProgram.CHARACTER && (mask & lookaheadMasks[next]) != 0) {
                        offset = CharacterClassMap.getNextOffset(dataAddress, offset, length);
                        mask = program.characterClasses.getMask(dataAddress, offset, length);
                        next = program.successors[next];
                    }
                }
            }
            instruction = next;
        }
        return true;
    }

    /** Marks the split as visited at {@code offset}. Returns false if it already was. */
    private boolean markVisited(int instruction, int offset) {
        int bit = offset * splitCount + splitIndexes[instruction];
        long previousBits = visited[bit >>> 6];
        visited[bit >>> 6] = previousBits | 1L << bit;
        return (previousBits >>> bit & 1) == 0;
    }

    /** {@link #lookaheadMasks} has already checked character and end-of-text instructions. */
    private boolean testAssertion(int opcode, int argument, int offset) {
        return opcode == NfaProgram.AT_START
                ? offset == 0
                : opcode != NfaProgram.WORD_BOUNDARY
                        || (isWordCharacter(offset - 1) != isWordCharacter(offset)) == (argument == 1);
    }

    private boolean isWordCharacter(int offset) {
        int character = offset < 0 || offset == length ? -1 : Memory.getByte(dataAddress, offset);
        return character == '_' || (character > 0 && Character.isLetterOrDigit(character));
    }

    private void push(int first, int second) {
        stack = stackSize == stack.length ? Arrays.copyOf(stack, 2 * stackSize) : stack;
        stack[stackSize++] = first;
        stack[stackSize++] = second;
    }
}
