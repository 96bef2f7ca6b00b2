package dev.sheaf.sql.binder;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.PartialAggregation;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans an aggregation with several grouping sets.
 *
 * @param keys every key, as a column of {@code input}
 * @param labels for each set, the values of the columns that identify the set
 * @param output the keys, which are null in sets that omit them; then the labels; then the results of {@code calls}
 */
record GroupingSetsPlanner(
        LogicalPlan input,
        List<Symbol> keys,
        List<Set<Symbol>> sets,
        List<List<Expr>> labels,
        List<AggregateCall> calls,
        List<Symbol> output) {
    private static final int MAX_CASCADED_SET_COUNT = 32;

    /** A larger input is materialized and not copied, or nested grouping sets would double the plan at each level. */
    private static final int MAX_COPIED_NODE_COUNT = 40;

    /** With fewer sets, pre-aggregation costs too much when it does not reduce the row count. */
    private static final int MIN_PREAGGREGATED_SET_COUNT = 3;

    /** The groups of one set, computed once. The output is {@code keys}, followed by the partial aggregates. */
    private record MaterializedAggregation(long id, List<Symbol> keys, LogicalPlan createPlan) {}

    LogicalPlan createPlan() {
        Set<Symbol> referencedSymbols = Exprs.getSymbols(
                calls.stream().flatMap(call -> call.getExpressions().stream()).toList());
        boolean uncorrelated =
                Plans.getFreeSymbols(input).isEmpty() && input.output().containsAll(referencedSymbols);
        if (uncorrelated
                && sets.size() <= MAX_CASCADED_SET_COUNT
                && PartialAggregation.of(calls) instanceof PartialAggregation partial) {
            return planCascade(partial);
        }
        List<AggregateCall> distinctCalls =
                calls.stream().filter(AggregateCall::distinct).toList();
        return uncorrelated
                        && sets.size() >= MIN_PREAGGREGATED_SET_COUNT
                        && !keys.isEmpty()
                        && !distinctCalls.isEmpty()
                        && distinctCalls.stream()
                                .noneMatch(call -> call.function().dependsOnOrder())
                        && PartialAggregation.of(calls.stream()
                                        .filter(call -> !call.distinct())
                                        .toList())
                                instanceof PartialAggregation nonDistinct
                ? planOverDistinctValues(distinctCalls, nonDistinct)
                : planExpand(input.output().stream()
                        .filter(referencedSymbols::contains)
                        .toList());
    }

    /**
     * The key and label values for the set at {@code setIndex}. {@code resolveKey} maps each key of the set to its
     * column.
     */
    private List<Expr> createKeyAndLabelValues(int setIndex, UnaryOperator<Symbol> resolveKey) {
        return Stream.concat(
                        keys.stream()
                                .map(key -> sets.get(setIndex).contains(key)
                                        ? resolveKey.apply(key)
                                        : new Expr.Literal(key.type(), null)),
                        labels.get(setIndex).stream())
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** Aggregates the input once by all keys. Each set is then aggregated from the result of its smallest superset. */
    private LogicalPlan planCascade(PartialAggregation partial) {
        List<MaterializedAggregation> levels = new ArrayList<>(List.of(new MaterializedAggregation(
                Symbol.newId(), keys, new LogicalPlan.Aggregate(input, keys, partial.partialCalls()))));
        List<LogicalPlan> branches = new ArrayList<>();
        for (int setIndex : IntStream.range(0, sets.size())
                .boxed()
                .sorted(Comparator.comparingInt(s -> -sets.get(s).size()))
                .toList()) {
            List<Symbol> setKeys =
                    keys.stream().filter(sets.get(setIndex)::contains).toList();
            MaterializedAggregation parent = levels.reversed().stream()
                    .filter(level -> level.keys.containsAll(setKeys))
                    .findFirst()
                    .orElseThrow();
            if (!parent.keys.equals(setKeys)) {
                LogicalPlan scan = createScan(parent);
                List<Symbol> groupingKeys = setKeys.stream()
                        .map(key -> scan.output().get(parent.keys.indexOf(key)))
                        .toList();
                levels.add(new MaterializedAggregation(Symbol.newId(), setKeys, partial.combine(scan, groupingKeys)));
            }
            LogicalPlan scan = createScan(parent.keys.equals(setKeys) ? parent : levels.getLast());

            List<Expr> values =
                    createKeyAndLabelValues(setIndex, key -> scan.output().get(setKeys.indexOf(key)));
            values.addAll(partial.getResultExpressions(scan));
            branches.add(
                    new LogicalPlan.Project(scan, LogicalPlan.Assignment.zip(Symbol.createCopies(output), values)));
        }
        LogicalPlan plan = new LogicalPlan.Union(branches, output);
        for (MaterializedAggregation level : levels.reversed()) {
            plan = new LogicalPlan.MaterializedCte(level.id, level.createPlan, plan);
        }
        return plan;
    }

    /**
     * Aggregates the input once by all keys and the arguments of {@code distinctCalls}. Only the resulting groups are
     * expanded for each set.
     */
    private LogicalPlan planOverDistinctValues(List<AggregateCall> distinctCalls, PartialAggregation nonDistinct) {
        List<LogicalPlan.Assignment<Expr>> distinctInputs = distinctCalls.stream()
                .flatMap(call -> call.getExpressions().stream())
                .filter(value -> !Exprs.getSymbols(value).isEmpty())
                .distinct()
                .map(value -> LogicalPlan.Assignment.withNewSymbol("distinct", value))
                .toList();
        List<Symbol> groupingKeys = Stream.concat(
                        keys.stream(), LogicalPlan.Assignment.getSymbols(distinctInputs).stream())
                .toList();
        MaterializedAggregation level = new MaterializedAggregation(
                Symbol.newId(),
                groupingKeys,
                new LogicalPlan.Aggregate(
                        LogicalPlan.Project.appendColumns(input, distinctInputs),
                        groupingKeys,
                        nonDistinct.partialCalls()));
        LogicalPlan scan = createScan(level);
        List<Symbol> columns = scan.output();
        List<Expr> values = LogicalPlan.Assignment.getValues(distinctInputs);
        List<AggregateCall> outerCalls = Stream.concat(
                        distinctCalls.stream()
                                .map(call -> call.mapExpressions(value -> values.contains(value)
                                        ? columns.get(keys.size() + values.indexOf(value))
                                        : value)),
                        LogicalPlan.Assignment.getValues(
                                nonDistinct.combine(scan, List.of()).calls())
                                .stream())
                .toList();
        List<Symbol> groupKeys = Symbol.createCopies(output.subList(0, output.size() - calls.size()));
        LogicalPlan groups = new GroupingSetsPlanner(
                        scan,
                        columns.subList(0, keys.size()),
                        sets.stream()
                                .map(set -> set.stream()
                                        .map(key -> columns.get(keys.indexOf(key)))
                                        .collect(Collectors.toSet()))
                                .toList(),
                        labels,
                        outerCalls,
                        Stream.concat(
                                        groupKeys.stream(),
                                        outerCalls.stream()
                                                .map(call -> Symbol.create(
                                                        call.function().name(), call.type())))
                                .toList())
                .planExpand(columns.subList(keys.size(), columns.size()));
        List<Expr> results = new ArrayList<>(groupKeys);
        Iterator<Expr> combined = nonDistinct.getResultExpressions(groups).iterator();
        for (AggregateCall call : calls) {
            results.add(
                    call.distinct()
                            ? groups.output().get(groupKeys.size() + distinctCalls.indexOf(call))
                            : combined.next());
        }
        return new LogicalPlan.MaterializedCte(
                level.id,
                level.createPlan,
                new LogicalPlan.Project(groups, LogicalPlan.Assignment.zip(output, results)));
    }

    private static LogicalPlan createScan(MaterializedAggregation level) {
        return new LogicalPlan.CteScan(
                level.id,
                LogicalPlan.Assignment.zip(Symbol.createCopies(level.createPlan.output()), level.createPlan.output()));
    }

    /**
     * Replicates each row for each set, with the omitted keys null. An empty set returns a row even for empty input, so
     * it is a separate union branch.
     */
    private LogicalPlan planExpand(List<Symbol> arguments) {
        if (sets.size() > 1
                && sets.stream().anyMatch(Set::isEmpty)
                && Plans.countNodes(input) > MAX_COPIED_NODE_COUNT) {
            long id = Symbol.newId();
            LogicalPlan definition = Plans.copy(input, new HashMap<>());
            LogicalPlan scan =
                    new LogicalPlan.CteScan(id, LogicalPlan.Assignment.zip(input.output(), definition.output()));
            return new LogicalPlan.MaterializedCte(
                    id,
                    definition,
                    new GroupingSetsPlanner(scan, keys, sets, labels, calls, output).planExpand(arguments));
        }
        List<Symbol> groupKeys = output.subList(0, output.size() - calls.size());
        List<LogicalPlan.Assignment<AggregateCall>> assignments =
                LogicalPlan.Assignment.zip(output.subList(groupKeys.size(), output.size()), calls);
        List<List<Expr>> projections = new ArrayList<>();
        List<LogicalPlan> branches = new ArrayList<>();
        for (int setIndex = 0; setIndex < sets.size(); setIndex++) {
            List<Expr> values = createKeyAndLabelValues(setIndex, key -> key);
            values.addAll(sets.get(setIndex).isEmpty() ? LogicalPlan.Assignment.getSymbols(assignments) : arguments);
            if (sets.get(setIndex).isEmpty()) {
                branches.add(Plans.copy(
                        new LogicalPlan.Project(
                                new LogicalPlan.Aggregate(input, List.of(), assignments),
                                LogicalPlan.Assignment.zip(output, values)),
                        new HashMap<>()));
            } else {
                projections.add(values);
            }
        }
        if (!projections.isEmpty()) {
            LogicalPlan expanded = new LogicalPlan.Expand(
                    input, Stream.concat(groupKeys.stream(), arguments.stream()).toList(), projections);
            branches.addFirst(Plans.copy(new LogicalPlan.Aggregate(expanded, groupKeys, assignments), new HashMap<>()));
        }
        return new LogicalPlan.Union(branches, output);
    }
}
