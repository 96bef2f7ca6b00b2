package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.spark.convert.RowToBatchConverter;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.expression.ExpressionRule;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.expression.FallbackRemover;
import dev.sheaf.spark.expression.SparkEvaluator;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInSum;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CollationAwareMurmur3Hash;
import org.apache.spark.sql.catalyst.expressions.DecimalDivideWithOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.junit.jupiter.api.Test;

/**
 * Seeded random expressions produce the same values and errors as Spark's interpreter, per row and per batch. Every
 * rule is covered.
 */
class RandomExpressionsTest {
    private static final int ROW_COUNT = 40;
    private static final int ROUND_COUNT = Integer.getInteger("spark.rounds", 4);

    /** Each column's type category, SQL type and values. */
    private static final String COLUMNS = """
            I TINYINT 0,1,-1,7,127,-128
            I SMALLINT 0,3,-3,300,32767,-32768
            I INT 0,1,-1,2,33,100000,2147483647,-2147483648
            I BIGINT 0,1,-1,5,4000000000,9007199254740993,9223372036854775807,-9223372036854775808
            F FLOAT 0,-0.0,1.5,-2.5,0.1,3e38,NaN,Infinity
            F DOUBLE 0,-0.0,0.5,-0.5,2.5,1.005,-0.004,0.285,123456.7849,1e-3,3e9,1e19,1e308,NaN,-Infinity
            D DECIMAL(5,2) 0,1,-0.05,2.5,-2.5,0.15,999.99
            D DECIMAL(18,4) 0,3,-7.0005,0.0001,99999999999999.9999
            D DECIMAL(38,10) 0,1,-1.5,0.0000000005,123456789012.3456789012,9999999999999999999999999999.9999999999
            S STRING ,a,Ab c,  x ,ß straße,İi,a%_b,日本語のテキストです,\u00a0a longer line of plain text
            B BOOLEAN true,false
            T DATE 1970-01-01,1969-12-31,2020-02-29,2021-01-03,1582-10-10,0001-01-01,2018-11-04,2011-12-30,1919-03-31,9999-12-31,-0044-03-15,+5881580-07-11
            Z TIMESTAMP_NTZ 1970-01-01 00:00:00,1969-12-31 23:59:59.5,2021-03-14 02:30:59.999999,1000-01-01 12:00:00,2021-11-07 01:30:00,2018-11-04 00:00:00,2011-12-30 12:00:00
            L TIMESTAMP 1970-01-01 00:00:00Z,1969-12-31 23:59:59.5Z,2021-03-14 07:00:00Z,2021-03-13 07:30:00Z,2021-11-07 05:30:00.12Z,2021-11-07 06:30:00Z,2018-11-04 15:00:00Z,2018-02-18 02:30:00Z,2011-12-30 10:00:00Z,2021-04-03 15:10:00Z,1883-11-18 17:00:01Z,0999-12-31 23:00:00Z,9999-12-31 23:59:59.999999Z,+294247-01-10 04:00:54.775807Z
            P STRING ,0,-0,12,-128,128, 7 ,+5,007,1.5,-0.05,1.,.5,1e3,1d,0x1p3,999.995,2147483648,-9223372036854775808,9223372036854775808,123456789012345.678,NaN,-inf,-,true,false,T,tru,x1
            Q STRING 2020-02-29,2021-02-29,0000-01-01,2021-1-5,2021-03-14 02:30:00,2021-11-07 01:30:00,2018-11-04,2021-06-01T10:20:30.123,2021-06-01 10:20,2021-06-01 10:20Z,2021-06-01T10:20:30Z,2021-06-01T10:20:30.5-03:30,2021-06-01 10:20:30+19:00,2021-06-01 10:20:30 Asia/Tokyo,2021-06-01 24:00:00,1969-12-31T23:59:59.500,2021-06-01 10:20:30.1234567,2021-06-01 x,20210601,20211301,20210601102030,01/06/2021,epoch
            """;

