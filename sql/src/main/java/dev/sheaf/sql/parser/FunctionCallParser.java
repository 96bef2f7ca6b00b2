package dev.sheaf.sql.parser;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.ast.TypeReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses function calls, with the keywords that some take, and their windows. */
record FunctionCallParser(TokenStream tokens, ExpressionParser expressionParser, QueryParser queryParser) {

    private static final Map<String, String> ALIASES =
            Map.of("extract", "date_part", "unlist", "unnest", "array_apply", "list_transform");
    private static final Pattern LAMBDA_FUNCTION_NAMES =
            Pattern.compile("(list_|array_)?(transform|apply|filter|reduce)");

    /** @param receiver the first argument, if the call is written as its method */
    Expression parseCall(@Nullable Expression receiver) {
        SourceSpan start = receiver != null ? receiver.span() : tokens.peek().span();
        String name = tokens.next().text().toLowerCase(Locale.ROOT);
        if (Expression.FunctionCall.KEYWORD_OPERATORS.contains(name)) {
            throw tokens.peek(-1).span().createError("no function \"" + name + "\"");
        }
        tokens.expect("(");
        if (name.equals("cast") || name.equals("try_cast")) {
            Expression input = expressionParser.parseExpression();
            tokens.expect("as");
            TypeReference type = TypeParser.parseReference(tokens);
            tokens.expect(")");
            return type.createCast(input, name.equals("try_cast"), tokens.getSpanFrom(start));
        }
        String trimPrefix = !name.equals("trim") || tokens.accept("both")
                ? ""
                : tokens.accept("leading") ? "l" : tokens.accept("trailing") ? "r" : "";
        boolean distinct = !tokens.accept("all") && tokens.accept("distinct");
        List<Expression> arguments = new ArrayList<>(receiver == null ? List.of() : List.of(receiver));
        if (!tokens.isAt(")") && !tokens.isAt("order", "by") && !(tokens.isAt("*", ")") && tokens.accept("*"))) {
            arguments.addAll(parseArguments(name, receiver != null));
        }
        if (name.equals("count")
                && arguments.size() == 1
                && arguments.getFirst() instanceof Expression.Star star
                && star.table() != null
                && star.excluded().isEmpty()
                && star.replaced().isEmpty()) {
            arguments.clear();
        }
        if (distinct && arguments.isEmpty()) {
            throw tokens.getSpanFrom(start).createSyntaxError("DISTINCT requires an argument other than *");
        }
        List<Query.OrderItem> order = queryParser.parseOrderBy();
        boolean ignoreNulls = !tokens.accept("respect", "nulls") && tokens.accept("ignore", "nulls");
        tokens.expect(")");
        ignoreNulls |= !tokens.accept("respect", "nulls") && tokens.accept("ignore", "nulls");
        Expression.FunctionCall call = new Expression.FunctionCall(
                trimPrefix + ALIASES.getOrDefault(name, name), arguments, tokens.getSpanFrom(start));
        if (order.isEmpty() && tokens.accept("within", "group", "(")) {
            order = queryParser.parseOrderBy();
            tokens.expect(")");
            call = rewriteWithinGroup(call, order);
        }
        Expression filter = null;
        if (tokens.accept("filter", "(")) {
            tokens.accept("where");
            filter = expressionParser.parseExpandable();
            tokens.expect(")");
        }
        tokens.rejectUnsupported("export_state");
        Expression.WindowSpecification window = tokens.accept("over") ? parseWindow() : null;
        return distinct || ignoreNulls || !order.isEmpty() || filter != null || window != null
                ? new Expression.Aggregation(
                        call, distinct, order, ignoreNulls, filter, window, tokens.getSpanFrom(start))
                : call;
    }

    /**
     * Rewrites the SQL standard's WITHIN GROUP syntax for a quantile or the mode. The sort key becomes the first
     * argument.
     */
    private Expression.FunctionCall rewriteWithinGroup(Expression.FunctionCall call, List<Query.OrderItem> order) {
        if (order.size() != 1
                || !List.of("percentile_cont", "percentile_disc", "mode").contains(call.name())) {
            throw call.span()
                    .createUnsupportedError(
                            "WITHIN GROUP, other than with one key for percentile_cont, percentile_disc or mode,");
        }
        List<Expression> arguments = new ArrayList<>(List.of(order.getFirst().key()));
        arguments.addAll(call.arguments());
        return new Expression.FunctionCall(call.name(), arguments, tokens.getSpanFrom(call.span()));
    }

