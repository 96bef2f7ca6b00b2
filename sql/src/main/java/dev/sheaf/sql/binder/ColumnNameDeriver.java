package dev.sheaf.sql.binder;

import dev.sheaf.sql.ast.Expression;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Names a select item that has no alias, as DuckDB does for columns, calls, lists, operators and casts. */
final class ColumnNameDeriver {
    private static final Pattern WHITESPACE = Pattern.compile("\\s+");

    private ColumnNameDeriver() {}

    static String of(Expression expression) {
        if (expression instanceof Expression.FunctionCall call
                && call.name().equals("struct_extract")
                && !call.span().getText().endsWith(")")) {
            return String.valueOf(
                    ((Expression.LiteralExpression) call.arguments().getLast())
                            .value()
                            .value());
        }
        return expression instanceof Expression.Name name ? name.column() : formatExpression(expression);
    }

    private static String formatExpression(Expression expression) {
        return switch (expression) {
            case Expression.FunctionCall(String name, List<Expression> arguments, var _)
            when name.equals("count") && arguments.isEmpty() -> "count_star()";
            case Expression.FunctionCall(String name, List<Expression> arguments, var _)
            when arguments.size() == 2 && !Character.isLetter(name.charAt(0)) ->
                "(" + formatExpression(arguments.get(0)) + " " + name + " " + formatExpression(arguments.get(1)) + ")";
            case Expression.FunctionCall call
            when call.span()
                    .getText()
                    .regionMatches(true, 0, call.name() + "(", 0, call.name().length() + 1) -> formatCall(call, "");
            case Expression.FunctionCall call when call.name().equals("list_value") -> formatCall(call, "");
            case Expression.Aggregation call
            when call.span().end() == call.call().span().end() && call.distinct() ->
                formatCall(call.call(), "DISTINCT ");
            case Expression.ComparisonExpression compare ->
                "(" + formatExpression(compare.left()) + " "
                        + compare.comparison().toString().replace("<>", "!=") + " " + formatExpression(compare.right())
                        + ")";
            case Expression.CastExpression cast ->
                (cast.lenient() ? "TRY_CAST(" : "CAST(") + formatExpression(cast.input()) + " AS " + cast.type() + ")";
            default -> WHITESPACE.matcher(expression.span().getText()).replaceAll(" ");
        };
    }

    private static String formatCall(Expression.FunctionCall call, String prefix) {
        return call.arguments().stream()
                .map(ColumnNameDeriver::formatExpression)
                .collect(Collectors.joining(", ", call.name() + "(" + prefix, ")"));
    }
}
