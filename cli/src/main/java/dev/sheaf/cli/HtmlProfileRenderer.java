package dev.sheaf.cli;

import dev.sheaf.planner.explain.ExplainNode;
import dev.sheaf.planner.explain.QueryProfile;
import java.util.List;
import java.util.Locale;

/** Renders query profiles as a self-contained HTML page. Each plan node is shaded by its fraction of the total time. */
final class HtmlProfileRenderer {
    private static final String HEAD = """
            <!doctype html>
            <html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>Sheaf query profile</title>
            <style>
            body { font: 15px/1.4 system-ui, sans-serif; margin: 2em auto; padding: 0 1em; max-width: 70em; color: #222; background: #fff }
            pre { background: #f3f4f6; padding: 1em; white-space: pre-wrap; overflow-wrap: anywhere }
            .plan, .plan ul { list-style: none; padding: 0 }
            .plan ul { margin-left: .7em; padding-left: 1em; border-left: 2px solid #ccc }
            .operator { margin: .4em 0; padding: .4em .8em; border: 1px solid #ccc; border-radius: 5px; overflow-wrap: anywhere }
            .operator b { float: right; margin-left: 1em }
            .operator small { display: block }
            </style>
            <h1>Query profile</h1>
            """;

    private HtmlProfileRenderer() {}

    static String render(List<QueryProfile> profiles) {
        StringBuilder html = new StringBuilder(HEAD);
        for (QueryProfile profile : profiles) {
            html.append("<pre>" + escapeHtml(profile.sql()) + "</pre>\n<p>" + escapeHtml(profile.formatSummary())
                    + "</p>\n<ul class=\"plan\">");
            appendNode(
                    profile.root(),
                    Math.max(
                            1,
                            profile.root()
                                    .flatten()
                                    .mapToLong(ExplainNode::getNanos)
                                    .sum()),
                    html);
            html.append("</ul>\n<h2>Advice</h2>\n");
            (profile.getAdvice().isEmpty() ? List.of("No advice for this query.") : profile.getAdvice())
                    .forEach(advice -> html.append("<p>" + escapeHtml(advice) + "</p>\n"));
        }
        return html.append("</html>\n").toString();
    }

    private static void appendNode(ExplainNode node, long totalNanos, StringBuilder html) {
        double timeFraction = (double) node.getNanos() / totalNanos;
        html.append(String.format(
                Locale.ROOT,
                "<li><div class=\"operator\" style=\"background: hsl(12 100%% %.0f%%)\"><b>%.0f%%</b>%s<small>estimated rows: %,.0f; %s</small></div><ul>\n",
                100 - 32 * Math.sqrt(timeFraction),
                100 * timeFraction,
                escapeHtml(node.title()),
                node.estimatedRows(),
                escapeHtml(String.join(", ", node.formatStats()))));
        node.inputs().forEach(input -> appendNode(input, totalNanos, html));
        html.append("</ul></li>\n");
    }

    private static String escapeHtml(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
