package dev.sheaf.bench.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Renders a run as a self-contained HTML file. */
public final class HtmlReport {
    private static final String HEAD = """
            <!doctype html>
            <html lang="en"><meta charset="utf-8"><title>Sheaf benchmarks</title>
            <style>
            body { font: 15px sans-serif; max-width: 980px; margin: 2em auto; color: black; background: white }
            td, th { padding: 2px 10px; text-align: right } td:nth-child(-n+2), th:nth-child(-n+2) { text-align: left }
            </style>
            <h1>Sheaf benchmarks</h1>
            """;

    private final BenchmarkRun run;
    private final Map<String, Map<String, List<String>>> sweeps;
    private final StringBuilder html = new StringBuilder(HEAD);

    private HtmlReport(BenchmarkRun run, Map<String, Map<String, List<String>>> sweeps) {
        this.run = run;
        this.sweeps = sweeps;
    }

    /**
     * Writes {@code index.html}, and its first chart as {@code summary.svg}.
     *
     * @param sweeps the values of each parameter of each operator, with the default first
     */
    public static void write(BenchmarkRun run, Map<String, Map<String, List<String>>> sweeps, Path directory)
            throws IOException {
        HtmlReport report = new HtmlReport(run, sweeps);
        report.html
                .append("<p>")
                .append(Charts.escape(run.host().describe() + ". " + run.time() + ". Queries: " + run.options()))
                .append(". Error bars are 95% intervals.</p>\n");
        List<String> summaries = Stream.of(Measurement.ROW_ENGINE, Measurement.AUTO_VECTORIZED, "DuckDB")
                .filter(baseline -> !run.computeMeanSpeedups(baseline).isEmpty())
                .map(baseline -> Charts.renderBarChart(
                        "Sheaf against " + baseline + ": geometric mean of the speed-up",
                        run.computeMeanSpeedups(baseline)))
                .toList();
        summaries.forEach(report.html::append);
        run.listSuites().forEach(report::appendSuite);
        Files.createDirectories(directory);
        Files.writeString(directory.resolve("index.html"), report.html);
        if (!summaries.isEmpty()) {
            Files.writeString(directory.resolve("summary.svg"), summaries.getFirst());
        }
    }

    private void appendSuite(String suite) {
        List<Measurement> measurements = run.filterBySuite(suite);
        html.append("<h2>").append(Charts.escape(suite)).append("</h2>\n");
        if (measurements.getFirst().measuresQuery()) {
            measurements.stream()
                    .map(Measurement::variant)
                    .distinct()
                    .filter(engine -> !engine.equals(Measurement.SHEAF)
                            && !run.computeSpeedups(suite, engine).isEmpty())
                    .forEach(engine -> html.append(
                            Charts.renderBarChart("Speed-up over " + engine, run.computeSpeedups(suite, engine))));
        } else {
            Map<String, Measurement.Ratio> variants = new LinkedHashMap<>();
            measurements.stream()
                    .filter(measurement ->
                            measurement.point().equals(measurements.getFirst().point()))
                    .skip(1)
                    .forEach(measurement ->
                            variants.put(measurement.variant(), measurement.computeSpeedup(measurements.getFirst())));
            html.append(Charts.renderBarChart(
                    "Speed-up over " + Measurement.ROW_ENGINE + ", at the point "
                            + measurements.getFirst().point(),
                    variants));
            sweeps.getOrDefault(suite, Map.of())
                    .forEach((sweep, values) -> appendSweepChart(measurements, sweep, values));
        }
        appendTable(measurements);
    }

    private void appendSweepChart(List<Measurement> measurements, String sweep, List<String> values) {
        Map<String, Map<String, Measurement>> variants = new LinkedHashMap<>();
        for (Measurement measurement : measurements) {
            if (measurement.point().startsWith(sweep + ":")
                    || !measurement.point().contains(":")) {
                variants.computeIfAbsent(measurement.variant(), _ -> new HashMap<>())
                        .put(
                                measurement.point().contains(":")
                                        ? measurement.point().substring(sweep.length() + 1)
                                        : values.getFirst(),
                                measurement);
            }
        }
        variants.values().removeIf(points -> points.size() < 2);
        if (!variants.isEmpty()) {
            boolean numeric = values.stream().allMatch(value -> value.matches("[\\d.]+"));
            html.append(Charts.renderLineChart(
                    "Million rows a second, by " + sweep,
                    numeric
                            ? values.stream()
                                    .sorted(Comparator.comparingDouble(Double::parseDouble))
                                    .toList()
                            : values,
                    variants));
        }
    }

    private void appendTable(List<Measurement> measurements) {
        html.append("<details><summary>Measurements</summary><table><tr><th>Point<th>Variant")
                .append(
                        measurements.getFirst().measuresQuery()
                                ? "<th>ms"
                                : "<th>ns a row<th>Million rows/s<th>Heap bytes a row<th>Share of bandwidth");
        for (Measurement measurement : measurements) {
            html.append(String.format(
                            Locale.ROOT,
                            "%n<tr><td>%s<td>%s<td>%.2f%s",
                            Charts.escape(measurement.point()),
                            Charts.escape(measurement.variant()),
                            measurement.time(),
                            Double.isNaN(measurement.error())
                                    ? ""
                                    : String.format(Locale.ROOT, " ± %.2f", measurement.error())))
                    .append(
                            measurement.measuresQuery()
                                    ? ""
                                    : String.format(
                                            Locale.ROOT,
                                            "<td>%.1f<td>%.2f<td>%.0f%%",
                                            1000 / measurement.time(),
                                            measurement.allocated(),
                                            100 * measurement.bandwidthShare()));
        }
        html.append("</table></details>\n");
    }
}
