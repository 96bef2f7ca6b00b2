package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.Symbol;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A kernel that evaluates one row of boxed values at a time. It is the generic path for rare or inherently slow
 * functions.
 */
public final class BoxedKernel implements Kernel {
    /**
     * Takes and returns values in the representation of {@link ScalarValues}. Null arguments are omitted; a strict
     * function has none.
     */
    public interface BoxedFunction {
        @Nullable
        Object apply(List<Object> arguments);
    }

    private static final long MAX_CHUNK_ARGUMENT_BYTES = 1 << 20;

    private final List<Type> argumentTypes;
    private final Type resultType;
    private final boolean lenient;
    private final BoxedFunction body;

    /** @param lenient whether an error produces null */
    public BoxedKernel(List<Type> argumentTypes, Type resultType, boolean lenient, BoxedFunction body) {
        this.argumentTypes = argumentTypes;
        this.resultType = resultType;
        this.lenient = lenient;
        this.body = body;
    }

    public static Function<Expr.Call, Kernel> of(BoxedFunction body) {
        return call -> new BoxedKernel(Symbol.getTypes(call.arguments()), call.type(), false, body);
    }

    @Override
    public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        if (resultType.layout().isNested()) {
            return applyNested(arguments, rowCount, validityAddress, arena);
        }
        // Each result is copied off-heap immediately.
        long valuesAddress = arena.allocateZeroed(resultType.layout().getByteCount(rowCount));
        long resultValidityAddress = validityAddress;
        for (int row = 0; row < rowCount; row++) {
            arena.getAllocator().checkCancelled();
            resultValidityAddress =
                    computeRow(arguments, row, valuesAddress, rowCount, validityAddress, resultValidityAddress, arena);
        }
        return new Column.Flat(resultType.layout(), valuesAddress, resultValidityAddress);
    }

    /** Nested results are copied off-heap in chunks, whose size is estimated from the arguments. */
    private Column applyNested(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        List<Column.Flat> chunks = new ArrayList<>();
        IntStream.Builder chunkSizes = IntStream.builder();
        List<@Nullable Object> results = new ArrayList<>();
        long argumentBytes = 0;
        for (int row = 0; row < rowCount; row++) {
            arena.getAllocator().checkCancelled();
            if (argumentBytes > MAX_CHUNK_ARGUMENT_BYTES) {
                chunks.add(ScalarValues.toColumn(resultType, results, arena));
                chunkSizes.add(results.size());
                results.clear();
                argumentBytes = 0;
            }
            boolean isValid = Bitmaps.isValid(validityAddress, row);
            for (int index = 0; isValid && index < argumentTypes.size(); index++) {
                argumentBytes += ScalarValues.estimateHeapBytes(arguments.get(index), row);
            }
            results.add(isValid ? evaluateRow(arguments, row) : null);
        }
        chunks.add(ScalarValues.toColumn(resultType, results, arena));
        return chunks.size() == 1
                ? chunks.getFirst()
                : Columns.concat(chunks, chunkSizes.add(results.size()).build().toArray(), arena);
    }

    /**
     * Computes one row that a specialized loop could not handle.
     *
     * @param resultValidityAddress the current result validity. It starts as {@code validityAddress}, the arguments'
     *     bitmap, which must not be modified.
     * @return the address of the updated result validity
     */
    public long computeRow(
            List<Column> arguments,
            int row,
            long valuesAddress,
            int rowCount,
            long validityAddress,
            long resultValidityAddress,
            ArenaAllocator arena) {
        Object value = Bitmaps.isValid(validityAddress, row) ? evaluateRow(arguments, row) : null;
        if (value != null) {
            ScalarValues.set(resultType.layout(), valuesAddress, row, value, arena);
            return resultValidityAddress;
        }
        long writableValidityAddress = resultValidityAddress != validityAddress
                ? resultValidityAddress
                : Bitmaps.and(validityAddress, Bitmaps.allocateFilled(rowCount, true, arena), rowCount, arena);
        Bitmaps.clear(writableValidityAddress, row);
        return writableValidityAddress;
    }

    @Nullable
    public Object evaluateRow(List<Column> arguments, int row) {
        List<Object> values = new ArrayList<>(argumentTypes.size());
        for (int i = 0; i < argumentTypes.size(); i++) {
            Optional.ofNullable(ScalarValues.get(argumentTypes.get(i), arguments.get(i), row))
                    .ifPresent(values::add);
        }
        try {
            return body.apply(values);
        } catch (SheafException | ArithmeticException | DateTimeException | IllegalArgumentException e) {
            if (lenient && !abortsQuery(e)) {
                return null;
            }
            throw switch (e) {
                case SheafException sheafException -> sheafException;
                case IllegalArgumentException _ ->
                    new SheafException(
                            SheafException.Code.DATA,
                            "cannot compute a " + resultType + " from arguments " + values,
                            e);
                default -> createOutOfRangeException(resultType, e);
            };
        }
    }

    /** Cancellation and resource limits are not properties of the value, so they never produce null. */
    private static boolean abortsQuery(RuntimeException exception) {
        return exception instanceof SheafException sheafException
                && sheafException.code() != SheafException.Code.DATA
                && sheafException.code() != SheafException.Code.SEMANTIC
                && sheafException.code() != SheafException.Code.UNSUPPORTED;
    }

    static SheafException createOutOfRangeException(Type resultType, RuntimeException cause) {
        return new SheafException(SheafException.Code.DATA, "the result is out of range for " + resultType, cause);
    }
}
