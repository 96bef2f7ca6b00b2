package dev.sheaf.connector;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the sizes in settings and options. */
public final class ByteSizes {
    private static final Pattern SIZE = Pattern.compile("(?i)\\s*(\\d+\\.?\\d*)\\s*(?:([kmgt])(i?))?(?:b|bytes?)?\\s*");
    private static final double MAX_BYTES = 0x1p60;

    private ByteSizes() {}

    /** Parses text such as {@code 1000}, {@code 100MB} or {@code 1.5GiB}. The result is empty if {@code text} is not a size. */
    public static OptionalLong parseBytes(String text) {
        Matcher size = SIZE.matcher(text);
        if (!size.matches()) {
            return OptionalLong.empty();
        }
        int exponent =
                size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
        double bytes = Double.parseDouble(size.group(1)) * Math.pow("".equals(size.group(3)) ? 1000 : 1024, exponent);
        return OptionalLong.of(Math.round(Math.min(bytes, MAX_BYTES)));
    }
}
