package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.function.nested.ListFunctions;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.kernel.TextKernels;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Functions of strings. Positions count code points, from 1. */
public final class StringFunctions {
    static final Type TEXT = Type.Primitive.VARCHAR;
    private static final Type BIGINT = Type.Primitive.BIGINT;
    private static final FunctionProperties INFALLIBLE = FunctionProperties.INFALLIBLE;

    static final ScalarFunctionDefinition LOWER =
            defineStringFunction("lower, lcase(text)", "In lower case.", List.of(TEXT), row -> changeCase(row, false));

    private StringFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                ScalarFunctionDefinition.of(
                        "length, len, char_length, character_length(text)",
                        "The number of code points.",
                        List.of(TEXT),
                        BIGINT,
                        INFALLIBLE,
                        _ -> createLengthKernel()),
                defineIntegerFunction("strlen(text)", "The number of bytes.", List.of(TEXT), row -> row.getLength(0)),
                defineIntegerFunction(
                        "strpos, instr, position(text, part)",
                        "Where the part first occurs, or 0.",
                        List.of(TEXT, TEXT),
                        row -> {
                            int offset = SubstringSearch.find(
                                    row.getDataAddress(0),
                                    0,
                                    row.getLength(0),
                                    row.getDataAddress(1),
                                    row.getLength(1));
                            return offset < 0 ? 0 : Utf8.countCodePoints(row.getDataAddress(0), offset) + 1;
                        }),
                LOWER,
                defineStringFunction(
                        "upper, ucase(text)", "In upper case.", List.of(TEXT), row -> changeCase(row, true)),
                defineStringFunction(
                        "substring, substr(text, start[, count])",
                        "A part. A negative start counts from the end.",
                        List.of(TEXT, BIGINT, BIGINT),
                        StringFunctions::substring),
                defineStringFunction(
                        "left(text, count)",
                        "The first characters, or with a negative count all but the last.",
                        List.of(TEXT, BIGINT),
                        row -> slice(
                                row, 0, row.getLong(1) >= 0 ? row.getLong(1) : countCodePoints(row) + row.getLong(1))),
                defineStringFunction(
                        "right(text, count)",
                        "The last characters, or with a negative count all but the first.",
                        List.of(TEXT, BIGINT),
                        row -> slice(
                                row,
                                row.getLong(1) >= 0
                                        ? countCodePoints(row) - row.getLong(1)
                                        : -Math.max(row.getLong(1), Integer.MIN_VALUE),
                                Integer.MAX_VALUE)),
                new ScalarFunctionDefinition(
                        "||(value, value)",
                        "Both as one string, or two blobs as one blob.",
                        StringFunctions::bindConcatOperator),
                new ScalarFunctionDefinition(
                        "concat(value, ...)",
                        "All that are not null, as one string.",
                        arguments -> arguments.isEmpty() || containsList(arguments)
                                ? null
                                : bindConcat(
                                        "concat",
                                        arguments.stream()
                                                .<Expr>map(value -> new Expr.Coalesce(List.of(
                                                        TypeCoercion.cast(value, TEXT),
                                                        new Expr.Literal(TEXT, ByteString.fromUtf8("")))))
                                                .toList())),
                defineStringFunction(
                        "trim(text[, characters])",
                        "Without leading and trailing spaces, or the given characters.",
                        List.of(TEXT, TEXT),
                        row -> StringKernels.trim(row, true, true)),
                defineStringFunction(
                        "ltrim(text[, characters])",
                        "Trims the start.",
                        List.of(TEXT, TEXT),
                        row -> StringKernels.trim(row, true, false)),
                defineStringFunction(
                        "rtrim(text[, characters])",
                        "Trims the end.",
                        List.of(TEXT, TEXT),
                        row -> StringKernels.trim(row, false, true)),
                ScalarFunctionDefinition.ofRowFunction(
                        "lpad(text, count, fill)",
                        "Filled on the left, or cut, to a length.",
                        List.of(TEXT, BIGINT, TEXT),
                        TEXT,
                        row -> StringKernels.pad(row, true)),
                ScalarFunctionDefinition.ofRowFunction(
                        "rpad(text, count, fill)",
                        "Filled on the right, or cut, to a length.",
                        List.of(TEXT, BIGINT, TEXT),
                        TEXT,
                        row -> StringKernels.pad(row, false)),
                ScalarFunctionDefinition.ofRowFunction(
                        "repeat(text, count)",
                        "The text, so many times.",
                        List.of(TEXT, BIGINT),
                        TEXT,
                        StringKernels::repeat),
                defineStringFunction(
                        "reverse(text)",
                        "The grapheme clusters in reverse order.",
                        List.of(TEXT),
                        TextReversal::reverse),
                defineStringFunction(
                        "replace(text, part, replacement)",
                        "With each occurrence replaced.",
                        List.of(TEXT, TEXT, TEXT),
                        StringKernels::replace),
                defineStringFunction(
                        "split_part(text, separator, number)",
                        "One of the pieces between separators, or ''.",
                        List.of(TEXT, TEXT, BIGINT),
                        StringKernels::splitPart),
                defineStringFunction(
                        "list_extract, array_extract(text, position)",
                        "`text[position]`: one character, or ''.",
                        List.of(TEXT, BIGINT),
                        row -> slice(
                                row,
                                ListFunctions.resolveSliceBound(row.getLong(1), countCodePoints(row), 1),
                                ListFunctions.resolveSliceBound(row.getLong(1), countCodePoints(row), 0))),
                defineStringFunction(
                        "list_slice, array_slice(text, from, to)",
                        "`text[from:to]`.",
                        List.of(TEXT, BIGINT, BIGINT),
                        row -> slice(
                                row,
                                ListFunctions.resolveSliceBound(row.getLong(1), countCodePoints(row), 1),
                                ListFunctions.resolveSliceBound(row.getLong(2), countCodePoints(row), 0))));
    }

    private static boolean containsList(List<Expr> arguments) {
        return arguments.stream().anyMatch(argument -> argument.type() instanceof Type.ListType);
    }

    private static @Nullable Expr bindConcatOperator(List<Expr> arguments) {
        if (arguments.size() != 2 || containsList(arguments)) {
            return null;
        }
        if (arguments.stream().anyMatch(argument -> argument.type() == Type.Primitive.NULL)) {
            return new Expr.Literal(Type.Primitive.NULL, null);
        }
        return arguments.stream().allMatch(argument -> argument.type() == Type.Primitive.BLOB)
                ? BuiltinScalarFunction.createCall(
                        "||", INFALLIBLE, arguments, Type.Primitive.BLOB, _ -> TextKernels.createConcatKernel())
                : bindConcat("||", arguments);
    }

    private static Kernel createLengthKernel() {
        Kernel byteLengthKernel = RowCursor.createKernel(BIGINT, row -> row.setLong(row.getLength(0)));
        Kernel codePointKernel = RowCursor.createKernel(
                BIGINT, row -> row.setLong(Utf8.countCodePoints(row.getDataAddress(0), row.getLength(0))));
        return (arguments, rowCount, validityAddress, arena) -> {
            long viewsAddress = arguments.getFirst().base().valuesAddress();
            boolean ascii = ContiguousStringRuns.hasLongRuns(viewsAddress, rowCount)
                    && ContiguousStringRuns.isAllAscii(viewsAddress, Math.min(rowCount, 16))
                    && ContiguousStringRuns.isAllAscii(viewsAddress, rowCount);
            return (ascii ? byteLengthKernel : codePointKernel).apply(arguments, rowCount, validityAddress, arena);
        };
    }

    private static ScalarFunctionDefinition defineIntegerFunction(
            String signature, String description, List<Type> parameters, ToLongFunction<RowCursor> body) {
        return ScalarFunctionDefinition.of(
                signature,
                description,
                parameters,
                BIGINT,
                INFALLIBLE,
                RowCursor.createKernelFactory(row -> row.setLong(body.applyAsLong(row))));
    }

    private static ScalarFunctionDefinition defineStringFunction(
            String signature, String description, List<Type> parameters, RowCursor.RowFunction body) {
        return ScalarFunctionDefinition.of(
                signature, description, parameters, TEXT, INFALLIBLE, RowCursor.createKernelFactory(body));
    }

    private static void changeCase(RowCursor row, boolean upper) {
        long bufferAddress = row.reserve(2L * row.getLength(0));
        row.setText(bufferAddress, Utf8.changeCase(row.getDataAddress(0), row.getLength(0), bufferAddress, upper));
    }

    private static long countCodePoints(RowCursor row) {
        return Utf8.countCodePoints(row.getDataAddress(0), row.getLength(0));
    }

    private static void substring(RowCursor row) {
        long start = Math.clamp(row.getLong(1), Integer.MIN_VALUE, Integer.MAX_VALUE);
        long count = row.getArgumentCount() > 2
                ? Math.clamp(row.getLong(2), Integer.MIN_VALUE, Integer.MAX_VALUE)
                : 1L << 33;
        long first = start >= 0 ? start - 1 : countCodePoints(row) + start;
        slice(row, Math.min(first, first + count), Math.max(first, first + count));
    }

    /** The code points from {@code from} up to {@code to}, counting from 0. */
    private static void slice(RowCursor row, long from, long to) {
        int start = Utf8.advance(row.getDataAddress(0), row.getLength(0), 0, from);
        int end = Utf8.advance(row.getDataAddress(0), row.getLength(0), start, Math.max(to, 0) - Math.max(from, 0));
        row.setText(row.getDataAddress(0) + start, end - start);
    }

    /** The values as one string, or null if any is. */
    static Expr bindConcat(String name, List<Expr> values) {
        return BuiltinScalarFunction.createCall(
                name,
                INFALLIBLE,
                values.stream().map(value -> TypeCoercion.cast(value, TEXT)).toList(),
                TEXT,
                _ -> TextKernels.createConcatKernel());
    }
}
