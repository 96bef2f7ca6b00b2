package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ConditionalFunctions;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.function.nested.ListConstructor;
import dev.sheaf.expression.function.nested.ListFunctions;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.kernel.TextKernels;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.text.Normalizer;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Functions that split, encode and compare strings. */
public final class StringEncodingFunctions {
    private static final Type.Primitive TEXT = Type.Primitive.VARCHAR;
    private static final Type.Primitive BLOB = Type.Primitive.BLOB;
    private static final Type BIGINT = Type.Primitive.BIGINT;
    private static final Type INTEGER = Type.Primitive.INTEGER;

    private static final long ONES = 0x0101_0101_0101_0101L;

    private StringEncodingFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                ScalarFunctionDefinition.ofRowFunction(
                        "ascii(text)",
                        "The first code point, or 0.",
                        List.of(TEXT),
                        INTEGER,
                        row -> row.setInt(
                                Math.max(Utf8.getFirstCodePoint(row.getDataAddress(0), row.getLength(0)), 0))),
                ScalarFunctionDefinition.ofRowFunction(
                        "unicode, ord(text)",
                        "The first code point, or -1.",
                        List.of(TEXT),
                        INTEGER,
                        row -> row.setInt(Utf8.getFirstCodePoint(row.getDataAddress(0), row.getLength(0)))),
                ScalarFunctionDefinition.ofRowFunction(
                        "chr(number)",
                        "The character with this code point.",
                        List.of(BIGINT),
                        TEXT,
                        StringEncodingFunctions::encodeCodePoint),
                new ScalarFunctionDefinition(
                        "concat_ws(separator, value, ...)",
                        "The values and list elements that are not null, with the separator between.",
                        StringEncodingFunctions::bindConcatWithSeparator),
                keepTextOnNullSeparator(ScalarFunctionDefinition.of(
                        "string_split, str_split, split, string_to_array(text, separator)",
                        "The pieces between separators.",
                        List.of(TEXT, TEXT),
                        new Type.ListType(TEXT),
                        FunctionProperties.INFALLIBLE,
                        RowCursor.createKernelFactory(StringKernels::split))),
                ScalarFunctionDefinition.ofRowFunction(
                        "translate(text, from, to)",
                        "With each character of from replaced by that at its place in to, or dropped.",
                        List.of(TEXT, TEXT, TEXT),
                        TEXT,
                        StringKernels::translate),
                defineNonAsciiFunction(
                        "strip_accents(text)", "Without accents.", StringEncodingFunctions::stripAccents),
                defineNonAsciiFunction(
                        "nfc_normalize(text)",
                        "In Unicode's composed form.",
                        text -> Normalizer.normalize(text, Normalizer.Form.NFC)),
                ScalarFunctionDefinition.ofBoxed(
                        "levenshtein, editdist3(text, text)",
                        "The fewest characters to add, drop or change.",
                        List.of(TEXT, TEXT),
                        BIGINT,
                        values -> (long) EditDistance.computeDistance(
                                String.valueOf(values.get(0)), String.valueOf(values.get(1)))),
                defineDigestFunction("md5", "MD5"),
                defineDigestFunction("sha1", "SHA-1"),
                defineDigestFunction("sha256", "SHA-256"),
                ScalarFunctionDefinition.ofRowFunction(
                                "hex, to_hex(integer)",
                                "In hexadecimal.",
                                List.of(BIGINT),
                                TEXT,
                                StringEncodingFunctions::encodeHexInteger)
                        .restrictTo(arguments -> !arguments.isEmpty()
                                && NumericTypes.isInteger(arguments.getFirst().type())),
                defineBinaryFunction(
                        "hex, to_hex(text or blob)",
                        "The bytes in hexadecimal.",
                        RowCursor.createKernelFactory(
                                row -> encodeHex(row, row.getDataAddress(0), row.getLength(0), 'A'))),
                defineBinaryFunction(
                        "to_base64, base64(blob)",
                        "In Base64.",
                        RowCursor.createKernelFactory(row -> encodeBase64(row))),
                ScalarFunctionDefinition.ofRowFunction(
                        "from_base64(text)",
                        "The bytes that Base64 stands for.",
                        List.of(TEXT),
                        BLOB,
                        StringEncodingFunctions::decodeBase64),
                ScalarFunctionDefinition.of(
                        "encode(text)",
                        "The UTF-8 bytes.",
                        List.of(TEXT),
                        BLOB,
                        FunctionProperties.INFALLIBLE,
                        _ -> (arguments, _, _, _) -> arguments.getFirst()),
                ScalarFunctionDefinition.ofRowFunction(
                        "decode(blob)", "UTF-8 bytes as text.", List.of(BLOB), TEXT, row -> {
                            if (Utf8.findInvalidOffset(row.getDataAddress(0), 0, row.getLength(0)) >= 0) {
                                throw SheafException.data(
                                        "the bytes " + ValueFormatter.format(BLOB, new ByteString(row.getBytes(0)))
                                                + " are not UTF-8");
                            }
                            row.setText(row.getDataAddress(0), row.getLength(0));
                        }),
                ScalarFunctionDefinition.of(
                        "octet_length(blob)",
                        "The number of bytes.",
                        List.of(BLOB),
                        BIGINT,
                        FunctionProperties.INFALLIBLE,
                        RowCursor.createKernelFactory(row -> row.setLong(row.getLength(0)))),
                FormatFunctions.defineFunction("printf(format, value, ...)", "The values in C's format."),
                FormatFunctions.defineFunction(
                        "format(format, value, ...)", "The values in place of `{}`, `{1}` or `{:>8,.2f}`."));
    }

    private static @Nullable Expr bindConcatWithSeparator(List<Expr> arguments) {
        if (arguments.size() < 2) {
            return null;
        }
        List<Expr> values = arguments.subList(1, arguments.size());
        Expr elements = values.stream().anyMatch(value -> value.type() instanceof Type.ListType)
                ? ListFunctions.CONCAT.bindCall(
                        values.stream().map(StringEncodingFunctions::toTextList).toList())
                : ListConstructor.of(values.stream()
                        .map(value -> TypeCoercion.cast(value, TEXT))
                        .toList());
        return BuiltinScalarFunction.createCall(
                "concat_ws",
                FunctionProperties.FALLIBLE,
                List.of(elements, TypeCoercion.cast(arguments.getFirst(), TEXT)),
                TEXT,
                _ -> TextKernels.join(false));
    }

    private static Expr toTextList(Expr value) {
        if (!(value.type() instanceof Type.ListType(Type elementType))) {
            return ListConstructor.of(List.of(TypeCoercion.cast(value, TEXT)));
        }
        if (elementType instanceof Type.ListType) {
            throw SheafException.semantic("concat_ws cannot take the nested list type " + value.type());
        }
        return TypeCoercion.cast(value, new Type.ListType(TEXT));
    }

    /** Makes a split function return a singleton list of its first argument where its second is null. */
    static ScalarFunctionDefinition keepTextOnNullSeparator(ScalarFunctionDefinition split) {
        return split.mapCall(call -> {
            Expr text = call.arguments().getFirst();
            Expr singletonList = ListConstructor.of(List.of(text));
            return ConditionalFunctions.branchOnNull(
                    call.arguments().get(1),
                    call,
                    ConditionalFunctions.branchOnNull(text, singletonList, new Expr.Literal(call.type(), null)));
        });
    }

    /** Defines a function that returns ASCII input unchanged. */
    private static ScalarFunctionDefinition defineNonAsciiFunction(
            String signature, String description, UnaryOperator<String> body) {
        return ScalarFunctionDefinition.ofRowFunction(signature, description, List.of(TEXT), TEXT, row -> {
            if (Utf8.isAscii(row.getDataAddress(0), row.getLength(0))) {
                row.setText(row.getDataAddress(0), row.getLength(0));
            } else {
                row.setText(body.apply(row.getString(0)));
            }
        });
    }

    private static String stripAccents(String text) {
        int markCategories =
                1 << Character.NON_SPACING_MARK | 1 << Character.COMBINING_SPACING_MARK | 1 << Character.ENCLOSING_MARK;
        String decomposed = Normalizer.normalize(text, Normalizer.Form.NFD);
        StringBuilder stripped = new StringBuilder(decomposed.length());
        for (int offset = 0, codePoint; offset < decomposed.length(); offset += Character.charCount(codePoint)) {
            codePoint = decomposed.codePointAt(offset);
            if (codePoint < 0x300 || (markCategories >> Character.getType(codePoint) & 1) == 0) {
                stripped.appendCodePoint(codePoint);
            }
        }
        return Normalizer.normalize(stripped, Normalizer.Form.NFC);
    }

    private static ScalarFunctionDefinition defineBinaryFunction(
            String signature, String description, Function<Expr.Call, Kernel> kernelFactory) {
        return new ScalarFunctionDefinition(signature, description, arguments -> {
            Type type = !arguments.isEmpty() && arguments.getFirst().type() == BLOB ? BLOB : TEXT;
            return ScalarFunctionDefinition.of(
                            signature, description, List.of(type), TEXT, FunctionProperties.FALLIBLE, kernelFactory)
                    .binder()
                    .apply(arguments);
        });
    }

    private static ScalarFunctionDefinition defineDigestFunction(String name, String algorithm) {
        return defineBinaryFunction(name + "(text or blob)", "The " + algorithm + " digest in hexadecimal.", _ -> {
            try {
                MessageDigest digest = MessageDigest.getInstance(algorithm);
                return RowCursor.createKernel(TEXT, row -> {
                    byte[] hash = digest.digest(row.getBytes(0));
                    long hashAddress = row.reserve(3L * hash.length) + 2L * hash.length;
                    Memory.copyFromArray(hash, 0, hashAddress, hash.length);
                    encodeHex(row, hashAddress, hash.length, 'a');
                });
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    /** The eight hexadecimal digits of four bytes, in memory order. */
    private static long toHexDigits(int bytes, char firstLetter) {
        long pairs = (bytes & 0xFFFFL) | (long) (bytes >>> 16) << 32;
        long spread = (pairs | pairs << 8) & 0x00FF_00FF_00FF_00FFL;
        long digits = (spread >>> 4 | spread << 8) & 0x0F * ONES;
        return digits + '0' * ONES + ((digits + 6 * ONES) >>> 4 & ONES) * (firstLetter - '9' - 1);
    }

    private static void encodeHex(RowCursor row, long dataAddress, int length, char firstLetter) {
        long outputAddress = row.reserve(TextKernels.checkLength(2.0 * length));
        for (int offset = 0; offset < length; offset += 4) {
            Memory.writeLong(outputAddress, 2 * offset, toHexDigits(Memory.readInt(dataAddress, offset), firstLetter));
        }
        row.setText(outputAddress, 2 * length);
    }

    private static void encodeHexInteger(RowCursor row) {
        int zeros = Long.numberOfLeadingZeros(row.getLong(0) | 1) / 4;
        long bytes = Long.reverseBytes(row.getLong(0) << (4 * zeros));
        long outputAddress = row.reserve(16);
        Int128.set(outputAddress, 0, toHexDigits((int) bytes, 'A'), toHexDigits((int) (bytes >>> 32), 'A'));
        row.setText(outputAddress, 16 - zeros);
    }

    private static void encodeBase64(RowCursor row) {
        QueryScope.checkHeapAllocation(3L * row.getLength(0), "to_base64");
        row.setText(Base64.getEncoder().encode(row.getBytes(0)));
    }

    private static void decodeBase64(RowCursor row) {
        try {
            row.setText(Base64.getDecoder().decode(row.getBytes(0)));
        } catch (IllegalArgumentException e) {
            throw new SheafException(SheafException.Code.DATA, "'" + row.getString(0) + "' is not Base64", e);
        }
    }

    private static void encodeCodePoint(RowCursor row) {
        long codePoint = row.getLong(0);
        if (codePoint < 0
                || codePoint > Character.MAX_CODE_POINT
                || (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE)) {
            throw SheafException.data(codePoint + " is not a code point");
        }
        long outputAddress = row.reserve(4);
        row.setText(outputAddress, Utf8.encode(outputAddress, 0, (int) codePoint));
    }
}
