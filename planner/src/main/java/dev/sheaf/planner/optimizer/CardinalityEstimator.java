package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.ExprMemo;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.ParameterPlaceholder;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the row count of a plan from the row counts and min/max statistics in table metadata. Assumes that columns
 * are independent.
 */
public final class CardinalityEstimator {
    private static final double DEFAULT_SELECTIVITY = 0.3;
    private static final double EQUALITY_SELECTIVITY = 0.05;
    private static final double PATTERN_SELECTIVITY = 0.1;
    private static final double DEFAULT_LIST_LENGTH = 4;

    /**
     * The group count is bounded by the keys' distinct counts. This factor makes the aggregate the smaller side of a
     * join with an equal row count.
     */
    private static final double GROUP_COUNT_FACTOR = 0.999;

    /**
     * The estimates for a column of a table, before any filter.
     *
     * @param distinctCount an upper estimate of the number of distinct values
     * @param rowCount the row count where the column is used, after filters
     */
    record ColumnEstimate(
            double distinctCount,
            double tableRowCount,
            double rowCount,
            @Nullable Object min,
            @Nullable Object max) {
        boolean isLikelyUnique() {
            return distinctCount >= 0.9 * tableRowCount;
        }

        ColumnEstimate union(ColumnEstimate other) {
            return new ColumnEstimate(
                    isLikelyUnique() || other.isLikelyUnique()
                            ? distinctCount + other.distinctCount
                            : Math.max(distinctCount, other.distinctCount),
                    tableRowCount + other.tableRowCount,
                    rowCount + other.rowCount,
                    null,
                    null);
        }

        /** Whether the integer range has exactly one value for each row, as a surrogate key does. */
        boolean isDenseKey() {
            return min instanceof Long first && max instanceof Long last && (double) last - first + 1 == tableRowCount;
        }

        /** Whether {@code distinctCount} is derived from neither a distinct count statistic nor an integer range. */
        boolean isDefaultEstimate() {
            return isLikelyUnique() && !(min instanceof Long);
        }
    }

    private final Map<LogicalPlan, Double> rowCounts = new IdentityHashMap<>();
    private final Map<Symbol, ColumnEstimate> columnEstimates = new HashMap<>();
    private final Map<Long, Double> cteRowCounts = new HashMap<>();

    /** Whether the plan always produces exactly one row. */
    static boolean hasOneRow(LogicalPlan plan) {
        return switch (plan) {
            case LogicalPlan.Aggregate aggregate -> aggregate.keys().isEmpty();
            case LogicalPlan.Values values -> values.rows().size() == 1;
            case LogicalPlan.Project project -> hasOneRow(project.input());
            case LogicalPlan.Join join -> join.joinType() == JoinType.SINGLE && hasOneRow(join.left());
            case LogicalPlan.Filter filter -> filter.predicate().equals(Expr.TRUE) && hasOneRow(filter.input());
            default -> false;
        };
    }

    public double estimateRowCount(LogicalPlan plan) {
        Double rowCount = rowCounts.get(plan);
        if (rowCount == null) {
            QueryScope.checkpoint();
            rowCount = Math.max(computeRowCount(plan), 1);
            rowCounts.put(plan, rowCount);
        }
        return rowCount;
    }

    /** Replaces the estimate of {@code plan} with a measurement. The estimates of its ancestors are not updated. */
    void setRowCount(LogicalPlan plan, double rowCount) {
        rowCounts.put(plan, Math.max(rowCount, 1));
    }

    /** Whether statistics say little about the selectivity of a scan's {@code filters}. */
    boolean isSelectivityGuessed(List<Expr> filters) {
        Set<Symbol> symbols = Exprs.getSymbols(filters);
        for (Symbol symbol : symbols) {
            ColumnEstimate column = estimateColumn(symbol, 1);
            // A string column is often a level of a hierarchy, and so correlated with the other columns.
            if (column.isDefaultEstimate()
                    || (symbols.size() > 1 && symbol.type().layout() == PhysicalType.STRING)) {
                return true;
            }
        }
        return Exprs.contains(Exprs.and(filters), Expr.Call.class::isInstance);
    }

