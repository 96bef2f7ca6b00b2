package dev.sheaf.expression.regex;

import dev.sheaf.columnar.memory.Memory;
import java.util.BitSet;

/**
 * Follows only the path that {@link BoundedBacktracker} would try first, with one lookup in a lazily built table for
 * each character. If that path reaches the match, it is the preferred match. If it fails and passed no alternative,
 * there is no match at that start offset. Otherwise the result is {@link Outcome#UNDECIDED}.
 *
 * <p>A state is the instruction that follows a consumed character. A transition is an int: flags in bits 0 to 3, the next
 * state in bits 8 to 17, and from bit 18 the indexes in {@code groupOffsets} that receive the current offset.
 */
final class FirstPathMatcher {
    enum Outcome {
        FOUND,
        NOT_FOUND,
        UNDECIDED
    }

    private static final int CONSUMES = 1;
    private static final int MATCHES = 2;
    private static final int FAILS = 4;
    private static final int HAS_ALTERNATIVE = 8;

    /** Each state has a row of 256 transitions, so a masked transition is the index of the next state's row. */
    private static final int ROW_SHIFT = 8;

    private static final int SLOTS_SHIFT = 18;
    private static final int ROW_MASK = (1 << SLOTS_SHIFT) - (1 << ROW_SHIFT);
    private static final int CACHE_BITS = 8;

    private final NfaProgram program;
    private final int[] groupOffsets;
    private final boolean anchored;

    /** The row of an extra state: the start instruction at offset 0, where {@link NfaProgram#AT_START} holds. */
    private final int textStartRow;

    /** By row and byte. It is 0 until computed, and always for a byte that is not ASCII. */
    private final int[] transitions;

    /** A direct-mapped cache, by row and character mask, of the transitions on other characters and on the end. */
    private final int[] cachedTransitions = new int[1 << CACHE_BITS];

    private final int[] cachedRows = new int[1 << CACHE_BITS];
    private final long[] cachedMasks = new long[1 << CACHE_BITS];
    private long dataAddress;
    private int length;

    /** How many more bytes of this text failed paths may consume, which keeps the search linear. */
    private long remainingRetryBytes;

    /** @param groupOffsets receives the start and end offsets of each group of a match, or -1 */
    FirstPathMatcher(NfaProgram program, int[] groupOffsets) {
        this.program = program;
        this.groupOffsets = groupOffsets;
        anchored = program.isAnchored();
        textStartRow = program.instructionCount << ROW_SHIFT;
        transitions = new int[textStartRow + (1 << ROW_SHIFT)];
    }

    static boolean supports(NfaProgram program, int[] groupOffsets) {
        return groupOffsets.length <= Integer.SIZE - SLOTS_SHIFT && !program.containsOpcode(NfaProgram.WORD_BOUNDARY);
    }

    /** Sets the input text. */
    void reset(long textAddress, int byteCount) {
        dataAddress = textAddress;
        length = byteCount;
        remainingRetryBytes = 4L * byteCount;
    }

    /** Finds the first match at or after {@code from}. */
    Outcome find(int from) {
        int startRow = program.startInstruction << ROW_SHIFT;
        for (int offset = from; ; ) {
            Outcome outcome = matchAt(offset == 0 ? textStartRow : startRow, offset);
            if (outcome != Outcome.NOT_FOUND || anchored || offset == length) {
                return outcome;
            }
            offset = skipRun(startRow, FAILS, CharacterClassMap.getNextOffset(dataAddress, offset, length));
        }
    }

