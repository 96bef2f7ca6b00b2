package dev.sheaf.sql.binder;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.Catalog;
import dev.sheaf.connector.QualifiedName;
import dev.sheaf.connector.SchemaObject;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.expression.Expr;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.Statement;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Resolves the names of tables and views for one statement, against one search path. */
public interface RelationResolver {
    sealed interface ResolvedRelation {}

    record ResolvedTable(Table table) implements ResolvedRelation {}

    /** @param resolver resolves the names in the view's query */
    record ResolvedView(Query.Cte view, String text, RelationResolver resolver) implements ResolvedRelation {}

    /** Returns null if there is no such table or view. Throws if a qualifier names no catalog or schema. */
    @Nullable
    ResolvedRelation findRelation(Query.TableName name);

    /** Returns the view {@code name} or null, without making the statement depend on the result. */
    default @Nullable ResolvedView peekView(Query.TableName name) {
        return findRelation(name) instanceof ResolvedView view ? view : null;
    }

    /** The names that {@code name} could be a misspelling of. */
    Collection<String> listCandidateNames(Query.TableName name);

    default Table getTableVersion(Query.TableName name, VersionSelector version) {
        throw name.span().createUnsupportedError("time travel");
    }

    default Table getHistory(Query.TableName name) {
        throw name.span().createUnsupportedError("DESCRIBE HISTORY");
    }

    /** Returns the macro, type or sequence {@code name}, or null. Its {@code toString} identifies its definition. */
    default @Nullable SchemaObject findObject(String kind, Query.TableName name) {
        return null;
    }

    /** Returns the value of the session's variable {@code name}, or null if it is not set. */
    default Expr.@Nullable Literal findVariable(String name) {
        return null;
    }

    /** Returns the rows of a SHOW statement. */
    default Table show(Statement.Show show) {
        throw show.span().createUnsupportedError("SHOW");
    }

    /** Returns the rows of DESCRIBE. */
    default Table describe(RelationPlan query) {
        throw SheafException.unsupported("DESCRIBE");
    }

    /** The session's current catalog and schema. */
    default List<String> getCurrentSchema() {
        return List.of("memory", QualifiedName.DEFAULT_SCHEMA);
    }

    /** Returns a resolver of the tables of {@code catalog}, which ignores qualifiers and has no views. */
    static RelationResolver of(Catalog catalog) {
        return new RelationResolver() {
            @Override
            public @Nullable ResolvedRelation findRelation(Query.TableName name) {
                return catalog.findTable(name.name()) instanceof Table table ? new ResolvedTable(table) : null;
            }

            @Override
            public Collection<String> listCandidateNames(Query.TableName name) {
                return catalog.listTableNames();
            }
        };
    }
}
