package dev.sheaf.sql.parser;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.ast.Statement;
import dev.sheaf.sql.ast.SyntaxTrees;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Parses a COPY statement, starting after the COPY keyword.
 *
 * @param allowsExpressions whether the value of an option may be an {@link Expression}
 */
record CopyParser(TokenStream tokens, QueryParser queryParser, boolean allowsExpressions) {
    /** A parser for {@link #parseOption}, where no binder evaluates the values. */
    CopyParser(TokenStream tokens, QueryParser queryParser) {
        this(tokens, queryParser, false);
    }

    Statement parseStatement() {
        SourceSpan start = tokens.peek().span();
        if (tokens.accept("(")) {
            Query query = queryParser.parseQuery();
            tokens.expect(")", "to");
            return parseCopyTo(query);
        }
        Query.TableName table =
                tokens.peek(1).is(".") ? queryParser.parseTableName() : new Query.TableName(tokens.parseLabel(), start);
        List<String> columns = queryParser.parseColumnNames();
        if (tokens.accept("from")) {
            return new Statement.Insert(table, columns, false, parseCopySource());
        }
        tokens.expect("to");
        List<Query.SelectItem> items = columns.stream()
                .map(name -> new Query.SelectItem(new Expression.Name(null, name, start), null))
                .toList();
        return parseCopyTo(Query.of(
                items.isEmpty()
                        ? Query.QuerySpecification.createSelectStar(table, start)
                        : Query.QuerySpecification.of(items, table, null, List.of())));
    }

    private Statement parseCopyTo(Query query) {
        SourceSpan start = tokens.peek().span();
        Expression path = parsePath("stdout");
        List<Query.OrderItem> order = new ArrayList<>();
        Map<String, Object> options = parseOptions(order);
        Query sorted = order.isEmpty()
                ? query
                : new Query(
                        List.of(),
                        Query.QuerySpecification.createSelectStar(new Query.DerivedTable(query), start),
                        order,
                        null,
                        null);
        return new Statement.Copy(sorted, path, options, tokens.getSpanFrom(start));
    }

    /** Parses the path and options of COPY FROM into a query that reads the file. */
    private Query parseCopySource() {
        SourceSpan start = tokens.peek().span();
        Expression path = parsePath("stdin");
        List<Query.OrderItem> order = new ArrayList<>();
        Map<String, Object> options = parseOptions(order);
        SourceSpan span = tokens.getSpanFrom(start);
        if (!order.isEmpty()) {
            throw span.createError("ORDER_BY is an option of COPY TO, not of COPY FROM");
        }
        return Query.of(Query.QuerySpecification.createSelectStar(new Query.CopySource(path, options, span), span));
    }

