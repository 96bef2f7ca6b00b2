package dev.sheaf.bench.results;

import com.google.common.html.HtmlEscapers;
import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/** Renders SVG charts. */
final class Charts {
    private static final List<String> COLORS =
            List.of("#777777", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9");

    private final StringBuilder svg = new StringBuilder();

    private Charts(String title, int width, int height) {
        appendFormatted(
                "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%d' height='%d' font-family='sans-serif' font-size='12'><title>%s</title><rect width='100%%' height='100%%' fill='white'/>",
                width, height, escape(title));
        appendFormatted("<text x='8' y='18' font-weight='bold'>%s</text>", escape(title));
    }

    static String escape(String text) {
        return HtmlEscapers.htmlEscaper().escape(text);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void appendFormatted(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private void drawText(double x, double y, String anchor, String color, String text) {
        appendFormatted(
                "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>%s</text>", x, y, anchor, color, escape(text));
    }

    private void drawLine(double x1, double y1, double x2, double y2, String color) {
        appendFormatted(
                "<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' stroke='%s' stroke-width='1.5'/>",
                x1, y1, x2, y2, color);
    }

    private static double nanToZero(double error) {
        return Double.isNaN(error) ? 0 : error;
    }

    /** Speed-ups with their error bars, and a line at 1. */
    static String renderBarChart(String title, Map<String, Measurement.Ratio> ratios) {
        int left = 210;
        Charts chart = new Charts(title, 720, 40 + 20 * ratios.size());
        double scale = 440
                / ratios.values().stream()
                        .mapToDouble(ratio -> ratio.value() + nanToZero(ratio.error()))
                        .reduce(1, Math::max);
        int y = 30;
        for (Map.Entry<String, Measurement.Ratio> bar : ratios.entrySet()) {
            double value = bar.getValue().value();
            double error = nanToZero(bar.getValue().error());
            chart.drawText(left - 8, y + 12, "end", "black", bar.getKey());
            chart.appendFormatted(
                    "<rect x='%d' y='%d' width='%.1f' height='15' fill='%s'/>",
                    left, y, scale * value, COLORS.get(value < 1 ? 5 : 6));
            chart.drawLine(
                    left + scale * Math.max(value - error, 0),
                    y + 7.5,
                    left + scale * (value + error),
                    y + 7.5,
                    "black");
            chart.drawText(
                    left + scale * Math.max(value + error, 1) + 6,
                    y + 12,
                    "start",
                    "black",
                    String.format(Locale.ROOT, "%.2fx", value));
            y += 20;
        }
        chart.drawLine(left + scale, 26, left + scale, y, COLORS.getFirst());
        return chart.svg + "</svg>\n";
    }

    /**
     * Plots millions of rows per second on a logarithmic axis. Each variant has measurements for a subset of
     * {@code xLabels}.
     */
    static String renderLineChart(String title, List<String> xLabels, Map<String, Map<String, Measurement>> variants) {
        Charts chart = new Charts(title, 470, 230);
        DoubleSummaryStatistics range = variants.values().stream()
                .flatMap(series -> series.values().stream())
                .mapToDouble(measurement -> Math.log10(1000 / measurement.time()))
                .summaryStatistics();
        double low = Math.floor(range.getMin());
        double high = Math.floor(range.getMax()) + 1;
        DoubleUnaryOperator y = time ->
                200 - 165 * (Math.clamp(Math.log10(1000 / Math.max(time, 1e-9)), low, high) - low) / (high - low);
        ToDoubleFunction<String> x = xLabel -> 55 + 290 * (xLabels.indexOf(xLabel) + 0.5) / xLabels.size();
        for (int power = (int) low; power <= high; power++) {
            double gridY = y.applyAsDouble(1000 / Math.pow(10, power));
            chart.drawLine(55, gridY, 345, gridY, "#e5e5e5");
            chart.drawText(
                    50,
                    gridY + 4,
                    "end",
                    "black",
                    BigDecimal.ONE.scaleByPowerOfTen(power).toPlainString());
        }
        xLabels.forEach(xLabel -> chart.drawText(x.applyAsDouble(xLabel), 218, "middle", "black", xLabel));
        int seriesIndex = 0;
        for (Map.Entry<String, Map<String, Measurement>> variant : variants.entrySet()) {
            String color = COLORS.get(seriesIndex % COLORS.size());
            chart.drawText(355, 45 + 16.0 * seriesIndex++, "start", color, variant.getKey());
            StringBuilder path = new StringBuilder();
            for (String xLabel : xLabels) {
                Measurement point = variant.getValue().get(xLabel);
                if (point != null) {
                    double pointX = x.applyAsDouble(xLabel);
                    path.append(String.format(Locale.ROOT, "%.1f,%.1f ", pointX, y.applyAsDouble(point.time())));
                    chart.appendFormatted(
                            "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>",
                            pointX, y.applyAsDouble(point.time()), color);
                    chart.drawLine(
                            pointX,
                            y.applyAsDouble(point.time() - nanToZero(point.error())),
                            pointX,
                            y.applyAsDouble(point.time() + nanToZero(point.error())),
                            color);
                }
            }
            chart.appendFormatted("<polyline points='%s' fill='none' stroke='%s' stroke-width='1.5'/>", path, color);
        }
        return chart.svg + "</svg>\n";
    }
}
