package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import java.util.List;
import java.util.stream.Collectors;

/** Normalized key expressions for values whose binary representation cannot be hashed or compared directly. */
public final class NormalizedKeys {
    /** One term of an ORDER BY. */
    public record SortTerm(Expr value, boolean descending, boolean nullsFirst) {}

    private NormalizedKeys() {}

    public static boolean isNeeded(Type type) {
        return !SortKeyEncoder.getKeyType(type).equals(type);
    }

    /** Returns the normalized key of {@code value}, or {@code value} if it needs none. */
    public static Expr of(Expr value) {
        Type type = value.type();
        return !isNeeded(type)
                ? value
                : BuiltinScalarFunction.createCall(
                        "key",
                        FunctionProperties.INFALLIBLE,
                        List.of(value),
                        SortKeyEncoder.getKeyType(type),
                        _ -> (arguments, rowCount, _, arena) ->
                                SortKeyEncoder.toKeyColumn(type, arguments.getFirst(), rowCount, arena));
    }

    /**
     * Decodes {@code key} to its value. {@code type} must be nested and satisfy {@link SortKeyEncoder#isAlwaysLossless}.
     */
    public static Expr decodeKey(Expr key, Type type) {
        return BuiltinScalarFunction.createCall(
                "value_of_key",
                FunctionProperties.INFALLIBLE,
                List.of(key),
                type,
                _ -> (arguments, rowCount, validityAddress, arena) -> SortKeyEncoder.decode(
                        type,
                        Columns.flatten(arguments.getFirst(), rowCount, arena).valuesAddress(),
                        validityAddress,
                        rowCount,
                        arena));
    }

    /**
     * Like {@link #of(List)}, but a single term of up to 64 bits produces a HUGEINT, which is faster to encode and
     * compare.
     */
    public static Expr createCompactKey(List<SortTerm> terms) {
        SortTerm term = terms.getFirst();
        PhysicalType physicalType = term.value.type().layout();
        if (terms.size() > 1 || !(physicalType.fitsLong() || physicalType.isFloat())) {
            return of(terms);
        }
        long orderMask = term.descending ? Long.MAX_VALUE : Long.MIN_VALUE;
        return BuiltinScalarFunction.createCall(
                getFunctionName(terms),
                FunctionProperties.NULL_AWARE,
                List.of(term.value),
                Type.Primitive.HUGEINT,
                _ -> (arguments, rowCount, _, arena) -> {
                    Column.Flat values = Columns.flatten(arguments.getFirst(), rowCount, arena);
                    long keysAddress = arena.allocate(16L * rowCount);
                    for (int row = 0, width = physicalType.getWidth(); row < rowCount; row++) {
                        long validBit = values.mayHaveNulls() ? Bitmaps.getBit(values.validityAddress(), row) : 1;
                        Int128.set(
                                keysAddress,
                                row,
                                (NumericTypes.toSortableLong(physicalType, width, values.valuesAddress(), row)
                                                ^ orderMask)
                                        & -validBit,
                                term.nullsFirst ? validBit : -validBit);
                    }
                    return new Column.Flat(PhysicalType.I128, keysAddress, 0);
                });
    }

    private static String getFunctionName(List<SortTerm> terms) {
        return terms.stream()
                .map(term -> (term.descending ? "d" : "a") + (term.nullsFirst ? "f" : "l"))
                .collect(Collectors.joining("_", "key_", ""));
    }

    /** Returns a non-null BLOB key whose ascending byte order is the sort order of {@code terms}. */
    public static Expr of(List<SortTerm> terms) {
        return BuiltinScalarFunction.createCall(
                getFunctionName(terms),
                FunctionProperties.NULL_AWARE,
                terms.stream().map(SortTerm::value).toList(),
                Type.Primitive.BLOB,
                _ -> (arguments, rowCount, _, arena) -> {
                    SortKeyEncoder encoder = new SortKeyEncoder(false);
                    long viewsAddress = arena.allocate(16L * rowCount);
                    for (int row = 0; row < rowCount; row++) {
                        for (int termIndex = 0; termIndex < terms.size(); termIndex++) {
                            encoder.add(
                                    terms.get(termIndex).value.type(),
                                    arguments.get(termIndex),
                                    row,
                                    terms.get(termIndex).descending,
                                    terms.get(termIndex).nullsFirst);
                        }
                        encoder.flush(viewsAddress, row, arena);
                    }
                    return new Column.Flat(PhysicalType.STRING, viewsAddress, 0);
                });
    }
}
