package dev.sheaf.sql.parser;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.Script;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.ast.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Parses a script of statements. */
public final class Parser {
    private static final List<String> UNSUPPORTED_STATEMENTS = List.of("install", "load", "savepoint");

    /** The first words of the statements that {@link CatalogParser} may accept. */
    private static final Set<String> CATALOG_KEYWORDS =
            Set.of("attach", "detach", "use", "show", "begin", "start", "commit", "end", "rollback", "abort");

    private final TokenStream tokens;
    private final QueryParser queryParser;

    private Parser(String script) {
        tokens = new TokenStream(script);
        queryParser = new QueryParser(tokens);
    }

    public static void checkParameterCount(int expectedCount, int actualCount) {
        if (expectedCount != actualCount) {
            throw SheafException.semantic(
                    "the statement has " + expectedCount + " parameters, and " + actualCount + " values were given");
        }
    }

    public static Script parse(String script) {
        Parser parser = new Parser(script);
        List<Script.ParsedStatement> statements = new ArrayList<>();
        while (parser.tokens.peek().type() != Token.TokenType.END) {
            if (!parser.tokens.accept(";")) {
                int startPosition = parser.tokens.getPosition();
                SourceSpan start = parser.tokens.peek().span();
                statements.add(new Script.ParsedStatement(
                        parser.parseStatement(),
                        parser.tokens.getSpanFrom(start).getText(),
                        parser.tokens.computeFingerprint(startPosition)));
                if (!parser.tokens.isAt(";") && parser.tokens.peek().type() != Token.TokenType.END) {
                    throw parser.tokens.createUnexpectedTokenError("the end of the statement");
                }
            }
        }
        return new Script(statements, parser.tokens.getParameterCount());
    }

    /** Parses the arguments of ATTACH statements, separated by semicolons and without the keyword. */
    public static List<Statement.Attach> parseAttachments(String text) {
        Parser parser = new Parser(text);
        List<Statement.Attach> attachments = new ArrayList<>();
        while (parser.tokens.peek().type() != Token.TokenType.END) {
            attachments.add(new CatalogParser(parser.tokens, parser.queryParser).parseAttach());
            if (parser.tokens.peek().type() != Token.TokenType.END) {
                parser.tokens.expect(";");
            }
        }
        return attachments;
    }

    private Statement parseStatement() {
        UNSUPPORTED_STATEMENTS.forEach(tokens::rejectUnsupported);
        if (isAtSecretStatement()) {
            return new Statement.SecretStatement(new SecretParser(tokens).parseCommand());
        }
        if (tokens.accept("explain")) {
            return parseExplain();
        }
        if (CATALOG_KEYWORDS.contains(tokens.peek().text())
                && new CatalogParser(tokens, queryParser).parseStatement() instanceof Statement statement) {
            return statement;
        }
        if (tokens.accept("prepare")) {
            String name = tokens.parseIdentifier();
            if (tokens.isAt("(")) {
                throw tokens.peek().span().createUnsupportedError("a list of parameter types in PREPARE");
            }
            tokens.expect("as");
            return tokens.parsePrepared(name, this::parseQueryOrChange);
        }
        SourceSpan start = tokens.peek().span();
        if (tokens.accept("execute")) {
            return new Statement.Execute(
                    tokens.parseIdentifier(),
                    tokens.isAt("(")
                            ? tokens.parseParenthesizedList(queryParser.getExpressionParser()::parseArgument)
                            : List.of(),
                    tokens.getSpanFrom(start));
        }
        if (tokens.accept("deallocate", "prepare") || tokens.accept("deallocate")) {
            return new Statement.Deallocate(tokens.parseIdentifier());
        }
        if (tokens.accept("call")) {
            return new Statement.SelectStatement(
                    Query.of(Query.QuerySpecification.createSelectStar(queryParser.parseTableReference(), start)));
        }
        if (tokens.isAt("set") || tokens.isAt("pragma") || tokens.isAt("reset")) {
            return parseSetting();
        }
        tokens.rejectUnsupported("analyze");
        return parseQueryOrChange();
    }