    /**
     * The expression templates of each type category. A letter in braces is an expression of that category; N is any
     * numeric category.
     */
    private static final Map<Character, String> TEMPLATES = Map.of(
            'I',
            "{I} + {I};{I} - {I};{I} * {I};{I} div {I};{I} % {I};pmod({I}, {I});pmod(hash({I}), 200);pmod(c2, 1);pmod(c2, 2147483647);{I} & {I};{I} | {I};{I} ^ {I};shiftright({I}, 35);-{I};abs({I});3;-1;"
                    + "CAST({N} AS INT);CAST({N} AS BIGINT);TRY_CAST({N} AS TINYINT);CAST({B} AS INT);floor({F});ceil({F});length({S});instr({S}, {S});"
                    + "year({T});quarter({T});month({T});day({T});dayofyear({T});weekofyear({T});dayofweek({T});datediff({T}, {T});hour({Z});minute({Z});second({Z});"
                    + "hash({N}, {S}, {B}, {T});xxhash64({N}, {S}, {Z});if({B}, {I}, {I});try_add({I}, {I});greatest({I}, {I});shiftleft({I}, 35);~{I};"
                    + "CAST({P} AS INT);CAST({P} AS BIGINT);TRY_CAST({P} AS TINYINT);CAST({P} AS SMALLINT);hour({L});minute({L});second({L});year({L});weekday({T});unix_date({T});"
                    + "CAST({L} AS BIGINT);CAST({L} AS INT);unix_seconds({L});unix_millis({L});unix_micros({L});unix_timestamp({L});unix_timestamp({T});unix_timestamp({Z});unix_timestamp({Q});to_unix_timestamp({Q}, \"yyyy-MM-dd'T'HH:mm:ss.SSS\")",
            'F',
            "{F} + {N};{F} - {F};{F} * {F};{N} / {F};{I} / {I};-{F};abs({F});sqrt({N});CAST({N} AS DOUBLE);CAST({N} AS FLOAT);least({F}, {F});round({F}, 1);coalesce({F}, {F});"
                    + "round({F}, 2);round({F});CAST({P} AS DOUBLE);exp({N});ln({N});log10({N});pow({N}, {N});sin({F});cos({F});radians({F})",
            'D',
            "{D} + {D};{D} - {I};{D} * {D};{D} / {D};{D} / 7;1 - {D};-{D};abs({D});round({D}, 1);round({D});CAST({N} AS DECIMAL(9,1));CAST({D} AS DECIMAL(30,12));"
                    + "CASE WHEN {B} THEN {D} WHEN {B} THEN 1.5 END;try_divide({D}, {D});CAST({P} AS DECIMAL(5,2));TRY_CAST({P} AS DECIMAL(38,6));CAST({F} AS DECIMAL(12,2))",
            'S',
            "{S} || {S};upper({S});regexp_extract({S}, '([a-f]+)[0-9]?', 1);lower({S});trim({S});ltrim({S});rtrim({S});substring({S}, 2, 3);substring({S}, 3);substring({S}, -2, 1);CAST({I} AS STRING);CAST({F} AS STRING);'a';greatest({S}, {S});"
                    + "substring({S}, 0, 2);right({S}, 3);replace({S}, {S}, '-');replace({S}, 'a', {S});lpad({S}, 6, 'é0');rpad({S}, 2, ' ');concat_ws({S}, {S}, {P});md5({S});sha1({S});sha2({S}, 256);"
                    + "regexp_replace({Q}, '[^0-9]+', '');regexp_replace({Q}, '^2|0{1,2}', '_');CAST({D} AS STRING);CAST({B} AS STRING);CAST({T} AS STRING);CAST({Z} AS STRING);CAST({L} AS STRING);"
                    + "date_format({L}, 'yyyy-MM-dd HH:mm:ss.SSS');date_format({T}, 'yyyyMM');date_format({Z}, 'HH:mm S');date_format({L}, 'MMM');from_unixtime({I})",
            'B',
            "{N} = {N};{N} < {N};{F} <= {F};{D} > {D};{S} >= {S};{T} < {T};{F} <=> {F};{S} <> {S};{B} = {B};{B} AND {B};{B} OR {B};NOT ({B} AND {I} IN (1, 2));{N} IS NULL;{S} IS NOT NULL;"
                    + "{I} IN (1, 7, NULL);{F} IN (0D, double('NaN'));{S} NOT IN ('a', '');{I} IN (0,1,2,3,4,5,6,7,8,9,10,11,NULL);{D} IN (0,1,2,3,4,5,6,7,8,9,10,2.5);"
                    + "{S} LIKE '_%a_%';{S} LIKE '%本_の%';{S} LIKE 'a!%%' ESCAPE '!';contains({S}, {S});startswith({S}, {S});endswith({S}, {S});CAST({P} AS BOOLEAN);isnan({F});{Q} RLIKE '^20[0-9]{2}-0|T'",
            'T',
            "date_add({T}, CAST({I} AS INT));date_sub({T}, 30);last_day({T});CAST({Z} AS DATE);CAST({L} AS DATE);CAST({Q} AS DATE);to_date({Q}, 'dd/MM/yyyy');to_date({Q}, 'yyyyMMdd');"
                    + "add_months({T}, CAST({I} AS INT));date_from_unix_date(CAST({I} AS INT));trunc({T}, 'week');trunc({T}, 'MM');trunc({T}, 'quarter');trunc({T}, 'year')",
            'Z',
            "CAST({T} AS TIMESTAMP_NTZ);CAST({L} AS TIMESTAMP_NTZ);CAST({Q} AS TIMESTAMP_NTZ);to_timestamp_ntz({Q}, 'yyyy-MM-dd HH:mm:ss');{Z} + INTERVAL 25 HOURS",
            'L',
            "CAST({T} AS TIMESTAMP);CAST({Z} AS TIMESTAMP);CAST({I} AS TIMESTAMP);CAST({Q} AS TIMESTAMP);to_timestamp({Q}, 'yyyy-MM-dd HH:mm:ss');to_timestamp({Q}, 'yyyyMMddHHmmss');to_timestamp({Q}, 'yyyy-MM-dd');"
                    + "date_trunc('second', {L});date_trunc('minute', {L});date_trunc('HOUR', {L});date_trunc('day', {L});date_trunc('week', {L});date_trunc('month', {L});{L} + INTERVAL 1 DAY;{L} - INTERVAL 25 HOURS;"
                    + "from_utc_timestamp({L}, 'Asia/Kathmandu');to_utc_timestamp({L}, 'America/New_York');from_utc_timestamp({L}, 'nowhere');timestamp_seconds({I});timestamp_millis({I});timestamp_micros({I})",
            'P',
            "CAST({N} AS STRING)",
            'Q',
            "CAST({L} AS STRING);CAST({T} AS STRING)");

