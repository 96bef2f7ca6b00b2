package dev.sheaf.sql.parser;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.ast.TypeReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Parses type names.
 *
 * @param userTypes resolves a name that is not built in
 */
record TypeParser(TokenStream tokens, Function<Query.TableName, Type> userTypes) {
    private static final Set<String> UNSUPPORTED_TYPES =
            Set.of("bignum", "varint", "bit", "bitstring", "uhugeint", "uint128", "union", "inet", "type");

    /** Parses a type whose user-defined parts are left for the binder to resolve. */
    static TypeReference parseReference(TokenStream tokens) {
        SourceSpan start = tokens.peek().span();
        List<Query.TableName> userTypeNames = new ArrayList<>();
        Type type = new TypeParser(tokens, name -> {
                    userTypeNames.add(name);
                    return Type.Primitive.VARCHAR;
                })
                .parseType();
        return new TypeReference(userTypeNames.isEmpty() ? type : null, tokens.getSpanFrom(start));
    }

    Type parseType() {
        Type type = tokens.parseNested(() -> parseElementType());
        while (tokens.isAt("[") || tokens.isAt("array")) {
            tokens.incrementDepth();
            boolean _ = tokens.accept("array");
            type = tokens.accept("[", "]") || !tokens.accept("[") ? new Type.ListType(type) : parseArraySize(type);
        }
        return type;
    }

    private Type parseArraySize(Type element) {
        SourceSpan span = tokens.peek().span();
        int size = parseTypeParameter();
        tokens.expect("]");
        return span.withErrorLocation(() -> new Type.FixedSizeArray(element, size));
    }

    private String parseString() {
        if (tokens.peek().type() != Token.TokenType.STRING) {
            throw tokens.createUnexpectedTokenError("a string");
        }
        return tokens.next().text();
    }

    private Type parseElementType() {
        SourceSpan start = tokens.peek().span();
        if (tokens.peek(1).is(".") && isBuiltIn(tokens.peek(2).text())) {
            boolean _ = tokens.accept("main", ".") || tokens.accept("pg_catalog", ".");
        }
        if (tokens.peek(1).is(".")
                && tokens.isAtIdentifier()
                && findPrimitiveType(tokens.peek().text()) == null) {
            return userTypes.apply(new QueryParser(tokens).parseTableName());
        }
        tokens.rejectUnsupported("setof");
        tokens.accept("national");
        String name = tokens.parseLabel().toLowerCase(Locale.ROOT);
        if (UNSUPPORTED_TYPES.contains(name)) {
            throw start.createUnsupportedError("the type " + name.toUpperCase(Locale.ROOT));
        }
        if (name.equals("interval")) {
            skipIntervalUnits();
        }
        if ((name.equals("struct") || name.equals("row")) && tokens.accept("(")) {
            List<Field> fields = tokens.parseList(() -> new Field(tokens.parseLabel(), parseType()));
            tokens.expect(")");
            if (!Field.withDistinctNames(fields).equals(fields)) {
                throw tokens.getSpanFrom(start).createError("the fields of a STRUCT need distinct names");
            }
            return new Type.Struct(fields);
        }
        if (name.equals("tuple") && tokens.isAt("(")) {
            return new Type.Struct(tokens.parseParenthesizedList(() -> new Field("", parseType())));
        }
        if (name.equals("enum") && tokens.isAt("(")) {
            List<String> labels = tokens.parseParenthesizedList(() -> parseString());
            return tokens.getSpanFrom(start).withErrorLocation(() -> new Type.EnumType(labels));
        }
        if (name.equals("variant")) {
            return new Type.VariantType();
        }
        if (name.equals("geometry") || name.equals("geography")) {
            String crs = null;
            if (tokens.accept("(")) {
                crs = parseString().strip();
                tokens.expect(")");
            }
            return new Type.GeometryType(name.equals("geography"), crs);
        }
        if (name.equals("null")) {
            return Type.Primitive.NULL;
        }
        if (name.equals("map") && tokens.accept("(")) {
            Type key = parseType();
            tokens.expect(",");
            Type map = new Type.MapType(key, parseType());
            tokens.expect(")");
            return map;
        }
        boolean _ = tokens.accept("precision") || tokens.accept("varying");
        List<Integer> typeParameters =
                tokens.isAt("(") ? tokens.parseParenthesizedList(() -> parseTypeParameter()) : List.of();
        boolean hasTimeZone = !tokens.accept("without", "time", "zone") && tokens.accept("with", "time", "zone");
        if ((name.equals("decimal") || name.equals("numeric") || name.equals("dec")) && typeParameters.size() <= 2) {
            return tokens.getSpanFrom(start)
                    .withErrorLocation(() -> typeParameters.isEmpty()
                            ? new Type.Decimal(18, 3)
                            : new Type.Decimal(
                                    typeParameters.getFirst(), typeParameters.size() > 1 ? typeParameters.get(1) : 0));
        }
        Type type = findPrimitiveType(hasTimeZone ? name + "tz" : name);
        if (type == Type.Primitive.TIMESTAMP && typeParameters.size() == 1 && typeParameters.getFirst() <= 9) {
            return List.of(
                            Type.Primitive.TIMESTAMP_S,
                            Type.Primitive.TIMESTAMP_MS,
                            Type.Primitive.TIMESTAMP,
                            Type.Primitive.TIMESTAMP_NS)
                    .get(Math.ceilDiv(typeParameters.getFirst(), 3));
        }
        if (type == null && typeParameters.isEmpty() && !hasTimeZone) {
            return userTypes.apply(new Query.TableName(name, start));
        }
        if (type == null || typeParameters.size() > (type == Type.Primitive.VARCHAR ? 1 : 0)) {
            throw tokens.getSpanFrom(start)
                    .createUnsupportedError(
                            "the type " + tokens.getSpanFrom(start).getText());
        }
        return type;
    }

