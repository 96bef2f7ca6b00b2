package dev.sheaf.sql.parser;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.ast.TypeReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A Pratt (operator precedence) parser for expressions. Special syntax is desugared to function calls. */
final class ExpressionParser {
    private static final int OR = 1;
    private static final int AND = 2;
    private static final int NOT = 3;
    private static final int IS = 4;
    private static final int COMPARISON = 5;
    private static final int MEMBERSHIP = 6;
    private static final int OTHER_OPERATOR = 7;
    private static final int BITWISE = 8;
    private static final int ADDITIVE = 9;
    private static final int MULTIPLICATIVE = 10;
    private static final int EXPONENT = 11;
    private static final int UNARY = 12;
    private static final int CAST = 13;
    private static final int MEMBER_ACCESS = 14;

    private static final Set<String> PARAMETERIZED_TYPES =
            Set.of("decimal", "numeric", "timestamp", "varchar", "struct");

    /** The plural of each interval unit, by its singular and by its plural. */
    static final Map<String, String> INTERVAL_UNITS = createIntervalUnits();

    private final TokenStream tokens;
    private final QueryParser queryParser;
    private final FunctionCallParser callParser;
    private final NestedLiteralParser nestedLiteralParser;
    private final PredicateParser predicateParser;
    private final StarParser starParser;

    ExpressionParser(TokenStream tokens, QueryParser queryParser) {
        this.tokens = tokens;
        this.queryParser = queryParser;
        this.callParser = new FunctionCallParser(tokens, this, queryParser);
        this.nestedLiteralParser = new NestedLiteralParser(tokens, this);
        this.predicateParser = new PredicateParser(tokens, this, queryParser);
        this.starParser = new StarParser(tokens, this, queryParser);
    }

    private static Map<String, String> createIntervalUnits() {
        Map<String, String> units = new HashMap<>(Map.of("millennium", "millennia", "century", "centuries"));
        for (String unit : List.of(
                "decade",
                "year",
                "quarter",
                "month",
                "week",
                "day",
                "hour",
                "minute",
                "second",
                "millisecond",
                "microsecond")) {
            units.put(unit, unit + "s");
        }
        for (String plural : List.copyOf(units.values())) {
            units.put(plural, plural);
        }
        return Map.copyOf(units);
    }

    Expression parseExpression() {
        return parseExpression(0);
    }

    /** Parses an expression that COLUMNS may expand to several. */
    Expression parseExpandable() {
        return starParser.parseExpandable();
    }

    /** An expression that stops before IN, BETWEEN and LIKE. */
    Expression parseOperand() {
        return parseExpression(MEMBERSHIP);
    }

    Expression.WindowSpecification parseWindow() {
        return callParser.parseWindow();
    }

    /** A positional or named argument of a function. */
    Expression parseArgument() {
        SourceSpan start = tokens.peek().span();
        if (tokens.peek(1).is(":=") || tokens.peek(1).is("=>")) {
            String name = tokens.parseIdentifier();
            tokens.next();
            return new Expression.NamedArgument(name, parseExpression(), tokens.getSpanFrom(start));
        }
        return parseExpression();
    }

    private Expression parseExpression(int minPrecedence) {
        return tokens.parseNested(() -> {
            SourceSpan start = tokens.peek().span();
            Expression left = parsePrefix(start);
            for (int precedence = peekPrecedence(); precedence > minPrecedence; precedence = peekPrecedence()) {
                tokens.incrementDepth();
                left = parseInfix(left, precedence, start);
            }
            return left;
        });
    }

    private int peekPrecedence() {
        Token token = tokens.peek();
        return token.type() != Token.TokenType.WORD && token.type() != Token.TokenType.SYMBOL
                ? 0
                : switch (token.text()) {
                    case "or" -> OR;
                    case "and" -> AND;
                    case "is", "isnull", "notnull" -> IS;
                    case "=", "==", "<>", "!=", "<", "<=", ">", ">=" -> COMPARISON;
                    case "not" -> tokens.peek(1).is("null") ? IS : MEMBERSHIP;
                    case "in",
                            "between",
                            "like",
                            "ilike",
                            "similar",
                            "glob",
                            "~",
                            "!~",
                            "~*",
                            "!~*",
                            "~~",
                            "!~~",
                            "~~*",
                            "!~~*",
                            "~~~" -> MEMBERSHIP;
                    case "at" -> tokens.peek(1).is("time") ? EXPONENT : 0;
                    case "||", "->", "->>", "^@", "<->", "<=>", "@>", "<@", "&&", "!" -> OTHER_OPERATOR;
                    case "&", "|", "<<", ">>" -> BITWISE;
                    case "+", "-" -> ADDITIVE;
                    case "*", "/", "//" -> MULTIPLICATIVE;
                    case "%" -> isAtPercentSign() ? 0 : MULTIPLICATIVE;
                    case "^", "**" -> EXPONENT;
                    case "::" -> CAST;
                    case "[", "." -> MEMBER_ACCESS;
                    case "collate" -> UNARY;
                    default -> 0;
                };
    }

