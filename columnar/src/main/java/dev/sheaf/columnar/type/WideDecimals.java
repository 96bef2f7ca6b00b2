package dev.sheaf.columnar.type;

import dev.sheaf.columnar.error.SheafException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Maps the decimals of a file that no {@code DECIMAL} type covers to one that holds most values. It never rounds. */
public final class WideDecimals {
    /** The largest absolute scale that a file may declare. */
    public static final int MAX_SCALE = 1000;

    /** Fraction digits are given up for integer digits only down to this many. */
    private static final int MIN_REDUCED_SCALE = 18;

    private WideDecimals() {}

    /** The declared type if SQL has it, and otherwise the nearest one. {@code scale} may be negative. */
    public static Type.Decimal getType(int precision, int scale) {
        if (precision < 1 || scale < -MAX_SCALE || scale > MAX_SCALE) {
            throw SheafException.data("a decimal has the invalid precision " + precision + " or scale " + scale);
        }
        int integerDigits = Math.clamp((long) precision - scale, 0, Type.Decimal.MAX_PRECISION);
        int resultScale = Math.clamp(scale, 0, Math.max(Type.Decimal.MAX_PRECISION - integerDigits, MIN_REDUCED_SCALE));
        return new Type.Decimal(Math.min(integerDigits + resultScale, Type.Decimal.MAX_PRECISION), resultScale);
    }

    /**
     * The unscaled form of {@code value} in {@code type}.
     *
     * @param advice appended to the error for a value that does not fit exactly
     */
    public static BigInteger convertExactly(BigDecimal value, Type.Decimal type, String advice) {
        BigDecimal rescaled = value.setScale(type.scale(), RoundingMode.DOWN);
        if (rescaled.precision() > type.precision() || rescaled.compareTo(value) != 0) {
            throw SheafException.data(
                    "the decimal " + value.toPlainString() + " does not fit " + type + " exactly" + advice);
        }
        return rescaled.unscaledValue();
    }
}
