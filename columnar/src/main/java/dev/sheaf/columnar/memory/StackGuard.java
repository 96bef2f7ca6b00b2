package dev.sheaf.columnar.memory;

import dev.sheaf.columnar.error.SheafException;
import java.util.function.IntPredicate;

/**
 * Stops a recursion before it overflows the thread's stack. Catching {@link StackOverflowError} afterwards is not
 * enough: it can interrupt an update of shared state, or a class initializer, which leaves that class unusable for the
 * life of the JVM. The probe here overflows in a method without side effects.
 */
public final class StackGuard {
    /** Shallower recursion fits any stack on which a simple query runs. */
    private static final int MIN_PROBED_DEPTH = 8;

    /** About 40 KB once the probe is compiled, and 80 KB while it is interpreted. */
    private static final int PROBE_FRAME_COUNT = 400;

    /** A plan of this depth fits any stack on which a simple query runs. */
    private static final int MAX_SHALLOW_PLAN_DEPTH = 20;

    /** A plan of this depth fits the 400 KB or more that {@link #LARGE_PROBE_FRAME_COUNT} frames take. */
    private static final int MAX_MODERATE_PLAN_DEPTH = 60;

    private static final int LARGE_PROBE_FRAME_COUNT = 4000;

    private StackGuard() {}

    /**
     * Whether recursions over a plan must probe this thread's stack at each level. For most plans, one large probe here
     * rules that out.
     *
     * @param exceedsDepth tests whether the plan nests more than a number of levels
     */
    public static boolean mayOverflow(IntPredicate exceedsDepth) {
        return exceedsDepth.test(MAX_SHALLOW_PLAN_DEPTH)
                && (exceedsDepth.test(MAX_MODERATE_PLAN_DEPTH) || !hasHeadroom(LARGE_PROBE_FRAME_COUNT));
    }

    /** For a recursion that counts its nesting {@code depth}: throws a LIMIT error if the stack is nearly full. */
    public static void checkDepth(int depth) {
        if (depth >= MIN_PROBED_DEPTH) {
            requireHeadroom();
        }
    }

    static void requireHeadroom() {
        if (!hasHeadroom(PROBE_FRAME_COUNT)) {
            throw createOverflowException();
        }
    }

    private static boolean hasHeadroom(int frameCount) {
        try {
            long _ = probeStack(frameCount, 1, 2, 3, 4, 5, 6, 7, 8);
            return true;
        } catch (StackOverflowError e) {
            return false;
        }
    }

    /** The parameters are live across the call, so that each frame must store them. */
    private static long probeStack(int frameCount, long a, long b, long c, long d, long e, long f, long g, long h) {
        return frameCount == 0
                ? 0
                : (((probeStack(frameCount - 1, a + 1, b + 1, c + 1, d + 1, e + 1, f + 1, g + 1, h + 1) * a ^ b) * c
                                                        ^ d)
                                                * e
                                        ^ f)
                                * g
                        ^ h;
    }

    public static SheafException createOverflowException() {
        return new SheafException(
                SheafException.Code.LIMIT,
                "the statement is nested too deeply for this thread's stack: simplify it, or raise the stack size (-Xss)");
    }
}