    /** Requires a prior row count estimate of a plan that outputs the columns of {@code value}. */
    ColumnEstimate estimateColumn(Expr value, double inputRowCount) {
        Expr source = value instanceof Expr.Cast cast ? cast.input() : value;
        ColumnEstimate columnEstimate = source instanceof Symbol symbol ? columnEstimates.get(symbol) : null;
        return columnEstimate != null
                ? new ColumnEstimate(
                        columnEstimate.distinctCount,
                        columnEstimate.tableRowCount,
                        inputRowCount,
                        columnEstimate.min,
                        columnEstimate.max)
                : new ColumnEstimate(
                        value.type() == Type.Primitive.BOOLEAN ? Math.min(2, inputRowCount) : inputRowCount,
                        inputRowCount,
                        inputRowCount,
                        null,
                        null);
    }

    private double computeRowCount(LogicalPlan plan) {
        double inputRowCount =
                plan.inputs().isEmpty() ? 0 : estimateRowCount(plan.inputs().getFirst());
        return switch (plan) {
            case LogicalPlan.Scan scan -> estimateScan(scan);
            case LogicalPlan.Values values -> values.rows().size();
            case LogicalPlan.Filter filter -> inputRowCount * estimateSelectivity(filter.predicate());
            case LogicalPlan.Project project -> {
                project.assignments()
                        .forEach(assignment -> columnEstimates.putIfAbsent(
                                assignment.symbol(), estimateColumn(assignment.value(), inputRowCount)));
                yield inputRowCount;
            }
            case LogicalPlan.Unnest _ -> inputRowCount * DEFAULT_LIST_LENGTH;
            case LogicalPlan.Expand expand ->
                inputRowCount * expand.projections().size();
            case LogicalPlan.Aggregate aggregate ->
                GROUP_COUNT_FACTOR * estimateGroupCount(aggregate.keys(), inputRowCount);
            case LogicalPlan.Join join -> estimateJoin(join, inputRowCount, estimateRowCount(join.right()));
            case LogicalPlan.TopN topN -> Math.min(inputRowCount, topN.count());
            case LogicalPlan.Limit limit -> Math.min(inputRowCount, (double) limit.count());
            case LogicalPlan.Union union -> estimateUnion(union);
            case LogicalPlan.Recursive recursiveCte -> {
                cteRowCounts.put(recursiveCte.id(), inputRowCount);
                yield inputRowCount + estimateRowCount(recursiveCte.next()) * DEFAULT_LIST_LENGTH;
            }
            case LogicalPlan.MaterializedCte cte -> {
                cteRowCounts.put(cte.id(), inputRowCount);
                yield estimateRowCount(cte.body());
            }
            case LogicalPlan.CteScan scan -> {
                double count = cteRowCounts.getOrDefault(scan.id(), 1.0);
                scan.columns()
                        .forEach(assignment ->
                                columnEstimates.put(assignment.symbol(), estimateColumn(assignment.value(), count)));
                yield count;
            }
            default -> inputRowCount;
        };
    }

    /** The keys from one table, identified by its row count, have at most as many combinations as it has rows. */
    private double estimateGroupCount(List<Symbol> keys, double inputRowCount) {
        Map<Double, Double> combinationCounts = new HashMap<>();
        for (Symbol key : keys) {
            ColumnEstimate column = estimateColumn(key, inputRowCount);
            combinationCounts.put(
                    column.tableRowCount,
                    Math.min(
                            column.tableRowCount,
                            column.distinctCount * combinationCounts.getOrDefault(column.tableRowCount, 1.0)));
        }
        double groupCount = 1;
        for (double combinationCount : combinationCounts.values()) {
            groupCount = Math.min(groupCount * combinationCount, inputRowCount);
        }
        return groupCount;
    }

    /** Assumes that the inputs share the values of a column, unless those are unique in one of them. */
    private double estimateUnion(LogicalPlan.Union union) {
        double rowCount = 0;
        List<Symbol> output = union.output();
        ColumnEstimate[] columns = new ColumnEstimate[output.size()];
        for (LogicalPlan input : union.inputs()) {
            double inputRowCount = estimateRowCount(input);
            List<Symbol> inputSymbols = input.output();
            for (int c = 0; c < columns.length; c++) {
                ColumnEstimate column = estimateColumn(inputSymbols.get(c), inputRowCount);
                columns[c] = rowCount == 0 ? column : columns[c].union(column);
            }
            rowCount += inputRowCount;
        }
        for (int c = 0; c < columns.length && rowCount > 0; c++) {
            columnEstimates.put(output.get(c), columns[c]);
        }
        return rowCount;
    }

