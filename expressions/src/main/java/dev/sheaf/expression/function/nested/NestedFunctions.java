package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reading the parts of structs, lists and maps. */
public final class NestedFunctions {
    public static final ScalarFunctionDefinition ELEMENT_AT = new ScalarFunctionDefinition(
            "list_extract, list_element, array_extract(list, position) or (map, key)",
            "`list[position]`, from 1 or back from -1, or `map[key]`; null if there is none.",
            NestedFunctions::bindElement);

    public static final ScalarFunctionDefinition LENGTH = new ScalarFunctionDefinition(
            "length, len, array_length(list)",
            "The number of elements.",
            arguments -> arguments.size() == 1 && arguments.getFirst().type().layout() == PhysicalType.LIST
                    ? ListLength.of(arguments.getFirst())
                    : null);

    private NestedFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                new ScalarFunctionDefinition(
                        "struct_extract(struct, name)", "`struct.name`.", NestedFunctions::bindField),
                new ScalarFunctionDefinition(
                                "row(value, ...)",
                                "`(value, ...)`: a struct whose fields have no names.",
                                arguments -> StructConstructor.of(Collections.nCopies(arguments.size(), ""), arguments))
                        .keepArrays(),
                new ScalarFunctionDefinition("struct_pack(name := value, ...)", "`{name: value, ...}`.", _ -> null),
                new ScalarFunctionDefinition(
                        "struct_insert(struct, name := value, ...)", "With more fields.", _ -> null),
                ELEMENT_AT,
                LENGTH);
    }

    private static @Nullable Expr bindField(List<Expr> arguments) {
        if (arguments.size() == 2
                && arguments.get(0).type() instanceof Type.Struct row
                && arguments.get(1) instanceof Expr.Literal(var _, Long position)) {
            return position >= 1 && position <= row.fields().size()
                    ? StructExtract.of(arguments.get(0), (int) (position - 1))
                    : null;
        }
        if (arguments.size() != 2
                || !(arguments.get(0).type() instanceof Type.Struct struct)
                || !(arguments.get(1) instanceof Expr.Literal(var _, ByteString name))) {
            return null;
        }
        int index = struct.indexOf(name.toString());
        if (index < 0) {
            throw SheafException.semantic("no field \"" + name + "\" in " + struct);
        }
        return StructExtract.of(arguments.getFirst(), index);
    }

    private static @Nullable Expr bindElement(List<Expr> arguments) {
        Type container = arguments.size() == 2 ? arguments.getFirst().type() : Type.Primitive.NULL;
        if (container.layout() != PhysicalType.LIST) {
            return bindField(arguments);
        }
        Type key = container instanceof Type.MapType map ? map.key() : Type.Primitive.BIGINT;
        List<Expr> converted = TypeCoercion.coerceArguments(arguments, List.of(container, key));
        if (converted == null) {
            return null;
        }
        return container instanceof Type.MapType map
                ? BuiltinScalarFunction.createCall(
                        "list_extract",
                        FunctionProperties.NULL_AWARE,
                        converted,
                        map.value(),
                        _ -> ElementAtKernels.createMapSubscriptKernel(map))
                : ListElement.of(converted.getFirst(), converted.getLast());
    }
}
