package dev.sheaf.expression.cast;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WideIntegerCastTest {
    @Test
    void roundsToTheNearestDouble() {
        Random random = new Random(3);
        List<Object> values =
                new ArrayList<>(List.of(BigInteger.ONE.shiftLeft(127).negate()));
        for (int bitCount = 54; bitCount <= 127; bitCount++) {
            for (int i = 0; i < 12; i++) {
                // Halfway between two doubles, or one off.
                BigInteger nearTie = new BigInteger(54, random)
                        .setBit(53)
                        .setBit(0)
                        .shiftLeft(bitCount - 54)
                        .add(BigInteger.valueOf(i % 3 - 1));
                BigInteger arbitrary = new BigInteger(bitCount, random);
                values.addAll(List.of(nearTie, nearTie.negate(), arbitrary, arbitrary.negate()));
            }
        }
        try (Allocator allocator = MemoryPool.createScratchAllocator();
                ArenaAllocator arena = allocator.region()) {
            Column.Flat doubles = CastKernels.apply(
                    Casts.createKernel(Type.Primitive.HUGEINT, Type.Primitive.DOUBLE, false),
                    ScalarValues.toColumn(Type.Primitive.HUGEINT, values, arena),
                    values.size(),
                    arena);
            for (int i = 0; i < values.size(); i++) {
                assertThat(Memory.getDouble(doubles.valuesAddress(), i))
                        .as("%s", values.get(i))
                        .isEqualTo(((BigInteger) values.get(i)).doubleValue());
            }
        }
    }
}