    /** The session's time zone in each round. They have transitions at midnight, of half an hour and of a whole day. */
    private static final List<String> ZONES = List.of(
            "America/New_York",
            "America/Sao_Paulo",
            "Australia/Lord_Howe",
            "Pacific/Apia",
            "America/Toronto",
            "UTC",
            "+05:45");

    private final Random random = new Random(20270104);
    private final List<String[]> columns =
            COLUMNS.lines().map(line -> line.split(" ", 3)).toList();
    private final Set<Class<?>> coveredClasses = new HashSet<>();
    private final List<String> mismatches = new ArrayList<>();

    /** The expressions for which the kernels raise an error on every row for which Spark has a value. */
    private final Set<String> alwaysFallingBack = new TreeSet<>();

    private List<InternalRow> rows;
    private List<Attribute> attributes;

    @Test
    void matchesSparkInterpreter() {
        Dataset<Row> table = createTable();
        for (int round = 0; round < ROUND_COUNT; round++) {
            int depth = round / 2 % 3;
            SparkTestSession.runWithSettings(
                    Map.of(
                            "spark.sql.ansi.enabled",
                            Boolean.toString(round % 2 == 0),
                            "spark.sql.session.timeZone",
                            ZONES.get(round % ZONES.size()),
                            "spark.sql.codegen.factoryMode",
                            "NO_CODEGEN"),
                    () -> {
                        new TreeMap<>(TEMPLATES)
                                .values().stream()
                                        .flatMap(templates -> Stream.of(templates.split(";", -1)))
                                        .flatMap(template -> Stream.generate(() -> expandTemplate(template, depth))
                                                .limit(3)
                                                .distinct())
                                        .forEach(sql -> checkExpression(table, sql, depth == 0));
                        return table;
                    });
        }
        checkInternalExpressions();
        assertThat(mismatches).isEmpty();
        assertThat(alwaysFallingBack).isEmpty();
        assertThat(coveredClasses)
                .containsAll(ExpressionTranslator.RULES.stream()
                        .<Class<?>>map(ExpressionRule::type)
                        .toList());
    }

