package dev.sheaf.sql.parser;

import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parses FROM clauses. */
record FromParser(
        TokenStream tokens, QueryParser queryParser, ExpressionParser expressionParser, PivotParser pivotParser) {
    Query.From parseFrom() {
        Query.From from = parseJoins();
        while (tokens.isAt(",")) {
            tokens.incrementDepth();
            SourceSpan comma = tokens.next().span();
            if (tokens.isAtClauseEnd()) {
                break;
            }
            from = Query.JoinRelation.createCrossJoin(from, parseJoins(), comma);
        }
        return from;
    }

    Query.From parseJoins() {
        Query.From left = parseTableReference();
        while (true) {
            SourceSpan start = tokens.peek().span();
            if (tokens.accept("positional", "join")) {
                tokens.incrementDepth();
                left = new Query.PositionalJoin(left, parseTableReference());
                continue;
            }
            if (tokens.accept("pivot") || tokens.accept("unpivot")) {
                tokens.incrementDepth();
                left = parseAlias(
                        tokens.peek(-1).is("pivot")
                                ? pivotParser.parsePivotClause(left, start)
                                : pivotParser.parseUnpivotClause(left, start));
                continue;
            }
            boolean asOf = tokens.accept("asof");
            boolean natural = tokens.accept("natural");
            boolean cross = !asOf && !natural && tokens.accept("cross", "join");
            Query.JoinKind kind = cross || tokens.accept("join") ? Query.JoinKind.INNER : parseJoinKind();
            if (kind == null) {
                if (asOf || natural) {
                    throw tokens.createUnexpectedTokenError("JOIN");
                }
                return left;
            }
            tokens.incrementDepth();
            // In "a JOIN b JOIN c ON x ON y", the right side extends to the condition of this join.
            Query.From right = cross || natural ? parseTableReference() : tokens.parseNested(this::parseJoins);
            List<String> using = !cross && !natural && !tokens.isAt("using", "sample") && tokens.accept("using")
                    ? tokens.parseParenthesizedList(tokens::parseIdentifier)
                    : List.of();
            Expression on = null;
            if (!cross && !natural && using.isEmpty()) {
                tokens.expect("on");
                on = expressionParser.parseExpression();
            }
            left = new Query.JoinRelation(kind, left, right, on, using, natural, asOf, tokens.getSpanFrom(start));
        }
    }

    private Query.@Nullable JoinKind parseJoinKind() {
        for (Query.JoinKind kind : Query.JoinKind.values()) {
            String keyword = kind.name().toLowerCase(Locale.ROOT);
            if (tokens.accept(keyword, "join") || tokens.accept(keyword, "outer", "join")) {
                return kind;
            }
        }
        return null;
    }

    Query.From parseTableReference() {
        String prefixAlias = tokens.peek(1).is(":") ? tokens.parseLabel() : null;
        boolean _ = prefixAlias != null && tokens.accept(":");
        tokens.accept("lateral");
        Query.From source = parseAtClause(parseTablePrimary());
        Query.From aliased =
                prefixAlias != null ? new Query.AliasedRelation(source, prefixAlias, List.of()) : parseAlias(source);
        if (aliased instanceof Query.AliasedRelation alias) {
            aliased = new Query.AliasedRelation(
                    offerVirtualColumns(parseAtClause(alias.source())), alias.alias(), alias.columns());
        }
        aliased = offerVirtualColumns(aliased);
        return tokens.accept("tablesample") ? pivotParser.parseSample(aliased) : aliased;
    }

    private Query.From offerVirtualColumns(Query.From source) {
        if (!tokens.getMentionedVirtualColumns().isEmpty()
                && (source instanceof Query.TableFunctionCall
                        || (source instanceof Query.TableName path
                                && path.span().getText().startsWith("'")))) {
            return new Query.TableWithVirtualColumns(source, tokens.getMentionedVirtualColumns());
        }
        return tokens.mentionsRowId() && source instanceof Query.TableName name
                ? new Query.TableWithRowId(name)
                : source;
    }

    /** Parses a table, path, table function, subquery or parenthesized join, without its alias. */
    Query.From parseTablePrimary() {
        SourceSpan start = tokens.peek().span();
        if (queryParser.isAtParenthesizedQuery()) {
            return new Query.DerivedTable(queryParser.parseParenthesizedQuery());
        }
        if (tokens.isAt("values", "(")) {
            return new Query.DerivedTable(Query.of(queryParser.parseQueryPrimary()));
        }
        if (tokens.accept("(")) {
            Query.From joins = tokens.parseNested(this::parseJoins);
            tokens.expect(")");
            return joins;
        }
        if (tokens.peek().type() == Token.TokenType.STRING) {
            return new Query.TableName(tokens.next().text(), start);
        }
        Query.TableName name = tokens.isAt("glob", "(")
                ? new Query.TableName(tokens.next().text(), start)
                : queryParser.parseTableName();
        return tokens.isAt("(")
                ? new Query.TableFunctionCall(
                        name.qualifiers(),
                        name.name().toLowerCase(Locale.ROOT),
                        tokens.parseParenthesizedList(expressionParser::parseArgument),
                        tokens.accept("with", "ordinality"),
                        tokens.getSpanFrom(start))
                : name;
    }

    private Query.From parseAtClause(Query.From source) {
        if (!(source instanceof Query.TableName || source instanceof Query.TableFunctionCall)
                || !tokens.accept("at", "(")) {
            return source;
        }
        Query.VersionClause version = queryParser.parseVersionClause();
        tokens.expect(")");
        return new Query.VersionedTable(source, version);
    }

    private Query.From parseAlias(Query.From source) {
        return tokens.accept("as") || tokens.isAtIdentifier()
                ? new Query.AliasedRelation(source, tokens.parseLabel(), queryParser.parseColumnNames())
                : source;
    }
}
