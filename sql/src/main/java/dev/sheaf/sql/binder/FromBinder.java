package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.connector.WritableTable;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.string.NameSuggester;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds a FROM clause.  */
record FromBinder(Binder binder) {
    record BoundFrom(LogicalPlan plan, List<Scope.ScopeColumn> entries) {
        /** Each column gets a name and a symbol that no other column of {@code relation} has. */
        static BoundFrom of(RelationPlan relation, String table) {
            List<Field> fields = Field.withDistinctNames(relation.getFields());
            List<Scope.ScopeColumn> entries = new ArrayList<>();
            List<LogicalPlan.Assignment<Expr>> copies = new ArrayList<>();
            Set<Symbol> seen = new HashSet<>();
            for (Symbol column : relation.columns()) {
                String name = fields.get(entries.size()).name();
                boolean duplicate = !seen.add(column);
                if (duplicate) {
                    copies.add(LogicalPlan.Assignment.withNewSymbol(name, column));
                }
                entries.add(new Scope.ScopeColumn(
                        table, name, duplicate ? copies.getLast().symbol() : column, false));
            }
            return new BoundFrom(
                    copies.isEmpty() ? relation.plan() : LogicalPlan.Project.appendColumns(relation.plan(), copies),
                    entries);
        }

        BoundFrom withRowId(String table, Symbol rowId) {
            return withVirtualColumn(Scope.ScopeColumn.forVirtualColumn(table, "rowid", rowId));
        }

        BoundFrom withVirtualColumn(Scope.ScopeColumn column) {
            return new BoundFrom(
                    plan, Stream.concat(entries.stream(), Stream.of(column)).toList());
        }

        RelationPlan toVisibleRelation() {
            List<Scope.ScopeColumn> visibleEntries =
                    entries.stream().filter(entry -> !entry.hidden()).toList();
            return new RelationPlan(
                    plan,
                    visibleEntries.stream().map(Scope.ScopeColumn::name).toList(),
                    visibleEntries.stream().map(Scope.ScopeColumn::symbol).toList());
        }
    }

    BoundFrom bind(Query.From from, Scope scope) {
        binder.countNode();
        return switch (from) {
            case Query.TableName tableName -> recordQualifiers(tableName, bindTableName(tableName, scope, false));
            case Query.TableWithRowId(Query.TableName tableName) ->
                recordQualifiers(tableName, bindTableName(tableName, scope, true));
            case Query.TableWithVirtualColumns(Query.From source, List<String> names) ->
                addVirtualColumns(bind(source, scope), names);
            case Query.PositionalJoin join -> bindPositionalJoin(bind(join.left(), scope), bind(join.right(), scope));
            case Query.Description(Query query) -> {
                binder.markVolatile();
                binder.getContext().transaction().requireExactTypes();
                yield BoundFrom.of(
                        RelationPlan.createScan(binder.getRelations().describe(binder.bind(query, scope))), "");
            }
            case Query.CatalogListing(Statement.Show show) -> {
                binder.markVolatile();
                yield BoundFrom.of(RelationPlan.createScan(binder.getRelations().show(show)), "");
            }
            case Query.TableFunctionCall call ->
                BoundFrom.of(new TableFunctionBinder(binder, scope).bind(call), call.name());
            case Query.TableParameter _ -> {
                Table table = Objects.requireNonNull(binder.getContext().tableParameter());
                yield BoundFrom.of(RelationPlan.createScan(table), table.getName());
            }
            case Query.CopySource _ -> throw new IllegalArgumentException("DmlBinder binds the source of COPY FROM");
            case Query.DerivedTable derived -> BoundFrom.of(binder.bind(derived.query(), scope), "");
            case Query.AliasedRelation aliased -> bindAlias(aliased, scope);
            case Query.JoinRelation join -> {
                BoundFrom left = bind(join.left(), scope);
                yield new JoinBinder(binder, join, scope)
                        .bind(left, bind(join.right(), scope.createChild(left.entries)));
            }

            case Query.VersionedTable versioned -> bindVersion(versioned, scope);
            case Query.TableHistory(Query.TableName name) ->
                BoundFrom.of(RelationPlan.createScan(binder.getRelations().getHistory(name)), name.name());
            case Query.Sample sample ->
                new PivotBinder(binder, scope, bind(sample.source(), scope), sample.span()).bindSample(sample);
            case Query.Pivot pivot ->
                BoundFrom.of(new PivotPlanner(binder, scope, bind(pivot.source(), scope), pivot).createRelation(), "");
            case Query.Unpivot unpivot ->
                BoundFrom.of(
                        new PivotBinder(binder, scope, bind(unpivot.source(), scope), unpivot.span())
                                .bindUnpivot(unpivot),
                        "");
            case Query.Summary summary ->
                BoundFrom.of(
                        new PivotBinder(
                                        binder,
                                        scope,
                                        BoundFrom.of(binder.bind(summary.query(), scope), ""),
                                        summary.span())
                                .bindSummarize(),
                        "");
        };
    }

