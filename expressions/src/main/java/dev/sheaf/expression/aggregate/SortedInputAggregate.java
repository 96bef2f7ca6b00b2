package dev.sheaf.expression.aggregate;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.nested.StructConstructor;
import dev.sheaf.expression.function.nested.StructExtract;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Collects a group's rows, sorts them by the call's last argument, and applies {@code delegate} to the others in that order. */
record SortedInputAggregate(AggregateFunction delegate) implements AggregateFunction.CompositeAggregate {
    @Override
    public String name() {
        return "sorted_" + delegate.name();
    }

    @Override
    public boolean dependsOnOrder() {
        return true;
    }

    @Override
    public Expr expand(AggregateCall call, Function<AggregateCall, Expr> resolveCall) {
        List<Expr> values = call.arguments().subList(0, call.arguments().size() - 1);
        Expr row = values.size() == 1
                ? values.getFirst()
                : StructConstructor.of(Collections.nCopies(values.size(), ""), values);
        Symbol element = Symbol.create("element", row.type());
        List<Expr> elementValues = values.size() == 1
                ? List.of(element)
                : IntStream.range(0, values.size())
                        .mapToObj(index -> StructExtract.of(element, index))
                        .toList();
        return ListAggregation.applyToElements(
                new AggregateCall(delegate, elementValues, call.type()),
                resolveCall.apply(ListAggregates.of(row, call.arguments().getLast())),
                element);
    }
}
