package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.InfinityHandling;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.kernel.ZonedKernelFactory;
import dev.sheaf.expression.time.DateMath;
import dev.sheaf.expression.time.TemporalTypes;
import dev.sheaf.expression.time.ZoneOffsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code range} and {@code generate_series} as lists. */
public final class SequenceFunctions {
    private static final int MAX_ELEMENT_COUNT = 1 << 26;

    private SequenceFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                new ScalarFunctionDefinition(
                        "range([start, ]end[, step])",
                        "The integers or timestamps from the start up to the end.",
                        arguments -> bind("range", arguments)),
                new ScalarFunctionDefinition(
                        "generate_series([start, ]end[, step])",
                        "Like `range`, with the end.",
                        arguments -> bind("generate_series", arguments)));
    }

    private static @Nullable Expr bind(String name, List<Expr> arguments) {
        boolean isTemporal = arguments.size() == 3
                && !NumericTypes.isInteger(arguments.get(2).type())
                && (arguments.get(2).type() != Type.Primitive.NULL
                        || TemporalTypes.isDateOrTimestamp(arguments.getFirst().type()));
        boolean isZoned = isTemporal
                && arguments.stream().anyMatch(argument -> argument.type().isInstant());
        Type type =
                isZoned ? Type.Primitive.TIMESTAMPTZ : isTemporal ? Type.Primitive.TIMESTAMP : Type.Primitive.BIGINT;
        List<Expr> converted = arguments.isEmpty()
                ? null
                : TypeCoercion.coerceArguments(
                        arguments, List.of(type, type, isTemporal ? Type.Primitive.INTERVAL : type));
        return converted == null
                ? null
                : BuiltinScalarFunction.createCall(
                        name,
                        FunctionProperties.FALLIBLE.withInfinityHandling(InfinityHandling.REJECT),
                        converted,
                        new Type.ListType(type),
                        new ZonedKernelFactory((call, zone) -> {
                            ZoneOffsets offsets = isZoned ? ZoneOffsets.of(zone) : null;
                            return RowCursor.createKernel(
                                    call.type(),
                                    row -> addItems(
                                            row,
                                            isTemporal ? row.getInterval(2) : null,
                                            offsets,
                                            !name.equals("range")));
                        }));
    }

    /**
     * @param interval the step, if the items are timestamps
     * @param offsets the zone whose calendar the step follows, if the items are instants
     */
    private static void addItems(
            RowCursor row, @Nullable Interval interval, @Nullable ZoneOffsets offsets, boolean includesEnd) {
        if (interval != null && hasMixedSigns(interval)) {
            throw SheafException.data("the step " + ValueFormatter.format(Type.Primitive.INTERVAL, interval)
                    + " of a series must not mix positive and negative fields");
        }
        long start = row.getArgumentCount() > 1 ? row.getLong(0) : 0;
        long end = row.getLong(Math.min(1, row.getArgumentCount() - 1));
        long step = row.getArgumentCount() > 2 && interval == null ? row.getLong(2) : 1;
        double stepSize = interval != null ? interval.getTotalMicros().doubleValue() : (double) step;
        double stepCount = stepSize == 0 ? 0 : ((double) end - (double) start) / stepSize;
        if (stepCount > MAX_ELEMENT_COUNT) {
            throw new SheafException(
                    SheafException.Code.LIMIT, "a list would have more than " + MAX_ELEMENT_COUNT + " elements");
        }
        row.reserveElements((long) Math.max(stepCount, 0) + 1, Long.BYTES);
        for (long item = start; stepSize != 0 && (item == end ? includesEnd : (item < end) == (stepSize > 0)); ) {
            row.addLong(item);
            long next = interval == null
                    ? item + step
                    : offsets == null ? DateMath.addInterval(item, interval) : offsets.addInterval(item, interval);
            if (stepSize > 0 ? next <= item : next >= item) {
                break;
            }
            item = next;
        }
    }

    private static boolean hasMixedSigns(Interval step) {
        return Math.min(Math.min(step.months(), step.days()), step.micros()) < 0
                && Math.max(Math.max(step.months(), step.days()), step.micros()) > 0;
    }
}
