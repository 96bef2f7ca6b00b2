package dev.sheaf.planner.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.scheduler.Scheduler;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Strategies;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("large")
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PipelineGraphTest {
    private final Scheduler scheduler = new Scheduler(2);
    private final ExecutionContext context =
            new ExecutionContext(scheduler.createGroup(4, task -> task), 1024, Strategies.DEFAULTS, null);

    @AfterEach
    void closeScheduler() {
        scheduler.close();
    }

    @Test
    void runsIndependentNodesTogether() {
        PipelineGraph graph = new PipelineGraph(true);
        Phaser barrier = new Phaser(3);
        PipelineNode<Integer> root = graph.addNode(List.of(), () -> 0);
        List<PipelineNode<?>> builds = new ArrayList<>();
        for (int index = 0; index < 3; index++) {
            builds.add(graph.addNode(List.of(root), barrier::arriveAndAwaitAdvance));
        }
        PipelineNode<Integer> probe = graph.addNode(builds, barrier::getPhase);
        graph.run(context);
        assertThat(probe.getResult()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void runsEachNodeOnceAfterItsDependencies(boolean isConcurrent) {
        Random random = new Random(1);
        for (int round = 0; round < 100; round++) {
            PipelineGraph graph = new PipelineGraph(isConcurrent);
            AtomicInteger runCount = new AtomicInteger();
            List<PipelineNode<?>> nodes = new ArrayList<>();
            for (int index = 0; index < 30; index++) {
                List<PipelineNode<?>> dependencies = new ArrayList<>();
                for (int count = index == 0 ? 0 : random.nextInt(4); count > 0; count--) {
                    dependencies.add(nodes.get(random.nextInt(index)));
                }
                nodes.add(graph.addNode(dependencies, () -> {
                    assertThat(dependencies).allMatch(dependency -> dependency.findResult() != null);
                    return runCount.incrementAndGet();
                }));
            }
            graph.run(context);
            assertThat(runCount).hasValue(30);
        }
    }

    @Test
    void aFailureSkipsTheDependents() {
        PipelineGraph graph = new PipelineGraph(true);
        PipelineNode<Integer> failing = graph.addNode(List.of(), () -> {
            throw new IllegalStateException("failed");
        });
        PipelineNode<Integer> dependent = graph.addNode(List.of(failing, graph.addNode(List.of(), () -> 1)), () -> 2);
        assertThatThrownBy(() -> graph.run(context)).hasMessage("failed");
        assertThat(dependent.findResult()).isNull();
    }
}
