package dev.sheaf.expression.cast;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/**
 * Builds lists, maps or structs from lists of text items, for casts from VARCHAR and JSON. The items are a list's elements,
 * a map's keys and values in alternation, or exactly one item for each field of a struct.
 */
public final class NestedAssembler {
    /** The result type of a splitter. */
    public static final Type ITEMS = new Type.ListType(Type.Primitive.VARCHAR);

    private NestedAssembler() {}

    /**
     * @param splitter returns the items of each row
     * @param itemCastFactory returns the kernel that converts items to a type
     * @param lenient whether a map with a null or duplicate key is null instead of an error
     */
    public static Kernel createKernel(
            Kernel splitter, Type to, boolean lenient, Function<Type, Kernel> itemCastFactory) {
        List<Type> itemTypes = to instanceof Type.MapType map ? List.of(map.key(), map.value()) : to.children();
        List<Kernel> casts = itemTypes.stream().map(itemCastFactory).toList();
        return (arguments, rowCount, validityAddress, arena) -> {
            Column.Flat lists =
                    ListColumns.pack(splitter.apply(arguments, rowCount, validityAddress, arena), rowCount, arena);
            return switch (to) {
                case Type.Struct _ -> buildStructs(lists, rowCount, casts, arena);
                case Type.MapType map ->
                    NestedCasts.checkMapKeys(
                            buildStructLists(lists, rowCount, casts, arena), map, rowCount, lenient, arena);
                case Type.Primitive _, Type.Decimal _, Type.EnumType _, Type.BinaryEncoded _, Type.FixedSizeArray _ ->
                    throw new IllegalArgumentException("type " + to + " is not a list, struct or map");
                case Type.ListType _ -> {
                    int itemCount = ListColumns.getMaxEndOffset(lists.valuesAddress(), rowCount);
                    Column.Flat elements =
                            CastKernels.apply(casts.getFirst(), lists.children().getFirst(), itemCount, arena);
                    yield new Column.Flat(
                            PhysicalType.LIST, lists.valuesAddress(), lists.validityAddress(), List.of(elements));
                }
            };
        };
    }

    private static Column.Flat buildStructs(Column.Flat lists, int rowCount, List<Kernel> casts, ArenaAllocator arena) {
        IntUnaryOperator offsets = row -> lists.isNull(row) ? -1 : ListColumns.getOffset(lists.valuesAddress(), row);
        return new Column.Flat(
                PhysicalType.STRUCT, 0, lists.validityAddress(), castFields(lists, offsets, rowCount, casts, arena));
    }

    /** Builds lists of structs, such as maps, from packed lists that have one item for each of {@code casts} in turn. */
    public static Column.Flat buildStructLists(
            Column.Flat lists, int rowCount, List<Kernel> casts, ArenaAllocator arena) {
        int fieldCount = casts.size();
        long rangesAddress = arena.allocate(8L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            ListColumns.set(
                    rangesAddress,
                    row,
                    ListColumns.getOffset(lists.valuesAddress(), row) / fieldCount,
                    ListColumns.getLength(lists.valuesAddress(), row) / fieldCount);
        }
        List<Column.Flat> fields = castFields(
                lists, entry -> fieldCount * entry, ListColumns.getMaxEndOffset(rangesAddress, rowCount), casts, arena);
        return new Column.Flat(
                PhysicalType.LIST,
                rangesAddress,
                lists.validityAddress(),
                List.of(new Column.Flat(PhysicalType.STRUCT, 0, 0, fields)));
    }

    /** @param offsets the index of each struct's first item, or -1 for a null struct */
    private static List<Column.Flat> castFields(
            Column.Flat lists, IntUnaryOperator offsets, int structCount, List<Kernel> casts, ArenaAllocator arena) {
        List<Column.Flat> fields = new ArrayList<>();
        long indexesAddress = SelectionVectors.allocate(structCount, arena);
        for (Kernel cast : casts) {
            for (int struct = 0; struct < structCount; struct++) {
                int offset = offsets.applyAsInt(struct);
                Memory.setInt(indexesAddress, struct, offset < 0 ? -1 : offset + fields.size());
            }
            Column.Flat items = Gather.gatherRowsOrNull(
                    Type.Primitive.VARCHAR, lists.children().getFirst(), indexesAddress, structCount, arena);
            fields.add(CastKernels.apply(cast, items, structCount, arena));
        }
        return fields;
    }
}
