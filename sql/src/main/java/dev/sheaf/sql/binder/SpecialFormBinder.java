package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.UuidFunctions;
import dev.sheaf.expression.function.json.JsonStructure;
import dev.sheaf.expression.function.nested.ListLambda;
import dev.sheaf.expression.function.nested.StructConstructor;
import dev.sheaf.expression.function.nested.StructExtract;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.parser.FragmentParser;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Binds the calls whose arguments are not plain values, and those that depend on the statement. */
record SpecialFormBinder(ExpressionBinder expressionBinder) {
    private static final Set<String> CURRENT_TIME_FUNCTIONS = Set.of(
            "now",
            "current_timestamp",
            "get_current_timestamp",
            "transaction_timestamp",
            "localtimestamp",
            "current_date",
            "today",
            "localtime",
            "current_time",
            "get_current_time",
            "current_localtime",
            "current_localtimestamp");

    private static final Set<String> CURRENT_SCHEMA_FUNCTIONS =
            Set.of("current_schema", "current_catalog", "current_database");

    static boolean isCurrentTimeKeyword(String name) {
        return (CURRENT_TIME_FUNCTIONS.contains(name) || CURRENT_SCHEMA_FUNCTIONS.contains(name))
                && ((name.startsWith("current_") && !name.contains("local")) || name.startsWith("local"));
    }

    /** Null for any other call. */
    @Nullable
    Expr bind(Expression.FunctionCall call) {
        List<Expression> arguments = call.arguments();
        if (arguments.stream().anyMatch(Expression.Lambda.class::isInstance)) {
            return bindLambdaCall(call);
        }
        if (!arguments.isEmpty()
                && (CURRENT_TIME_FUNCTIONS.contains(call.name()) || CURRENT_SCHEMA_FUNCTIONS.contains(call.name()))
                && !expressionBinder.getFunctionResolver().isScalar(call.name())) {
            throw call.span().createError(call.name() + " takes no arguments");
        }
        if (CURRENT_TIME_FUNCTIONS.contains(call.name()) && arguments.isEmpty()) {
            Expr now = getStatementTime();
            return TypeCoercion.cast(
                    now,
                    switch (call.name()) {
                        case "current_date", "today" -> Type.Primitive.DATE;
                        case "current_time", "get_current_time" -> Type.Primitive.TIMETZ;
                        case "localtimestamp", "current_localtimestamp" -> Type.Primitive.TIMESTAMP;
                        case "localtime", "current_localtime" -> Type.Primitive.TIME;
                        default -> now.type();
                    });
        }
        if ((call.name().equals("age") || call.name().equals("ago")) && arguments.size() == 1) {
            boolean isAge = call.name().equals("age");
            Expr operand = expressionBinder.bind(arguments.getFirst());
            return call.span()
                    .withErrorLocation(() -> isAge
                            ? ScalarFunctionRegistry.bindCall(
                                    "age", List.of(TypeCoercion.cast(getStatementTime(), Type.Primitive.DATE), operand))
                            : ScalarFunctionRegistry.bindCall(
                                    "-",
                                    List.of(getStatementTime(), TypeCoercion.cast(operand, Type.Primitive.INTERVAL))));
        }
        if (arguments.isEmpty() && CURRENT_SCHEMA_FUNCTIONS.contains(call.name())) {
            List<String> current =
                    expressionBinder.binder().getContext().relations().getCurrentSchema();
            return new Expr.Literal(
                    Type.Primitive.VARCHAR,
                    ByteString.fromUtf8(current.get(call.name().equals("current_schema") ? 1 : 0)));
        }
        if (call.name().equals("random") && arguments.isEmpty()) {
            return createRandomValue(call, 0);
        }
        if (bindRareForm(call) instanceof Expr bound) {
            return bound;
        }

        if (call.name().equals("typeof")) {
            expressionBinder.binder().getContext().transaction().requireExactTypes();
        }
        if (call.name().equals("+") && arguments.size() == 1) {
            Expr operand = expressionBinder.bind(arguments.getFirst());
            Type type = operand.type();
            if (!NumericTypes.isNumeric(type) && type != Type.Primitive.INTERVAL && type != Type.Primitive.NULL) {
                throw call.span().createError("unary + takes a number or an interval, and not " + type);
            }
            return operand;
        }
        return call.name().equals("struct_pack")
                        || call.name().equals("struct_insert")
                        || call.name().equals("struct_update")
                ? bindStructConstructor(call)
                : null;
    }

