package dev.sheaf.sql.parser;

import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Parses IN, BETWEEN, pattern matching and COLLATE. */
record PredicateParser(TokenStream tokens, ExpressionParser expressionParser, QueryParser queryParser) {
    private static final String ITEM_NAME = "item\0";

    /** Parses the operator, with any NOT before it, and what follows. */
    Expression parseMembership(Expression left, SourceSpan start) {
        return ExpressionParser.negateIf(tokens.accept("not"), parsePositiveMembership(left, start));
    }

    private Expression parsePositiveMembership(Expression left, SourceSpan start) {
        if (tokens.accept("in")) {
            if (queryParser.isAtParenthesizedQuery()) {
                return createAny(Comparison.EQUAL, left, queryParser.parseParenthesizedQuery(), start);
            }
            if (!tokens.isAt("(")) {
                return expressionParser.createCall("contains", start, expressionParser.parseOperand(), left);
            }
            List<Expression> operands = new ArrayList<>(List.of(left));
            operands.addAll(tokens.parseParenthesizedList(expressionParser::parseExpression));
            return createPredicate("in", operands, start);
        }
        if (tokens.accept("between")) {
            tokens.rejectUnsupported("symmetric");
            Expression low = expressionParser.parseOperand();
            tokens.expect("and");
            return createPredicate("between", List.of(left, low, expressionParser.parseOperand()), start);
        }
        return parsePatternMatch(left, start);
    }

    private Expression parsePatternMatch(Expression left, SourceSpan start) {
        String operator = tokens.peek().text();
        boolean negated = operator.startsWith("!");
        String name = switch (negated ? operator.substring(1) : operator) {
            case "like", "~~" -> "like";
            case "ilike", "~~*" -> "ilike";
            case "glob", "~~~" -> "glob";
            case "similar" -> "regexp_full_match";
            case "~", "~*" -> "regexp_matches";
            default -> throw tokens.createUnexpectedTokenError("IN, BETWEEN or LIKE");
        };
        if (tokens.next().is("similar")) {
            tokens.expect("to");
        }
        boolean all = tokens.accept("all");
        Query patterns = all || tokens.accept("any") || (tokens.isAt("some", "(") && tokens.accept("some"))
                ? expressionParser.parseQuantifiedOperand()
                : null;
        List<Expression> operands = new ArrayList<>(List.of(
                left,
                patterns == null ? expressionParser.parseOperand() : new Expression.Name(null, ITEM_NAME, start)));
        if (name.equals("regexp_matches") && operator.endsWith("*")) {
            operands.add(expressionParser.createStringLiteral("i", start));
        } else if (tokens.accept("escape")) {
            operands.add(expressionParser.parseOperand());
        }
        Expression match = ExpressionParser.negateIf(negated, createPredicate(name, operands, start));
        return patterns == null
                ? match
                : ExpressionParser.negateIf(
                        all,
                        new Expression.Any(
                                Comparison.EQUAL,
                                expressionParser.createConstant(all ? Expr.FALSE : Expr.TRUE, start),
                                mapItems(patterns, match),
                                tokens.getSpanFrom(start)));
    }

    /** The query for {@code value}, in which {@link #ITEM_NAME} is the column of {@code items}. */
    private static Query mapItems(Query items, Expression value) {
        return Query.of(Query.QuerySpecification.of(
                List.of(new Query.SelectItem(value, null)),
                new Query.AliasedRelation(new Query.DerivedTable(items), "", List.of(ITEM_NAME)),
                null,
                List.of()));
    }

    /** Parses the dot-separated names after COLLATE. */
    Expression parseCollation(Expression value, SourceSpan start) {
        Set<String> names = new HashSet<>();
        do {
            SourceSpan span = tokens.peek().span();
            for (String name : tokens.parseLabel().toLowerCase(Locale.ROOT).split("\\.", -1)) {
                if (!List.of("nocase", "noaccent", "nfc", "binary", "c", "posix")
                        .contains(name)) {
                    throw span.createUnsupportedError("the collation " + name);
                }
                names.add(name);
            }
        } while (tokens.accept("."));
        return new Expression.Collated(
                value,
                names.contains("nocase"),
                names.contains("noaccent"),
                names.contains("nfc"),
                tokens.getSpanFrom(start));
    }

    Expression createComparison(Comparison comparison, Expression left, Expression right, SourceSpan start) {
        return new Expression.ComparisonExpression(comparison, left, right, tokens.getSpanFrom(start));
    }

    Expression createAny(Comparison comparison, Expression value, Query query, SourceSpan start) {
        return new Expression.Any(comparison, value, query, tokens.getSpanFrom(start));
    }

    private Expression createPredicate(String name, List<Expression> operands, SourceSpan start) {
        return new Expression.FunctionCall(name, operands, tokens.getSpanFrom(start));
    }
}
