package dev.sheaf.bench.parallelism;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.sheaf.bench.engines.JdbcRunner;
import dev.sheaf.engine.jdbc.SheafDriver;
import dev.sheaf.engine.session.Engine;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class TraceReplayTest {
    private static final String JOIN_QUERY =
            "SELECT count(*) FROM range(409600) a(i) JOIN range(4096) b(j) ON i % 4096 = j";

    private static TraceStep compute(long nanos) {
        return new TraceStep.ComputeStep(nanos);
    }

    private static TraceStep forkMorsels(int maxParallelism, int morselCount, long nanos) {
        return new TraceStep.ForkStep(maxParallelism, Collections.nCopies(morselCount, List.of(compute(nanos))));
    }

    @Test
    void dividesMorselsAmongWorkersAndKeepsSerialSteps() {
        List<TraceStep> trace = List.of(compute(5), forkMorsels(4, 8, 10), compute(1));
        assertThat(TraceReplay.computeElapsedNanos(trace, 1, 0)).isEqualTo(86);
        assertThat(TraceReplay.computeElapsedNanos(trace, 3, 0)).isEqualTo(36);
        assertThat(TraceReplay.computeElapsedNanos(trace, 64, 0)).isEqualTo(26);
    }

    @Test
    void chargesForWakingThreads() {
        List<TraceStep> trace = List.of(forkMorsels(4, 4, 1000), compute(0));
        assertThat(TraceReplay.computeElapsedNanos(trace, 1, 7)).isEqualTo(4000);
        assertThat(TraceReplay.computeElapsedNanos(trace, 4, 7)).isEqualTo(1000 + 2 * 7 + 7);
    }

    @Test
    void waitsForDependencies() {
        Object build = new Object();
        List<TraceStep> trace = List.of(new TraceStep.ForkStep(
                2,
                List.of(
                        List.of(compute(30), new TraceStep.CompletionStep(build)),
                        List.of(compute(10), new TraceStep.DependencyStep(build), forkMorsels(2, 2, 20)))));
        assertThat(TraceReplay.computeElapsedNanos(trace, 2, 0)).isEqualTo(50);
    }

    @Test
    void recordsEachMorselAsATask() throws SQLException {
        TraceRecorder recorder = new TraceRecorder();
        try (Engine engine = new Engine(Map.of("threads", "4"));
                Connection connection = SheafDriver.connect(engine)) {
            engine.getScheduler().setTracer(recorder);
            List<TraceStep> trace =
                    recorder.recordQuery(() -> assertDoesNotThrow(() -> JdbcRunner.fetchRows(connection, JOIN_QUERY)));
            assertThat(trace)
                    .anyMatch(step -> step instanceof TraceStep.ForkStep fork
                            && fork.maxParallelism() == 4
                            && fork.tasks().size() >= 100)
                    .anyMatch(TraceStep.DependencyStep.class::isInstance);
        }
    }

    @Test
    void countsTheEntriesOfMonitors() throws SQLException, ReflectiveOperationException {
        Driver driver = MonitorTimingClassLoader.createDriver();
        try (Connection connection = driver.connect("jdbc:sheaf:", new Properties())) {
            assertThat(JdbcRunner.fetchRows(connection, JOIN_QUERY)).containsExactly(List.of(409_600L));
        }
        assertThat(MonitorTimer.TOTALS).containsKeys("Slab", "Scheduler", "Allocator");
    }
}
