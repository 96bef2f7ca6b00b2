package dev.sheaf.bench.operator;

import dev.sheaf.bench.rowengine.RowAggregate;
import dev.sheaf.bench.rowengine.RowColumnType;
import dev.sheaf.bench.rowengine.RowExpression;
import dev.sheaf.bench.rowengine.RowExpression.DoubleColumn;
import dev.sheaf.bench.rowengine.RowExpression.DoubleLess;
import dev.sheaf.bench.rowengine.RowExpression.Length;
import dev.sheaf.bench.rowengine.RowExpression.Less;
import dev.sheaf.bench.rowengine.RowExpression.LongConstant;
import dev.sheaf.bench.rowengine.RowExpression.Minus;
import dev.sheaf.bench.rowengine.RowExpression.Plus;
import dev.sheaf.bench.rowengine.RowExpression.RowAnd;
import dev.sheaf.bench.rowengine.RowExpression.TextLess;
import dev.sheaf.bench.rowengine.RowExpression.Times;
import dev.sheaf.bench.rowengine.RowKeys;
import dev.sheaf.bench.rowengine.RowOperator;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.parquet.io.api.Binary;

/** The data, SQL and row plan of each operator. The table {@code createFactsTable} has {@link OperatorSuite#ROW_COUNT} rows, numbered {@code i}. */
final class OperatorBenchmarkCases {
    private static final int ROW_COUNT = OperatorSuite.ROW_COUNT;
    private static final int VALUE_BOUND = 1000;

    private OperatorBenchmarkCases() {}

    /** SQL for a pseudorandom number below {@code bound}. Each {@code salt} selects an independent sequence. */
    private static String generateUniform(int salt, long bound) {
        return "(hash(16 * i + %d) %% %d)::BIGINT".formatted(salt, bound);
    }

    /** A key below {@code bound}, with the small ones more common as the skew rises from 1. */
    private static String generateSkewed(BenchmarkParameters parameters, long bound) {
        return "floor(%d * pow(%s / 1e9, %s))::BIGINT"
                .formatted(bound, generateUniform(0, 1_000_000_000), parameters.get("skew"));
    }

    private static String generateKey(BenchmarkParameters parameters, String number) {
        return castToType(parameters, parameters.get("keys").equals("dense") ? number : "(" + number + " * 7919)");
    }

    private static String castToType(BenchmarkParameters parameters, String number) {
        return getColumnType(parameters) == RowColumnType.STRING
                ? "lpad(" + number + "::VARCHAR, 16, 'k')"
                : number + "::" + parameters.get("type");
    }

    private static String injectNulls(BenchmarkParameters parameters, String value) {
        return "CASE WHEN %s >= %d THEN %s END"
                .formatted(generateUniform(15, 1000), Math.round(1000 * parameters.getDouble("nulls")), value);
    }

    /** SQL for distinct numbers, in the order that the parameter {@code order} names. */
    private static String generateOrdered(BenchmarkParameters parameters) {
        return switch (parameters.get("order")) {
            case "sorted" -> "i";
            case "reversed" -> "(" + ROW_COUNT + " - i)";
            case "nearly" -> "((i + " + generateUniform(0, 100) + ") * 128 + i % 128)";
            default -> "(" + generateUniform(0, 1 << 20) + " * " + ROW_COUNT + " + i)";
        };
    }

    private static String createTableSql(long rowCount, String... columns) {
        return "SELECT " + String.join(", ", columns) + " FROM range(" + rowCount + ") t(i)";
    }

    private static Map<String, String> createFactsTable(String... columns) {
        return Map.of("facts", createTableSql(ROW_COUNT, columns));
    }

    private static RowColumnType getColumnType(BenchmarkParameters parameters) {
        return switch (parameters.get("type")) {
            case "double" -> RowColumnType.DOUBLE;
            case "varchar" -> RowColumnType.STRING;
            default -> RowColumnType.LONG;
        };
    }

    private static RowExpression createLongColumn(int column) {
        return new RowExpression.LongColumn(column);
    }

