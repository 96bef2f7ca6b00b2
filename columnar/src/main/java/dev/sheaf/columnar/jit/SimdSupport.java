package dev.sheaf.columnar.jit;

import java.util.List;

/**
 * Chooses between SIMD and scalar loops for the process. A kernel's loop in a {@code simd} package processes the rows
 * that fill complete vectors, and a scalar loop processes the tail, or all rows when SIMD is off.
 *
 * <p>The system property {@code sheaf.simd} is {@code off}, {@code on} to use SIMD from the start, or a width to force: 128, 256 or 512.
 */
public final class SimdSupport {
    private static final String SIMD_PROPERTY = System.getProperty("sheaf.simd", "auto");

    /** The forced vector width in bits, or 0 for the host's preferred width. */
    public static final int FORCED_BITS =
            List.of("off", "auto", "on").contains(SIMD_PROPERTY) ? 0 : Integer.parseInt(SIMD_PROPERTY);

    /** Whether the process and each loop start scalar. */
    static final boolean IS_ADAPTIVE = SIMD_PROPERTY.equals("auto");

    /** After this many rows, SIMD is enabled for the next query that finds the JIT idle, or whose shape has run before. */
    private static final long MIN_SCALAR_ROW_COUNT = 16_000_000;

    /** After this many rows, SIMD is enabled for the next query. */
    private static final long WARMUP_ROW_COUNT = 750_000_000;

    /** After this many rows, SIMD is enabled for the running query. */
    private static final long MAX_SCALAR_ROW_COUNT = 1_500_000_000;

    /** A direct-mapped set, updated without synchronization. */
    private static final long[] RECENT_FINGERPRINTS = new long[256];

    /** Updated without synchronization: a lost update only delays the switch to SIMD. */
    private static long processedRowCount;

    private static boolean isEnabled = SIMD_PROPERTY.equals("on");

    private SimdSupport() {}

    /** Whether a loop over this many rows should use vectors. */
    public static boolean shouldVectorize(int rowCount) {
        return isWarm(rowCount) && (rowCount >= 256 || FORCED_BITS != 0);
    }

    /**
     * Counts {@code rowCount} rows and returns whether SIMD is enabled yet. Until it is compiled, a vector loop is far
     * slower than a scalar one, so a process with a small workload stays scalar.
     */
    public static boolean isWarm(int rowCount) {
        if (FORCED_BITS != 0 || isEnabled) {
            return VectorApi.AVAILABLE;
        }
        processedRowCount += rowCount;
        if (processedRowCount >= MAX_SCALAR_ROW_COUNT) {
            isEnabled = true;
        }
        return false;
    }

    /**
     * Compiling the vector loops costs more than it saves in a short query, and delays the scalar loops that are waiting for the JIT.
     */
    public static void startQuery() {
        if (!isEnabled
                && processedRowCount >= MIN_SCALAR_ROW_COUNT
                && (processedRowCount >= WARMUP_ROW_COUNT || !VectorApi.AVAILABLE || JitActivity.wasIdle())) {
            isEnabled = true;
        }
    }

    /**
     * Like {@link #startQuery()}. A process whose statements recur, as a server's do, is likely to repay the compilation.
     *
     * @param fingerprint equal for statements of one shape
     */
    public static void startQuery(long fingerprint) {
        if (isEnabled) {
            return;
        }
        int index = Long.hashCode(fingerprint) & (RECENT_FINGERPRINTS.length - 1);
        if (RECENT_FINGERPRINTS[index] == fingerprint && processedRowCount >= MIN_SCALAR_ROW_COUNT) {
            isEnabled = true;
        }
        RECENT_FINGERPRINTS[index] = fingerprint;
        startQuery();
    }

    /** Which loops are running now. */
    public static String describeStatus() {
        return !VectorApi.AVAILABLE
                ? "SIMD is not available: scalar loops ran"
                : isWarm(0)
                        ? "SIMD is available, and in use"
                        : "SIMD is available, but scalar loops run until the process is warm";
    }

    /** A lazy holder, so that a process that never enables SIMD does not look up the module. */
    private static final class VectorApi {
        static final boolean AVAILABLE = !SIMD_PROPERTY.equals("off") && (isPresent() || loadModule());

        private static boolean isPresent() {
            try {
                Class.forName("jdk.incubator.vector.Vector", false, SimdSupport.class.getClassLoader());
                return true;
            } catch (ClassNotFoundException e) {
                return false;
            }
        }

        /**
         * A manifest cannot add a module, and {@code --add-modules} prints a warning. The CLI's manifest exports the
         * JDK's internal module loader instead. In any other application this call fails.
         */
        private static boolean loadModule() {
            try {
                Class.forName("jdk.internal.module.Modules")
                        .getMethod("loadModule", String.class)
                        .invoke(null, "jdk.incubator.vector");
                return true;
            } catch (ReflectiveOperationException e) {
                return false;
            }
        }
    }
}
