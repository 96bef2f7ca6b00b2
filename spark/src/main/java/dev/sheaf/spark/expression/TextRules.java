package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.ConcatWs;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.Md5;
import org.apache.spark.sql.catalyst.expressions.RLike;
import org.apache.spark.sql.catalyst.expressions.RegExpExtract;
import org.apache.spark.sql.catalyst.expressions.RegExpReplace;
import org.apache.spark.sql.catalyst.expressions.Sha1;
import org.apache.spark.sql.catalyst.expressions.Sha2;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.expressions.StringInstr;
import org.apache.spark.sql.catalyst.expressions.StringLPad;
import org.apache.spark.sql.catalyst.expressions.StringRPad;
import org.apache.spark.sql.catalyst.expressions.StringReplace;
import org.apache.spark.sql.catalyst.expressions.StringTrim;
import org.apache.spark.sql.catalyst.expressions.StringTrimLeft;
import org.apache.spark.sql.catalyst.expressions.StringTrimRight;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Translation rules for string functions. */
final class TextRules {
    private static final Expr SPACE = new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(" "));

    /**
     * Optionally quantified literals and character classes, in groups and alternations. Java and RE2 match these
     * identically on ASCII input.
     */
    private static final Pattern SIMPLE_REGEX = Pattern.compile(
            "([()|^]|([\\w ,:;=@/#%-]|\\\\[dw.]|\\[\\^?(\\p{Alnum}-\\p{Alnum}|[\\w ,:;=@/#%.])++\\])([*+?]|\\{\\d(,\\d?)?\\})?){1,200}+");

    /** What makes a LIKE pattern depend on how text is decoded. Spark decodes an invalid byte as U+FFFD. */
    private static final Pattern CHARACTER_WILDCARD = Pattern.compile("[_\\x{FFFD}]");

    private static final String REGEX_NOTE =
            "of batches that are all ASCII, with a constant pattern of characters, classes and groups that do not repeat";

    static final List<ExpressionRule<?>> RULES = List.of(
            createStringRule(Contains.class, "contains", UnaryOperator.identity()),
            createStringRule(StartsWith.class, "starts_with", UnaryOperator.identity()),
            createStringRule(EndsWith.class, "ends_with", UnaryOperator.identity()),
            createStringRule(Length.class, "length", TextRules::requireUtf8),
            createStringRule(StringInstr.class, "strpos", TextRules::requireUtf8),
            new ExpressionRule<>(
                    Like.class,
                    "a constant pattern without escapes",
                    (like, translator) -> like.right() instanceof Literal pattern
                                    && pattern.value() != null
                                    && pattern.value().toString().indexOf(like.escapeChar()) < 0
                            ? ScalarFunctionRegistry.bindCall(
                                    "like",
                                    CHARACTER_WILDCARD
                                                    .matcher(pattern.value().toString())
                                                    .find()
                                            ? requireUtf8(translator.translateChildren(like))
                                            : translator.translateChildren(like))
                            : null),
            new ExpressionRule<>(
                    Substring.class,
                    "of text, with a constant length, from a constant position or to the end",
                    TextRules::translateSubstring),
            createStringRule(StringReplace.class, "replace", TextRules::requireUtf8),
            createPaddingRule(StringLPad.class, "lpad"),
            createPaddingRule(StringRPad.class, "rpad"),
            new ExpressionRule<>(
                    ConcatWs.class,
                    "of text",
                    (concat, translator) ->
                            concat.children().size() > 1 && concat.children().forall(TextRules::isString)
                                    ? ScalarFunctionRegistry.bindCall("concat_ws", translator.translateChildren(concat))
                                    : null),
            ExpressionRule.createCallRule(Md5.class, "md5"),
            ExpressionRule.createCallRule(Sha1.class, "sha1"),
            new ExpressionRule<>(
                    Sha2.class,
                    "256 bits",
                    (hash, translator) -> hash.right() instanceof Literal bitCount
                                    && Objects.equals(bitCount.value(), 256)
                            ? ScalarFunctionRegistry.bindCall("sha256", List.of(translator.translate(hash.left())))
                            : null),
            new ExpressionRule<>(
                    RLike.class,
                    REGEX_NOTE,
                    (match, translator) -> findSimpleRegex(match.right()) == null
                            ? null
                            : ScalarFunctionRegistry.bindCall(
                                    "regexp_matches",
                                    List.of(
                                            CompatibilityGuard.ASCII.wrap(translator.translate(match.left())),
                                            translator.translate(match.right())))),
            new ExpressionRule<>(RegExpReplace.class, REGEX_NOTE, TextRules::translateRegExpReplace),
            new ExpressionRule<>(
                    Concat.class,
                    "of text",
                    (concat, translator) -> isString(concat)
                            ? translator.translateChildren(concat).stream()
                                    .reduce((a, b) -> ScalarFunctionRegistry.bindCall("||", List.of(a, b)))
                                    .orElse(null)
                            : null),
            new ExpressionRule<>(
                    RegExpExtract.class,
                    REGEX_NOTE,
                    (extract, translator) -> hasSimpleRegex(extract)
                            ? ScalarFunctionRegistry.bindCall(
                                    "regexp_extract",
                                    List.of(
                                            CompatibilityGuard.ASCII.wrap(translator.translate(extract.subject())),
                                            translator.translate(extract.regexp()),
                                            translator.translate(extract.idx())))
                            : null),
            createCaseConversionRule(Upper.class, "upper"),
            createCaseConversionRule(Lower.class, "lower"),
            createTrimRule(StringTrim.class, "trim"),
            createTrimRule(StringTrimLeft.class, "ltrim"),
            createTrimRule(StringTrimRight.class, "rtrim"));

    private TextRules() {}

    private static boolean isString(Expression value) {
        return value.dataType() instanceof StringType;
    }

    private static boolean isAtLeast(Expression value, int min) {
        return value instanceof Literal literal && literal.value() instanceof Integer number && number >= min;
    }

    /** Returns the value of {@code expression} if that is a string literal other than null. */
    static @Nullable String findConstantText(Expression expression) {
        return expression instanceof Literal literal && literal.value() instanceof UTF8String text
                ? text.toString()
                : null;
    }

    private static @Nullable Pattern findSimpleRegex(Expression regex) {
        try {
            return findConstantText(regex) instanceof String text
                            && SIMPLE_REGEX.matcher(text).matches()
                    ? Pattern.compile(text)
                    : null;
        } catch (PatternSyntaxException reportedBySpark) {
            return null;
        }
    }

    private static boolean hasSimpleRegex(RegExpExtract extract) {
        if (!(findSimpleRegex(extract.regexp()) instanceof Pattern pattern)) {
            return false;
        }
        int groupCount = pattern.matcher("").groupCount();
        return groupCount <= 9 && isAtLeast(extract.idx(), 0) && !isAtLeast(extract.idx(), groupCount + 1);
    }

    /** The engines differ in where they find empty matches, and in the syntax of group references. */
    private static @Nullable Expr translateRegExpReplace(RegExpReplace replace, ExpressionTranslator translator) {
        boolean isSupported = findSimpleRegex(replace.regexp()) instanceof Pattern pattern
                && !pattern.matcher("").matches()
                && findConstantText(replace.rep()) instanceof String replacement
                && replacement.chars().allMatch(character -> character < 128 && character != '$' && character != '\\')
                && replace.pos() instanceof Literal position
                && Objects.equals(position.value(), 1);
        return isSupported
                ? ScalarFunctionRegistry.bindCall(
                        "regexp_replace",
                        List.of(
                                CompatibilityGuard.ASCII.wrap(translator.translate(replace.subject())),
                                translator.translate(replace.regexp()),
                                translator.translate(replace.rep()),
                                new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8("g"))))
                : null;
    }

    private static @Nullable Expr translateSubstring(Substring substring, ExpressionTranslator translator) {
        if (!isString(substring.str())
                || !(substring.pos() instanceof Literal literal && literal.value() instanceof Integer position)
                || position == Integer.MIN_VALUE
                || !isAtLeast(substring.len(), Math.max(-position, 0))) {
            return null;
        }
        Expr text = requireUtf8(List.of(translator.translate(substring.str()))).getFirst();
        // Spark treats position 0 as 1, and counts a negative one from the end.
        Expr offset = new Expr.Literal(Type.Primitive.BIGINT, (long) Math.max(Math.abs(position), 1));
        return position < 0
                ? ScalarFunctionRegistry.bindCall("right", List.of(text, offset))
                : ScalarFunctionRegistry.bindCall(
                        "substring", List.of(text, offset, translator.translate(substring.len())));
    }

    private static <E extends Expression> ExpressionRule<E> createPaddingRule(Class<E> type, String functionName) {
        return new ExpressionRule<>(
                type,
                "a constant length and padding",
                (call, translator) -> isAtLeast(call.children().apply(1), 0)
                                && findConstantText(call.children().last()) instanceof String padding
                                && !padding.isEmpty()
                        ? ScalarFunctionRegistry.bindCall(functionName, requireUtf8(translator.translateChildren(call)))
                        : null);
    }

    private static <E extends Expression> ExpressionRule<E> createStringRule(
            Class<E> type, String functionName, UnaryOperator<List<Expr>> argumentGuard) {
        return new ExpressionRule<>(
                type,
                "of text",
                (call, translator) -> isString(call.children().head())
                        ? ScalarFunctionRegistry.bindCall(
                                functionName, argumentGuard.apply(translator.translateChildren(call)))
                        : null);
    }

    /** The engines count the characters of invalid UTF-8 differently, so Spark computes a batch that has any. */
    private static List<Expr> requireUtf8(List<Expr> arguments) {
        return arguments.stream()
                .map(argument -> argument.type() == Type.Primitive.VARCHAR && !isValidLiteral(argument)
                        ? CompatibilityGuard.UTF_8.wrap(argument)
                        : argument)
                .toList();
    }

    private static boolean isValidLiteral(Expr argument) {
        return argument instanceof Expr.Literal literal
                && (!(literal.value() instanceof ByteString text)
                        || UTF8String.fromBytes(text.getBytes()).isValid());
    }

    /** Spark's case mapping can change the length of non-ASCII strings. */
    private static <E extends UnaryExpression> ExpressionRule<E> createCaseConversionRule(
            Class<E> type, String functionName) {
        return new ExpressionRule<>(
                type,
                "of batches that are all ASCII",
                (call, translator) -> ScalarFunctionRegistry.bindCall(
                        functionName, List.of(CompatibilityGuard.ASCII.wrap(translator.translate(call.child())))));
    }

    private static <E extends Expression> ExpressionRule<E> createTrimRule(Class<E> type, String functionName) {
        return new ExpressionRule<>(
                type,
                "of spaces",
                (call, translator) -> call.children().size() == 1
                        ? ScalarFunctionRegistry.bindCall(
                                functionName,
                                List.of(translator.translate(call.children().head()), SPACE))
                        : null);
    }
}