    private List<Expression> parseArguments(String name, boolean isMethodCall) {
        if (LAMBDA_FUNCTION_NAMES.matcher(name).matches()) {
            return tokens.parseList(() -> Objects.requireNonNullElseGet(
                    new NestedLiteralParser(tokens, expressionParser)
                            .parseLambda(isMethodCall || tokens.peek(-1).is(",")),
                    expressionParser::parseExpression));
        }
        if (name.equals("extract")) {
            SourceSpan start = tokens.peek().span();
            Expression part = expressionParser.createStringLiteral(tokens.parseLabel(), start);
            tokens.expect("from");
            return List.of(part, expressionParser.parseExpression());
        }
        if (name.equals("trim") && tokens.accept("from")) {
            return List.of(expressionParser.parseExpression());
        }
        List<Expression> arguments = new ArrayList<>(tokens.parseList(
                name.equals("position") ? expressionParser::parseOperand : expressionParser::parseArgument));
        if ((name.equals("trim") && tokens.accept("from")) || (name.equals("position") && tokens.accept("in"))) {
            arguments.addFirst(expressionParser.parseExpression());
        } else if (name.equals("substring") && tokens.accept("for")) {
            Expression length = expressionParser.parseExpression();
            arguments.add(
                    tokens.accept("from")
                            ? expressionParser.parseExpression()
                            : expressionParser.createConstant(
                                    new Expr.Literal(Type.Primitive.INTEGER, 1L), length.span()));
            arguments.add(length);
        } else if (name.equals("overlay") && tokens.accept("placing")) {
            arguments.add(expressionParser.parseExpression());
            tokens.expect("from");
            do {
                arguments.add(expressionParser.parseExpression());
            } while (arguments.size() == 3 && tokens.accept("for"));
        } else if (name.equals("substring") && tokens.accept("from")) {
            arguments.add(expressionParser.parseExpression());
            if (tokens.accept("for")) {
                arguments.add(expressionParser.parseExpression());
            }
        }
        return List.copyOf(arguments);
    }

    Expression.WindowSpecification parseWindow() {
        if (!tokens.accept("(")) {
            return new Expression.WindowSpecification(tokens.parseIdentifier(), List.of(), List.of(), null);
        }
        String base = tokens.isAtIdentifier()
                        && Stream.of("partition", "rows", "range", "groups").noneMatch(tokens::isAt)
                ? tokens.parseIdentifier()
                : null;
        List<Expression> partition =
                tokens.accept("partition", "by") ? tokens.parseList(expressionParser::parseExpression) : List.of();
        List<Query.OrderItem> order = queryParser.parseOrderBy();

        Expression.FrameClause frame = null;
        if (tokens.isAt("rows") || tokens.isAt("range") || tokens.isAt("groups")) {
            frame = parseFrame();
        }
        tokens.expect(")");
        return new Expression.WindowSpecification(base, partition, order, frame);
    }

    private Expression.FrameClause parseFrame() {
        SourceSpan span = tokens.peek().span();
        Expression.FrameMode mode =
                Expression.FrameMode.valueOf(tokens.next().text().toUpperCase(Locale.ROOT));
        boolean between = tokens.accept("between");
        Expression.FrameBoundClause start = parseFrameBound(Expression.FrameBoundKind.UNBOUNDED_PRECEDING, "preceding");
        if (between) {
            tokens.expect("and");
        }
        Expression.FrameBoundClause end = between
                ? parseFrameBound(Expression.FrameBoundKind.UNBOUNDED_FOLLOWING, "following")
                : new Expression.FrameBoundClause(Expression.FrameBoundKind.CURRENT_ROW, null);
        if ((start.kind() == Expression.FrameBoundKind.FOLLOWING && end.kind() == Expression.FrameBoundKind.CURRENT_ROW)
                || ((start.kind() == Expression.FrameBoundKind.FOLLOWING
                                || start.kind() == Expression.FrameBoundKind.CURRENT_ROW)
                        && end.kind() == Expression.FrameBoundKind.PRECEDING)) {
            throw tokens.getSpanFrom(span)
                    .createSyntaxError(
                            "a frame that starts at " + start.kind().name().replace('_', ' ') + " cannot end at "
                                    + end.kind().name().replace('_', ' '));
        }
        return new Expression.FrameClause(mode, start, end, parseExclusion());
    }

    private Expression.FrameExclusion parseExclusion() {
        if (tokens.accept("exclude", "no", "others") || !tokens.accept("exclude")) {
            return Expression.FrameExclusion.NONE;
        }
        if (tokens.accept("group") || tokens.accept("ties")) {
            return tokens.peek(-1).is("group") ? Expression.FrameExclusion.GROUP : Expression.FrameExclusion.TIES;
        }
        tokens.expect("current", "row");
        return Expression.FrameExclusion.CURRENT_ROW;
    }

    private Expression.FrameBoundClause parseFrameBound(Expression.FrameBoundKind unbounded, String direction) {
        if (tokens.accept("unbounded")) {
            tokens.expect(direction);
            return new Expression.FrameBoundClause(unbounded, null);
        }
        if (tokens.accept("current", "row")) {
            return new Expression.FrameBoundClause(Expression.FrameBoundKind.CURRENT_ROW, null);
        }
        Expression offset = expressionParser.parseOperand();
        boolean preceding = tokens.accept("preceding");
        if (!preceding) {
            tokens.expect("following");
        }
        return new Expression.FrameBoundClause(
                preceding ? Expression.FrameBoundKind.PRECEDING : Expression.FrameBoundKind.FOLLOWING, offset);
    }
}