    /** Replaces a plain scan by one that also has the virtual columns {@code names}, as far as its table supplies them. */
    private static BoundFrom addVirtualColumns(BoundFrom source, List<String> names) {
        if (!(source.plan instanceof LogicalPlan.Scan scan)
                || source.entries.isEmpty()
                || !source.toVisibleRelation().getFields().equals(scan.table().getFields())) {
            return source;
        }
        Type.Struct storedFields = new Type.Struct(scan.table().getFields());
        List<String> missingNames =
                names.stream().filter(name -> storedFields.indexOf(name) < 0).toList();
        if (missingNames.isEmpty()) {
            return source;
        }
        BoundFrom extended = BoundFrom.of(
                RelationPlan.createScan(scan.table().withVirtualColumns(missingNames)),
                source.entries.getFirst().table());
        return new BoundFrom(
                extended.plan,
                extended.entries.stream()
                        .map(entry -> missingNames.contains(entry.name())
                                ? Scope.ScopeColumn.forVirtualColumn(entry.table(), entry.name(), entry.symbol())
                                : entry)
                        .toList());
    }

    private BoundFrom recordQualifiers(Query.TableName name, BoundFrom table) {
        if (!name.qualifiers().isEmpty()) {
            table.entries.forEach(entry -> binder.getQualifiedTables().put(entry.symbol(), name));
        }
        return table;
    }

    private BoundFrom bindAlias(Query.AliasedRelation aliased, Scope scope) {
        if (aliased.source() instanceof Query.DerivedTable derived) {
            // Duplicate names are numbered only after the column aliases have replaced some of them.
            return BoundFrom.of(
                    binder.bind(derived.query(), scope).withColumnNames(aliased.columns()), aliased.alias());
        }
        boolean isElementAlias = aliased.columns().isEmpty()
                && (aliased.source() instanceof Query.TableWithVirtualColumns table ? table.source() : aliased.source())
                        instanceof Query.TableFunctionCall call
                && call.name().equals("unnest");
        BoundFrom source = bind(aliased.source(), scope);
        BoundFrom renamed = BoundFrom.of(
                source.toVisibleRelation()
                        .withColumnNames(isElementAlias ? List.of(aliased.alias()) : aliased.columns()),
                aliased.alias());
        if (aliased.source() instanceof Query.TableWithRowId
                || aliased.source() instanceof Query.TableWithVirtualColumns) {
            for (Scope.ScopeColumn entry : source.entries) {
                if (entry.isVirtual()) {
                    renamed = renamed.withVirtualColumn(
                            new Scope.ScopeColumn(aliased.alias(), entry.name(), entry.symbol(), true));
                }
            }
        }
        return renamed;
    }

