package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.NestedAssembler;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ConditionalFunctions;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.regex.Regex;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Functions of regular expressions, and GLOB. */
public final class RegexFunctions {
    private static final Type TEXT = StringFunctions.TEXT;
    private static final Type BIGINT = Type.Primitive.BIGINT;
    private static final Type BOOLEAN = Type.Primitive.BOOLEAN;
    private static final int MAX_CACHED_PATTERNS = 256;

    /** Up to this group number, {@code regexp_extract} returns '' for a group that the pattern lacks. */
    private static final int MAX_OPTIONAL_GROUP = 9;

    private static final ScalarFunctionDefinition FULL_MATCH = defineFunction(
            "regexp_full_match(text, pattern[, options])",
            "Whether the pattern matches the whole text.",
            List.of(TEXT, TEXT, TEXT),
            BOOLEAN,
            RegexFunctions::createMatchFunction);

    private RegexFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                defineFunction(
                                "regexp_matches(text, pattern[, options])",
                                "Whether the pattern matches anywhere.",
                                List.of(TEXT, TEXT, TEXT),
                                BOOLEAN,
                                RegexFunctions::createMatchFunction)
                        .mapCall(RegexFunctions::addLiteralPrefilter),
                FULL_MATCH,
                acceptOptionsWithoutGroup(defineFunction(
                                "regexp_extract(text, pattern[, group][, options])",
                                "A group of the first match. Without one, '', or with option 'k' the text.",
                                List.of(TEXT, TEXT, BIGINT, TEXT),
                                TEXT,
                                (regex, options) -> {
                                    boolean keepsText = options.contains("k");
                                    return row -> extract(regex, row, keepsText);
                                })
                        .mapCall(RegexFunctions::handleNullGroup)),
                defineFunction(
                        "regexp_extract_all(text, pattern[, group][, options])",
                        "A group of each match.",
                        List.of(TEXT, TEXT, BIGINT, TEXT),
                        new Type.ListType(TEXT),
                        (regex, _) -> row -> extractAll(regex, row)),
                StringEncodingFunctions.keepTextOnNullSeparator(defineFunction(
                        "regexp_split_to_array, string_split_regex, str_split_regex(text, pattern[, options])",
                        "The pieces between matches.",
                        List.of(TEXT, TEXT, TEXT),
                        new Type.ListType(TEXT),
                        (regex, _) -> row -> split(regex, row))),
                new ScalarFunctionDefinition(
                        "glob(text, pattern)",
                        "`text GLOB pattern`, with `*`, `?` and `[a-z]` in a constant.",
                        RegexFunctions::bindGlob),
                defineFunction(
                        "regexp_replace(text, pattern, replacement[, options])",
                        "With the first match replaced, or with option 'g' each.",
                        List.of(TEXT, TEXT, TEXT, TEXT),
                        TEXT,
                        (regex, options) -> {
                            boolean isGlobal = options.contains("g");
                            return row -> replace(regex, row, isGlobal);
                        }));
    }

    /**
     * The options are the last parameter.
     *
     * @param bodyFactory receives the regex and the options
     */
    private static ScalarFunctionDefinition defineFunction(
            String signature,
            String description,
            List<Type> parameters,
            Type resultType,
            BiFunction<Regex, String, RowCursor.RowFunction> bodyFactory) {
        return ScalarFunctionDefinition.of(
                signature, description, parameters, resultType, FunctionProperties.FALLIBLE, call -> {
                    String options = parseOptions(call.arguments(), parameters.size());
                    Function<String, RowCursor.RowFunction> compile = pattern -> bodyFactory.apply(
                            compilePattern(pattern, options, signature.startsWith("regexp_full")), options);
                    if (call.arguments().get(1) instanceof Expr.Literal pattern) {
                        return RowCursor.createKernel(resultType, compile.apply(getConstantString(pattern)));
                    }
                    Map<String, RowCursor.RowFunction> patternCache = new HashMap<>();
                    return RowCursor.createKernel(resultType, row -> {
                        if (patternCache.size() > MAX_CACHED_PATTERNS) {
                            patternCache.clear();
                        }
                        patternCache.computeIfAbsent(row.getString(1), compile).compute(row);
                    });
                });
    }

    /**
     * Binds a list with a struct for each match, whose fields are the groups from 1. The text is searched once for all groups.
     *
     * @param rawArguments the text, the pattern and optionally the options
     */
    public static @Nullable Expr bindExtractAllGroups(List<Expr> rawArguments, Type.Struct groupsType) {
        int groupCount = groupsType.fields().size();
        Expr bound = defineFunction(
                        "regexp_extract_groups(text, pattern[, options])",
                        "",
                        List.of(TEXT, TEXT, TEXT),
                        NestedAssembler.ITEMS,
                        (regex, _) -> row -> addGroupsOfAllMatches(regex, row, 1, groupCount))
                .binder()
                .apply(rawArguments);
        List<Kernel> identityCasts = Collections.nCopies(groupCount, (columns, _, _, _) -> columns.getFirst());
        return !(bound instanceof Expr.Call items)
                ? null
                : BuiltinScalarFunction.createCall(
                        "regexp_extract_all",
                        FunctionProperties.FALLIBLE,
                        items.arguments(),
                        new Type.ListType(groupsType),
                        call -> {
                            Kernel matcher = items.function().createKernel(call);
                            return (columns, rowCount, validityAddress, arena) -> NestedAssembler.buildStructLists(
                                    ListColumns.pack(
                                            matcher.apply(columns, rowCount, validityAddress, arena), rowCount, arena),
                                    rowCount,
                                    identityCasts,
                                    arena);
                        });
    }

    /** With the option {@code l}, the pattern is a literal. */
    private static Regex compilePattern(String pattern, String options, boolean fullMatch) {
        return new Regex(
                options.contains("l") ? pattern.replaceAll("\\p{Punct}", "\\\\$0") : pattern, options, fullMatch);
    }

    private static String parseOptions(List<Expr> arguments, int parameterCount) {
        String options = arguments.size() == parameterCount ? getConstantString(arguments.getLast()) : "";
        if (!options.matches("[cigsklmnp]*")) {
            throw SheafException.unsupported("the regular expression option '" + options + "'");
        }
        // "m", "n" and "p" cancel an earlier "s".
        options = options.replaceAll("s(?=.*[mnp])", "");
        // The later of "c" and "i" decides case sensitivity.
        return options.lastIndexOf('c') > options.lastIndexOf('i') ? options.replace("i", "") : options;
    }

    /** Reads a third and last argument that is text as the options. */
    private static ScalarFunctionDefinition acceptOptionsWithoutGroup(ScalarFunctionDefinition extract) {
        return new ScalarFunctionDefinition(
                extract.signature(),
                extract.description(),
                arguments -> extract.binder()
                        .apply(
                                arguments.size() == 3
                                                && arguments.getLast().type().equals(TEXT)
                                        ? List.of(
                                                arguments.get(0),
                                                arguments.get(1),
                                                new Expr.Literal(BIGINT, 0L),
                                                arguments.get(2))
                                        : arguments));
    }

    /** A null group extracts '' from any text, as a group that the pattern lacks does. */
    private static Expr handleNullGroup(Expr.Call extract) {
        List<Expr> arguments = extract.arguments();
        if (arguments.size() < 3) {
            return extract;
        }
        Expr nullText = new Expr.Literal(TEXT, null);
        Expr emptyText = ConditionalFunctions.branchOnNull(
                arguments.get(1), new Expr.Literal(TEXT, ByteString.fromUtf8("")), nullText);
        return ConditionalFunctions.branchOnNull(
                arguments.get(2),
                extract,
                ConditionalFunctions.branchOnNull(arguments.getFirst(), emptyText, nullText));
    }

    private static @Nullable Expr bindGlob(List<Expr> arguments) {
        if (arguments.size() != 2 || TypeCoercion.coerceArguments(arguments, List.of(TEXT, TEXT)) == null) {
            return null;
        }
        boolean isNull = arguments.get(1) instanceof Expr.Literal literal && literal.value() == null;
        Expr regex = new Expr.Literal(
                TEXT, isNull ? null : ByteString.fromUtf8(GlobTranslator.toRegex(getConstantString(arguments.get(1)))));
        return FULL_MATCH.bindCall(List.of(arguments.getFirst(), regex));
    }

    /**
     * Prefilters a column on a literal that every match contains. A substring search is many times faster than the
     * automaton.
     */
    private static Expr addLiteralPrefilter(Expr.Call matches) {
        List<Expr> arguments = matches.arguments();
        if (!(arguments.get(0) instanceof Symbol text)
                || !(arguments.get(1) instanceof Expr.Literal pattern)
                || arguments.stream()
                        .anyMatch(argument -> argument instanceof Expr.Literal(var _, Object value) && value == null)) {
            return matches;
        }
        String requiredLiteral = compilePattern(getConstantString(pattern), parseOptions(arguments, 3), false)
                .getPrefilterLiteral();
        Expr literal = new Expr.Literal(TEXT, ByteString.fromUtf8(requiredLiteral));
        return requiredLiteral.length() < 2
                ? matches
                : new Expr.And(List.of(PatternFunctions.CONTAINS.bindCall(List.of(text, literal)), matches));
    }

    private static String getConstantString(Expr argument) {
        if (argument instanceof Expr.Literal literal) {
            return Objects.toString(literal.value(), "");
        }
        throw SheafException.unsupported("a glob, or an option of a regular expression, that is not a constant");
    }

    private static RowCursor.RowFunction createMatchFunction(Regex regex, String options) {
        return row -> row.setBoolean(regex.test(row.getDataAddress(0), row.getLength(0)));
    }

    private static int checkGroup(Regex regex, long number) {
        if (number < 0 || number > regex.getGroupCount()) {
            throw SheafException.data("the regular expression has no group " + number);
        }
        return (int) number;
    }

    private static void extract(Regex regex, RowCursor row, boolean keepsText) {
        if (keepsText && !regex.test(row.getDataAddress(0), row.getLength(0))) {
            row.setText(row.getDataAddress(0), row.getLength(0));
            return;
        }
        long groupNumber = row.getArgumentCount() > 2 ? row.getLong(2) : 0;
        if (groupNumber > regex.getGroupCount() && groupNumber <= MAX_OPTIONAL_GROUP) {
            return;
        }
        int group = checkGroup(regex, groupNumber);
        if (regex.findFirst(row.getDataAddress(0), row.getLength(0)) && regex.getGroupStart(group) >= 0) {
            row.setText(
                    row.getDataAddress(0) + regex.getGroupStart(group),
                    regex.getGroupEnd(group) - regex.getGroupStart(group));
        }
    }

    /** After an empty match, the search resumes at the next character. */
    private static boolean findNextMatch(Regex regex, RowCursor row) {
        int end = regex.getGroupEnd(0);
        return end > regex.getGroupStart(0)
                ? regex.find(end)
                : end < row.getLength(0) && regex.find(Utf8.advance(row.getDataAddress(0), row.getLength(0), end, 1));
    }

    private static void extractAll(Regex regex, RowCursor row) {
        long groupNumber = row.getArgumentCount() > 2 ? row.getLong(2) : 0;
        if (groupNumber < 0
                || (groupNumber > regex.getGroupCount() && !regex.test(row.getDataAddress(0), row.getLength(0)))) {
            return;
        }
        int group = checkGroup(regex, groupNumber);
        addGroupsOfAllMatches(regex, row, group, group);
    }

    private static void addGroupsOfAllMatches(Regex regex, RowCursor row, int firstGroup, int lastGroup) {
        for (boolean found = regex.findFirst(row.getDataAddress(0), row.getLength(0));
                found;
                found = findNextMatch(regex, row)) {
            for (int group = firstGroup; group <= checkGroup(regex, lastGroup); group++) {
                if (regex.getGroupStart(group) < 0) {
                    row.addNull();
                } else {
                    row.addText(
                            row.getDataAddress(0) + regex.getGroupStart(group),
                            regex.getGroupEnd(group) - regex.getGroupStart(group));
                }
            }
        }
    }

    /**
     * An empty match at the start of a part ends it after one character. An empty pattern splits an empty string into
     * no parts.
     */
    private static void split(Regex regex, RowCursor row) {
        int length = row.getLength(0);
        int start = 0;
        for (boolean found = regex.findFirst(row.getDataAddress(0), length);
                found && start < length;
                found = regex.find(start)) {
            boolean isEmptyMatch = regex.getGroupEnd(0) == start;
            int end = isEmptyMatch ? Utf8.advance(row.getDataAddress(0), length, start, 1) : regex.getGroupStart(0);
            if (isEmptyMatch && end == length) {
                break;
            }
            row.addText(row.getDataAddress(0) + start, end - start);
            start = Math.max(end, regex.getGroupEnd(0));
        }
        if (length > 0 || row.getLength(1) > 0) {
            row.addText(row.getDataAddress(0) + start, length - start);
        }
    }

    /** As in RE2, an empty match right after another is not replaced. */
    private static void replace(Regex regex, RowCursor row, boolean isGlobal) {
        checkReplacement(regex, row);
        int copiedEnd = 0;
        boolean isFirstMatch = true;
        for (boolean found = regex.findFirst(row.getDataAddress(0), row.getLength(0));
                found;
                found = isGlobal && findNextMatch(regex, row)) {
            if (isFirstMatch || regex.getGroupEnd(0) > copiedEnd) {
                row.append(row.getDataAddress(0) + copiedEnd, regex.getGroupStart(0) - copiedEnd);
                appendReplacement(regex, row);
                copiedEnd = regex.getGroupEnd(0);
                isFirstMatch = false;
            }
        }
        row.append(row.getDataAddress(0) + copiedEnd, row.getLength(0) - copiedEnd);
        row.finishText();
    }

    /** Rejects an invalid replacement whether or not the text matches. */
    private static void checkReplacement(Regex regex, RowCursor row) {
        long templateAddress = row.getDataAddress(2);
        int length = row.getLength(2);
        for (int offset = 0; offset < length; offset++) {
            if (Memory.getByte(templateAddress, offset) == '\\') {
                int escaped = ++offset < length ? Memory.getByte(templateAddress, offset) : 0;
                if (escaped >= '0' && escaped <= '9') {
                    checkGroup(regex, escaped - '0');
                } else if (escaped != '\\') {
                    throw SheafException.data(
                            "invalid replacement '" + row.getString(2) + "' in regexp_replace: the backslash at byte "
                                    + offset + " must be followed by a digit or a backslash");
                }
            }
        }
    }

    /** A backslash followed by a digit is a group reference, and two backslashes are a literal backslash. */
    private static void appendReplacement(Regex regex, RowCursor row) {
        long templateAddress = row.getDataAddress(2);
        int literalStart = 0;
        for (int offset = 0; offset < row.getLength(2) - 1; offset++) {
            if (Memory.getByte(templateAddress, offset) == '\\') {
                row.append(templateAddress + literalStart, offset - literalStart);
                literalStart = ++offset;
                int digit = Memory.getByte(templateAddress, offset) - '0';
                if (digit >= 0 && digit <= 9) {
                    int start = Math.max(regex.getGroupStart(digit), 0);
                    row.append(row.getDataAddress(0) + start, Math.max(regex.getGroupEnd(digit), 0) - start);
                    literalStart++;
                }
            }
        }
        row.append(templateAddress + literalStart, row.getLength(2) - literalStart);
    }
}
