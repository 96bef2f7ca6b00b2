package dev.sheaf.expression.cast;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.RowCursor;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Combines strict kernels of one argument. */
public final class CastKernels {
    private CastKernels() {}

    public static Column.Flat apply(Kernel kernel, Column input, int rowCount, ArenaAllocator arena) {
        Column.Flat flat = Columns.flatten(input, rowCount, arena);
        return Columns.flatten(kernel.apply(List.of(flat), rowCount, flat.validityAddress(), arena), rowCount, arena);
    }

    /** A kernel that applies {@code second} to the result of {@code first}. */
    public static Kernel compose(Kernel first, Kernel second) {
        return (arguments, rowCount, validityAddress, arena) ->
                apply(second, first.apply(arguments, rowCount, validityAddress, arena), rowCount, arena);
    }

    /** If {@code lenient}, wraps {@code body} so that a data error produces null. */
    public static RowCursor.RowFunction catchDataErrors(boolean lenient, RowCursor.RowFunction body) {
        return !lenient
                ? body
                : row -> {
                    try {
                        body.compute(row);
                    } catch (SheafException e) {
                        rethrowUnlessDataError(e);
                        row.setNull();
                    }
                };
    }

    /**
     * A cast that returns null for each value that CAST rejects. Unlike TRY_CAST, it never returns a partial nested
     * value.
     */
    public static Kernel castOrNull(Type from, Type to) {
        return castOrNull(from, to, ZoneOffset.UTC);
    }

    /** Like {@link #castOrNull(Type, Type)}, in a time zone. */
    public static Kernel castOrNull(Type from, Type to, ZoneId zone) {
        if (!to.layout().isNested()) {
            return Casts.createKernel(from, to, true, zone);
        }
        Kernel strict = Casts.createKernel(from, to, false, zone);
        return (arguments, rowCount, validityAddress, arena) -> {
            try {
                return strict.apply(arguments, rowCount, validityAddress, arena);
            } catch (SheafException e) {
                rethrowUnlessDataError(e);
                Column.Flat input = Columns.flatten(arguments.getFirst(), rowCount, arena);
                return applyByRow(strict, input, to, rowCount, arena);
            }
        };
    }

    private static Column.Flat applyByRow(
            Kernel strict, Column.Flat input, Type to, int rowCount, ArenaAllocator arena) {
        List<Column.Flat> results = new ArrayList<>();
        for (int row = 0; row < rowCount; row++) {
            try (ArenaAllocator scratch = arena.getAllocator().region()) {
                results.add(Columns.copy(apply(strict, Columns.slice(input, row, 1, scratch), 1, scratch), 1, arena));
            } catch (SheafException e) {
                rethrowUnlessDataError(e);
                results.add(Columns.createNulls(to, 1, arena));
            }
        }
        int[] sizes = new int[rowCount];
        Arrays.fill(sizes, 1);
        return Columns.concat(results, sizes, arena);
    }

    private static void rethrowUnlessDataError(SheafException error) {
        if (error.code() != SheafException.Code.DATA) {
            throw error;
        }
    }
}
