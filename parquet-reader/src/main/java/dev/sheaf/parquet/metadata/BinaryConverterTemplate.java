package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import java.lang.invoke.MethodHandles;

/** The template of {@link ValueConverters#getBinaryConverter}. */
final class BinaryConverterTemplate implements ValueConverters.BinaryConverter {
    private static final ValueConverters.BinaryConversionSpec SPECIFICATION =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), ValueConverters.BinaryConversionSpec.class);

    @Override
    public Column.Flat apply(Column.Flat values, int count, ArenaAllocator arena) {
        long viewsAddress = values.valuesAddress();
        long resultAddress = arena.allocate(SPECIFICATION.targetType().getByteCount(count));
        for (int i = 0; i < count; i++) {
            int length = StringViews.getLength(viewsAddress, i);
            if (SPECIFICATION.length() != 0 && length != SPECIFICATION.length()) {
                throw ValueConverters.createLengthError(length, SPECIFICATION.length());
            }
            SPECIFICATION.parser().parse(StringViews.getDataAddress(viewsAddress, i), length, resultAddress, i);
        }
        return new Column.Flat(SPECIFICATION.targetType(), resultAddress, 0);
    }

    @Override
    public Column.Flat convertFixedWidth(long startAddress, long indicesAddress, int count, ArenaAllocator arena) {
        long resultAddress = arena.allocate(SPECIFICATION.targetType().getByteCount(count));
        for (int i = 0; i < count; i++) {
            SPECIFICATION
                    .parser()
                    .parse(
                            startAddress
                                    + (long) (indicesAddress == 0 ? i : Memory.getInt(indicesAddress, i))
                                            * SPECIFICATION.length(),
                            SPECIFICATION.length(),
                            resultAddress,
                            i);
        }
        return new Column.Flat(SPECIFICATION.targetType(), resultAddress, 0);
    }
}