    /** @param streamIndex distinguishes independent values of one call */
    private Expr createRandomValue(Expression.FunctionCall call, int streamIndex) {
        Symbol randomValue = Symbol.create("random", Type.Primitive.DOUBLE);
        long seed = Long.rotateLeft(expressionBinder.binder().getRandomSeed(call.span()), 21 * streamIndex);
        expressionBinder
                .requireGeneratedColumns(call.name() + "()", call.span())
                .addSubquery(new PendingSubquery(
                        JoinType.SINGLE,
                        new LogicalPlan.Random(LogicalPlan.Values.ONE_ROW, randomValue, seed),
                        Expr.TRUE,
                        null,
                        call.span()));
        return randomValue;
    }

    private @Nullable Expr bindRareForm(Expression.FunctionCall call) {
        List<Expression> arguments = call.arguments();
        return switch (call.name()) {
            case "uuid", "uuidv4", "gen_random_uuid", "uuidv7" ->
                !arguments.isEmpty()
                        ? null
                        : UuidFunctions.createGenerator(
                                List.of(
                                        createRandomValue(call, 0),
                                        createRandomValue(call, 1),
                                        createRandomValue(call, 2)),
                                call.name().equals("uuidv7")
                                        ? expressionBinder
                                                .binder()
                                                .getContext()
                                                .statementTime()
                                                .toEpochMilli()
                                        : null);
            case "json_transform", "from_json", "json_transform_strict", "from_json_strict" -> {
                List<Expr> operands = expressionBinder.bind(arguments);
                yield operands.size() != 2
                        ? null
                        : call.span()
                                .withErrorLocation(() -> JsonStructure.bindTransform(
                                        operands.get(0),
                                        operands.get(1),
                                        call.name().endsWith("strict"),
                                        FragmentParser::parseType));
            }
            case "generate_subscripts" -> {
                if (arguments.size() != 2
                        || !Objects.equals(
                                expressionBinder.binder().evaluateConstant(arguments.getLast(), Type.Primitive.BIGINT),
                                1L)) {
                    throw call.span()
                            .createUnsupportedError("generate_subscripts, other than of a list and the dimension 1,");
                }
                yield bindUnnest(new Expression.FunctionCall(
                        "generate_series",
                        List.of(
                                arguments.getLast(),
                                new Expression.FunctionCall("len", arguments.subList(0, 1), call.span())),
                        call.span()));
            }
            case "regexp_split_to_table" ->
                bindUnnest(new Expression.FunctionCall("string_split_regex", arguments, call.span()));
            default -> null;
        };
    }

    private Expr bindUnnest(Expression.FunctionCall list) {
        return expressionBinder.bind(new Expression.FunctionCall("unnest", List.of(list), list.span()));
    }

    private Expr getStatementTime() {
        return new Expr.Literal(
                Type.Primitive.TIMESTAMPTZ,
                ChronoUnit.MICROS.between(
                        Instant.EPOCH, expressionBinder.binder().getContext().statementTime()));
    }

