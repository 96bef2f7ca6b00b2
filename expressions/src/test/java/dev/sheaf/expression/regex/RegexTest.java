package dev.sheaf.expression.regex;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random patterns and texts, against RE2/J's own matcher. */
@Tag("large")
class RegexTest {
    private static final List<String> ATOMS = List.of(
            "a",
            "b",
            "a",
            "b",
            "K",
            ".",
            "[ab]",
            "[^a]",
            "[]a]",
            "\\d",
            "\\W",
            "é",
            "\\pL",
            "[[:upper:]é]",
            "\\x61",
            "\\.",
            "{x",
            "😀",
            " ");
    private static final List<String> ANCHORS = List.of("^", "$", "\\b", "\\B", "\\A", "\\z");
    private static final List<String> QUANTIFIERS =
            List.of("", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,2}?", "{2,}");
    private static final List<String> GROUP_OPENERS = List.of("(", "(", "(?:", "(?i:", "(?s:", "((?i)", "(?-i:");
    private static final List<String> CHARACTERS =
            List.of("a", "a", "b", "b", "A", "k", "1", " ", "\n", "é", "É", "😀", "]", ".");

    private final Random random = new Random(5);

    private String choose(List<String> items) {
        return items.get(random.nextInt(items.size()));
    }

    private String generatePattern(int depth) {
        StringBuilder text = new StringBuilder();
        for (int i = random.nextInt(4); i >= 0; i--) {
            int kind = random.nextInt(10);
            text.append(
                    kind == 0
                            ? choose(ANCHORS)
                            : (kind < 4 && depth > 0
                                            ? choose(GROUP_OPENERS) + generatePattern(depth - 1) + ")"
                                            : choose(ATOMS))
                                    + choose(QUANTIFIERS));
        }
        return random.nextInt(5) == 0 ? text + "|" + generatePattern(depth - 1) : text.toString();
    }

    /** Compares the group offsets of each match. The search resumes at the end of each non-empty match. */
    private static void assertMatchesRe2(
            String pattern,
            String options,
            String text,
            Regex partialMatcher,
            Regex fullMatcher,
            ArenaAllocator arena) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        long dataAddress = arena.allocate(bytes.length);
        Memory.copyFromArray(bytes, 0, dataAddress, bytes.length);
        Matcher expected =
                Pattern.compile(pattern, NfaCompiler.parseFlags(options)).matcher(text);
        IntUnaryOperator offset =
                index -> index < 0 ? -1 : text.substring(0, index).getBytes(StandardCharsets.UTF_8).length;
        String description = "/" + pattern + "/" + options + " on '" + text + "'";
        assertThat(fullMatcher.test(dataAddress, bytes.length)).as(description).isEqualTo(expected.matches());
        assertThat(partialMatcher.test(dataAddress, bytes.length))
                .as(description)
                .isEqualTo(expected.find(0));
        assertThat(!expected.find(0) || expected.group().contains(partialMatcher.getPrefilterLiteral()))
                .as(description)
                .isTrue();
        boolean found = partialMatcher.findFirst(dataAddress, bytes.length);
        for (int from = 0; ; found = partialMatcher.find(offset.applyAsInt(from))) {
            assertThat(found).as(description).isEqualTo(expected.find(from));
            for (int group = 0; found && group <= partialMatcher.getGroupCount(); group++) {
                assertThat(List.of(partialMatcher.getGroupStart(group), partialMatcher.getGroupEnd(group)))
                        .as("%s from %d, group %d", description, from, group)
                        .isEqualTo(List.of(
                                offset.applyAsInt(expected.start(group)), offset.applyAsInt(expected.end(group))));
            }
            if (!found || expected.end() == from) {
                return;
            }
            from = expected.end();
        }
    }

    private void assertMatchesRe2(String pattern, String options, int maxLength, ArenaAllocator arena) {
        Regex partialMatcher = new Regex(pattern, options, false);
        Regex fullMatcher = new Regex(pattern, options, true);
        Regex firstPathMatcher = new Regex(pattern, options, false, /* firstPathCredit= */ 1000);
        for (int i = 0; i < 12; i++) {
            arena.reset();
            String text = Stream.generate(() -> choose(CHARACTERS))
                    .limit(random.nextInt(maxLength))
                    .collect(Collectors.joining());
            assertMatchesRe2(pattern, options, text, partialMatcher, fullMatcher, arena);
            assertMatchesRe2(pattern, options, text, firstPathMatcher, fullMatcher, arena);
        }
    }

    @Test
    void findsLongestRequiredLiteral() {
        assertThat(new Regex("(longer)?x(y\\.)z+(other|b)ab", "", false).getPrefilterLiteral())
                .isEqualTo("xy.z");
        assertThat(new Regex("abc|abd", "", false).getPrefilterLiteral()).isEmpty();
        assertThat(new Regex("abc", "i", false).getPrefilterLiteral()).isEmpty();
    }

    @Test
    void matchesAsRe2Does() {
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("the test")) {
            ArenaAllocator textArena = allocator.region();
            int nativelyCompiledCount = 0;
            for (int i = 0; i < 1500; i++) {
                String pattern = i % 4 == 0 ? "(?:" + generatePattern(2) + ")$" : generatePattern(2);
                nativelyCompiledCount += NfaCompiler.compile(pattern, 0, false) == null ? 0 : 1;
                assertMatchesRe2(pattern, choose(List.of("", "", "i", "s")), 12, textArena);
            }
            assertThat(nativelyCompiledCount).isGreaterThan(1400);
        }
    }

    /** Rare syntax, too many steps, and too many states. */
    @ParameterizedTest
    @ValueSource(strings = {"\\Qa.\\E", "(?m)^a$", "(?U)a+", "(a|b){300}|1", "[ab].{14}z"})
    void fallbackPatternsMatchRe2(String pattern) {
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("the test")) {
            assertMatchesRe2(pattern, "", pattern.endsWith("z") ? 5000 : 40, allocator.region());
        }
    }

    /** The first pattern exceeds the backtracking stack limit, and the second the visited-state limit. */
    @ParameterizedTest
    @ValueSource(strings = {"(a|é)*(a)b", "(b?){60}é(ab)"})
    void longInputsMatchRe2(String pattern) {
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("the test")) {
            assertMatchesRe2(
                    pattern,
                    "",
                    "aé".repeat(200_000) + "ab",
                    new Regex(pattern, "", false),
                    new Regex(pattern, "", true),
                    allocator.region());
        }
    }
}
