package dev.sheaf.columnar;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import java.lang.invoke.MethodHandles;

/** The template of {@link Gather}, specialized for each width. */
final class GatherTemplate extends Gather {
    private static final int WIDTH = KernelSpecializer.getSpecification(MethodHandles.lookup(), Integer.class);

    @Override
    void gather(long valuesAddress, long indicesAddress, long outputAddress, int count) {
        for (int i = 0; i < count; i++) {
            int index = Memory.getInt(indicesAddress, i);
            if (WIDTH == 16) {
                Int128.set(outputAddress, i, Int128.getLow(valuesAddress, index), Int128.getHigh(valuesAddress, index));
            } else {
                Memory.setInteger(outputAddress, i, WIDTH, Memory.getInteger(valuesAddress, index, WIDTH));
            }
        }
    }

    @Override
    void scatter(long valuesAddress, long indicesAddress, long outputAddress, int count) {
        for (int i = 0; i < count; i++) {
            int index = Memory.getInt(indicesAddress, i);
            if (WIDTH == 16) {
                Int128.set(outputAddress, index, Int128.getLow(valuesAddress, i), Int128.getHigh(valuesAddress, i));
            } else {
                Memory.setInteger(outputAddress, index, WIDTH, Memory.getInteger(valuesAddress, i, WIDTH));
            }
        }
    }
}
