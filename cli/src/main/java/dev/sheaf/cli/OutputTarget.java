package dev.sheaf.cli;

import java.io.Writer;
import java.util.HexFormat;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The destination of query results.
 *
 * @param terminalWidth supplies the terminal's width in columns, or 0 if the output is not a terminal. Calling it may
 *     be slow.
 * @param maxRows the maximum number of rows that a table displays
 */
record OutputTarget(Writer writer, IntSupplier terminalWidth, long maxRows) {
    /** Escapes the control characters in {@code text}, so that a terminal does not interpret them. */
    static String escapeControlCharacters(String text) {
        StringBuilder escaped = new StringBuilder();
        text.chars()
                .forEach(c -> escaped.append(
                        c == '\n'
                                ? "\\n"
                                : Character.isISOControl(c)
                                        ? "\\x" + HexFormat.of().toHexDigits((byte) c)
                                        : String.valueOf((char) c)));
        return escaped.toString();
    }

    /** Like {@link #escapeControlCharacters}, but preserves line feeds. */
    static String escapeMultiline(String text) {
        return Stream.of(text.split("\n", -1))
                .map(OutputTarget::escapeControlCharacters)
                .collect(Collectors.joining("\n"));
    }

    /** Escapes the control characters in {@code text} only if the output is a terminal. */
    String sanitize(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isISOControl(text.charAt(i))) {
                return terminalWidth.getAsInt() > 0 ? escapeMultiline(text) : text;
            }
        }
        return text;
    }
}
