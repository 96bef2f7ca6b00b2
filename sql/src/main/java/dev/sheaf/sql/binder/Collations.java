package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.sql.ast.Expression;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The collations of one statement's text values. A collation is not part of a type: it passes from COLLATE to the text that is computed
 * from it, and to the columns of queries. Whatever compares such values compares their collation keys instead.
 */
final class Collations {
    private static final Set<String> SEARCH_FUNCTIONS = Set.of(
            "like",
            "ilike",
            "glob",
            "contains",
            "starts_with",
            "prefix",
            "^@",
            "ends_with",
            "suffix",
            "instr",
            "strpos",
            "position");
    private static final Set<String> COMPARING_FUNCTIONS = Set.of("nullif", "greatest", "least");

    /** By identity, because equal expressions can have different collations. */
    private final IdentityHashMap<Expr, Expression.Collated> declarations = new IdentityHashMap<>(0);

    private final Map<Symbol, Expression.Collated> columns = new HashMap<>();

    /** Returns {@code value} with {@code collation} in place of any that it has. */
    Expr declare(Expr value, Expression.Collated collation) {
        if (!isText(value) && value.type() != Type.Primitive.NULL) {
            throw collation.span().createError("COLLATE takes text, and not " + value.type());
        }
        Expr wrapper = new Expr.Coalesce(List.of(TypeCoercion.cast(value, Type.Primitive.VARCHAR)));
        declarations.put(wrapper, collation);
        return wrapper;
    }

    /** Returns the collation of {@code values}, or null if none has one. Throws if two have different ones. */
    Expression.@Nullable Collated findCollation(List<? extends Expr> values) {
        return declarations.isEmpty()
                ? null
                : findCollation(values, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private Expression.@Nullable Collated findCollation(List<? extends Expr> values, Set<Expr> visited) {
        Expression.Collated common = null;
        for (Expr value : values) {
            if (value.type() == Type.Primitive.VARCHAR && visited.add(value)) {
                Expression.Collated declared =
                        value instanceof Symbol column ? columns.get(column) : declarations.get(value);
                common = merge(common, declared != null ? declared : findCollation(Exprs.getChildren(value), visited));
            }
        }
        return common;
    }

    private static Expression.@Nullable Collated merge(
            Expression.@Nullable Collated first, Expression.@Nullable Collated second) {
        if (first != null
                && second != null
                && (first.ignoresCase() != second.ignoresCase()
                        || first.ignoresAccents() != second.ignoresAccents()
                        || first.normalizes() != second.normalizes())) {
            throw second.span().createError("values with different collations cannot be combined");
        }
        return first != null ? first : second;
    }

    /** Gives {@code column} the collation of {@code sources}, from which it takes its values. */
    void propagate(List<? extends Expr> sources, Symbol column) {
        if (column.type() == Type.Primitive.VARCHAR
                && findCollation(sources) instanceof Expression.Collated collation) {
            columns.put(column, Objects.requireNonNull(merge(columns.get(column), collation)));
        }
    }

    /** Throws an error that names {@code context} if any of {@code values} has a collation. */
    void requireNone(List<? extends Expr> values, String context) {
        for (Expr value : declarations.isEmpty() ? List.<Expr>of() : values) {
            if (findCollation(List.of(value)) instanceof Expression.Collated collation) {
                throw collation.span().createUnsupportedError("COLLATE on a value " + context);
            }
        }
    }

    /** The collation key of {@code value}, which is {@code value} itself if it has no collation. */
    Expr toKey(Expr value) {
        return declarations.isEmpty() ? value : toKeys(List.of(value)).getFirst();
    }

    /** Replaces all text among {@code operands} by its collation key, if any has a collation. */
    List<Expr> toKeys(List<Expr> operands) {
        return findCollation(operands) instanceof Expression.Collated collation
                ? operands.stream()
                        .map(operand -> isText(operand) ? createKey(operand, collation) : operand)
                        .toList()
                : operands;
    }

    Expr createKey(Expr text, Expression.Collated collation) {
        Expr key = declarations.containsKey(text) ? Exprs.getChildren(text).getFirst() : text;
        key = collation.ignoresCase() ? ScalarFunctionRegistry.bindCall("lower", List.of(key)) : key;
        key = collation.ignoresAccents() ? ScalarFunctionRegistry.bindCall("strip_accents", List.of(key)) : key;
        return collation.normalizes() ? ScalarFunctionRegistry.bindCall("nfc_normalize", List.of(key)) : key;
    }

    /** Binds a scalar function. A search receives collation keys. */
    Expr bindCall(String name, List<Expr> arguments, FunctionResolver functions) {
        if (declarations.isEmpty()) {
            return functions.bindScalar(name, arguments);
        }
        Expr call = functions.bindScalar(name, SEARCH_FUNCTIONS.contains(name) ? toKeys(arguments) : arguments);
        if (COMPARING_FUNCTIONS.contains(name)
                || call.type().layout().isNested()
                || arguments.stream()
                        .anyMatch(argument -> argument.type().layout().isNested())) {
            requireNone(arguments, "in " + name);
        }
        return call;
    }

    private static boolean isText(Expr value) {
        return value.type().isText() || value.type() instanceof Type.EnumType;
    }
}