    private Expr bindStructConstructor(Expression.FunctionCall call) {
        List<String> names = new ArrayList<>();
        List<Expr> values = new ArrayList<>();
        Map<String, Integer> replaceableIndexes = new HashMap<>();
        for (Expression argument : call.arguments()) {
            if (!call.name().equals("struct_pack") && names.isEmpty()) {
                Expr base = expressionBinder.bind(argument);
                if (!(base.type() instanceof Type.Struct struct)) {
                    throw argument.span()
                            .createError("the first argument of " + call.name() + " must be a struct, but is "
                                    + base.type());
                }
                struct.fields().forEach(field -> values.add(StructExtract.of(base, values.size())));
                struct.fields().forEach(field -> names.add(field.name()));
                if (call.name().equals("struct_update")) {
                    names.forEach(
                            name -> replaceableIndexes.put(name.toLowerCase(Locale.ROOT), replaceableIndexes.size()));
                }
            } else if (argument instanceof Expression.NamedArgument(String name, Expression value, var _)) {
                if (replaceableIndexes.remove(name.toLowerCase(Locale.ROOT)) instanceof Integer index) {
                    names.set(index, name);
                    values.set(index, expressionBinder.bind(value));
                } else {
                    names.add(name);
                    values.add(expressionBinder.bind(value));
                }
            } else if (argument instanceof Expression.Name name) {
                names.add(name.column());
                values.add(expressionBinder.bind(name));
            } else {
                throw argument.span().createError("a field of a struct is written as name := value");
            }
        }
        expressionBinder.getCollations().requireNone(values, "in a struct");
        return call.span().withErrorLocation(() -> StructConstructor.of(names, values));
    }

    private Expr bindLambdaCall(Expression.FunctionCall call) {
        ListLambda.LambdaKind kind = ListLambda.LambdaKind.fromFunctionName(call.name());
        List<Expression> arguments = call.arguments();
        if (arguments.size() < 2
                || arguments.size() > (kind == ListLambda.LambdaKind.REDUCE ? 3 : 2)
                || !(arguments.get(1) instanceof Expression.Lambda lambda)) {
            throw call.span().createError(call.name() + " takes a list and a lambda");
        }
        Expr list = expressionBinder.bind(arguments.getFirst());
        List<Symbol> parameters = call.span().withErrorLocation(() -> kind.createParameters(list, lambda.parameters()));
        if (kind == ListLambda.LambdaKind.REDUCE) {
            return bindReduction(call, list, parameters, lambda);
        }
        Expr body = expressionBinder.forLambda(parameters).bind(lambda.body());
        return call.span().withErrorLocation(() -> ListLambda.createCall(kind, list, parameters, body));
    }

    /** The accumulator has the common type of the body and of the initial value, or else of the first element. */
    private Expr bindReduction(
            Expression.FunctionCall call, Expr list, List<Symbol> elementParameters, Expression.Lambda lambda) {
        Expr initial = call.arguments().size() < 3
                ? null
                : expressionBinder.bind(call.arguments().get(2));
        List<Symbol> parameters = new ArrayList<>(elementParameters);
        String accumulatorName = parameters.getFirst().name();
        if (initial != null && initial.type() != Type.Primitive.NULL) {
            parameters.set(0, Symbol.create(accumulatorName, initial.type()));
        }
        Binder binder = expressionBinder.binder();
        Type startType = parameters.getFirst().type();
        Type bodyType =
                binder.inferType(() -> expressionBinder.forLambda(parameters).bind(lambda.body()));
        Type type = TypeCoercion.findCommonType(startType, bodyType);
        if (type == null) {
            throw lambda.span()
                    .createError("the lambda returns " + bodyType + ", which has no common type with the accumulator's "
                            + startType);
        }
        if (binder.isInferringType()) {
            // Binding the body again would double the work at each level of nested reductions.
            return new Expr.Coalesce(List.of(new Expr.Literal(type, null)));
        }
        if (!type.equals(startType)) {
            parameters.set(0, Symbol.create(accumulatorName, type));
            if (initial == null) {
                parameters.set(1, Symbol.create(parameters.get(1).name(), type));
            }
        }
        Expr body = expressionBinder.forLambda(parameters).bind(lambda.body());
        return call.span()
                .withErrorLocation(() -> initial == null
                        ? ListLambda.createCall(
                                ListLambda.LambdaKind.REDUCE,
                                TypeCoercion.cast(list, new Type.ListType(type)),
                                parameters,
                                body)
                        : ListLambda.createReduction(list, parameters, body, TypeCoercion.cast(initial, type)));
    }
}
