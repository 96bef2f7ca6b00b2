package dev.sheaf.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.expression.ExpressionRule;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.expression.NestedRules;
import dev.sheaf.spark.translate.AggregateBufferTranslator;
import dev.sheaf.spark.translate.OperatorTranslators;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.junit.jupiter.api.Test;

/** The tables in docs/spark.md are generated from the code. {@code -Dsheaf.update=true} regenerates them. */
class SparkDocsTest {
    private static final Path DOC_PATH = Path.of("../docs/spark.md");
    private static final String START_MARKER = "<!-- From here on, SparkDocsTest writes this page. -->\n";

    @Test
    void listsSupportedFeatures() throws IOException {
        String text = Files.readString(DOC_PATH);
        String types = Stream.concat(
                        SparkTypeConverter.SIMPLE_TYPES.keySet().stream().map(DataType::simpleString),
                        Stream.of("decimal", "array", "map", "struct", "variant"))
                .sorted()
                .collect(joinAsInlineCode());
        String expected = text.substring(0, text.indexOf(START_MARKER)) + START_MARKER
                + "\n**Types:** " + types + ".\n\n**Aggregates,** also over windows: "
                + AggregateBufferTranslator.SUPPORTED_FUNCTIONS.stream().collect(joinAsInlineCode())
                + ". In groups, and over `ROWS` frames that extend at most 100 rows in each direction: "
                + AggregateBufferTranslator.OBJECT_BUFFER_FUNCTIONS.stream().collect(joinAsInlineCode()) + ".\n"
                + formatTable(
                        "Operators",
                        OperatorTranslators.RULES,
                        OperatorTranslators.OperatorRule::note,
                        entry -> entry.type().getSimpleName().replaceFirst("Exec$", ""))
                + formatTable(
                        "Expressions",
                        ExpressionTranslator.RULES,
                        ExpressionRule::note,
                        rule -> rule.type().getSimpleName())
                + formatTable(
                        "Expressions on nested types",
                        NestedRules.RULES,
                        ExpressionRule::note,
                        rule -> rule.type().getSimpleName());
        if (Boolean.getBoolean("sheaf.update")) {
            Files.writeString(DOC_PATH, expected);
        }
        assertThat(Files.readString(DOC_PATH)).isEqualTo(expected);
    }

    private static java.util.stream.Collector<CharSequence, ?, String> joinAsInlineCode() {
        return Collectors.joining("`, `", "`", "`");
    }

    private static <T> String formatTable(
            String title, List<T> items, Function<T, String> note, Function<T, String> name) {
        return items.stream()
                .collect(Collectors.groupingBy(note, LinkedHashMap::new, Collectors.mapping(name, joinAsInlineCode())))
                .entrySet()
                .stream()
                .map(row -> "| " + row.getValue() + " | " + (row.getKey().isEmpty() ? "all" : row.getKey()) + " |\n")
                .collect(Collectors.joining("", "\n| " + title + " | Forms |\n|---|---|\n", ""));
    }
}
