package dev.sheaf.expression.macro;

import static dev.sheaf.expression.macro.MacroExprs.bindCall;
import static dev.sheaf.expression.macro.MacroExprs.createText;
import static dev.sheaf.expression.macro.MacroExprs.evaluateConstant;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateDefinition;
import dev.sheaf.expression.aggregate.DerivedAggregate;
import dev.sheaf.expression.aggregate.FrequencyAggregate;
import dev.sheaf.expression.cast.ArrayCasts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Aggregates of the frequencies of values, or of bins of them. */
public final class HistogramAggregates {
    private HistogramAggregates() {}

    public static List<AggregateDefinition> getDefinitions() {
        return List.of(
                AggregateDefinition.of(
                        "histogram(value)",
                        "A map from each value to its count.",
                        arguments -> bindFrequencies(FrequencyAggregate.HISTOGRAM, arguments)),
                AggregateDefinition.of(
                        "histogram(value, bins)",
                        "A map from each constant upper bound to the count of its bin. Larger values count under the type's largest.",
                        arguments -> bindBins("histogram", arguments)),
                AggregateDefinition.of(
                        "histogram_exact(value, bins)",
                        "A map from each constant to the count of equal values. Other values count under the type's largest.",
                        arguments -> bindBins("histogram_exact", arguments)),
                AggregateDefinition.of(
                        "entropy(value)",
                        "The Shannon entropy of the values, in bits.",
                        arguments -> bindFrequencies(FrequencyAggregate.ENTROPY, arguments)));
    }

    private static @Nullable AggregateCall bindFrequencies(FrequencyAggregate function, List<Expr> arguments) {
        if (arguments.size() != 1) {
            return null;
        }
        Expr value = arguments.getFirst();
        // Equal intervals must have equal bits.
        return function.createCall(
                value.type() == Type.Primitive.INTERVAL ? bindCall("normalized_interval", value) : value);
    }

    private static @Nullable AggregateCall bindBins(String name, List<Expr> arguments) {
        if (arguments.size() != 2 || !(ArrayCasts.toListType(arguments.get(1).type()) instanceof Type.ListType)) {
            return null;
        }
        Type type = arguments.getFirst().type() instanceof Type.Decimal
                ? Type.Primitive.DOUBLE
                : arguments.getFirst().type();
        if (!(evaluateConstant(arguments.get(1), new Type.ListType(type), "a list of bins") instanceof List<?> items)
                || items.stream().anyMatch(Objects::isNull)) {
            throw SheafException.semantic("the bins of " + name + " must not be null");
        }
        Set<Object> distinctBounds = new TreeSet<>(ScalarValues::compare);
        distinctBounds.addAll(items);
        List<Object> bounds = List.copyOf(distinctBounds);
        String identity = name + " " + ValueFormatter.format(new Type.ListType(type), bounds);
        return DerivedAggregate.createCall(
                identity, List.of(TypeCoercion.cast(arguments.getFirst(), type)), (call, resolveCall) -> {
                    DerivedAggregate.rejectDistinct(call, name + " with bins");
                    Expr bin = BuiltinScalarFunction.createCall(
                            "bin of " + identity,
                            FunctionProperties.INFALLIBLE,
                            call.arguments(),
                            Type.Primitive.BIGINT,
                            _ -> createBinKernel(type, bounds, name.equals("histogram_exact")));
                    return BuiltinScalarFunction.createCall(
                            identity,
                            FunctionProperties.INFALLIBLE,
                            List.of(resolveCall.apply(FrequencyAggregate.HISTOGRAM.createCall(bin))),
                            new Type.MapType(type, Type.Primitive.UBIGINT),
                            BoxedKernel.of(values -> labelBins(type, bounds, (List<?>) values.getFirst())));
                });
    }

    /** Computes the index of each value's bin, which is {@code bounds.size()} for a value in none. */
    private static Kernel createBinKernel(Type type, List<Object> bounds, boolean isExact) {
        IntUnaryOperator toBin = match -> match >= 0 ? match : isExact ? bounds.size() : ~match;
        PhysicalType layout = type.layout();
        if (!layout.fitsLong() && !layout.isFloat()) {
            return new BoxedKernel(List.of(type), Type.Primitive.BIGINT, false, values -> (long)
                    toBin.applyAsInt(Collections.binarySearch(bounds, values.getFirst(), ScalarValues::compare)));
        }
        long[] words = bounds.stream()
                .mapToLong(bound -> bound instanceof Double value ? NumericTypes.toSortableLong(value) : (Long) bound)
                .toArray();
        return (arguments, rowCount, validityAddress, arena) -> {
            long valuesAddress =
                    Columns.flatten(arguments.getFirst(), rowCount, arena).valuesAddress();
            long binsAddress = arena.allocate(8L * rowCount);
            for (int row = 0, width = layout.getWidth(); row < rowCount; row++) {
                long word = NumericTypes.toSortableLong(layout, width, valuesAddress, row);
                int bin = countSmallerBounds(words, word);
                Memory.setLong(
                        binsAddress, row, isExact && (bin == words.length || words[bin] != word) ? words.length : bin);
            }
            return new Column.Flat(PhysicalType.I64, binsAddress, validityAddress);
        };
    }

    /** A binary search whose number of steps does not depend on {@code word}, so that the JIT can use conditional moves. */
    private static int countSmallerBounds(long[] sortedBounds, long word) {
        int start = 0;
        for (int count = sortedBounds.length; count > 0; count >>>= 1) {
            start += sortedBounds[start + (count >>> 1)] < word ? count - (count >>> 1) : 0;
        }
        return start;
    }

    /** @param counts the entries of a map from the index of each nonempty bin to its count */
    private static List<List<?>> labelBins(Type type, List<Object> bounds, List<?> counts) {
        List<List<?>> entries = new ArrayList<>();
        bounds.forEach(bound -> entries.add(List.of(bound, BigInteger.ZERO)));
        for (Object item : counts) {
            List<?> entry = (List<?>) item;
            int bin = ((Long) entry.getFirst()).intValue();
            if (bin < bounds.size()) {
                entries.set(bin, List.of(bounds.get(bin), entry.getLast()));
            } else if (findOverflowLabel(type) instanceof Object label) {
                // Keys are distinct, so a bound that is also the label takes both counts.
                int index = Collections.binarySearch(bounds, label, ScalarValues::compare);
                if (index >= 0) {
                    entries.set(
                            index,
                            List.of(label, ((BigInteger) entries.get(index).getLast()).add((BigInteger)
                                            entry.getLast())));
                } else {
                    entries.add(List.of(label, entry.getLast()));
                }
            }
        }
        return entries;
    }

    /** The key for the values that are in no bin, or null if {@code type} has none. */
    static @Nullable Object findOverflowLabel(Type type) {
        if (NumericTypes.isInteger(type)) {
            return NumericTypes.toPhysicalValue(new BigDecimal(NumericTypes.getMaxValue(type)), type);
        }
        if (type instanceof Type.Struct) {
            return Collections.nCopies(type.children().size(), null);
        }
        if (type instanceof Type.ListType) {
            return List.of();
        }
        String text = type.layout().isFloat() || type == Type.Primitive.DATE || type.isTimestamp()
                ? "infinity"
                : type == Type.Primitive.TIME
                        ? "24:00:00"
                        : type == Type.Primitive.VARCHAR || type == Type.Primitive.BLOB ? "" : null;
        return text == null ? null : evaluateConstant(createText(text), type, "a label");
    }
}
