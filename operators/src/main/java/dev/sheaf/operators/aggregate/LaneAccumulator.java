package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.simd.SimdGroupSums;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.aggregate.FusedSumUpdater;
import java.util.ArrayList;
import java.util.List;

/** Adds a batch to the counts and sums of few groups, whose scalar additions would wait for each other's stores. */
final class LaneAccumulator {
    private LaneAccumulator() {}

    /** Like {@link FusedSumUpdater#add}, for group IDs from 1 to {@code groupCount}. */
    static void add(
            List<FusedSumUpdater.SumTerm> terms,
            int stride,
            long groupsAddress,
            int rowCount,
            int groupCount,
            ArenaAllocator scratch) {
        List<FusedSumUpdater.SumTerm> scalarTerms = terms;
        if (SimdSupport.shouldVectorize(rowCount) && SimdGroupSums.isApplicable(groupCount)) {
            scalarTerms = new ArrayList<>();
            for (FusedSumUpdater.SumTerm term : terms) {
                if (canAddInLanes(term, rowCount)) {
                    addInLanes(term, stride, groupsAddress, rowCount, groupCount, scratch);
                } else {
                    scalarTerms.add(term);
                }
            }
        }
        FusedSumUpdater.add(scalarTerms, stride, groupsAddress, rowCount);
    }

    /** Whether the term takes every row, and is a count or a sum of 64-bit integers that cannot overflow in this batch. */
    private static boolean canAddInLanes(FusedSumUpdater.SumTerm term, int rowCount) {
        if (term.maskAddress() != 0 || term.addendType() != PhysicalType.I64) {
            return term.maskAddress() == 0 && term.addendType() == PhysicalType.BIT;
        }
        IntegerRange range = IntegerRange.of(PhysicalType.I64, term.valuesAddress(), rowCount);
        return Math.max(range.max(), ~range.min()) < Long.MAX_VALUE / Math.max(rowCount, 1);
    }

    private static void addInLanes(
            FusedSumUpdater.SumTerm term,
            int stride,
            long groupsAddress,
            int rowCount,
            int groupCount,
            ArenaAllocator scratch) {
        long totalsAddress = scratch.allocateZeroed(8L * groupCount);
        int simdCount = term.addendType() == PhysicalType.BIT
                ? SimdGroupSums.count(groupsAddress, rowCount, groupCount, totalsAddress)
                : SimdGroupSums.sum(term.valuesAddress(), groupsAddress, rowCount, groupCount, totalsAddress);
        addValues(
                term,
                PhysicalType.I64,
                totalsAddress,
                stride,
                SelectionVectors.createSequence(1, groupCount, scratch),
                groupCount);
        addValues(
                term,
                term.addendType(),
                term.valuesAddress() + 8L * simdCount,
                stride,
                groupsAddress + 4L * simdCount,
                rowCount - simdCount);
    }

    private static void addValues(
            FusedSumUpdater.SumTerm term,
            PhysicalType addendType,
            long valuesAddress,
            int stride,
            long groupsAddress,
            int count) {
        FusedSumUpdater.add(
                List.of(new FusedSumUpdater.SumTerm(
                        addendType, term.tracksOverflow(), term.stateAddress(), valuesAddress, 0)),
                stride,
                groupsAddress,
                count);
    }
}
