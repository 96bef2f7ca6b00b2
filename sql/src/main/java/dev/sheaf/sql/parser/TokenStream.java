package dev.sheaf.sql.parser;

import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.StackGuard;
import dev.sheaf.expression.Expr;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.ast.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A cursor over the tokens of a script. */
final class TokenStream {
    /** How deeply expressions and queries may nest, so that no later stage can run out of stack. */
    private static final int MAX_DEPTH = 250;

    static final Set<String> RESERVED_KEYWORDS =
            Set.of(("all and anti any as asc asof between by case cast create cross desc distinct else end"
                            + " except fetch from full group having ilike in inner intersect into is isnull join lateral left like limit natural"
                            + " not notnull null offset on or order outer pivot positional qualify right select semi similar tablesample then union"
                            + " unpivot using when where window with collate glob at for returning")
                    .split(" ", -1));

    private static final Set<String> VIRTUAL_COLUMNS = Set.of("filename", "file_row_number");
    private static final Set<String> LIST_TERMINATORS = Set.of(")", "]", "}", ";", "from");
    private static final Set<String> CLAUSE_TERMINATORS = Set.of(
            ")",
            ";",
            "from",
            "where",
            "group",
            "having",
            "window",
            "qualify",
            "order",
            "limit",
            "union",
            "except",
            "intersect");

    private final List<Token> tokens;
    private final boolean mentionsRowId;
    private final List<String> mentionedVirtualColumns = new ArrayList<>();
    private int position;
    private int depth;
    private int parameterCount;
    private Map<String, Integer> parameterNumbers = new LinkedHashMap<>();
    private List<Expr.Literal> parameterValues = List.of();

    TokenStream(String script) {
        tokens = Lexer.tokenize(script);
        boolean found = false;
        for (Token token : tokens) {
            found |= token.text().equalsIgnoreCase("rowid");
            if (token.type() != Token.TokenType.STRING && token.text().regionMatches(true, 0, "file", 0, 4)) {
                String name = token.text().toLowerCase(Locale.ROOT);
                if (VIRTUAL_COLUMNS.contains(name) && !mentionedVirtualColumns.contains(name)) {
                    mentionedVirtualColumns.add(name);
                }
            }
        }
        mentionsRowId = found;
    }

    /** Sets the values that replace parameter markers during parsing. */
    void setParameterValues(List<Expr.Literal> values) {
        parameterValues = values;
    }

    /** The number of values that the parameters parsed so far require. */
    int getParameterCount() {
        return parameterCount;
    }

    /** {@code ?} is the next parameter, and {@code $2} or {@code ?2} the second. {@code $name} is numbered by its first occurrence. */
    Expression parseParameter() {
        Token marker = next();
        boolean isNamed = marker.is("$") && peek().type() != Token.TokenType.NUMBER;
        if (parameterCount > 0 && isNamed == parameterNumbers.isEmpty()) {
            throw marker.span().createSyntaxError("named and positional parameters cannot be mixed");
        }
        boolean isNumbered = !isNamed && (marker.is("$") || peek().type() == Token.TokenType.NUMBER);
        if (isNumbered && !peek().text().matches("[1-9]\\d{0,4}")) {
            throw createUnexpectedTokenError("a parameter number from 1 to 99999");
        }
        int number = isNamed
                ? parameterNumbers.computeIfAbsent(parseLabel().toLowerCase(Locale.ROOT), _ -> parameterCount + 1)
                : isNumbered ? Integer.parseInt(next().text()) : parameterCount + 1;
        parameterCount = Math.max(parameterCount, number);
        return number <= parameterValues.size()
                ? new Expression.Bound(parameterValues.get(number - 1), getSpanFrom(marker.span()))
                : new Expression.Parameter(number - 1, getSpanFrom(marker.span()));
    }

    /** Parses the statement of a PREPARE, whose parameters are separate from the script's. */
    Statement.Prepare parsePrepared(String name, Supplier<Statement> parser) {
        int outerCount = parameterCount;
        Map<String, Integer> outerNumbers = parameterNumbers;
        parameterCount = 0;
        parameterNumbers = new LinkedHashMap<>();
        Statement statement = parser.get();
        List<String> names = parameterNumbers.isEmpty()
                ? IntStream.rangeClosed(1, parameterCount)
                        .mapToObj(Integer::toString)
                        .toList()
                : List.copyOf(parameterNumbers.keySet());
        parameterCount = outerCount;
        parameterNumbers = outerNumbers;
        return new Statement.Prepare(name, statement, names);
    }

    /** Whether any token is the name {@code rowid}. Without one, no scan needs to offer that column. */
    boolean mentionsRowId() {
        return mentionsRowId;
    }

    /** The virtual columns of files whose names occur in the script. */
    List<String> getMentionedVirtualColumns() {
        return mentionedVirtualColumns;
    }

    int getPosition() {
        return position;
    }

    /**
     * Hashes the consumed tokens starting at index {@code from}. A list of literals hashes as one placeholder,
     * regardless of values. File paths are hashed verbatim.
     */
    long computeFingerprint(int from) {
        long hash = 0;
        boolean afterLiteral = false;
        for (int index = from; index < position; index++) {
            Token token = tokens.get(index);
            Token previous = tokens.get(Math.max(index - 1, 0));
            boolean isPath = previous.is("from")
                    || previous.is("join")
                    || (previous.is("(")
                            && tokens.get(Math.max(index - 2, 0)).text().startsWith("read_"));
            boolean isLiteral = token.type() == Token.TokenType.NUMBER
                    || token.is("?")
                    || (token.type() == Token.TokenType.STRING && !isPath);
            if (!(afterLiteral && (isLiteral || token.is(",")))
                    && !(token.is("-")
                            && (previous.type() == Token.TokenType.SYMBOL
                                    ? !previous.is(")")
                                    : RESERVED_KEYWORDS.contains(previous.text())))) {
                hash = Long.rotateLeft(hash + (isLiteral ? 1 : token.text().hashCode()), 29) * Hashes.FIRST_FACTOR;
                afterLiteral = isLiteral;
            }
        }
        return hash;
    }

