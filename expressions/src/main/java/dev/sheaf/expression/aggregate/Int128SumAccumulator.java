package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.math.BigInteger;
import java.util.List;

/** Sums 128-bit integers in a 192-bit state, so that only overflow of the final result is an error. */
record Int128SumAccumulator(Type type, boolean nullOnOverflow) implements Accumulator {
    private static final BigInteger DECIMAL_LIMIT = BigInteger.TEN.pow(Type.Decimal.MAX_PRECISION);

    private static void add(long stateAddress, long low, long high, long extension) {
        long lowSum = Memory.getLong(stateAddress, 0) + low;
        long highSum = Memory.getLong(stateAddress, 1)
                + high
                + Int128.computeCarry(Memory.getLong(stateAddress, 0), low, lowSum);
        long carry = Int128.computeCarry(Memory.getLong(stateAddress, 1), high, highSum);
        Int128.set(stateAddress, 0, lowSum, highSum);
        Memory.setLong(stateAddress, 2, Memory.getLong(stateAddress, 2) + extension + carry);
    }

    @Override
    public int getStateBytes() {
        return 24;
    }

    @Override
    public void update(
            StateVector states,
            long groupIdsAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        long valuesAddress = arguments.getFirst().valuesAddress();
        for (int i = 0; i < rowCount; i++) {
            long high = Int128.getHigh(valuesAddress, i);
            add(
                    states.getAddress(Memory.getInt(groupIdsAddress, i)),
                    Int128.getLow(valuesAddress, i),
                    high,
                    high >> 63);
        }
    }

    @Override
    public void merge(
            StateVector targetStates,
            long targetIndexesAddress,
            StateVector sourceStates,
            long sourceIndexesAddress,
            int stateCount,
            ArenaAllocator stateArena) {
        for (int i = 0; i < stateCount; i++) {
            long sourceAddress = sourceStates.getAddress(Memory.getInt(sourceIndexesAddress, i));
            long targetAddress = targetStates.getAddress(Memory.getInt(targetIndexesAddress, i));
            add(
                    targetAddress,
                    Int128.getLow(sourceAddress, 0),
                    Int128.getHigh(sourceAddress, 0),
                    Memory.getLong(sourceAddress, 2));
        }
    }

    @Override
    public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
        long sumsAddress = arena.allocate(16L * stateCount);
        long validityAddress = 0;
        for (int i = 0; i < stateCount; i++) {
            long stateAddress = states.getAddress(i);
            long high = Int128.getHigh(stateAddress, 0);
            Int128.set(sumsAddress, i, Int128.getLow(stateAddress, 0), high);
            boolean mayExceedPrecision = high >> 61 != high >> 63;
            if (Memory.getLong(stateAddress, 2) != high >> 63
                    || (mayExceedPrecision
                            && type instanceof Type.Decimal
                            && Int128.get(sumsAddress, i).abs().compareTo(DECIMAL_LIMIT) >= 0)) {
                if (!nullOnOverflow) {
                    throw SheafException.data("a sum is out of range for " + type + ". Cast its argument to DOUBLE");
                }
                validityAddress =
                        validityAddress != 0 ? validityAddress : Bitmaps.allocateFilled(stateCount, true, arena);
                Bitmaps.clear(validityAddress, i);
            }
        }
        return new Column.Flat(PhysicalType.I128, sumsAddress, validityAddress);
    }
}
