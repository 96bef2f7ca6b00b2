package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.ListSorter;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ConditionalFunctions;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Functions that construct and decompose maps. A map has the memory layout of the list of its entries. */
public final class MapFunctions {
    private static final ScalarFunctionDefinition CONTAINS = defineFunction(
            "map_contains, contains(map, key)",
            "Whether it has the key.",
            2,
            arguments -> ListSearchFunctions.CONTAINS.bindCall(
                    List.of(bindEntryField(arguments.getFirst(), 0), arguments.get(1))));

    private MapFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                new ScalarFunctionDefinition(
                        "map(keys, values)", "`MAP {key: value, ...}`, from two lists.", MapFunctions::bindMap),
                new ScalarFunctionDefinition(
                        "map_from_entries(list)",
                        "A map, from structs of a key and a value.",
                        arguments -> arguments.size() == 1
                                        && arguments.getFirst().type() instanceof Type.ListType(Type.Struct entry)
                                        && entry.fields().size() == 2
                                ? BuiltinScalarFunction.createCall(
                                        "map_from_entries",
                                        FunctionProperties.FALLIBLE,
                                        arguments,
                                        new Type.MapType(
                                                entry.children().get(0),
                                                entry.children().get(1)),
                                        call -> (columns, rowCount, _, arena) -> checkKeys(
                                                call,
                                                ListColumns.pack(columns.getFirst(), rowCount, arena),
                                                rowCount,
                                                arena))
                                : arguments.size() == 1 ? bindUntypedNull(arguments) : null),
                defineFunction(
                        "map_entries(map)",
                        "The entries, as structs.",
                        1,
                        arguments -> bindEntryField(arguments.getFirst(), -1)),
                defineFunction("map_keys(map)", "The keys.", 1, arguments -> bindEntryField(arguments.getFirst(), 0)),
                defineFunction(
                        "map_values(map)", "The values.", 1, arguments -> bindEntryField(arguments.getFirst(), 1)),
                CONTAINS,
                new ScalarFunctionDefinition(
                        "map_concat(map, ...)",
                        "The entries of the maps that are not null. Of equal keys, the last gives the value.",
                        MapFunctions::bindConcat),
                defineFunction(
                        "map_extract_value(map, key)",
                        "`map[key]`.",
                        2,
                        arguments -> NestedFunctions.ELEMENT_AT.bindCall(arguments)),
                defineFunction(
                        "map_extract, element_at(map, key)",
                        "A list of the key's value, or an empty one.",
                        2,
                        MapFunctions::bindExtract),
                defineFunction(
                        "cardinality(map)",
                        "The number of entries.",
                        1,
                        arguments ->
                                TypeCoercion.cast(NestedFunctions.LENGTH.bindCall(arguments), Type.Primitive.UBIGINT)));
    }

    private static @Nullable Expr bindConcat(List<Expr> arguments) {
        List<Expr> typedMaps = arguments.stream()
                .filter(argument -> argument.type() != Type.Primitive.NULL)
                .toList();
        if (arguments.size() < 2 || !typedMaps.stream().allMatch(argument -> argument.type() instanceof Type.MapType)) {
            return null;
        }
        if (typedMaps.isEmpty()) {
            return arguments.getFirst();
        }
        List<Expr> maps = TypeCoercion.unify(typedMaps);
        Type.MapType type = (Type.MapType) maps.getFirst().type();
        Expr entries = ListFunctions.CONCAT.bindCall(
                maps.stream().map(map -> bindEntryField(map, -1)).toList());
        Expr merged = BuiltinScalarFunction.createCall(
                "map_concat",
                FunctionProperties.INFALLIBLE,
                List.of(entries),
                type,
                _ -> (columns, rowCount, _, arena) ->
                        mergeEqualKeys(type, ListColumns.pack(columns.getFirst(), rowCount, arena), rowCount, arena));
        return new Expr.Case(
                List.of(new Expr.When(
                        Exprs.or(maps.stream().map(Exprs::isNotNull).toList()), merged)),
                new Expr.Literal(type, null));
    }

    /** Keeps the first entry with each key, with the value of the last. Takes packed lists. */
    private static Column.Flat mergeEqualKeys(
            Type.MapType type, Column.Flat lists, int rowCount, ArenaAllocator arena) {
        int entryCount = ListColumns.getMaxEndOffset(lists.valuesAddress(), rowCount);
        Column.Flat entries = lists.children().getFirst();
        long lastEntriesAddress = SelectionVectors.createSequence(0, entryCount, arena);
        long firstOccurrencesAddress = new ListSorter(
                        lists, rowCount, type.key(), entries.children().getFirst(), false, false, arena)
                .markFirstAndFindLastOccurrences(lastEntriesAddress);
        Column.Flat lastEntries = Gather.gatherRows(entries, lastEntriesAddress, entryCount, arena);
        return ListColumns.filter(
                new Column.Flat(
                        PhysicalType.LIST, lists.valuesAddress(), lists.validityAddress(), List.of(lastEntries)),
                rowCount,
                firstOccurrencesAddress,
                arena);
    }

    /** A null key is absent from every map. */
    private static Expr bindExtract(List<Expr> arguments) {
        Expr value = ListConstructor.of(List.of(NestedFunctions.ELEMENT_AT.bindCall(arguments)));
        Expr matchCount = new Expr.Coalesce(List.of(
                TypeCoercion.cast(CONTAINS.bindCall(arguments), Type.Primitive.BIGINT),
                new Expr.Literal(Type.Primitive.BIGINT, 0L)));
        Expr matches =
                ListFunctions.SLICE.bindCall(List.of(value, new Expr.Literal(Type.Primitive.BIGINT, 1L), matchCount));
        return ConditionalFunctions.branchOnNull(arguments.getFirst(), matches, new Expr.Literal(matches.type(), null));
    }

    private static ScalarFunctionDefinition defineFunction(
            String signature, String description, int argumentCount, Function<List<Expr>, Expr> binder) {
        return new ScalarFunctionDefinition(
                signature,
                description,
                arguments -> arguments.size() != argumentCount
                        ? null
                        : arguments.getFirst().type() instanceof Type.MapType
                                ? binder.apply(arguments)
                                : bindUntypedNull(arguments));
    }

    /** The list of one field of the entries, or of the entries themselves if {@code fieldIndex} is -1. */
    private static Expr bindEntryField(Expr map, int fieldIndex) {
        Type entry = map.type().children().getFirst();
        return BuiltinScalarFunction.createCall(
                List.of("map_entries", "map_keys", "map_values").get(fieldIndex + 1),
                FunctionProperties.INFALLIBLE,
                List.of(map),
                new Type.ListType(fieldIndex < 0 ? entry : entry.children().get(fieldIndex)),
                _ -> (columns, rowCount, _, arena) -> {
                    Column.Flat maps = Columns.flatten(columns.getFirst(), rowCount, arena);
                    return fieldIndex < 0
                            ? maps
                            : new Column.Flat(
                                    PhysicalType.LIST,
                                    maps.valuesAddress(),
                                    maps.validityAddress(),
                                    List.of(maps.children()
                                            .getFirst()
                                            .children()
                                            .get(fieldIndex)));
                });
    }

    private static @Nullable Expr bindMap(List<Expr> rawArguments) {
        List<Expr> lists = rawArguments.isEmpty()
                ? Collections.nCopies(2, ListConstructor.of(rawArguments))
                : rawArguments.stream().map(ListFunctions::asList).toList();
        if (lists.size() != 2
                || !(lists.get(0).type() instanceof Type.ListType(Type key))
                || !(lists.get(1).type() instanceof Type.ListType(Type value))) {
            return null;
        }
        return BuiltinScalarFunction.createCall(
                "map",
                FunctionProperties.FALLIBLE,
                lists,
                new Type.MapType(key, value),
                call -> (columns, rowCount, validityAddress, arena) -> {
                    Column.Flat keys = ListColumns.pack(
                            Columns.flatten(columns.get(0), rowCount, arena).withValidity(validityAddress),
                            rowCount,
                            arena);
                    Column.Flat values = ListColumns.pack(
                            Columns.flatten(columns.get(1), rowCount, arena).withValidity(validityAddress),
                            rowCount,
                            arena);
                    if (Memory.segment(keys.valuesAddress(), 8L * rowCount)
                                    .mismatch(Memory.segment(values.valuesAddress(), 8L * rowCount))
                            >= 0) {
                        throw SheafException.data("a map needs as many values as keys");
                    }
                    Column.Flat entries = new Column.Flat(
                            PhysicalType.STRUCT,
                            0,
                            0,
                            List.of(
                                    keys.children().getFirst(),
                                    values.children().getFirst()));
                    return checkKeys(
                            call,
                            new Column.Flat(PhysicalType.LIST, keys.valuesAddress(), validityAddress, List.of(entries)),
                            rowCount,
                            arena);
                });
    }

    /** Takes packed maps. */
    private static Column.Flat checkKeys(Expr.Call call, Column.Flat maps, int rowCount, ArenaAllocator arena) {
        int entryCount = ListColumns.getMaxEndOffset(maps.valuesAddress(), rowCount);
        Column.Flat keys = maps.children().getFirst().children().getFirst();
        long firstOccurrencesAddress = new ListSorter(
                        maps, rowCount, ((Type.MapType) call.type()).key(), keys, false, false, arena)
                .markFirstOccurrences();
        if (Bitmaps.countSetBits(
                        Bitmaps.and(firstOccurrencesAddress, keys.validityAddress(), entryCount, arena), entryCount)
                < entryCount) {
            throw SheafException.data("the keys of a map must be distinct, and not null");
        }
        return maps;
    }

    /** A function of an untyped NULL is that NULL. Returns null if any argument has a type. */
    private static @Nullable Expr bindUntypedNull(List<Expr> arguments) {
        return arguments.stream().allMatch(argument -> argument.type() == Type.Primitive.NULL)
                ? arguments.getFirst()
                : null;
    }
}