    /** Checks the expressions that only Catalyst's rules create. */
    private void checkInternalExpressions() {
        Expression doubleColumn = attributes.get(5);
        Expression shortDecimal = attributes.get(6);
        Expression longDecimal = attributes.get(8);
        for (boolean nullOnOverflow : new boolean[] {true, false}) {
            compareWithSpark(new MakeDecimal(attributes.get(3), 10, 2, nullOnOverflow));
            compareWithSpark(new CheckOverflowInSum(longDecimal, new DecimalType(30, 10), nullOnOverflow, null));
            compareWithSpark(new DecimalDivideWithOverflowCheck(
                    shortDecimal,
                    new Literal(Decimal.apply(7), new DecimalType(20, 0)),
                    new DecimalType(6, 4),
                    null,
                    nullOnOverflow));
        }
        compareWithSpark(new UnscaledValue(shortDecimal));
        compareWithSpark(new KnownNotNull(
                new Coalesce(ScalaConverters.toSeq(List.of(doubleColumn, new Literal(1.0, DataTypes.DoubleType))))));
        compareWithSpark(new KnownFloatingPointNormalized(new NormalizeNaNAndZero(doubleColumn)));
        compareWithSpark(new CollationAwareMurmur3Hash(ScalaConverters.toSeq(attributes), 42));
    }

    private Dataset<Row> createTable() {
        String[] values = IntStream.range(0, columns.size())
                .mapToObj(c -> {
                    List<String> choices = new ArrayList<>(Stream.of(columns.get(c)[2].split(",", -1))
                            .map(value -> "'" + value + "'")
                            .toList());
                    choices.add("NULL");
                    Collections.shuffle(choices, random);
                    String elements = IntStream.range(0, ROW_COUNT)
                            .mapToObj(row -> choices.get(row < choices.size() ? row : random.nextInt(choices.size())))
                            .collect(Collectors.joining(", "));
                    return "CAST(array(%s)[id] AS %s) AS c%d".formatted(elements, columns.get(c)[1], c);
                })
                .toArray(String[]::new);
        Dataset<Row> table = SPARK.range(0, ROW_COUNT, 1, 1).selectExpr(values).localCheckpoint();
        rows = List.of(table.queryExecution().executedPlan().executeCollect());
        attributes = ScalaConverters.toList(table.queryExecution().analyzed().output());
        return table;
    }

    private String expandTemplate(String template, int depth) {
        return Pattern.compile("\\{([A-Z])}").matcher(template).replaceAll(placeholder -> {
            char typeCategory = placeholder.group(1).equals("N")
                    ? "IFD".charAt(random.nextInt(3))
                    : placeholder.group(1).charAt(0);
            String[] templates = TEMPLATES.get(typeCategory).split(";", -1);
            int[] columnIndexes = IntStream.range(0, columns.size())
                    .filter(c -> columns.get(c)[0].charAt(0) == typeCategory)
                    .toArray();
            return depth > 0 && random.nextBoolean()
                    ? "(" + expandTemplate(templates[random.nextInt(templates.length)], depth - 1) + ")"
                    : "c" + columnIndexes[random.nextInt(columnIndexes.length)];
        });
    }

