package dev.sheaf.expression.macro;

import static dev.sheaf.expression.macro.MacroExprs.createInteger;
import static dev.sheaf.expression.macro.MacroExprs.defineMacro;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.function.nested.StructConstructor;
import dev.sheaf.expression.function.string.RegexFunctions;
import dev.sheaf.expression.regex.Regex;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The forms of {@code regexp_extract} that return a struct of groups. */
public final class RegexMacros {
    private RegexMacros() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                defineMacro(
                        "regexp_extract(text, pattern, names[, options])",
                        "A struct of the groups of the first match, with a constant list of field names.",
                        3,
                        4,
                        arguments -> bindGroups("regexp_extract", arguments)),
                defineMacro(
                        "regexp_extract_all(text, pattern, names[, options])",
                        "A struct of groups for each match.",
                        3,
                        4,
                        arguments -> bindGroups("regexp_extract_all", arguments)));
    }

    private static @Nullable Expr bindGroups(String function, List<Expr> arguments) {
        if (!(arguments.get(2).type() instanceof Type.ListType)) {
            return null;
        }
        Object value = MacroExprs.evaluateConstant(
                arguments.get(2), new Type.ListType(Type.Primitive.VARCHAR), "a list of group names");
        Object pattern =
                MacroExprs.evaluateConstant(arguments.get(1), Type.Primitive.VARCHAR, "with group names, a pattern");
        if (!(value instanceof List<?> items)
                || pattern == null
                || items.stream()
                        .anyMatch(item -> item == null || item.toString().isEmpty())
                || items.size() > new Regex(pattern.toString(), "", false).getGroupCount()) {
            throw SheafException.semantic(function
                    + " needs a pattern with a group for each name, and names that are neither null nor empty");
        }
        List<String> names = items.stream().map(String::valueOf).toList();
        if (function.equals("regexp_extract_all")) {
            // The constructor rejects repeated names.
            Type groupsType = StructConstructor.of(
                            names, Collections.nCopies(names.size(), new Expr.Literal(Type.Primitive.VARCHAR, null)))
                    .type();
            List<Expr> operands = new ArrayList<>(arguments);
            operands.remove(2);
            return names.isEmpty() ? null : RegexFunctions.bindExtractAllGroups(operands, (Type.Struct) groupsType);
        }
        List<Expr> groups = new ArrayList<>();
        for (int group = 1; group <= names.size(); group++) {
            List<Expr> operands = new ArrayList<>(arguments);
            operands.set(2, createInteger(group));
            groups.add(ScalarFunctionRegistry.bindCall(function, operands));
        }
        return MacroExprs.propagateNull(arguments.getFirst(), StructConstructor.of(names, groups));
    }
}
