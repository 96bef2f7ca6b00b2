package dev.sheaf.operators.join;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.jit.KernelSpecializer;
import java.lang.invoke.MethodHandles;

/** The loops of {@link PerfectHashKeyIndex}, cloned for each width of integer. */
abstract class PerfectHashKernels {
    static final KernelSpecializer<Integer, PerfectHashKernels> SPECIALIZER =
            new KernelSpecializer<>(MethodHandles.lookup(), PerfectHashKernels.class, PerfectHashKernelsTemplate.class);

    abstract void addKeys(Column.Flat keys, int from, int to, long min, long bitmapAddress);

    /** Ranks the build side's own keys. */
    abstract void rankBuildKeys(
            Column.Flat keys, int from, int to, long min, long bitmapAddress, long wordRanksAddress, long ranksAddress);

    abstract void computeRank(
            long keysAddress,
            long hitsAddress,
            int count,
            long min,
            long bitmapAddress,
            long wordRanksAddress,
            long ranksAddress);

    /** Writes a bitmap of the rows whose keys are present. */
    abstract void test(long keysAddress, int count, long min, long span, long bitmapAddress, long resultAddress);
}