    /** Whether the next token, a {@code %}, has no right operand, as in {@code LIMIT 10%}. */
    private boolean isAtPercentSign() {
        Token next = tokens.peek(1);
        return next.type() == Token.TokenType.END || next.is(")") || next.is(";") || next.is("offset");
    }

    Expression createCall(String name, SourceSpan start, Expression... arguments) {
        return new Expression.FunctionCall(name, List.of(arguments), tokens.getSpanFrom(start));
    }

    static Expression negateIf(boolean negated, Expression predicate) {
        return negated ? new Expression.FunctionCall("not", List.of(predicate), predicate.span()) : predicate;
    }

    private Expression parseInfix(Expression left, int precedence, SourceSpan start) {
        if (precedence == MEMBERSHIP) {
            return left instanceof Expression.Star star
                    ? starParser.parseNameFilter(star, name -> predicateParser.parseMembership(name, start))
                    : predicateParser.parseMembership(left, start);
        }
        String operator = tokens.next().text();
        return switch (precedence) {
            case OR, AND -> {
                List<Expression> terms = new ArrayList<>(List.of(left));
                do {
                    terms.add(parseExpression(precedence));
                } while (tokens.accept(operator));
                yield new Expression.FunctionCall(operator, terms, tokens.getSpanFrom(start));
            }
            case IS ->
                operator.equals("is")
                        ? negateIf(tokens.accept("not"), parseIsPredicate(left, start))
                        : negateIf(
                                operator.equals("notnull") || (operator.equals("not") && tokens.accept("null")),
                                createCall("isnull", start, left));
            case COMPARISON -> parseComparison(operator, left, start);
            case CAST -> TypeParser.parseReference(tokens).createCast(left, false, tokens.getSpanFrom(start));
            case UNARY -> predicateParser.parseCollation(left, start);
            case MEMBER_ACCESS ->
                operator.equals("[")
                        ? nestedLiteralParser.parseSubscript(left, start)
                        : tokens.peek(1).is("(")
                                ? parseMethodCall(left)
                                : createCall(
                                        "struct_extract", start, left, createStringLiteral(tokens.parseLabel(), start));
            case EXPONENT -> {
                if (operator.equals("at")) {
                    tokens.expect("time", "zone");
                    yield createCall("timezone", start, parseExpression(precedence), left);
                }
                yield createCall("pow", start, left, parseExpression(precedence));
            }
            default ->
                switch (operator) {
                    case "!" -> createCall("factorial", start, left);
                    case "@>" -> createCall("list_has_all", start, left, parseExpression(precedence));
                    case "<@" -> createCall("list_has_all", start, parseExpression(precedence), left);
                    case "&&" -> createCall("&&", start, left, parseExpression(precedence));
                    default -> createCall(operator, start, left, parseExpression(precedence));
                };
        };
    }

    private Expression parseMethodCall(Expression receiver) {
        Expression call = callParser.parseCall(receiver);
        return receiver instanceof Expression.Name qualifier
                ? new Expression.QualifiedCall(qualifier, call, call.span())
                : call;
    }

    private Expression parseIsPredicate(Expression left, SourceSpan start) {
        if (tokens.accept("null") || tokens.accept("unknown")) {
            return createCall("isnull", start, left);
        }
        if (tokens.isAt("true") || tokens.isAt("false")) {
            Expression booleanValue = new Expression.CastExpression(left, Type.Primitive.BOOLEAN, false, left.span());
            return new Expression.ComparisonExpression(
                    Comparison.NOT_DISTINCT,
                    booleanValue,
                    parsePrefix(tokens.peek().span()),
                    tokens.getSpanFrom(start));
        }
        tokens.expect("distinct", "from");
        Expression right = parseExpression(IS);
        if (tokens.isAt("is", "distinct") || tokens.isAt("is", "not", "distinct")) {
            throw createChainedComparisonError();
        }
        return predicateParser.createComparison(Comparison.DISTINCT, left, right, start);
    }

