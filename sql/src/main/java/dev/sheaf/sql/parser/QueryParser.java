package dev.sheaf.sql.parser;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.ast.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses queries by recursive descent. */
final class QueryParser {
    private static final int MAX_GROUPING_SET_COUNT = 4096;

    /** Keywords that can continue an expression or a type. As with interval units, an alias with such a name requires AS. */
    private static final Set<String> EXPRESSION_SUFFIXES = Set.of(
            "array",
            "escape",
            "exclude",
            "export_state",
            "false",
            "filter",
            "ignore",
            "over",
            "overlaps",
            "precision",
            "rename",
            "replace",
            "respect",
            "to",
            "true",
            "varying",
            "within",
            "without");

    private final TokenStream tokens;
    private final ExpressionParser expressionParser;
    private final PivotParser pivotParser;
    private final FromParser fromParser;

    QueryParser(TokenStream tokens) {
        this.tokens = tokens;
        this.expressionParser = new ExpressionParser(tokens, this);
        this.pivotParser = new PivotParser(tokens, this, expressionParser);
        this.fromParser = new FromParser(tokens, this, expressionParser, pivotParser);
    }

    ExpressionParser getExpressionParser() {
        return expressionParser;
    }

    /** Whether the next token is a parenthesis that encloses a query, and not a join or an expression. */
    boolean isAtParenthesizedQuery() {
        int first = 1;
        while (tokens.peek(first).is("(")) {
            first++;
        }
        boolean isQuery = tokens.isAt("(") && startsQuery(tokens.peek(first)) && !isColumnName(first);
        // Each inner closing parenthesis must be followed by a set operator, ORDER BY, LIMIT or another closing
        // parenthesis.
        for (int lookahead = first, depth = first, minDepth = depth; isQuery && minDepth > 1; lookahead++) {
            depth += tokens.peek(lookahead).is("(") ? 1 : tokens.peek(lookahead).is(")") ? -1 : 0;
            isQuery = tokens.peek(lookahead).type() != Token.TokenType.END;
            if (depth < minDepth) {
                minDepth = depth;
                isQuery = Stream.of(")", "union", "intersect", "except", "order", "limit")
                        .anyMatch(tokens.peek(lookahead + 1)::is);
            }
        }
        return isQuery;
    }

    /** Whether the word at {@code lookahead}, which could start a query, is followed by an operator or punctuation instead. */
    private boolean isColumnName(int lookahead) {
        Token next = tokens.peek(lookahead + 1);
        return !TokenStream.RESERVED_KEYWORDS.contains(tokens.peek(lookahead).text())
                && next.type() == Token.TokenType.SYMBOL
                && !next.is("(");
    }

    static boolean startsQuery(Token token) {
        return token.is("select")
                || token.is("with")
                || token.is("from")
                || token.is("values")
                || token.is("pivot")
                || token.is("unpivot")
                || token.is("summarize")
                || token.is("table")
                || token.is("describe")
                || token.is("show");
    }

    Query parseQuery() {
        return tokens.parseNested(() -> {
            List<Query.Cte> with = parseWith();
            Query.QueryBody body = parseSetOperations(false);
            List<Query.OrderItem> order = parseQueryOrderBy();
            Expression offset = parseOffset();
            Expression limit =
                    tokens.accept("limit") && !tokens.accept("all") ? expressionParser.parseExpression() : null;
            if (limit != null && (tokens.accept("%") || tokens.accept("percent"))) {
                limit = expressionParser.createCall("%", limit.span(), limit);
            }
            offset = offset != null ? offset : parseOffset();
            if (limit == null && (tokens.accept("fetch", "first") || tokens.accept("fetch", "next"))) {
                limit = tokens.peek(1).is("only")
                        ? expressionParser.createConstant(
                                new Expr.Literal(Type.Primitive.INTEGER, 1L),
                                tokens.peek().span())
                        : expressionParser.parseExpression();
                tokens.expect(tokens.isAt("row") ? "row" : "rows", "only");
            }
            return new Query(with, body, order, limit, offset);
        });
    }

