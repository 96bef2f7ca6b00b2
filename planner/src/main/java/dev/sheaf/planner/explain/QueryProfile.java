package dev.sheaf.planner.explain;

import dev.sheaf.columnar.jit.SimdSupport;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** An executed query, with the statistics of each operator. */
public record QueryProfile(String sql, ExplainNode root, long nanos, int threadCount) {
    public String formatSummary() {
        return String.format(
                Locale.ROOT,
                "Total: %.2f ms on %d threads; %s",
                nanos / 1e6,
                threadCount,
                SimdSupport.describeStatus());
    }

    public List<String> getAdvice() {
        return root.flatten()
                .flatMap(explainNode -> TuningAdvisor.getAdvice(explainNode).stream())
                .distinct()
                .toList();
    }

    public String toText() {
        return root.toText(true) + formatSummary() + "\n"
                + getAdvice().stream()
                        .map(recommendation -> "Advice: " + recommendation + "\n")
                        .collect(Collectors.joining());
    }
}