    private Expression parseComparison(String operator, Expression left, SourceSpan start) {
        String canonicalOperator = operator.equals("==") ? "=" : operator.replace("!=", "<>");
        Comparison comparison = Arrays.stream(Comparison.values())
                .filter(candidate -> candidate.toString().equals(canonicalOperator))
                .findFirst()
                .orElseThrow();
        boolean all = tokens.accept("all");
        if (all || tokens.accept("any") || tokens.accept("some")) {
            Query query = parseQuantifiedOperand();
            return negateIf(all, predicateParser.createAny(all ? comparison.negate() : comparison, left, query, start));
        }
        Expression right = parseExpression(COMPARISON);
        if (peekPrecedence() == COMPARISON && Stream.of("any", "some", "all").noneMatch(tokens.peek(1)::is)) {
            throw createChainedComparisonError();
        }
        return predicateParser.createComparison(comparison, left, right, start);
    }

    private SheafException createChainedComparisonError() {
        return tokens.peek()
                .span()
                .createSyntaxError("comparisons cannot be chained. Combine them with AND, or add parentheses");
    }

    /** Parses the subquery or list after ANY or ALL, as a query. */
    Query parseQuantifiedOperand() {
        if (queryParser.isAtParenthesizedQuery()) {
            return queryParser.parseParenthesizedQuery();
        }
        Expression list = parsePrefix(tokens.peek().span());
        return Query.of(Query.QuerySpecification.createSelectStar(
                new Query.TableFunctionCall("unnest", List.of(list), false, list.span()), list.span()));
    }

    Expression createConstant(Expr.Literal value, SourceSpan start) {
        return new Expression.LiteralExpression(value, tokens.getSpanFrom(start));
    }