    /** Parses an optional WITH clause. */
    List<Query.Cte> parseWith() {
        SourceSpan start = tokens.peek().span();
        boolean recursive = tokens.accept("with", "recursive");
        List<Query.Cte> with =
                recursive || tokens.accept("with") ? tokens.parseList(() -> parseCte(recursive)) : List.of();
        if (with.size() > 1) {
            TokenStream.requireDistinctNames(with.stream().map(Query.Cte::name).toList(), "WITH", start);
        }
        return with;
    }

    private @Nullable Expression parseOffset() {
        Expression offset = tokens.accept("offset") ? expressionParser.parseExpression() : null;
        boolean _ = offset != null && (tokens.accept("rows") || tokens.accept("row"));
        return offset;
    }

    Query parseParenthesizedQuery() {
        tokens.expect("(");
        Query query = parseQuery();
        tokens.expect(")");
        return query;
    }

    List<String> parseColumnNames() {
        SourceSpan start = tokens.peek().span();
        List<String> names = tokens.isAt("(") ? tokens.parseParenthesizedList(tokens::parseLabel) : List.of();
        if (names.contains("")) {
            throw tokens.getSpanFrom(start).createSyntaxError("a column name cannot be empty");
        }
        return names;
    }

    private Query.Cte parseCte(boolean recursive) {
        String name = tokens.parseIdentifier();
        List<String> columns = parseColumnNames();
        tokens.rejectUnsupported("using", "key");
        tokens.expect("as");
        boolean _ = tokens.accept("materialized") || tokens.accept("not", "materialized");
        return new Query.Cte(name, columns, parseParenthesizedQuery(), recursive);
    }

    /** Parses the optional ORDER BY of an aggregate or window. */
    List<Query.OrderItem> parseOrderBy() {
        return parseOrderBy(expressionParser::parseExpression);
    }

    /** Parses the optional ORDER BY of a query, whose keys may be aliases, positions or COLUMNS. */
    List<Query.OrderItem> parseQueryOrderBy() {
        return parseOrderBy(expressionParser::parseExpandable);
    }

    private List<Query.OrderItem> parseOrderBy(Supplier<Expression> keyParser) {
        return !tokens.accept("order", "by") ? List.of() : tokens.parseClauseList(() -> parseOrderItem(keyParser));
    }

    /** Parses one key of a query's ORDER BY. */
    Query.OrderItem parseOrderItem() {
        return parseOrderItem(expressionParser::parseExpandable);
    }

    private Query.OrderItem parseOrderItem(Supplier<Expression> keyParser) {
        Expression key = tokens.isAt("all")
                ? Expression.Star.createUnqualified(tokens.next().span())
                : keyParser.get();
        boolean descending = !tokens.accept("asc") && tokens.accept("desc");
        return new Query.OrderItem(key, descending, !tokens.accept("nulls", "last") && tokens.accept("nulls", "first"));
    }

    /**
     * INTERSECT has higher precedence than UNION and EXCEPT. Consecutive unions with equal modifiers are flattened into
     * one node.
     */
    private Query.QueryBody parseSetOperations(boolean isIntersectLevel) {
        Query.QueryBody left = isIntersectLevel ? parseQueryPrimary() : parseSetOperations(true);
        List<Query> operands = null;
        while (isIntersectLevel ? tokens.isAt("intersect") : tokens.isAt("union") || tokens.isAt("except")) {
            Token operator = tokens.next();
            boolean all = !tokens.accept("distinct") && tokens.accept("all");
            boolean byName = operator.is("union") && tokens.accept("by", "name");
            Query right = Query.of(isIntersectLevel ? parseQueryPrimary() : parseSetOperations(true));
            if (operands != null
                    && operator.is("union")
                    && left instanceof Query.SetOperation previous
                    && previous.operator().equals("union")
                    && previous.all() == all
                    && previous.byName() == byName) {
                operands.add(right);
            } else {
                tokens.incrementDepth();
                operands = new ArrayList<>(List.of(Query.of(left), right));
                left = new Query.SetOperation(operator.text(), all, byName, operands, operator.span());
            }
        }
        return left;
    }

