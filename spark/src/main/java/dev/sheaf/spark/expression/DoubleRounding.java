package dev.sheaf.spark.expression;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.IntStream;

/** Rounds a double as Spark does: half up, from its shortest decimal representation. */
final class DoubleRounding {
    static final int MAX_SCALE = 15;

    /** Below this magnitude, the error of a scaled value is less than {@link #HALFWAY_MARGIN}. */
    private static final double MAX_FAST_MAGNITUDE = 0x1p40;

    private static final double HALFWAY_MARGIN = 0x1p-10;
    private static final double[] POWERS_OF_TEN = IntStream.rangeClosed(0, MAX_SCALE)
            .mapToDouble(exponent -> (double) Math.powExact(10L, exponent))
            .toArray();

    private DoubleRounding() {}

    /** Rounds the double with these {@code bits} to {@code scale} places, and returns the bits of the result. */
    static long round(long bits, long scale) {
        double value = Double.longBitsToDouble(bits);
        double scaled = value * POWERS_OF_TEN[(int) scale];
        if (!Double.isFinite(value)) {
            return bits;
        }
        // Adding 0.0 turns -0.0 into 0.0.
        return Double.doubleToRawLongBits(
                isFarFromHalfway(scaled)
                        ? Math.rint(scaled) / POWERS_OF_TEN[(int) scale] + 0.0
                        : roundExactly(value, scale).doubleValue());
    }

    /** Returns the unscaled value of the double with these {@code bits} as a decimal. */
    static long toUnscaledDecimal(long bits, long scale) {
        double value = Double.longBitsToDouble(bits);
        double scaled = value * POWERS_OF_TEN[(int) scale];
        if (!Double.isFinite(value)) {
            throw new ArithmeticException("the value is not finite");
        }
        return isFarFromHalfway(scaled)
                ? (long) Math.rint(scaled)
                : roundExactly(value, scale).unscaledValue().longValueExact();
    }

    private static boolean isFarFromHalfway(double scaled) {
        return Math.abs(scaled) < MAX_FAST_MAGNITUDE && Math.abs(scaled - Math.rint(scaled)) < 0.5 - HALFWAY_MARGIN;
    }

    private static BigDecimal roundExactly(double value, long scale) {
        return BigDecimal.valueOf(value).setScale((int) scale, RoundingMode.HALF_UP);
    }
}
