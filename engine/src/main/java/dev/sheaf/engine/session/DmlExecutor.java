package dev.sheaf.engine.session;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.CopyRequest;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.TableWriter;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.WritePlanner;
import dev.sheaf.sql.ast.Statement;
import dev.sheaf.sql.binder.BoundWrite;
import dev.sheaf.sql.binder.DmlBinder;
import dev.sheaf.sql.binder.RelationPlan;
import dev.sheaf.sql.parser.FragmentParser;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans and executes the statements that write rows. Each is staged atomically in its last step. */
record DmlExecutor(Engine engine, QueryContext queryContext) {
    StatementOutcome execute(Statement statement) {
        return planWrite(statement) instanceof PlannedWrite planned
                ? queryContext.executeWrite(planned)
                : StatementOutcome.NONE;
    }

    /** Returns the unoptimized plan of {@code statement}, or null if it writes no rows. It has no side effects. */
    @Nullable
    PlannedWrite planWrite(Statement statement) {
        return switch (statement) {
            case Statement.Copy copy -> new PlannedWrite(new BoundWrite(planCopy(copy)), null);
            case Statement.CreateTableAs create -> new DdlExecutor(queryContext).planCreateTableAs(create);
            case Statement.Optimize optimize -> new MaintenanceExecutor(queryContext).planOptimize(optimize);
            case Statement.RowChange change -> {
                CatalogRelation.StoredTable target = queryContext.getResolver().getModifiableTable(change.target());
                boolean keysSupported =
                        target.location().database().getCatalog().supportsKeys();
                yield new PlannedWrite(
                        new DmlBinder(queryContext.createBinder(), target.table(), change).bind(keysSupported),
                        target.location());
            }
            default -> null;
        };
    }

    private LogicalPlan.TableCommit planCopy(Statement.Copy copy) {
        RelationPlan relation = queryContext.createBinder().bind(copy.query());
        List<Field> fields = Field.withDistinctNames(relation.getFields());
        List<CopyRequest.SortField> sortOrder = WritePlanner.getSortKeys(relation.plan()).stream()
                .takeWhile(key -> relation.columns().contains(key.symbol()))
                .map(key -> new CopyRequest.SortField(
                        fields.get(relation.columns().indexOf(key.symbol())), key.descending(), key.nullsFirst()))
                .toList();
        String path = queryContext.createBinder().evaluatePath(copy.path());
        TableWriter writer = copy.span().withErrorLocation(() -> {
            engine.getSettings().requireWritable();
            FormatOptions options = new FormatOptions(
                            queryContext.createBinder().evaluateOptions(copy.options()), FragmentParser::parseType)
                    .withZone(queryContext.getSettings().getZone());
            return queryContext.getTransaction().createCopyWriter(new CopyRequest(path, fields, sortOrder, options));
        });
        return WritePlanner.planTableWrite(relation.plan(), relation.columns(), writer);
    }
}