    Query.QueryBody parseQueryPrimary() {
        SourceSpan start = tokens.peek().span();
        if (tokens.isAt("(")) {
            Query inner = parseParenthesizedQuery();
            // A parenthesized SELECT without modifiers is unwrapped, so that a following ORDER BY binds to it.
            return inner.body() instanceof Query.QuerySpecification
                            && inner.ctes().isEmpty()
                            && inner.order().isEmpty()
                            && inner.limit() == null
                            && inner.offset() == null
                    ? inner.body()
                    : new Query.ParenthesizedQuery(inner);
        }
        if (tokens.accept("values")) {
            return new Query.ValuesClause(
                    tokens.parseList(() -> tokens.parseParenthesizedList(expressionParser::parseExpression)), start);
        }
        if (tokens.accept("pivot") || tokens.accept("unpivot") || tokens.accept("summarize")) {
            return Query.QuerySpecification.createSelectStar(
                    switch (tokens.peek(-1).text()) {
                        case "pivot" -> pivotParser.parsePivotStatement(start);
                        case "unpivot" -> pivotParser.parseUnpivotStatement(start);
                        default -> new Query.Summary(parseQueryOrTable(), start);
                    },
                    start);
        }
        if (tokens.accept("table")) {
            return Query.QuerySpecification.createSelectStar(fromParser.parseTablePrimary(), start);
        }
        if (tokens.isAt("describe") || tokens.isAt("desc") || tokens.isAt("show")) {
            return Query.QuerySpecification.createSelectStar(tokens.parseNested(this::parseDescription), start);
        }
        if (!tokens.isAt("select") && !tokens.isAt("from")) {
            throw tokens.createUnexpectedTokenError("a query");
        }
        return parseSelect(tokens.accept("from") ? parseFrom() : null, start);
    }

    private Query.From parseDescription() {
        if (tokens.isAt("show") && new CatalogParser(tokens, this).parseStatement() instanceof Statement.Show show) {
            return new Query.CatalogListing(show);
        }
        tokens.next();
        boolean isHistory = tokens.isAt("history")
                && (tokens.peek(1).type() == Token.TokenType.WORD
                        || tokens.peek(1).type() == Token.TokenType.QUOTED);
        return isHistory && tokens.accept("history")
                ? new Query.TableHistory(parseTableName())
                : new Query.Description(parseQueryOrTable());
    }

    /** A query, or {@code SELECT *} of a table. */
    Query parseQueryOrTable() {
        SourceSpan start = tokens.peek().span();
        return startsQuery(tokens.peek()) || tokens.isAt("(")
                ? parseQuery()
                : Query.of(Query.QuerySpecification.createSelectStar(parseTableReference(), start));
    }

    private Query.QuerySpecification parseSelect(Query.@Nullable From leadingFrom, SourceSpan start) {
        boolean hasSelectList = tokens.accept("select");
        boolean distinct = hasSelectList && !tokens.accept("all") && tokens.accept("distinct");
        List<Expression> distinctOn = distinct && tokens.accept("on")
                ? tokens.parseNonEmptyList(expressionParser::parseExpandable)
                : List.of();
        List<Query.SelectItem> items = hasSelectList
                ? tokens.parseClauseList(this::parseSelectItem)
                : List.of(new Query.SelectItem(Expression.Star.createUnqualified(start), null));
        Query.From from = leadingFrom == null && tokens.accept("from") ? parseFrom() : leadingFrom;
        Expression where = parseOptionalClause("where");
        boolean groupByAll = tokens.accept("group", "by", "all") || tokens.accept("group", "by", "*");
        List<List<Expression>> sets = !groupByAll && tokens.accept("group", "by") ? parseGroupBy() : List.of();
        Expression having = parseOptionalClause("having");
        Map<String, Expression.WindowSpecification> windows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (boolean hasNext = tokens.accept("window"); hasNext; hasNext = tokens.accept(",")) {
            SourceSpan span = tokens.peek().span();
            String name = tokens.parseIdentifier();
            tokens.expect("as");
            if (windows.put(name, expressionParser.parseWindow()) != null) {
                throw span.createSyntaxError("duplicate name \"" + name + "\" in WINDOW");
            }
        }
        Expression qualify = parseOptionalClause("qualify");
        from = from != null && tokens.accept("using", "sample") ? pivotParser.parseSample(from) : from;
        return new Query.QuerySpecification(
                distinct, distinctOn, items, from, where, groupByAll, sets, having, windows, qualify);
    }

    @Nullable
    Expression parseOptionalClause(String keyword) {
        return tokens.accept(keyword) ? expressionParser.parseExpandable() : null;
    }

