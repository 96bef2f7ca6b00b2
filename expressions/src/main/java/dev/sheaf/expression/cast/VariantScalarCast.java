package dev.sheaf.expression.cast;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.VariantFormatter;
import dev.sheaf.columnar.type.VariantTypes;
import dev.sheaf.columnar.variant.VariantBuilder;
import dev.sheaf.columnar.variant.VariantKind;
import dev.sheaf.columnar.variant.VariantReader;
import dev.sheaf.columnar.variant.VariantScalars;
import dev.sheaf.columnar.variant.column.VariantColumnWriter;
import dev.sheaf.columnar.variant.column.VariantDecoder;
import dev.sheaf.expression.Kernel;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Casts variants to a scalar type. The rows of each source type form a column, which goes through that type's cast. */
record VariantScalarCast(Type to, boolean lenient, ZoneId zone) implements Kernel {
    @Override
    public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        Column.Flat variants = Columns.flatten(arguments.getFirst(), rowCount, arena);
        List<Type> sourceTypes = new ArrayList<>();
        List<VariantDecoder> decoders = new ArrayList<>();
        long indexesAddress = SelectionVectors.createSequence(0, rowCount, arena);
        VariantReader reader = new VariantReader();
        VariantBuilder textBuilder = new VariantBuilder(arena);
        boolean widensIntegers = NumericTypes.isNumeric(to);
        for (int row = 0; row < rowCount; row++) {
            if (!Bitmaps.isValid(validityAddress, row)) {
                continue;
            }
            long value = VariantColumnWriter.openRow(reader, variants, row);
            VariantKind kind = reader.getKind(value);
            if (kind.isContainer() && to == Type.Primitive.VARCHAR) {
                value = formatContainer(reader, value, textBuilder, arena);
                kind = VariantKind.STRING;
            }
            Type type = widensIntegers && kind == VariantKind.UINT64 && VariantScalars.fitsLong(kind, value)
                    ? Type.Primitive.BIGINT
                    : VariantTypes.getType(kind, value);
            int group = sourceTypes.indexOf(type);
            if (group < 0) {
                if (kind.isContainer() || !Casts.canCast(type, to)) {
                    if (lenient) {
                        continue;
                    }
                    throw VariantCasts.createError(kind, to);
                }
                group = sourceTypes.size();
                sourceTypes.add(type);
                decoders.add(new VariantDecoder(type, rowCount, arena));
            }
            VariantDecoder decoder = decoders.get(group);
            decoder.setValue(row, kind, value);
            Memory.setInt(indexesAddress, row, Math.addExact(Math.multiplyExact(group, rowCount), row));
            if (group == 0 && kind != VariantKind.UINT64 && !kind.isDecimal()) {
                row = decoder.setRun(variants, validityAddress, row + 1, rowCount, kind) - 1;
            }
        }
        List<Column.Flat> results = new ArrayList<>();
        for (Type type : sourceTypes) {
            results.add(CastKernels.apply(
                    Casts.createKernel(type, to, lenient, zone),
                    decoders.get(results.size()).build(),
                    rowCount,
                    arena));
        }
        if (results.size() <= 1) {
            return results.isEmpty() ? Columns.createNulls(to, rowCount, arena) : results.getFirst();
        }
        int[] rowCounts = new int[results.size()];
        Arrays.fill(rowCounts, rowCount);
        return Gather.gatherRows(Columns.concat(results, rowCounts, arena), indexesAddress, rowCount, arena);
    }

    /** Returns a string value that holds the text of {@code container}. */
    private long formatContainer(VariantReader reader, long container, VariantBuilder builder, ArenaAllocator arena) {
        byte[] text = VariantFormatter.format(reader, container, zone).getBytes(StandardCharsets.UTF_8);
        long textAddress = arena.allocatePacked(text.length);
        Memory.copyFromArray(text, 0, textAddress, text.length);
        builder.appendBytes(VariantKind.STRING, textAddress, text.length);
        return builder.finishValue();
    }
}