    private double estimateScan(LogicalPlan.Scan scan) {
        double tableRowCount = (double) Math.max(scan.table().getRowCount(), 1);
        for (LogicalPlan.Assignment<Integer> column : scan.columns()) {
            ColumnStatistics statistics = scan.table().getStatistics(column.value());
            double range = statistics.min() instanceof Long min && statistics.max() instanceof Long max
                    ? (double) max - min + 1
                    : column.symbol().type() == Type.Primitive.BOOLEAN ? 2 : tableRowCount;
            double distinctCount = statistics.distinctCount() > 0 ? (double) statistics.distinctCount() : tableRowCount;
            columnEstimates.put(
                    column.symbol(),
                    new ColumnEstimate(
                            Math.min(Math.min(range, distinctCount), tableRowCount),
                            tableRowCount,
                            tableRowCount,
                            statistics.min(),
                            statistics.max()));
        }
        return tableRowCount * estimateSelectivity(Exprs.and(scan.filters()));
    }

    /**
     * Estimates the distinct count across joined columns. A foreign key has at most as many values as the key it
     * references. If it has fewer, as with dates and a calendar table, a filter on the referenced table is assumed to
     * select among those values.
     */
    static double estimateJoinDistinctCount(List<ColumnEstimate> columns) {
        double foreignKeyCount = estimateForeignKeyDistinctCount(columns);
        double distinctCount = Double.MAX_VALUE;
        double denseKeyCount = 0;
        for (ColumnEstimate target : columns) {
            if (target.isLikelyUnique()) {
                distinctCount = Math.min(
                        distinctCount, Math.min(target.distinctCount, Math.max(foreignKeyCount, target.rowCount)));
                denseKeyCount = Math.max(denseKeyCount, target.isDenseKey() ? target.distinctCount : 0);
            }
        }
        if (foreignKeyCount == Double.MAX_VALUE) {
            // A foreign key in a table with fewer rows than the key's range appears to be unique too.
            return Math.max(distinctCount, denseKeyCount);
        }
        return distinctCount == Double.MAX_VALUE ? foreignKeyCount : distinctCount;
    }

    /**
     * Returns the maximum distinct count of the non-unique columns, or {@code Double.MAX_VALUE} if there is none. A
     * reference to a dense key counts its whole range: of weekly dates, a filter on a calendar selects one day in seven.
     */
    static double estimateForeignKeyDistinctCount(List<ColumnEstimate> columns) {
        double denseKeyCount = 0;
        for (ColumnEstimate column : columns) {
            denseKeyCount = Math.max(denseKeyCount, column.isDenseKey() ? column.distinctCount : 0);
        }
        double distinctCount = -1;
        for (ColumnEstimate column : columns) {
            if (!column.isLikelyUnique()) {
                distinctCount = Math.max(distinctCount, column.distinctCount);
                if (column.min instanceof Long min
                        && column.max instanceof Long max
                        && (double) max - min < denseKeyCount) {
                    distinctCount = Math.max(distinctCount, (double) max - min + 1);
                }
            }
        }
        return distinctCount < 0 ? Double.MAX_VALUE : distinctCount;
    }

    private double estimateJoin(LogicalPlan.Join join, double leftRowCount, double rightRowCount) {
        double distinctCount = 1;
        double maxDistinctCount = Math.min(leftRowCount, rightRowCount);
        for (LogicalPlan.JoinKey key : join.keys()) {
            List<ColumnEstimate> keyEstimates =
                    List.of(estimateColumn(key.left(), leftRowCount), estimateColumn(key.right(), rightRowCount));
            double keyDistinctCount = estimateJoinDistinctCount(keyEstimates);
            distinctCount *= keyDistinctCount;
            maxDistinctCount = Math.max(
                    maxDistinctCount,
                    Math.max(
                            keyDistinctCount,
                            Math.min(keyEstimates.get(0).tableRowCount, keyEstimates.get(1).tableRowCount)));
        }
        double matchCount = leftRowCount
                * rightRowCount
                / Math.min(distinctCount, maxDistinctCount)
                * estimateSelectivity(Exprs.and(join.conditions()));
        return switch (join.joinType()) {
            case INNER -> matchCount;
            case LEFT -> Math.max(matchCount, leftRowCount);
            case RIGHT -> Math.max(matchCount, rightRowCount);
            case FULL -> Math.max(matchCount, Math.max(leftRowCount, rightRowCount));
            case SEMI -> Math.min(matchCount, leftRowCount);
            case RIGHT_SEMI -> Math.min(matchCount, rightRowCount);
            case ANTI, NULL_AWARE_ANTI -> leftRowCount / 2;
            case RIGHT_ANTI -> rightRowCount / 2;
            case SINGLE, MARK, NULL_AWARE_MARK -> leftRowCount;
        };
    }

