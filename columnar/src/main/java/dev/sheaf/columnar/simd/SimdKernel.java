package dev.sheaf.columnar.simd;

import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/**
 * The vector loops of operators and of fused arithmetic, each with the minimum vector width in bits at which it is used. A width forced by
 * {@code sheaf.simd} ignores those minimums. The system property {@code sheaf.simd.disable} takes a comma-separated list
 * of kernel names, in any case, whose scalar loops run instead.
 */
@SuppressWarnings("ImmutableEnumChecker")
public enum SimdKernel {
    /** Packs a column into the words of grouping or join keys. */
    KEY_PACK(128),
    /** NEON has no 64-bit multiplication. */
    HASH(256),
    /** Finds the rows whose keys differ from those of the groups in their first slots. */
    GROUP_KEY_COMPARE(128),
    /** Finds the join probes whose first slots hold the tag of another hash. */
    JOIN_TAG_COMPARE(128),
    /** Probes a build side that has every integer of a range. */
    JOIN_RANGE_PROBE(128),
    /** NEON has no instruction that compresses lanes. */
    MATCH_COMPACTION(256),
    /** Narrows words to indexes: sort entries to rows, and dense join keys to ranks. */
    INDEX_NARROWING(128),
    /** Normalizes a column into sort entries. */
    SORT_KEY_PACK(128),
    /** Orders the small buckets that a radix pass leaves. It gains nothing on NEON. */
    SORT_NETWORK(256),
    /** Marks where partitions and peer groups start. */
    SORT_BOUNDARIES(128),
    /** Gives each row the bounds of its partition or peer group. */
    RUN_SPANS(128),
    /** Computes a bound of a ROWS frame with a constant offset. */
    FRAME_BOUNDS(128),
    /** Intersects two ranges for each row. */
    FRAME_INTERSECTION(128),
    /** Computes row numbers, ranks and frame sizes. */
    POSITION_DIFFERENCE(128),
    /** Builds a level of the sparse table for sliding minimums and maximums. */
    SLIDING_EXTREMES(128),
    /** Counts the values that exceed their successors, to detect sorted or reversed input. */
    SORT_RUN_DETECTION(128),
    /** Merges two runs of sort entries. NEON has neither a 64-bit minimum nor a cheap shuffle. */
    SORT_MERGE(256),
    /** Hashes sparse integer join keys with 32-bit multiplications. */
    JOIN_HASH(128),
    /** Compares sparse integer join keys with those in their first slots. */
    JOIN_KEY_COMPARE(128),
    /** Tests the words of a blocked Bloom filter. With two lanes, computing the patterns costs more than the scalar lookup. */
    JOIN_BLOOM_PROBE(256),
    /** Probes the bitmap of a dense build side. With two lanes, its three passes cost more than the one scalar pass. */
    JOIN_BITMAP_PROBE(256),
    /** Compares the tags of the slots that a grouping with few groups has probed. */
    GROUP_TAG_COMPARE(128),
    /** Accumulates the counts and sums of at most as many groups as there are 64-bit lanes. */
    GROUP_LANE_SUMS(256),
    /** Computes the prefix sums of 64-bit integers for window sums. */
    PREFIX_SUMS(128),
    /** Subtracts the prefix sums at the bounds of consecutive frames. */
    SLIDING_SUMS(128),
    /** Up to four steps of arithmetic on columns of one type. */
    FUSED_ARITHMETIC(128),
    /** {@link #FUSED_ARITHMETIC} with a product of 64-bit integers, which NEON lacks, and a result that may exceed 32 bits. */
    FUSED_LONG_PRODUCTS(256),
    /** Writes consecutive indexes. */
    INDEX_SEQUENCE(128);

    /** Byte offsets of this many 8-byte values fit in an int. */
    private static final int MAX_ROW_COUNT = 1 << 27;

    private static final Set<SimdKernel> DISABLED = parseNames(System.getProperty("sheaf.simd.disable", ""));

    private final int minVectorBits;
    private final SimdWarmupThrottle throttle = new SimdWarmupThrottle();

    SimdKernel(int minVectorBits) {
        this.minVectorBits = minVectorBits;
    }

    /** A name that is not a kernel's is logged and ignored, as this runs in the middle of a query. */
    static Set<SimdKernel> parseNames(String names) {
        Set<SimdKernel> kernels = EnumSet.noneOf(SimdKernel.class);
        for (String name : names.split(",", -1)) {
            try {
                if (!name.isBlank()) {
                    kernels.add(valueOf(name.strip().toUpperCase(Locale.ROOT)));
                }
            } catch (IllegalArgumentException e) {
                System.getLogger(SimdKernel.class.getName())
                        .log(
                                System.Logger.Level.WARNING,
                                "sheaf.simd.disable has the unknown kernel \"" + name + "\". The kernels are "
                                        + Arrays.toString(values()));
            }
        }
        return kernels;
    }

    /** Whether this host uses the kernel, once {@link SimdSupport} has enabled SIMD. */
    public boolean isEnabled() {
        return (Byte.SIZE * SimdSpecies.VECTOR_BYTES >= minVectorBits || SimdSupport.FORCED_BITS != 0)
                && !DISABLED.contains(this);
    }

    /** Like {@link SimdWarmupThrottle#run}, but processes no rows if the kernel is disabled. */
    int run(int rowCount, IntUnaryOperator loop) {
        return run(throttle, rowCount, loop);
    }

    /** For a template, whose specializations are compiled separately and so have a throttle each. */
    public int run(SimdWarmupThrottle loopThrottle, int rowCount, IntUnaryOperator loop) {
        return isEnabled() ? loopThrottle.run(Math.min(rowCount, MAX_ROW_COUNT), loop) : 0;
    }
}