    /** A string, a parameter, an expression in parentheses, or the keyword {@code streamName}. */
    private Expression parsePath(String streamName) {
        Token token = tokens.peek();
        if (tokens.isAt("?") || tokens.isAt("$")) {
            return tokens.parseParameter();
        }
        if (tokens.accept("(")) {
            Expression path = queryParser.getExpressionParser().parseExpression();
            tokens.expect(")");
            return path;
        }
        boolean isQuoted = token.type() == Token.TokenType.STRING || token.type() == Token.TokenType.QUOTED;
        if (!isQuoted && !tokens.isAt(streamName)) {
            throw tokens.createUnexpectedTokenError("a path in single quotes");
        }
        tokens.next();
        String path = isQuoted ? token.text() : "/dev/" + streamName;
        return new Expression.LiteralExpression(
                new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(path)), token.span());
    }

    /**
     * Options in parentheses, or in PostgreSQL's older form without them, such as {@code CSV HEADER DELIMITER ';'}.
     *
     * @param order receives the keys of ORDER_BY
     */
    private Map<String, Object> parseOptions(List<Query.OrderItem> order) {
        Map<String, Object> options = new LinkedHashMap<>();
        tokens.accept("with");
        if (tokens.isAt("(")) {
            tokens.parseParenthesizedList(() -> {
                if (!tokens.accept("order_by") && !tokens.accept("order", "by")) {
                    return parseOption(options);
                }
                order.addAll(
                        tokens.isAt("(")
                                ? tokens.parseNonEmptyList(queryParser::parseOrderItem)
                                : List.of(queryParser.parseOrderItem()));
                return "order_by";
            });
            return options;
        }
        while (true) {
            if (tokens.isAt("partition", "by") || tokens.isAt("partitioned", "by") || tokens.isAt("order", "by")) {
                throw tokens.peek()
                        .span()
                        .createUnsupportedError(tokens.peek().text().toUpperCase(Locale.ROOT)
                                + " BY outside the parentheses of COPY's options");
            } else if (tokens.accept("csv")) {
                options.put("format", "csv");
            } else if (tokens.accept("header")) {
                options.put("header", "true");
            } else if (Stream.of("delimiter", "null", "quote", "escape", "encoding")
                    .anyMatch(tokens::isAt)) {
                String name = tokens.next().text();
                tokens.accept("as");
                options.put(name, parseScalar());
            } else {
                return options;
            }
        }
    }

    /** Adds an option, and returns its name. One without a value is true. */
    String parseOption(Map<String, Object> options) {
        SourceSpan start = tokens.peek().span();
        Stream.of("order_by", "partition_path").forEach(tokens::rejectUnsupported);
        tokens.rejectUnsupported("order", "by");
        String name = tokens.accept("partition", "by") || tokens.accept("partitioned", "by")
                ? "partition_by"
                : tokens.parseLabel().toLowerCase(Locale.ROOT);
        tokens.accept("=");
        boolean hasNoValue =
                tokens.isAt(",") || tokens.isAt(")") || tokens.peek().type() == Token.TokenType.END;
        Object value = hasNoValue ? "true" : parseOptionValue();
        if (name.equals("partition_by")
                && value instanceof Expression key
                && !SyntaxTrees.findFreeNames(key).isEmpty()) {
            throw key.span().createUnsupportedError("an expression over columns in PARTITION_BY");
        }
        if (options.put(name, value) != null) {
            throw start.createError("the option " + name + " is specified more than once");
        }
        return name;
    }

    private Object parseOptionValue() {
        if (tokens.accept("*") || tokens.accept("(", "*", ")")) {
            return "*";
        }
        if (tokens.isAt("(")
                && isLabel(tokens.peek(1))
                && (tokens.peek(2).is(",") || tokens.peek(2).is(")"))) {
            return tokens.parseParenthesizedList(tokens::parseLabel);
        }
        if (tokens.accept("[")) {
            List<String> items = tokens.parseList(tokens::parseLabel);
            tokens.expect("]");
            return items;
        }
        if (tokens.accept("{")) {
            Map<String, Object> entries = new LinkedHashMap<>();
            tokens.parseList(() -> {
                String key = tokens.parseLabel();
                tokens.expect(":");
                return entries.merge(
                        key,
                        tokens.isAt("{") ? tokens.parseNested(this::parseOptionValue) : parseScalarOrExpression(),
                        (_, last) -> last);
            });
            tokens.expect("}");
            return entries;
        }
        return parseScalarOrExpression();
    }

    private static boolean isLabel(Token token) {
        return token.type() == Token.TokenType.WORD
                || token.type() == Token.TokenType.QUOTED
                || token.type() == Token.TokenType.STRING;
    }

    private Object parseScalarOrExpression() {
        return allowsExpressions && isAtExpression()
                ? queryParser.getExpressionParser().parseExpression()
                : parseScalar();
    }

    private boolean isAtExpression() {
        return Stream.of("$", "?", "(", "case").anyMatch(tokens::isAt)
                || Stream.of("(", "::", "||", "+", "-", "*", "/").anyMatch(tokens.peek(1)::is);
    }

    private String parseScalar() {
        String sign = tokens.accept("-") ? "-" : "";
        if (isAtExpression()) {
            throw tokens.peek().span().createUnsupportedError("an expression or parameter as the value of an option");
        }
        return sign
                + (tokens.peek().type() == Token.TokenType.NUMBER
                        ? tokens.next().text()
                        : tokens.parseLabel());
    }
}
