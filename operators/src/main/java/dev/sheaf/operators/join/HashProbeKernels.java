package dev.sheaf.operators.join;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.operators.key.KeyFormat;
import java.lang.invoke.MethodHandles;

/**
 * The loops of {@link HashKeyIndex}, specialized for each key format. A probe consists of several short passes, so that
 * cache misses and branch mispredictions are not serialized.
 */
abstract class HashProbeKernels {
    static final KernelSpecializer<KeyFormat, HashProbeKernels> SPECIALIZER =
            new KernelSpecializer<>(MethodHandles.lookup(), HashProbeKernels.class, HashProbeKernelsTemplate.class);

    /** Inserts and ranks {@code count} build rows from {@code first}. Returns whether any key was a duplicate. */
    abstract boolean insert(
            HashKeyIndex table, long hashesAddress, int first, int count, long validityAddress, long ranksAddress);

    /** Loads the first slot of each hash into {@code entriesAddress}. */
    abstract void loadFirstSlots(HashKeyIndex table, long hashesAddress, int count, long entriesAddress);

    /** Moves each entry on to the first slot that is empty or has its hash. */
    abstract void resolveCollisions(
            HashKeyIndex table, long hashesAddress, int count, long entriesAddress, ArenaAllocator scratch);

    /** Writes the ranks of the hits and prefetches their keys. Overwrites the entries. */
    abstract void rankHits(long keysAddress, long entriesAddress, long hitsAddress, int count, long ranksAddress);

    /**
     * Compares the keys and corrects ranks caused by hash collisions. Returns whether any hit was a miss, whose rank is
     * then -1.
     */
    abstract boolean verifyHits(
            HashKeyIndex table, long probesAddress, long hashesAddress, long hitsAddress, int count, long ranksAddress);
}
