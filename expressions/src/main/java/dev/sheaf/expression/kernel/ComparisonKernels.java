package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.simd.SimdComparison;
import java.lang.invoke.MethodHandles;

/** Compares values of one type. Only =, &lt; and &lt;= have loops; the other operators are their complements. */
public final class ComparisonKernels {
    private static final KernelSpecializer<ComparisonSpecification, ComparisonLoop> LOOPS =
            new KernelSpecializer<>(MethodHandles.lookup(), ComparisonLoop.class, ComparisonTemplate.class);

    record ComparisonSpecification(PhysicalType physicalType, Comparison comparison, int rightIndexMask) {}

    interface ComparisonLoop {
        /** {@code from} is a multiple of 64. */
        void run(long leftAddress, long rightAddress, long outputAddress, int from, int to);
    }

    private ComparisonKernels() {}

    /** For the comparisons that treat null as a value, the kernel is not strict. */
    public static Kernel createKernel(Comparison comparison, Type type) {

        if (comparison == Comparison.DISTINCT || comparison == Comparison.NOT_DISTINCT) {
            return (arguments, rowCount, _, arena) -> {
                long leftValidityAddress = Columns.getValidity(arguments.get(0), rowCount, arena);
                long rightValidityAddress = Columns.getValidity(arguments.get(1), rowCount, arena);
                long equalBitsAddress =
                        compare(Comparison.EQUAL, type, arguments.get(0), arguments.get(1), rowCount, arena);
                equalBitsAddress = Bitmaps.and(
                        equalBitsAddress,
                        Bitmaps.and(leftValidityAddress, rightValidityAddress, rowCount, arena),
                        rowCount,
                        arena);
                if (leftValidityAddress != 0 && rightValidityAddress != 0) {
                    equalBitsAddress = Bitmaps.or(
                            equalBitsAddress,
                            Bitmaps.not(
                                    Bitmaps.or(leftValidityAddress, rightValidityAddress, rowCount, arena),
                                    rowCount,
                                    arena),
                            rowCount,
                            arena);
                }
                return new Column.Flat(
                        PhysicalType.BIT,
                        comparison == Comparison.DISTINCT
                                ? Bitmaps.not(equalBitsAddress, rowCount, arena)
                                : equalBitsAddress,
                        0);
            };
        }
        return (arguments, rowCount, validityAddress, arena) -> new Column.Flat(
                PhysicalType.BIT,
                compare(comparison, type, arguments.get(0), arguments.get(1), rowCount, arena),
                validityAddress);
    }

    /** Returns a bitmap of the rows whose integer equals {@code expected}. */
    public static long compareEqual(
            Type integerType, long valuesAddress, long expected, int rowCount, ArenaAllocator arena) {
        return compare(
                Comparison.EQUAL,
                integerType,
                new Column.Flat(integerType.layout(), valuesAddress, 0),
                ScalarValues.toConstantColumn(integerType, expected, arena),
                rowCount,
                arena);
    }

    private static long compare(
            Comparison comparison, Type type, Column left, Column right, int rowCount, ArenaAllocator arena) {
        if (left instanceof Column.Constant && right instanceof Column.Flat) {
            return compare(comparison.flip(), type, right, left, rowCount, arena);
        }
        if (comparison != Comparison.EQUAL && comparison != Comparison.LESS && comparison != Comparison.LESS_OR_EQUAL) {
            return Bitmaps.not(compare(comparison.negate(), type, left, right, rowCount, arena), rowCount, arena);
        }
        if (NormalizedKeys.isNeeded(type)) {
            return compare(
                    comparison,
                    SortKeyEncoder.getKeyType(type),
                    SortKeyEncoder.toKeyColumn(type, left, rowCount, arena),
                    SortKeyEncoder.toKeyColumn(type, right, rowCount, arena),
                    rowCount,
                    arena);
        }
        Column.Flat values = Columns.flatten(left, rowCount, arena);
        PhysicalType physicalType = values.layout();
        long resultAddress = Bitmaps.allocate(rowCount, arena);

        boolean isRightConstant = right instanceof Column.Constant;
        boolean supportsSimd = physicalType.isFloat()
                ? isRightConstant && ScalarValues.get(type, right, 0) instanceof Double number && !number.isNaN()
                : physicalType == PhysicalType.I32 || physicalType == PhysicalType.I64;
        int simdRowCount = supportsSimd && SimdSupport.shouldVectorize(rowCount)
                ? SimdComparison.apply(comparison, values, right, resultAddress, rowCount, arena)
                : 0;
        if (simdRowCount < rowCount) {
            LOOPS.get(new ComparisonSpecification(physicalType, comparison, isRightConstant ? 0 : -1))
                    .run(values.valuesAddress(), right.base().valuesAddress(), resultAddress, simdRowCount, rowCount);
        }
        return resultAddress;
    }
}
