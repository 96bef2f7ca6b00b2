package dev.sheaf.operators.join;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;

/** One byte for each row, set where it found a match. Unlike bits, bytes can be set by many threads without atomics. */
final class MatchFlags {
    private MatchFlags() {}

    static void set(long matchFlagsAddress, long rowsAddress, int count) {
        for (int i = 0; i < count; i++) {
            Memory.setByte(matchFlagsAddress, Memory.getInt(rowsAddress, i), (byte) 1);
        }
    }

    /** Marks all the build rows of each key that was hit, unless an earlier hit has. */
    static void setForMatchedKeys(
            long matchFlagsAddress, JoinHashTable.ProbeMatches matches, BuildRowIndex buildRowIndex) {
        for (int h = 0; h < matches.count(); h++) {
            int rank = Memory.getInt(matches.ranksAddress(), h);
            if (Memory.getByte(matchFlagsAddress, buildRowIndex.getRow(buildRowIndex.getStartPosition(rank))) == 0) {
                for (int position = buildRowIndex.getStartPosition(rank);
                        position < buildRowIndex.getStartPosition(rank + 1);
                        position++) {
                    Memory.setByte(matchFlagsAddress, buildRowIndex.getRow(position), (byte) 1);
                }
            }
        }
    }

    /** Sets the rows' flags, and returns whether any was already set or occurs twice. */
    static boolean setAndDetectDuplicate(long matchFlagsAddress, long rowsAddress, int count) {
        int hasDuplicates = 0;
        for (int i = 0; i < count; i++) {
            hasDuplicates |= Memory.getByte(matchFlagsAddress, Memory.getInt(rowsAddress, i));
            Memory.setByte(matchFlagsAddress, Memory.getInt(rowsAddress, i), (byte) 1);
        }
        return hasDuplicates != 0;
    }

    static long toBitmap(long matchFlagsAddress, int count, ArenaAllocator arena) {
        long bitmapAddress = Bitmaps.allocate(count, arena);
        for (int group = 0; 8L * group < count; group++) {
            // The multiplication brings the low bit of each of eight bytes into the top byte.
            long flags = Memory.getLong(matchFlagsAddress, group) & 0x0101_0101_0101_0101L;
            Memory.setByte(bitmapAddress, group, (byte) ((flags * 0x0102_0408_1020_4080L) >>> 56));
        }
        return bitmapAddress;
    }
}