    Query.SelectItem parseSelectItem() {
        if (tokens.peek(1).is(":") && (tokens.isAtIdentifier() || tokens.peek().type() == Token.TokenType.STRING)) {
            String alias = tokens.parseLabel();
            tokens.next();
            return new Query.SelectItem(expressionParser.parseExpandable(), alias);
        }
        Expression value = expressionParser.parseExpandable();
        Token next = tokens.peek();
        if (next.type() == Token.TokenType.WORD
                && (EXPRESSION_SUFFIXES.contains(next.text())
                        || ExpressionParser.INTERVAL_UNITS.containsKey(next.text()))) {
            throw next.span()
                    .createSyntaxError("unexpected keyword \"" + next.span().getText()
                            + "\". To use it as an alias, write AS before it");
        }
        return new Query.SelectItem(value, tokens.accept("as") || tokens.isAtIdentifier() ? tokens.parseLabel() : null);
    }

    private List<List<Expression>> parseGroupBy() {
        List<List<Expression>> sets = List.of(List.of());
        for (List<List<Expression>> element : tokens.parseClauseList(this::parseGroupingElement)) {
            sets = computeCrossProduct(sets, element);
        }
        return sets;
    }

    private List<List<Expression>> computeCrossProduct(List<List<Expression>> left, List<List<Expression>> right) {
        if ((long) left.size() * right.size() > MAX_GROUPING_SET_COUNT) {
            throw tokens.peek(-1)
                    .span()
                    .createError(
                            SheafException.Code.LIMIT,
                            "there are more than " + MAX_GROUPING_SET_COUNT + " grouping sets");
        }
        return left.stream()
                .flatMap(a -> right.stream()
                        .map(b -> Stream.concat(a.stream(), b.stream()).toList()))
                .toList();
    }

    private List<List<Expression>> parseGroupingElement() {
        if (tokens.accept("grouping", "sets")) {
            return tokens.parseNested(() -> tokens.parseNonEmptyList(this::parseGroupingElement)).stream()
                    .flatMap(List::stream)
                    .toList();
        }
        if (!tokens.isAt("rollup", "(") && !tokens.isAt("cube", "(")) {
            return List.of(parseGroupingKeys());
        }
        boolean cube = tokens.next().is("cube");
        List<List<Expression>> sets = List.of(List.of());
        for (List<Expression> keys : tokens.parseParenthesizedList(this::parseGroupingKeys)) {
            sets = Stream.concat(
                            sets.stream(),
                            computeCrossProduct(cube ? sets : List.of(sets.getLast()), List.of(keys)).stream())
                    .toList();
        }
        return sets;
    }

    private List<Expression> parseGroupingKeys() {
        if (tokens.accept("(", ")")) {
            return List.of();
        }
        Expression key = expressionParser.parseExpression();
        return key instanceof Expression.FunctionCall call && call.name().equals("row")
                ? call.arguments()
                : List.of(key);
    }

    Query.From parseFrom() {
        return fromParser.parseFrom();
    }

    Query.From parseJoins() {
        return fromParser.parseJoins();
    }

    Query.From parseTableReference() {
        return fromParser.parseTableReference();
    }

    /** Parses {@code [[catalog.]schema.]name}. */
    Query.TableName parseTableName() {
        SourceSpan start = tokens.peek().span();
        List<String> qualifiers = List.of();
        String name = tokens.parseIdentifier();
        while (tokens.accept(".")) {
            if (qualifiers.size() == 2) {
                throw tokens.getSpanFrom(start)
                        .createSyntaxError("a name has at most three parts: catalog.schema.table");
            }
            qualifiers = qualifiers.isEmpty() ? List.of(name) : List.of(qualifiers.getFirst(), name);
            name = tokens.parseLabel();
        }
        return new Query.TableName(qualifiers, name, tokens.getSpanFrom(start));
    }

    /** Parses VERSION or TIMESTAMP, an optional {@code =>} or AS OF, and the value. */
    Query.VersionClause parseVersionClause() {
        boolean isTimestamp = tokens.accept("timestamp");
        if (!isTimestamp && !tokens.accept("version")) {
            throw tokens.createUnexpectedTokenError("VERSION or TIMESTAMP");
        }
        boolean _ = tokens.accept("=>") || tokens.accept("as", "of");
        return new Query.VersionClause(isTimestamp, expressionParser.parseExpression());
    }
}
