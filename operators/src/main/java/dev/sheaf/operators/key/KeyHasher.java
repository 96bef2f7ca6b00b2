package dev.sheaf.operators.key;

import dev.sheaf.columnar.jit.KernelSpecializer;
import java.lang.invoke.MethodHandles;

/** Hashes rows of keys, {@code stride} bytes apart. */
abstract class KeyHasher {
    static final KernelSpecializer<KeyFormat, KeyHasher> SPECIALIZER =
            new KernelSpecializer<>(MethodHandles.lookup(), KeyHasher.class, KeyHasherTemplate.class);

    /** Fills in the first word of keys that have strings. */
    abstract void storeHashes(long keysAddress, int stride, int count);

    abstract void hash(long keysAddress, int stride, int count, long hashesAddress);
}
