package dev.sheaf.bench.operator;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import one.profiler.AsyncProfiler;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.IterationType;

/** Samples this JVM with async-profiler, and writes a flame graph. As a JMH profiler, it covers the timed iterations. */
public final class FlameGraph implements InternalProfiler {
    private final Path file;
    private int iterationCount;

    public FlameGraph(String file) {
        this.file = Path.of(file);
    }

    /** The output path in {@code directory} for the benchmark identified by {@code names}. */
    public static Path resolveFile(Path directory, String... names) {
        return directory.resolve(String.join("-", names).replaceAll("[^\\w.]+", "-") + ".html");
    }

    public void start() {
        AsyncProfiler.getInstance().start("itimer", 1_000_000);
    }

    public void stop() {
        try {
            Files.createDirectories(file.getParent());
            Files.writeString(file, AsyncProfiler.getInstance().execute("stop,flamegraph"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT && iterationCount++ == 0) {
            start();
        }
    }

    @Override
    public List<? extends Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        if (iteration.getType() == IterationType.MEASUREMENT && iterationCount == iteration.getCount()) {
            stop();
        }
        return List.of();
    }

    @Override
    public String getDescription() {
        return "A flame graph";
    }
}