    private void checkExpression(Dataset<Row> table, String sql, boolean checksKernels) {
        Expression optimized;
        try {
            optimized = (Expression)
                    ((Project) table.selectExpr(sql).queryExecution().optimizedPlan())
                            .projectList()
                            .head();
        } catch (ArithmeticException constant) {
            return;
        }
        compareWithSpark(optimized);
        if (checksKernels && !runsOnKernels(optimized)) {
            alwaysFallingBack.add(sql);
        }
    }

    /** A translation that always threw would match Spark too. */
    private boolean runsOnKernels(Expression expression) {
        TranslatedPlan input = TranslatedPlan.createEmpty(attributes, ExpressionTranslator.TranslationListener.NONE);
        Expr translated = input.createTranslator().translate(expression);
        return hasValue(FallbackRemover.removeFallbacks(translated), input) || !hasValue(translated, input);
    }

    private boolean hasValue(Expr translated, TranslatedPlan input) {
        return rows.stream()
                .anyMatch(row ->
                        getResultOrError(() -> evaluate(translated, input, List.of(row))) instanceof List<?> values
                                && values.getFirst() != null);
    }

    private void compareWithSpark(Expression expression) {
        TranslatedPlan input = TranslatedPlan.createEmpty(
                attributes,
                (subexpression, isFallback) ->
                        coveredClasses.add(isFallback ? Object.class : subexpression.getClass()));
        Expr translated = input.createTranslator().translate(expression);
        Expression bound = bind(expression);
        List<InternalRow> successfulRows = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        for (InternalRow row : rows) {
            Object expected = getResultOrError(() ->
                    Collections.singletonList(SparkTypeConverter.convertValue(bound.eval(row), translated.type())));
            recordMismatch(
                    expression,
                    List.of(row),
                    expected,
                    getResultOrError(() -> evaluate(translated, input, List.of(row))));
            if (expected instanceof List<?> value) {
                successfulRows.add(row);
                values.addAll(value);
            }
        }
        if (!successfulRows.isEmpty()) {
            recordMismatch(
                    expression,
                    successfulRows,
                    values,
                    getResultOrError(() -> evaluate(translated, input, successfulRows)));
        }
    }

    private Expression bind(Expression expression) {
        return expression instanceof Attribute column
                ? new BoundReference(attributes.indexOf(column), column.dataType(), true)
                : expression.mapChildren(this::bind);
    }

    private void recordMismatch(Expression expression, List<InternalRow> inputRows, Object expected, Object actual) {
        if (!expected.equals(actual)
                && mismatches.size() < 25
                && mismatches.stream().noneMatch(mismatch -> mismatch.startsWith(expression + " of"))) {
            List<String> operands = inputRows.size() > 1
                    ? List.of("a batch")
                    : ScalaConverters.toList(expression.references().toSeq()).stream()
                            .map(column -> column.name() + " = "
                                    + inputRows.getFirst().get(attributes.indexOf(column), column.dataType()))
                            .toList();
            mismatches.add("%s of %s is %s, not %s".formatted(expression, operands, actual, expected));
        }
    }

    private static Object getResultOrError(Supplier<Object> action) {
        try {
            try {
                return action.get();
            } catch (SheafException failure) {
                throw SparkEvaluator.rethrowSparkError(failure);
            }
        } catch (Exception failure) {
            return SparkTestSession.getErrorCondition(failure);
        }
    }

    private static List<Object> evaluate(Expr translated, TranslatedPlan input, List<InternalRow> inputRows) {
        try (Allocator allocator = MemoryPool.createScratchAllocator()) {
            RowToBatchConverter converter =
                    new RowToBatchConverter(Symbol.getTypes(input.symbols()), inputRows.size(), allocator.region());
            inputRows.forEach(converter::add);
            Column result = new ExpressionExecutor(List.of(translated), input.symbols(), allocator)
                    .evaluate(converter.build(), allocator.region())
                    .getFirst();
            return IntStream.range(0, inputRows.size())
                    .mapToObj(row -> ScalarValues.get(translated.type(), result, row))
                    .toList();
        }
    }
}
