package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.Table;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds a plan from its leaves up. Each method returns a new builder. */
record PlanBuilder(LogicalPlan plan) {
    /** Scans a table whose columns are unique. Scans with equal row counts and column types read the same table. */
    static PlanBuilder scan(long rowCount, Symbol... columns) {
        return createScan(rowCount, List.of(columns), false);
    }

    /** Like {@link #scan}, for a table with {@link TestingTable#isFile}. */
    static PlanBuilder scanFile(long rowCount, Symbol... columns) {
        return createScan(rowCount, List.of(columns), true);
    }

    private static PlanBuilder createScan(long rowCount, List<Symbol> columns, boolean isFile) {
        List<Integer> indexes = IntStream.range(0, columns.size()).boxed().toList();
        List<Field> fields = indexes.stream()
                .map(i -> new Field("field" + i, columns.get(i).type()))
                .toList();
        Table table = new TestingTable(rowCount, fields, Collections.nCopies(columns.size(), rowCount), isFile);
        return new PlanBuilder(
                new LogicalPlan.Scan(table, LogicalPlan.Assignment.zip(columns, indexes), List.of(), columns));
    }

    /** Sets the distinct count of a column of this scan. */
    PlanBuilder withDistinctCount(Symbol column, long distinctCount) {
        LogicalPlan.Scan scan = (LogicalPlan.Scan) plan;
        TestingTable table = (TestingTable) scan.table();
        List<Long> distinctCounts = new ArrayList<>(table.distinctCounts());
        distinctCounts.set(scan.output().indexOf(column), distinctCount);
        return new PlanBuilder(new LogicalPlan.Scan(
                new TestingTable(table.rowCount(), table.fields(), distinctCounts, table.isFile()),
                scan.columns(),
                scan.filters(),
                scan.output()));
    }

    /** Sets the pushed-down filters of this scan. */
    PlanBuilder withFilters(Expr... filters) {
        LogicalPlan.Scan scan = (LogicalPlan.Scan) plan;
        return new PlanBuilder(new LogicalPlan.Scan(scan.table(), scan.columns(), List.of(filters), scan.output()));
    }

    PlanBuilder filter(Expr predicate) {
        return new PlanBuilder(new LogicalPlan.Filter(plan, predicate));
    }

    PlanBuilder select(Symbol... columns) {
        return new PlanBuilder(LogicalPlan.Project.of(plan, List.of(columns)));
    }

    PlanBuilder appendColumn(Symbol symbol, Expr value) {
        return new PlanBuilder(
                LogicalPlan.Project.appendColumns(plan, List.of(new LogicalPlan.Assignment<>(symbol, value))));
    }

    PlanBuilder distinct(Symbol... keys) {
        return new PlanBuilder(new LogicalPlan.Aggregate(plan, List.of(keys), List.of()));
    }

    PlanBuilder aggregate(Symbol result, AggregateCall call, Symbol... keys) {
        return new PlanBuilder(
                new LogicalPlan.Aggregate(plan, List.of(keys), List.of(new LogicalPlan.Assignment<>(result, call))));
    }

    /** Joins with {@code predicates} partitioned into keys and conditions, as after filter pushdown. */
    PlanBuilder join(JoinType joinType, PlanBuilder right, Expr... predicates) {
        return new PlanBuilder(
                JoinPredicates.createJoin(joinType, plan, right.plan, List.of(predicates), getMark(joinType)));
    }

    /** Joins on a condition and no keys, as the binder does. */
    PlanBuilder joinOnCondition(JoinType joinType, PlanBuilder right, Expr condition) {
        return new PlanBuilder(
                new LogicalPlan.Join(joinType, plan, right.plan, List.of(), List.of(condition), getMark(joinType)));
    }

    PlanBuilder apply(JoinType joinType, PlanBuilder subquery) {
        return new PlanBuilder(new LogicalPlan.Apply(joinType, plan, subquery.plan, Expr.TRUE, getMark(joinType)));
    }

    PlanBuilder union(PlanBuilder other) {
        return new PlanBuilder(new LogicalPlan.Union(List.of(plan, other.plan), Symbol.createCopies(plan.output())));
    }

    PlanBuilder sort(Symbol key) {
        return new PlanBuilder(new LogicalPlan.Sort(plan, toSortKeys(key)));
    }

    PlanBuilder topN(int count, Symbol key) {
        return new PlanBuilder(new LogicalPlan.TopN(plan, toSortKeys(key), count));
    }

    PlanBuilder limit(long offset, long count) {
        return new PlanBuilder(new LogicalPlan.Limit(plan, offset, count));
    }

    PlanBuilder window(Symbol result, WindowCall call, Symbol partitionKey, Symbol... orderKeys) {
        return new PlanBuilder(new LogicalPlan.Window(
                plan,
                List.of(partitionKey),
                toSortKeys(orderKeys),
                List.of(new LogicalPlan.Assignment<>(result, call))));
    }

    /** Consecutive calls add lists to one node. */
    PlanBuilder unnest(Symbol element, Expr list) {
        List<LogicalPlan.Assignment<Expr>> lists = new ArrayList<>();
        LogicalPlan input = plan;
        if (plan instanceof LogicalPlan.Unnest parallel) {
            lists.addAll(parallel.lists());
            input = parallel.input();
        }
        lists.add(new LogicalPlan.Assignment<>(element, list));
        return new PlanBuilder(new LogicalPlan.Unnest(input, lists, null));
    }

    PlanBuilder random(long seed) {
        return new PlanBuilder(new LogicalPlan.Random(plan, Symbol.create("random", Type.Primitive.DOUBLE), seed));
    }

    private static List<SortKey> toSortKeys(Symbol... keys) {
        return Stream.of(keys).map(key -> new SortKey(key, false, false)).toList();
    }

    private static Symbol getMark(JoinType joinType) {
        return joinType == JoinType.MARK ? TestingExprs.MARK_COLUMN : null;
    }
}
