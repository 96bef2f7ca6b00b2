package dev.sheaf.engine.session;

import dev.sheaf.connector.SchemaObject;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableFunction;
import dev.sheaf.connector.Transaction;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.Statement;
import dev.sheaf.sql.binder.FunctionResolver;
import dev.sheaf.sql.binder.RelationPlan;
import dev.sheaf.sql.binder.RelationResolver;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The catalog and file lookups that binding a query made, with their results. While each gives the same version again, the
 * query has the same plan and, unless it is volatile, the same rows.
 */
final class BindDependencies {
    /**
     * @param lookup repeats the lookup in another statement
     * @param result a {@link Table}, the text of a view or of a function's name, or null if nothing was found
     */
    record Dependency(
            Function<QueryContext, @Nullable Object> lookup,
            @Nullable Object result) {}

    private final List<Dependency> dependencies = new ArrayList<>();
    private boolean callsUserFunction;

    /** Whether the query calls a user-defined function, which the application can replace at any time. */
    boolean callsUserFunction() {
        return callsUserFunction;
    }

    /** Returns a resolver that delegates to {@code functions}, and notes the calls of those that are not built in. */
    FunctionResolver recordCalls(FunctionResolver functions) {
        return new FunctionResolver() {
            @Override
            public boolean isScalar(String name) {
                return functions.isScalar(name);
            }

            @Override
            public boolean isAggregate(String name) {
                return functions.isAggregate(name);
            }

            @Override
            public List<String> getFunctionNames() {
                return functions.getFunctionNames();
            }

            @Override
            public Expr bindScalar(String name, List<Expr> arguments) {
                callsUserFunction |= !ScalarFunctionRegistry.getNames().contains(name);
                return functions.bindScalar(name, arguments);
            }

            @Override
            public AggregateCall bindAggregate(String name, List<Expr> arguments) {
                callsUserFunction |= !AggregateFunctionRegistry.getNames().contains(name);
                return functions.bindAggregate(name, arguments);
            }
        };
    }

    List<Dependency> getDependencies() {
        return dependencies;
    }

    /** Returns the version of a lookup's result, or null if it has none. */
    static @Nullable String getVersionTag(@Nullable Object result) {
        return result instanceof Table table ? table.getVersionTag() : String.valueOf(result);
    }

    /** Returns the version of each lookup's result, or null if one has none. */
    @Nullable
    List<String> getVersionTags() {
        List<String> tags = new ArrayList<>();
        for (Dependency dependency : dependencies) {
            if (!(getVersionTag(dependency.result()) instanceof String tag)) {
                return null;
            }
            tags.add(tag);
        }
        return tags;
    }

    /** Returns a resolver that delegates to {@code resolver} and records its lookups. */
    RelationResolver recordLookups(NameResolver resolver) {
        return new RecordingResolver(resolver);
    }

    /** Returns a transaction that delegates the lookups of table functions to {@code transaction} and records them. */
    Transaction recordLookups(Transaction transaction) {
        return new Transaction() {
            @Override
            public @Nullable TableFunction findTableFunction(String name) {
                if (!(transaction.findTableFunction(name) instanceof TableFunction function)) {
                    return null;
                }
                return (paths, options) -> addDependency(
                        function.open(paths, options),
                        context -> Objects.requireNonNull(
                                        context.getTransaction().findTableFunction(name))
                                .open(paths, options));
            }

            @Override
            public @Nullable String findPathFunction(String path) {
                return addDependency(
                        transaction.findPathFunction(path),
                        context -> context.getTransaction().findPathFunction(path));
            }

            @Override
            public void prefetchUrls(List<String> urls) {
                transaction.prefetchUrls(urls);
            }

            @Override
            public void requireExactTypes() {
                transaction.requireExactTypes();
            }
        };
    }

    private <T extends @Nullable Object> T addDependency(T result, Function<QueryContext, @Nullable Object> lookup) {
        dependencies.add(new Dependency(lookup, result));
        return result;
    }

    private static @Nullable Object describeRelation(RelationResolver.@Nullable ResolvedRelation relation) {
        return switch (relation) {
            case RelationResolver.ResolvedTable(Table table) -> table;
            case RelationResolver.ResolvedView view ->
                view.view().columns() + " " + view.text() + " " + ((NameResolver) view.resolver()).searchPath();
            case null -> null;
        };
    }

    private final class RecordingResolver implements RelationResolver {
        private final NameResolver delegate;

        RecordingResolver(NameResolver delegate) {
            this.delegate = delegate;
        }

        /** The lookup refers to the search path only, so that a cached plan does not retain its statement. */
        private Function<QueryContext, @Nullable Object> createLookup(Function<NameResolver, @Nullable Object> lookup) {
            List<SchemaPath> searchPath = delegate.searchPath();
            return context -> lookup.apply(new NameResolver(context, searchPath, null));
        }

        @Override
        public @Nullable ResolvedRelation findRelation(Query.TableName name) {
            ResolvedRelation relation = delegate.findRelation(name);
            dependencies.add(new Dependency(
                    createLookup(resolver -> describeRelation(resolver.findRelation(name))),
                    describeRelation(relation)));
            return relation instanceof ResolvedView view
                    ? new ResolvedView(view.view(), view.text(), new RecordingResolver((NameResolver) view.resolver()))
                    : relation;
        }

        @Override
        public @Nullable ResolvedView peekView(Query.TableName name) {
            return delegate.peekView(name);
        }

        @Override
        public Table getTableVersion(Query.TableName name, VersionSelector version) {
            return addDependency(
                    delegate.getTableVersion(name, version),
                    createLookup(resolver -> resolver.getTableVersion(name, version)));
        }

        @Override
        public Table getHistory(Query.TableName name) {
            return addDependency(delegate.getHistory(name), createLookup(resolver -> resolver.getHistory(name)));
        }

        @Override
        public @Nullable SchemaObject findObject(String kind, Query.TableName name) {
            return addDependency(
                    delegate.findObject(kind, name), createLookup(resolver -> resolver.findObject(kind, name)));
        }

        @Override
        public Expr.@Nullable Literal findVariable(String name) {
            return delegate.findVariable(name);
        }

        @Override
        public Table show(Statement.Show show) {
            return delegate.show(show);
        }

        @Override
        public Table describe(RelationPlan query) {
            return delegate.describe(query);
        }

        @Override
        public Collection<String> listCandidateNames(Query.TableName name) {
            return delegate.listCandidateNames(name);
        }

        @Override
        public List<String> getCurrentSchema() {
            List<String> current = delegate.getCurrentSchema();
            return addDependency(current, createLookup(NameResolver::getCurrentSchema));
        }
    }
}