    private static RowExpression createValueExpression(BenchmarkParameters parameters, int column) {
        return switch (getColumnType(parameters)) {
            case LONG -> createLongColumn(column);
            case DOUBLE -> new DoubleColumn(column);
            case STRING -> new Length(column);
        };
    }

    private static RowKeys createKeys(BenchmarkParameters parameters) {
        return getColumnType(parameters) == RowColumnType.STRING ? RowKeys.ofText(1) : RowKeys.of(createLongColumn(0));
    }

    /** The doubles here have integer values, so their sum is exact. */
    private static long computeSum(RowColumnType columnType, RowOperator input, RowExpression value) {
        return columnType == RowColumnType.DOUBLE
                ? (long) Double.longBitsToDouble(input.aggregateAll(RowAggregate.doubleSum(value)))
                : input.aggregateAll(RowAggregate.sum(value));
    }

    static BenchmarkCase createScanCase(BenchmarkParameters parameters) {
        return new BenchmarkCase(
                createFactsTable(
                        injectNulls(parameters, castToType(parameters, generateUniform(0, VALUE_BOUND))) + " AS a"),
                "SELECT sum(" + (getColumnType(parameters) == RowColumnType.STRING ? "strlen(a)" : "a")
                        + ") FROM facts",
                tables -> computeSum(
                        getColumnType(parameters), tables.apply("facts"), createValueExpression(parameters, 0)));
    }

    static BenchmarkCase createFilterCase(BenchmarkParameters parameters) {
        // Values have four digits, so that as text they keep their order.
        long bound = VALUE_BOUND + Math.round(VALUE_BOUND * Math.sqrt(parameters.getDouble("selectivity")));
        String text = "k".repeat(12) + bound;
        IntFunction<String> column =
                salt -> castToType(parameters, "(" + VALUE_BOUND + " + " + generateUniform(salt, VALUE_BOUND) + ")");
        IntFunction<RowExpression> less = c -> switch (getColumnType(parameters)) {
            case LONG -> new Less(createLongColumn(c), new LongConstant(bound));
            case DOUBLE -> new DoubleLess(new DoubleColumn(c), new LongConstant(bound));
            case STRING -> new TextLess(c, Binary.fromConstantByteArray(text.getBytes(StandardCharsets.UTF_8)));
        };
        return new BenchmarkCase(
                createFactsTable(
                        injectNulls(parameters, column.apply(0)) + " AS a",
                        column.apply(1) + " AS b",
                        generateUniform(2, VALUE_BOUND) + " AS v"),
                "SELECT sum(v) FROM facts WHERE a < $ AND b < $"
                        .replace(
                                "$",
                                getColumnType(parameters) == RowColumnType.STRING
                                        ? "'" + text + "'"
                                        : Long.toString(bound)),
                tables -> computeSum(
                        RowColumnType.LONG,
                        tables.apply("facts").filter(new RowAnd(less.apply(0), less.apply(1))),
                        createLongColumn(2)));
    }

    static BenchmarkCase createProjectionCase(BenchmarkParameters parameters) {
        RowExpression expression = new Plus(
                new Times(
                        createValueExpression(parameters, 0),
                        new Minus(new LongConstant(100), createValueExpression(parameters, 1))),
                new Times(createValueExpression(parameters, 2), createValueExpression(parameters, 1)));
        return new BenchmarkCase(
                createFactsTable(
                        injectNulls(parameters, castToType(parameters, generateUniform(0, VALUE_BOUND))) + " AS a",
                        castToType(parameters, generateUniform(1, 100)) + " AS b",
                        castToType(parameters, generateUniform(2, VALUE_BOUND)) + " AS c"),
                "SELECT sum(a * (100 - b) + c * b) FROM facts",
                tables -> computeSum(getColumnType(parameters), tables.apply("facts"), expression));
    }

