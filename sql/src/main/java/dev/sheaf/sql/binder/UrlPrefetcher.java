package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.connector.Transaction;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Announces the URLs of a join's operands before they are bound one by one, so that their look-ups share a round trip.
 * It may miss a URL, which is then looked up when it is bound, but announces none that the statement does not read.
 */
final class UrlPrefetcher {
    private final Transaction transaction;
    private final Set<String> urls = new LinkedHashSet<>();

    private UrlPrefetcher(Transaction transaction) {
        this.transaction = transaction;
    }

    static void prefetch(Query.JoinRelation join, Scope scope, Binder binder) {
        UrlPrefetcher prefetcher = new UrlPrefetcher(binder.getContext().transaction());
        prefetcher.collectUrls(join, scope.ctes().keySet(), binder.getRelations(), true);
        if (prefetcher.urls.size() > 1) {
            prefetcher.transaction.prefetchUrls(List.copyOf(prefetcher.urls));
        }
    }

    /** @param expandsViews false within a view, so that the work is linear in the size of the text */
    private void collectUrls(Query.From from, Set<String> cteNames, RelationResolver relations, boolean expandsViews) {
        switch (from) {
            case Query.JoinRelation join -> {
                collectUrls(join.left(), cteNames, relations, expandsViews);
                collectUrls(join.right(), cteNames, relations, expandsViews);
            }
            case Query.AliasedRelation aliased -> collectUrls(aliased.source(), cteNames, relations, expandsViews);
            case Query.TableWithVirtualColumns table -> collectUrls(table.source(), cteNames, relations, expandsViews);
            case Query.TableFunctionCall call -> collectArgument(call, relations);
            case Query.TableName name
            when !cteNames.contains(name.name()) -> {
                if (isUrl(name.name()) && name.qualifiers().isEmpty() && relations.findRelation(name) == null) {
                    urls.add(name.name());
                } else if (expandsViews
                        && relations.peekView(name) instanceof RelationResolver.ResolvedView view
                        && view.view().query().ctes().isEmpty()
                        && view.view().query().body() instanceof Query.QuerySpecification select
                        && select.from() instanceof Query.From source) {
                    collectUrls(source, Set.of(), view.resolver(), false);
                }
            }
            default -> {}
        }
    }

    /** A call with options may list only one partition, and to a macro a URL may be mere text. */
    private void collectArgument(Query.TableFunctionCall call, RelationResolver relations) {
        if (call.arguments().size() == 1
                && call.arguments().getFirst() instanceof Expression.LiteralExpression literal
                && literal.value().value() instanceof ByteString text
                && isUrl(text.toString())
                && call.qualifiers().isEmpty()
                && transaction.findTableFunction(call.name()) != null
                && relations.findObject(MacroDefinition.TABLE_KIND, new Query.TableName(call.name(), call.span()))
                        == null) {
            urls.add(text.toString());
        }
    }

    private static boolean isUrl(String path) {
        return path.contains("://");
    }
}