    private boolean isAtSecretStatement() {
        int index = tokens.isAt("create", "or", "replace") ? 3 : 1;
        Token modifier = tokens.peek(index);
        index += modifier.is("temp") || modifier.is("temporary") || modifier.is("persistent") ? 1 : 0;
        return (tokens.isAt("create") || tokens.isAt("drop"))
                && tokens.peek(index).is("secret");
    }

    private Statement parseExplain() {
        boolean analyze = tokens.accept("analyze");
        SourceSpan start = tokens.peek().span();
        Statement statement = parseQueryOrChange();
        return switch (statement) {
            case Statement.SelectStatement _,
                    Statement.Copy _,
                    Statement.RowChange _,
                    Statement.CreateTableAs _,
                    Statement.Optimize _ -> new Statement.Explain(statement, analyze);
            default -> throw start.createUnsupportedError("EXPLAIN of a statement that neither reads nor writes rows");
        };
    }

    private Statement parseQueryOrChange() {
        if (tokens.accept("copy")) {
            return new CopyParser(tokens, queryParser, true).parseStatement();
        }
        return switch (tokens.peek().type() == Token.TokenType.WORD ? findLeadingKeyword() : "") {
            case "insert", "update", "delete", "truncate", "merge" ->
                new DmlParser(tokens, queryParser).parseStatement();
            case "create", "drop" -> new DdlParser(tokens, queryParser).parseStatement();
            case "alter" -> new AlterParser(tokens, queryParser).parseStatement();
            case "optimize", "vacuum", "checkpoint", "restore", "refresh" ->
                new MaintenanceParser(tokens, queryParser).parseStatement();
            default -> {
                Query query = queryParser.parseQuery();
                yield query.body() instanceof Query.QuerySpecification select
                                && select.from() instanceof Query.Description description
                                && query.ctes().isEmpty()
                                && query.order().isEmpty()
                                && query.limit() == null
                                && query.offset() == null
                        ? new Statement.Describe(description.query())
                        : new Statement.SelectStatement(query);
            }
        };
    }

    /** The statement's first word or, after a WITH clause, the word of a row change. */
    private String findLeadingKeyword() {
        if (!tokens.isAt("with")) {
            return tokens.peek().text();
        }
        for (int lookahead = 1, depth = 0; tokens.peek(lookahead).type() != Token.TokenType.END; lookahead++) {
            Token token = tokens.peek(lookahead);
            if (depth == 0 && tokens.peek(lookahead - 1).is(")") && !token.is(",") && !token.is("as")) {
                return token.is("insert") || token.is("update") || token.is("delete") || token.is("merge")
                        ? token.text()
                        : "with";
            }
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        }
        return "with";
    }

    private Statement parseSetting() {
        boolean reset = tokens.next().is("reset");
        SourceSpan start = tokens.peek().span();
        boolean isPragma = tokens.peek(-1).is("pragma");
        if (isPragma && !tokens.peek(1).is("=")) {
            throw start.createUnsupportedError("PRAGMA " + start.getText());
        }
        if (!isPragma && tokens.accept("variable")) {
            String variable = tokens.parseLabel();
            if (!reset && !tokens.accept("to")) {
                tokens.expect("=");
            }
            return new Statement.SetVariable(
                    variable, reset ? null : queryParser.getExpressionParser().parseExpression());
        }
        boolean isTimeZone = tokens.accept("time", "zone");
        String name = isTimeZone ? "timezone" : tokens.parseIdentifier().toLowerCase(Locale.ROOT);
        if (!reset && !isTimeZone && !tokens.accept("to")) {
            tokens.expect("=");
        }
        return new Statement.Setting(name, reset ? null : parseSettingValues(), tokens.getSpanFrom(start));
    }

    private List<String> parseSettingValues() {
        if (!tokens.accept("[")) {
            return List.of((tokens.accept("-") ? "-" : "") + tokens.next().text());
        }
        List<String> items = tokens.isAt("]") ? List.of() : tokens.parseList(tokens::parseLabel);
        tokens.expect("]");
        return items;
    }
}