    static BenchmarkCase createAggregateCase(BenchmarkParameters parameters) {
        return new BenchmarkCase(
                createFactsTable(
                        generateKey(parameters, generateSkewed(parameters, (long) parameters.getDouble("groups")))
                                + " AS k",
                        injectNulls(parameters, generateUniform(1, VALUE_BOUND)) + " AS a"),
                "SELECT sum(s * n) FROM (SELECT sum(a)::BIGINT AS s, count(*) AS n FROM facts GROUP BY k)",
                tables -> computeSum(
                        RowColumnType.LONG,
                        tables.apply("facts")
                                .groupBy(
                                        createKeys(parameters),
                                        0,
                                        RowAggregate.sum(createLongColumn(1)),
                                        RowAggregate.count()),
                        new Times(createLongColumn(0), createLongColumn(1))));
    }

    static BenchmarkCase createJoinCase(BenchmarkParameters parameters) {
        long buildRowCount = (long) parameters.getDouble("build");
        long spacing = Math.round(1 / parameters.getDouble("matches"));
        return new BenchmarkCase(
                Map.of(
                        "facts",
                        createTableSql(
                                ROW_COUNT,
                                generateKey(parameters, generateSkewed(parameters, buildRowCount * spacing)) + " AS k",
                                generateUniform(1, VALUE_BOUND) + " AS a"),
                        "dimension",
                        createTableSql(
                                buildRowCount,
                                generateKey(parameters, "(i * " + spacing + ")") + " AS k",
                                generateUniform(2, 100) + " AS w")),
                "SELECT sum(a * w) FROM facts JOIN dimension USING (k)",
                tables -> computeSum(
                        RowColumnType.LONG,
                        tables.apply("facts").join(2, tables.apply("dimension"), createKeys(parameters)),
                        new Times(createLongColumn(1), createLongColumn(3))));
    }

    static BenchmarkCase createSortCase(BenchmarkParameters parameters) {
        return new BenchmarkCase(
                createFactsTable(
                        castToType(parameters, generateOrdered(parameters)) + " AS t",
                        generateUniform(1, VALUE_BOUND) + " AS a"),
                "SELECT sum(a) FROM (SELECT a FROM facts ORDER BY t OFFSET " + ROW_COUNT / 2 + ")",
                tables -> computeSum(
                        RowColumnType.LONG,
                        tables.apply("facts")
                                .sort(getColumnType(parameters).createComparator(0))
                                .skip(ROW_COUNT / 2),
                        createLongColumn(1)));
    }

    static BenchmarkCase createTopNCase(BenchmarkParameters parameters) {
        int limit = (int) parameters.getDouble("limit");
        return new BenchmarkCase(
                createFactsTable(generateOrdered(parameters) + " AS t", generateUniform(1, VALUE_BOUND) + " AS a"),
                "SELECT sum(a) FROM (SELECT a FROM facts ORDER BY t LIMIT " + limit + ")",
                tables -> computeSum(
                        RowColumnType.LONG,
                        tables.apply("facts").topN(limit, RowColumnType.LONG.createComparator(0)),
                        createLongColumn(1)));
    }

    static BenchmarkCase createWindowCase(BenchmarkParameters parameters) {
        int frameSize = (int) parameters.getDouble("frame");
        return new BenchmarkCase(
                createFactsTable(
                        generateOrdered(parameters) + " AS t",
                        generateUniform(1, VALUE_BOUND) + " AS a",
                        generateUniform(2, (long) parameters.getDouble("partitions")) + " AS k"),
                "SELECT sum(n * s) FROM (SELECT row_number() OVER w AS n, (sum(a) OVER (w ROWS " + (frameSize - 1)
                        + " PRECEDING))::BIGINT AS s FROM facts WINDOW w AS (PARTITION BY k ORDER BY t))",
                tables -> computeSum(
                        RowColumnType.LONG,
                        tables.apply("facts")
                                .sort(RowColumnType.LONG
                                        .createComparator(2)
                                        .thenComparing(RowColumnType.LONG.createComparator(0)))
                                .window(3, 2, createLongColumn(1), frameSize),
                        new Times(createLongColumn(0), new DoubleColumn(1))));
    }
}