    Token peek(int lookahead) {
        return tokens.get(Math.min(position + lookahead, tokens.size() - 1));
    }

    Token peek() {
        return peek(0);
    }

    Token next() {
        Token token = peek();
        position++;
        return token;
    }

    /** The span from {@code start} to the last consumed token. */
    SourceSpan getSpanFrom(SourceSpan start) {
        return start.extendTo(peek(-1).span());
    }

    boolean isAt(String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!peek(i).is(words[i])) {
                return false;
            }
        }
        return true;
    }

    /** Consumes {@code words} if the next tokens match all of them. */
    boolean accept(String... words) {
        boolean found = isAt(words);
        position += found ? words.length : 0;
        return found;
    }

    void expect(String... words) {
        for (String word : words) {
            if (!accept(word)) {
                throw createUnexpectedTokenError("\"" + word.toUpperCase(Locale.ROOT) + "\"");
            }
        }
    }

    /** Throws an unsupported-feature error that names {@code words}, if the next tokens match them. */
    void rejectUnsupported(String... words) {
        if (isAt(words)) {
            throw peek().span().createUnsupportedError(String.join(" ", words).toUpperCase(Locale.ROOT));
        }
    }

    /** Returns an error that names the feature, if the next tokens are syntax that Sheaf lacks, and otherwise a syntax error. */
    SheafException createUnexpectedTokenError(String expected) {
        if (UnsupportedSyntax.findFeature(this) instanceof String feature) {
            return peek().span().createUnsupportedError(feature);
        }
        String found = peek().type() == Token.TokenType.END
                ? "the end of the text"
                : "\"" + peek().span().getText() + "\"";
        return peek().span().createError(SheafException.Code.SYNTAX, "expected " + expected + ", but found " + found);
    }

    boolean isAtIdentifier() {
        return peek().type() == Token.TokenType.QUOTED
                || (peek().type() == Token.TokenType.WORD && !RESERVED_KEYWORDS.contains(peek().text()));
    }

    /** Throws if {@code names}, which are those of {@code clause}, has a duplicate in any letter case. */
    static void requireDistinctNames(List<String> names, String clause, SourceSpan span) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (String name : names) {
            if (!seen.add(name)) {
                throw span.createSyntaxError("duplicate name \"" + name + "\" in " + clause);
            }
        }
    }

    /** Parses an identifier, preserving its letter case. */
    String parseIdentifier() {
        if (!isAtIdentifier()) {
            throw createUnexpectedTokenError("a name");
        }
        return parseLabel();
    }

    /** Parses an identifier where a reserved keyword or a string literal is also allowed. */
    String parseLabel() {
        if (peek().type() == Token.TokenType.WORD) {
            return next().span().getText();
        }
        if (peek().type() != Token.TokenType.QUOTED && peek().type() != Token.TokenType.STRING) {
            throw createUnexpectedTokenError("a name");
        }
        return next().text();
    }

    <T> List<T> parseList(Supplier<T> itemParser) {
        return parseList(itemParser, LIST_TERMINATORS);
    }

    /** Parses the list of a query's clause, whose trailing comma may precede the next clause. */
    <T> List<T> parseClauseList(Supplier<T> itemParser) {
        return parseList(itemParser, CLAUSE_TERMINATORS);
    }

    private <T> List<T> parseList(Supplier<T> itemParser, Set<String> terminators) {
        List<T> items = new ArrayList<>();
        do {
            items.add(itemParser.get());
        } while (accept(",") && !isAtEndOrAny(terminators));
        return items;
    }

    boolean isAtClauseEnd() {
        return isAtEndOrAny(CLAUSE_TERMINATORS);
    }

    private boolean isAtEndOrAny(Set<String> words) {
        Token token = peek();
        return token.type() == Token.TokenType.END || (words.contains(token.text()) && token.is(token.text()));
    }

    /** A list in parentheses, which may be empty. */
    <T> List<T> parseParenthesizedList(Supplier<T> itemParser) {
        expect("(");
        List<T> items = isAt(")") ? List.of() : parseList(itemParser);
        expect(")");
        return items;
    }

    /** A list in parentheses, with at least one item. */
    <T> List<T> parseNonEmptyList(Supplier<T> itemParser) {
        expect("(");
        List<T> items = parseList(itemParser);
        expect(")");
        return items;
    }

    /** Runs {@code parser} at the next nesting depth. */
    <T> T parseNested(Supplier<T> parser) {
        int outerDepth = depth;
        incrementDepth();
        T result = parser.get();
        depth = outerDepth;
        return result;
    }

    /**
     * Increments the nesting depth until the enclosing {@link #parseNested} returns, as for each operator of a chain.
     */
    void incrementDepth() {
        if (++depth > MAX_DEPTH) {
            throw peek().span()
                    .createError(
                            SheafException.Code.LIMIT, "the statement nests more than " + MAX_DEPTH + " levels deep");
        }
        StackGuard.checkDepth(depth);
    }
}