    private Outcome matchAt(int startRow, int from) {
        int pathBits = 0;
        for (int offset = from, row = startRow; ; ) {
            int transition = offset < length ? transitions[row + (Memory.getByte(dataAddress, offset) & 0xFF)] : 0;
            int nextOffset = offset + 1;
            if (transition == 0) {
                transition = getOrComputeTransition(row, offset);
                nextOffset = offset < length ? CharacterClassMap.getNextOffset(dataAddress, offset, length) : offset;
            }
            pathBits |= transition;
            for (int slots = transition >>> SLOTS_SHIFT; slots != 0; slots &= slots - 1) {
                groupOffsets[Integer.numberOfTrailingZeros(slots)] = offset;
            }
            if ((transition & CONSUMES) == 0) {
                return finishPath(pathBits, offset - from);
            }
            offset = transition >>> ROW_SHIFT == row >>> ROW_SHIFT ? skipRun(row, transition, nextOffset) : nextOffset;
            row = transition & ROW_MASK;
        }
    }

    /** Returns the first offset from {@code from} whose byte has another transition in {@code row}. */
    private int skipRun(int row, int transition, int from) {
        int offset = from;
        while (offset < length && transitions[row + (Memory.getByte(dataAddress, offset) & 0xFF)] == transition) {
            offset++;
        }
        return offset;
    }

    /** @param pathBits the bitwise OR of the path's transitions */
    private Outcome finishPath(int pathBits, int byteCount) {
        if ((pathBits & MATCHES) == 0) {
            remainingRetryBytes -= byteCount;
            return (pathBits & HAS_ALTERNATIVE) != 0 || remainingRetryBytes < 0 ? Outcome.UNDECIDED : Outcome.NOT_FOUND;
        }
        for (int slots = ~pathBits >>> SLOTS_SHIFT & ~(-1 << groupOffsets.length); slots != 0; slots &= slots - 1) {
            groupOffsets[Integer.numberOfTrailingZeros(slots)] = -1;
        }
        return Outcome.FOUND;
    }

    private int getOrComputeTransition(int row, int offset) {
        long mask = program.characterClasses.getMask(dataAddress, offset, length);
        if (offset < length && Memory.getByte(dataAddress, offset) >= 0) {
            int transition = computeTransition(row, mask);
            transitions[row + Memory.getByte(dataAddress, offset)] = transition;
            return transition;
        }
        int index = (int) (((mask + 31L * row) * 0x9E37_79B9_7F4A_7C15L) >>> (Long.SIZE - CACHE_BITS));
        if (cachedMasks[index] != mask || cachedRows[index] != row) {
            cachedTransitions[index] = computeTransition(row, mask);
            cachedMasks[index] = mask;
            cachedRows[index] = row;
        }
        return cachedTransitions[index];
    }

    private int computeTransition(int row, long mask) {
        boolean isTextStart = row == textStartRow;
        return follow(isTextStart ? program.startInstruction : row >>> ROW_SHIFT, mask, isTextStart, new BitSet());
    }

    /** Returns the preferred transition from {@code instruction} on a character with {@code mask}. */
    private int follow(int instruction, long mask, boolean isTextStart, BitSet visited) {
        if (visited.get(instruction)) {
            return FAILS;
        }
        visited.set(instruction);
        int opcode = program.opcodes[instruction];
        int argument = program.arguments[instruction];
        int successor = program.successors[instruction];
        if (opcode == NfaProgram.MATCH) {
            return MATCHES;
        }
        if (opcode == NfaProgram.CHARACTER) {
            return (mask >>> argument & 1) == 0 ? FAILS : CONSUMES | successor << ROW_SHIFT;
        }
        if ((opcode == NfaProgram.AT_START && !isTextStart)
                || (opcode == NfaProgram.AT_END && (mask & CharacterClassMap.END) == 0)) {
            return FAILS;
        }
        int preferred = follow(successor, mask, isTextStart, visited);
        if (opcode == NfaProgram.SPLIT) {
            int alternative = follow(argument, mask, isTextStart, visited);
            return preferred == FAILS ? alternative : alternative == FAILS ? preferred : preferred | HAS_ALTERNATIVE;
        }
        return opcode == NfaProgram.SAVE && preferred != FAILS ? preferred | 1 << (SLOTS_SHIFT + argument) : preferred;
    }
}
