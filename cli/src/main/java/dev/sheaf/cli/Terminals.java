package dev.sheaf.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.function.IntSupplier;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/** Access to the terminal attached to the process's standard streams. */
final class Terminals {
    private static final String PROVIDER = "ffm";

    private Terminals() {}

    static Terminal open() throws IOException {
        return TerminalBuilder.builder()
                .provider(PROVIDER)
                .encoding(StandardCharsets.UTF_8)
                .dumb(true)
                .build();
    }

    /** Supplies the width of standard output, or 0 if it is not a terminal. It is computed lazily and cached. */
    static IntSupplier createWidthSupplier() {
        int[] cachedWidth = {-1};
        return () -> {
            try {
                if (cachedWidth[0] < 0) {
                    TerminalProvider provider = TerminalProvider.load(PROVIDER);
                    int width = provider.isSystemStream(SystemStream.Output)
                            ? provider.systemStreamWidth(SystemStream.Output)
                            : -1;
                    cachedWidth[0] = width == 0 ? 80 : Math.max(width, 0);
                }
                return cachedWidth[0];
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }
}
