package dev.sheaf.operators.spill;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import java.lang.invoke.MethodHandles;

/** The template of {@link BatchSerde.FrameOfReferenceKernel}. */
final class FrameOfReferenceTemplate implements BatchSerde.FrameOfReferenceKernel {
    private static final BatchSerde.WidthConversion WIDTHS =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), BatchSerde.WidthConversion.class);
    private static final int SOURCE_WIDTH = WIDTHS.sourceWidth();
    private static final int TARGET_WIDTH = WIDTHS.targetWidth();

    @Override
    public void run(long sourceAddress, long targetAddress, int rowCount, long delta) {
        for (int row = 0; row < rowCount; row++) {
            Memory.setInteger(
                    targetAddress, row, TARGET_WIDTH, Memory.getInteger(sourceAddress, row, SOURCE_WIDTH) + delta);
        }
    }
}
