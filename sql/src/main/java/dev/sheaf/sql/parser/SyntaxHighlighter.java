package dev.sheaf.sql.parser;

import dev.sheaf.columnar.error.SheafException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Classifies the tokens of possibly incomplete SQL text, for a line editor. */
public final class SyntaxHighlighter {
    /** The reserved and non-reserved keywords. */
    public static final Set<String> KEYWORDS = Stream.concat(
                    TokenStream.RESERVED_KEYWORDS.stream(),
                    Stream.of(
                            ("analyze columns copy cube current delete describe drop exclude exists explain false filter first following index insert"
                                            + " interval last nulls over partition preceding range recursive replace reset rollup rows set show summarize table tables"
                                            + " true unbounded update values view")
                                    .split(" ", -1)))
            .collect(Collectors.toUnmodifiableSet());

    public enum TokenCategory {
        KEYWORD,
        NAME,
        STRING,
        NUMBER,
        SYMBOL,
        UNFINISHED
    }

    /** The range from {@code start} (inclusive) to {@code end} (exclusive). No span covers whitespace or comments. */
    public record HighlightSpan(TokenCategory category, int start, int end) {}

    private SyntaxHighlighter() {}

    public static List<HighlightSpan> tokenize(String text) {
        List<HighlightSpan> spans = new ArrayList<>();
        Lexer lexer = new Lexer(text);
        try {
            for (Token token = lexer.next(); token.type() != Token.TokenType.END; token = lexer.next()) {
                TokenCategory category = switch (token.type()) {
                    case WORD -> KEYWORDS.contains(token.text()) ? TokenCategory.KEYWORD : TokenCategory.NAME;
                    case QUOTED -> TokenCategory.NAME;
                    case STRING -> TokenCategory.STRING;
                    case NUMBER -> TokenCategory.NUMBER;
                    case SYMBOL, END -> TokenCategory.SYMBOL;
                };
                spans.add(new HighlightSpan(
                        category, token.span().start(), token.span().end()));
            }
        } catch (SheafException e) {
            int end = spans.isEmpty() ? 0 : spans.getLast().end;
            spans.add(new HighlightSpan(
                    e.code() == SheafException.Code.SYNTAX ? TokenCategory.UNFINISHED : TokenCategory.STRING,
                    text.length() - text.substring(end).stripLeading().length(),
                    text.length()));
        }
        return spans;
    }

    /** Whether the text ends with a semicolon that is in no string or comment, or holds no statement. */
    public static boolean isComplete(String text) {
        List<HighlightSpan> spans = tokenize(text);
        return spans.isEmpty()
                || (spans.getLast().category != TokenCategory.UNFINISHED
                        && text.charAt(spans.getLast().end - 1) == ';');
    }
}