    /** Estimates the fraction of rows for which {@code predicate} is true. */
    double estimateSelectivity(Expr predicate) {
        return ExprMemo.<Double>compute(predicate, this::computeSelectivity);
    }

    private double computeSelectivity(Expr predicate, Function<Expr, Double> recursion) {
        return switch (predicate) {
            case Expr.Literal literal -> literal.equals(Expr.TRUE) ? 1 : 0;
            case Expr.And and -> estimateConjunctionSelectivity(and.terms(), recursion);
            case Expr.Or or ->
                1
                        - or.terms().stream()
                                .mapToDouble(term -> 1 - recursion.apply(term))
                                .reduce(1, (a, b) -> a * b);
            case Expr.Not not -> 1 - recursion.apply(not.input());
            case Symbol _ -> 0.5;
            case Expr.IsNull _ -> EQUALITY_SELECTIVITY;
            case Expr.In in -> Math.min(in.items().size() * estimateEqualitySelectivity(in.input()), 0.9);
            case Expr.Compare compare ->
                switch (compare.comparison()) {
                    case EQUAL, NOT_DISTINCT -> estimateEqualitySelectivity(compare.left());
                    case NOT_EQUAL, DISTINCT -> 1 - estimateEqualitySelectivity(compare.left());
                    default -> Objects.requireNonNullElse(estimateRangeSelectivity(compare), DEFAULT_SELECTIVITY);
                };
            default -> PATTERN_SELECTIVITY;
        };
    }

    private double estimateEqualitySelectivity(Expr value) {
        ColumnEstimate columnEstimate = value instanceof Symbol symbol ? columnEstimates.get(symbol) : null;
        return columnEstimate == null
                ? EQUALITY_SELECTIVITY
                : columnEstimate.isDefaultEstimate()
                        ? Math.max(EQUALITY_SELECTIVITY, 1 / columnEstimate.distinctCount)
                        : 1 / columnEstimate.distinctCount;
    }

    /**
     * Lower and upper bounds on one column exclude disjoint parts of its range, so the excluded fractions are added
     * instead of multiplying selectivities. Of several IN lists on a column, the most selective is used.
     */
    private double estimateConjunctionSelectivity(List<Expr> terms, Function<Expr, Double> recursion) {
        Map<Expr, Double> ranges = new HashMap<>();
        Map<Expr, Double> lists = new HashMap<>();
        double selectivity = 1;
        for (Expr term : terms) {
            if (term instanceof Expr.Compare compare
                    && compare.comparison() != compare.comparison().flip()
                    && estimateRangeSelectivity(compare) instanceof Double termSelectivity) {
                ranges.merge(compare.left(), termSelectivity, (a, b) -> Math.max(a + b - 1, 1e-4));
            } else if (term instanceof Expr.In
                    || (term instanceof Expr.Compare(Comparison comparison, var _, Expr right)
                            && comparison == Comparison.EQUAL
                            && ParameterPlaceholder.findSample(right) != null)) {
                lists.merge(Exprs.getChildren(term).getFirst(), estimateSelectivity(term), Math::min);
            } else {
                selectivity *= recursion.apply(term);
            }
        }
        lists.forEach((column, termSelectivity) -> ranges.merge(column, termSelectivity, Math::min));
        return ranges.values().stream().reduce(selectivity, (a, b) -> a * b);
    }

    private @Nullable Double estimateRangeSelectivity(Expr.Compare compare) {
        if (compare.left() instanceof Symbol symbol
                && columnEstimates.get(symbol) instanceof ColumnEstimate(var _, var _, var _, Long min, Long max)
                && ParameterPlaceholder.findSample(compare.right()) instanceof Expr.Literal(var _, Long bound)) {
            boolean includesBound =
                    compare.comparison() == Comparison.LESS_OR_EQUAL || compare.comparison() == Comparison.GREATER;
            double fractionBelow =
                    Math.clamp(((double) bound - min + (includesBound ? 1 : 0)) / ((double) max - min + 1), 0, 1);
            return compare.comparison().isLess() ? fractionBelow : 1 - fractionBelow;
        }
        return null;
    }
}