    /** A full join on the rows' numbers, sorted by them. */
    private static BoundFrom bindPositionalJoin(BoundFrom left, BoundFrom right) {
        LogicalPlan leftRows = LogicalPlan.Window.ofRowNumber(left.plan, List.of(), List.of());
        LogicalPlan rightRows = LogicalPlan.Window.ofRowNumber(right.plan, List.of(), List.of());
        Symbol leftNumber = leftRows.output().getLast();
        Symbol rightNumber = rightRows.output().getLast();
        LogicalPlan.Assignment<Expr> number =
                LogicalPlan.Assignment.withNewSymbol("position", new Expr.Coalesce(List.of(leftNumber, rightNumber)));
        LogicalPlan pairs = LogicalPlan.Project.appendColumns(
                LogicalPlan.Join.of(
                        JoinType.FULL,
                        leftRows,
                        rightRows,
                        List.of(new Expr.Compare(Comparison.EQUAL, leftNumber, rightNumber))),
                List.of(number));
        return new BoundFrom(
                new LogicalPlan.Sort(pairs, List.of(new SortKey(number.symbol(), false, false))),
                Stream.concat(left.entries.stream(), right.entries.stream()).toList());
    }

    private BoundFrom bindVersion(Query.VersionedTable versioned, Scope scope) {
        VersionSelector version = binder.evaluateVersion(versioned.version());
        Map<String, Object> options = switch (version) {
            case VersionSelector.AtVersion(long number) -> Map.of("version", Long.toString(number));
            case VersionSelector.AtTimestamp(Instant timestamp) -> Map.of("timestamp", timestamp.toString());
        };
        if (versioned.source() instanceof Query.TableFunctionCall call) {
            return BoundFrom.of(
                    new TableFunctionBinder(binder, scope).bindConnectorFunction(call, options), call.name());
        }
        Query.TableName name = (Query.TableName) versioned.source();
        if (findCte(name, scope) != null) {
            throw name.span().createUnsupportedError("AT on a common table expression");
        }
        return isPath(name)
                ? bindPath(name, options, scope)
                : BoundFrom.of(
                        RelationPlan.createScan(binder.getRelations().getTableVersion(name, version)), name.name());
    }

    private static @Nullable Supplier<RelationPlan> findCte(Query.TableName name, Scope scope) {
        return name.qualifiers().isEmpty() ? scope.ctes().get(name.name()) : null;
    }

    /** Whether {@code name} denotes files, unless a table or view has that name. */
    private static boolean isPath(Query.TableName name) {
        return name.qualifiers().isEmpty()
                && (name.span().getText().startsWith("'")
                        || name.name().contains(".")
                        || name.name().contains("/"));
    }

    private BoundFrom bindTableName(Query.TableName tableName, Scope scope, boolean withRowId) {
        String name = tableName.name();
        Supplier<RelationPlan> cte = findCte(tableName, scope);
        if (cte != null) {
            return BoundFrom.of(binder.getSharedDefinitions().bindReference(cte, cte), name);
        }
        RelationResolver.ResolvedRelation relation = binder.getRelations().findRelation(tableName);
        if (relation instanceof RelationResolver.ResolvedView view) {
            return BoundFrom.of(
                    binder.getSharedDefinitions()
                            .bindReference(view.view(), () -> binder.expandView(view, tableName.span())),
                    name);
        }
        if (withRowId && relation instanceof RelationResolver.ResolvedTable(WritableTable table)) {
            RelationPlan scan = RelationPlan.createScanWithRowId(table);
            return BoundFrom.of(scan, name).withRowId(name, scan.plan().output().getLast());
        }
        if (relation instanceof RelationResolver.ResolvedTable resolved) {
            return BoundFrom.of(RelationPlan.createScan(resolved.table()), name);
        }
        if (isPath(tableName)) {
            return bindPath(tableName, Map.of(), scope);
        }
        List<String> knownNames = new ArrayList<>(scope.ctes().keySet());
        knownNames.addAll(binder.getRelations().listCandidateNames(tableName));
        String suggestion = NameSuggester.formatSuggestion(name, knownNames);
        throw tableName
                .span()
                .createError("no table \"" + tableName + "\""
                        + (suggestion.isEmpty() && tableName.qualifiers().isEmpty()
                                ? ". A file's path goes in single quotes"
                                : suggestion));
    }

    private BoundFrom bindPath(Query.TableName path, Map<String, Object> options, Scope scope) {
        String fileName = path.name().substring(path.name().lastIndexOf('/') + 1);
        return BoundFrom.of(
                new TableFunctionBinder(binder, scope).bindPath(path.name(), options, path.span()),
                fileName.contains("*") ? path.name() : fileName.split("\\.", -1)[0]);
    }
}