    Expression createStringLiteral(String value, SourceSpan start) {
        return createConstant(new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(value)), start);
    }

    private Expression parsePrefix(SourceSpan start) {
        Token token = tokens.peek();
        if (token.type() == Token.TokenType.NUMBER
                || (token.is("-")
                        && tokens.peek(1).type() == Token.TokenType.NUMBER
                        && !tokens.peek(2).is("::"))) {
            String digits = (tokens.accept("-") ? "-" : "") + tokens.next().text();
            return LiteralParser.parseNumber(digits, tokens.getSpanFrom(start));
        }
        if (token.type() == Token.TokenType.STRING) {
            return createStringLiteral(tokens.next().text(), start);
        }
        if (tokens.accept("null") || tokens.accept("true") || tokens.accept("false")) {
            return createConstant(
                    token.is("null")
                            ? new Expr.Literal(Type.Primitive.NULL, null)
                            : token.is("true") ? Expr.TRUE : Expr.FALSE,
                    start);
        }
        if (tokens.accept("not") || tokens.accept("-") || tokens.accept("+") || tokens.accept("~")) {
            return createCall(
                    token.text(), start, parseExpression(token.is("not") ? NOT : token.is("~") ? BITWISE : UNARY));
        }
        if (tokens.accept("@")) {
            return createCall("abs", start, parseExpression(OTHER_OPERATOR));
        }
        if (tokens.accept("[") || tokens.accept("array", "[")) {
            return nestedLiteralParser.parseList(start);
        }
        if (tokens.accept("{") || tokens.accept("map", "{")) {
            return token.is("map") ? nestedLiteralParser.parseMap(start) : nestedLiteralParser.parseStruct(start);
        }
        if (token.is("?") || token.is("$")) {
            return tokens.parseParameter();
        }
        if (token.is("*") || token.is("#") || tokens.isAt("columns", "(") || tokens.isAt("unpack", "(")) {
            return starParser.parseColumnSelector(start);
        }
        return token.is("(") ? parseParenthesized(start) : parseKeywordOrIdentifier(token, start);
    }

    private Expression parseParenthesized(SourceSpan start) {
        if (queryParser.isAtParenthesizedQuery()) {
            return new Expression.Subquery(queryParser.parseParenthesizedQuery(), tokens.getSpanFrom(start));
        }
        List<Expression> items = tokens.parseParenthesizedList(this::parseExpression);
        // A trailing comma makes a row of one field.
        return items.size() == 1 && !tokens.peek(-2).is(",")
                ? items.getFirst()
                : new Expression.FunctionCall("row", items, tokens.getSpanFrom(start));
    }

    private Expression parseKeywordOrIdentifier(Token token, SourceSpan start) {
        if (tokens.accept("case")) {
            return parseCase(start);
        }
        if (tokens.isAt("exists", "(") && tokens.accept("exists")) {
            return new Expression.Exists(queryParser.parseParenthesizedQuery(), tokens.getSpanFrom(start));
        }
        if (tokens.isAt("array", "(") && tokens.accept("array")) {
            return new Expression.ArraySubquery(queryParser.parseParenthesizedQuery(), tokens.getSpanFrom(start));
        }

        if (token.is("interval")
                && (tokens.peek(1).is("(")
                        || tokens.peek(1).type() == Token.TokenType.STRING
                        || tokens.peek(1).type() == Token.TokenType.NUMBER)) {
            return parseInterval(tokens.next().span());
        }
        if (isAtTypedLiteral(token)) {
            TypeReference type = TypeParser.parseReference(tokens);
            return type.createCast(createStringLiteral(tokens.parseLabel(), start), false, tokens.getSpanFrom(start));
        }
        if (tokens.peek(1).is("(")
                && (tokens.isAtIdentifier()
                        || Stream.of("left", "right", "cast").anyMatch(token::is))) {
            return callParser.parseCall(null);
        }
        if (!tokens.isAtIdentifier()) {
            throw tokens.createUnexpectedTokenError("an expression");
        }
        String name = tokens.parseIdentifier();
        if (tokens.accept(".", "*")) {
            return starParser.parseStar(name, start);
        }
        return !tokens.peek(2).is("(") && tokens.accept(".")
                ? new Expression.Name(name, tokens.parseLabel(), tokens.getSpanFrom(start))
                : new Expression.Name(null, name, start);
    }

    /** Whether a type and a string come next, as in {@code DATE '2026-01-01'}. */
    private boolean isAtTypedLiteral(Token token) {
        if (token.type() != Token.TokenType.WORD || !tokens.isAtIdentifier()) {
            return false;
        }
        int typeLength = tokens.isAt("national", "character") || tokens.isAt("national", "char") ? 2 : 1;
        if (tokens.peek(typeLength).is("varying") || tokens.isAt("double", "precision")) {
            typeLength++;
        }
        if (tokens.peek(1).is("(") && PARAMETERIZED_TYPES.contains(token.text())) {
            int depth = 0;
            do {
                Token next = tokens.peek(typeLength++);
                depth = next.type() == Token.TokenType.END ? 0 : depth + (next.is("(") ? 1 : next.is(")") ? -1 : 0);
            } while (depth > 0);
        }
        while (tokens.peek(typeLength).is("[") && tokens.peek(typeLength + 1).is("]")) {
            typeLength += 2;
        }
        boolean hasZone =
                (tokens.peek(typeLength).is("with") || tokens.peek(typeLength).is("without"))
                        && tokens.peek(typeLength + 1).is("time");
        return tokens.peek(hasZone ? typeLength + 3 : typeLength).type() == Token.TokenType.STRING;
    }

    private Expression parseCase(SourceSpan start) {
        Expression operand = tokens.isAt("when") ? null : parseExpression();
        List<Expression> conditions = new ArrayList<>();
        List<Expression> results = new ArrayList<>();
        do {
            tokens.expect("when");
            conditions.add(parseExpression());
            tokens.expect("then");
            results.add(parseExpression());
        } while (tokens.isAt("when"));
        Expression elseResult = tokens.accept("else") ? parseExpression() : null;
        tokens.expect("end");
        return new Expression.CaseExpression(operand, conditions, results, elseResult, tokens.getSpanFrom(start));
    }

    private Expression parseInterval(SourceSpan start) {
        Expression count = parsePrefix(tokens.peek().span());
        String unit = tokens.peek().type() == Token.TokenType.WORD
                ? INTERVAL_UNITS.get(tokens.peek().text())
                : null;
        if (unit == null) {
            return new Expression.CastExpression(count, Type.Primitive.INTERVAL, false, tokens.getSpanFrom(start));
        }
        tokens.next();
        if (tokens.isAt("to")) {
            throw tokens.peek().span().createUnsupportedError("an interval with a range of units");
        }
        Expression doubleCount = new Expression.CastExpression(count, Type.Primitive.DOUBLE, false, count.span());
        boolean fractional = unit.equals("seconds") || unit.equals("milliseconds");
        return createCall(
                "to_" + unit,
                start,
                fractional
                        ? doubleCount
                        : new Expression.CastExpression(
                                createCall("trunc", start, doubleCount), Type.Primitive.BIGINT, false, count.span()));
    }
}