    /** Skips the {@code DAY TO SECOND} of an interval type, which does not restrict its values. */
    private void skipIntervalUnits() {
        do {
            if (tokens.peek().type() == Token.TokenType.WORD
                    && ExpressionParser.INTERVAL_UNITS.containsKey(tokens.peek().text())) {
                tokens.next();
            }
        } while (ExpressionParser.INTERVAL_UNITS.containsKey(tokens.peek(1).text()) && tokens.accept("to"));
    }

    private int parseTypeParameter() {
        if (tokens.peek().type() != Token.TokenType.NUMBER
                || !tokens.peek().text().matches("\\d{1,9}")) {
            throw tokens.createUnexpectedTokenError("a size");
        }
        return Integer.parseInt(tokens.next().text());
    }

    static boolean isBuiltIn(String name) {
        return findPrimitiveType(name) != null
                || UNSUPPORTED_TYPES.contains(name)
                || List.of("decimal", "numeric", "dec", "variant", "geometry", "geography", "null")
                        .contains(name);
    }

    private static @Nullable Type findPrimitiveType(String name) {
        return switch (name) {
            case "bool", "logical" -> Type.Primitive.BOOLEAN;
            case "int1" -> Type.Primitive.TINYINT;
            case "int2", "int16", "short" -> Type.Primitive.SMALLINT;
            case "int", "int4", "int32", "signed", "integral" -> Type.Primitive.INTEGER;
            case "int8", "int64", "long", "oid" -> Type.Primitive.BIGINT;
            case "int128" -> Type.Primitive.HUGEINT;
            case "real", "float4" -> Type.Primitive.FLOAT;
            case "float8" -> Type.Primitive.DOUBLE;
            case "uint8" -> Type.Primitive.UTINYINT;
            case "uint16" -> Type.Primitive.USMALLINT;
            case "uint32" -> Type.Primitive.UINTEGER;
            case "uint64" -> Type.Primitive.UBIGINT;
            case "guid" -> Type.Primitive.UUID;
            case "datetime", "timestamp_us" -> Type.Primitive.TIMESTAMP;
            case "text", "string", "char", "character", "bpchar", "nchar", "nvarchar" -> Type.Primitive.VARCHAR;
            case "bytea", "binary", "varbinary" -> Type.Primitive.BLOB;
            default ->
                Arrays.stream(Type.Primitive.values())
                        .filter(type ->
                                type != Type.Primitive.NULL && type.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElse(null);
        };
    }
}
