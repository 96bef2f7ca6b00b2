package dev.sheaf.cli;

import dev.sheaf.engine.session.Session;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Displays the progress of a session's statement after {@code DISPLAY_DELAY}. Closing it clears the line. */
final class ProgressBar implements AutoCloseable {
    private static final int BAR_WIDTH = 30;
    private static final Duration DISPLAY_DELAY = Duration.ofMillis(700);

    private final Session session;
    private final PrintWriter writer;
    private boolean visible;
    private boolean closed;

    ProgressBar(Session session, PrintWriter writer) {
        this.session = session;
        this.writer = writer;
        scheduleRedraw();
    }

    private void scheduleRedraw() {
        CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS).execute(this::draw);
    }

    private synchronized void draw() {
        if (!closed) {
            session.getMetrics()
                    .filter(metrics -> metrics.progress() < 1 && metrics.time().compareTo(DISPLAY_DELAY) > 0)
                    .ifPresent(metrics -> {
                        int filled = (int) (BAR_WIDTH * metrics.progress());
                        writer.printf(
                                Locale.ROOT,
                                "\r%s%s %3.0f%% %4d s",
                                "█".repeat(filled),
                                "░".repeat(BAR_WIDTH - filled),
                                100 * metrics.progress(),
                                metrics.time().toSeconds());
                        writer.flush();
                        visible = true;
                    });
            scheduleRedraw();
        }
    }

    @Override
    public synchronized void close() {
        writer.print(visible && !closed ? "\r" + " ".repeat(BAR_WIDTH + 12) + "\r" : "");
        closed = true;
    }
}
