package dev.sheaf.spark.scan;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.spark.scan.ScalarTextParser.Notation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.json.JacksonParser;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/** Builds the column of one Spark type from JSON values. */
abstract sealed class JsonValueReader {
    /**
     * What the readers of one task share.
     *
     * @param arena is reset for each batch, and {@code scanArena} never
     */
    record JsonReaderContext(
            JacksonParser sparkParser,
            JsonFactory factory,
            TextValueFormats formats,
            ArenaAllocator arena,
            ArenaAllocator scanArena) {}

    static JsonValueReader create(DataType type, JsonReaderContext context) {
        return switch (type) {
            case StructType struct -> new JsonObjectReader(struct, null, context);
            case ArrayType array -> new JsonCollectionReader(null, create(array.elementType(), context), context);
            case MapType map ->
                new JsonCollectionReader(
                        new ScalarTextParser(DataTypes.StringType, context.formats, context.arena),
                        create(map.valueType(), context),
                        context);
            default -> new JsonLeafReader(type, context);
        };
    }

    /** Reads the next value into {@code row}. Returns false if Spark must parse the line. */
    final boolean read(StrictJsonScanner scanner, int row) {
        return scanner.acceptNull() || readNonNull(scanner, row);
    }

    abstract boolean readNonNull(StrictJsonScanner scanner, int row);

    abstract Column.Flat finish(int rowCount);

    private static final class JsonLeafReader extends JsonValueReader {
        private final ScalarTextParser parser;
        private final JsonFactory factory;
        private final Function1<JsonParser, Object> sparkConverter;
        private final boolean isQuoted;

        JsonLeafReader(DataType type, JsonReaderContext context) {
            parser = new ScalarTextParser(type, context.formats, context.arena);
            factory = context.factory;
            sparkConverter = context.sparkParser.makeConverter(type);
            isQuoted = List.of(Notation.TEXT, Notation.DATE, Notation.TIMESTAMP).contains(parser.getNotation());
        }

        @Override
        boolean readNonNull(StrictJsonScanner scanner, int row) {
            boolean isString = scanner.peek() == '"';
            int start = scanner.getPosition();
            return scanner.readScalar()
                    && ((isString == isQuoted && parser.parse(scanner.getTextAddress(), scanner.getTextLength(), row))
                            || convertWithSpark(scanner.copyBytes(start), row));
        }

        /** The text that Spark makes of another token depends on the source of its parser. */
        private boolean convertWithSpark(byte[] token, int row) {
            return parser.getNotation() != Notation.TEXT && parser.convert(() -> convertToken(token), row);
        }

        private @Nullable Object convertToken(byte[] token) {
            try (JsonParser tokenParser = factory.createParser(token)) {
                tokenParser.nextToken();
                return sparkConverter.apply(tokenParser);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        Column.Flat finish(int rowCount) {
            return parser.finish(rowCount);
        }
    }

    /** Reads arrays, or maps if {@code keys} is not null. Like Spark, it keeps the repeated keys of a map. */
    private static final class JsonCollectionReader extends JsonValueReader {
        private final @Nullable ScalarTextParser keys;
        private final JsonValueReader elements;
        private final ParsedColumn ranges;
        private int elementCount;

        JsonCollectionReader(@Nullable ScalarTextParser keys, JsonValueReader elements, JsonReaderContext context) {
            this.keys = keys;
            this.elements = elements;
            ranges = new ParsedColumn(PhysicalType.LIST, context.arena);
        }

        @Override
        boolean readNonNull(StrictJsonScanner scanner, int row) {
            char closingBracket = keys == null ? ']' : '}';
            int offset = elementCount;
            if (!scanner.accept(keys == null ? '[' : '{')) {
                return false;
            }
            if (scanner.peek() != closingBracket) {
                do {
                    int element = elementCount++;
                    boolean hasKey = keys == null
                            || (scanner.readKey()
                                    && keys.parse(scanner.getTextAddress(), scanner.getTextLength(), element));
                    if (!hasKey || !elements.read(scanner, element)) {
                        return false;
                    }
                } while (scanner.accept(','));
            }
            ListColumns.set(ranges.setValid(row), row, offset, elementCount - offset);
            return scanner.accept(closingBracket);
        }

        @Override
        Column.Flat finish(int rowCount) {
            Column.Flat values = elements.finish(elementCount);
            Column.Flat child = keys == null
                    ? values
                    : new Column.Flat(PhysicalType.STRUCT, 0, 0, List.of(keys.finish(elementCount), values));
            elementCount = 0;
            return ranges.finish(rowCount, List.of(child));
        }
    }

    /** Reads structs. Keys are found in an open-addressed hash table of the field names. */
    static final class JsonObjectReader extends JsonValueReader {
        private final JsonValueReader[] members;
        private final ParsedColumn structs;
        private final long[] nameAddresses;
        private final int[] nameLengths;

        /** The index of a member, or -1. */
        private final int[] slots;

        /** For each member, the value of {@code objectCount} when it was last read. */
        private final long[] lastObjects;

        private long objectCount;

        /** @param unreadName a field that stays null whatever the object has */
        JsonObjectReader(StructType type, @Nullable String unreadName, JsonReaderContext context) {
            members = Stream.of(type.fields())
                    .map(field -> create(field.dataType(), context))
                    .toArray(JsonValueReader[]::new);
            structs = new ParsedColumn(PhysicalType.STRUCT, context.arena);
            nameAddresses = new long[members.length];
            nameLengths = new int[members.length];
            lastObjects = new long[members.length];
            slots = new int[8 * Integer.highestOneBit(members.length + 1)];
            Arrays.fill(slots, -1);
            for (int index = 0; index < members.length; index++) {
                byte[] name = type.fields()[index].name().getBytes(StandardCharsets.UTF_8);
                nameAddresses[index] = context.scanArena.allocate(name.length);
                nameLengths[index] = name.length;
                Memory.copyFromArray(name, 0, nameAddresses[index], name.length);
                if (!type.fields()[index].name().equals(unreadName)) {
                    slots[findSlot(nameAddresses[index], name.length)] = index;
                }
            }
        }

        /** Returns the slot that has the key, or the empty one where it belongs. */
        private int findSlot(long keyAddress, int length) {
            long prefix = Memory.getLong(keyAddress, 0) & StringViews.getLowBytesMask(Math.min(length, Long.BYTES));
            long suffix = length > Long.BYTES ? Memory.readLong(keyAddress, length - Long.BYTES) : 0;
            long hash = (prefix + 31 * suffix) * 0x9E37_79B9_7F4A_7C15L;
            for (int slot = (int) (hash >>> Long.numberOfLeadingZeros(slots.length - 1L));
                    ;
                    slot = (slot + 1) & (slots.length - 1)) {
                int index = slots[slot];
                if (index < 0
                        || (nameLengths[index] == length
                                && StringViews.equalBytes(keyAddress, nameAddresses[index], length))) {
                    return slot;
                }
            }
        }

        @Override
        boolean readNonNull(StrictJsonScanner scanner, int row) {
            if (!scanner.accept('{')) {
                return false;
            }
            structs.setValid(row);
            objectCount++;
            if (scanner.peek() != '}') {
                do {
                    if (!scanner.readKey() || !readMember(scanner, row)) {
                        return false;
                    }
                } while (scanner.accept(','));
            }
            return scanner.accept('}');
        }

        private boolean readMember(StrictJsonScanner scanner, int row) {
            int index = slots[findSlot(scanner.getTextAddress(), scanner.getTextLength())];
            if (index < 0) {
                return scanner.skipValue(0);
            }
            boolean isRepeated = lastObjects[index] == objectCount;
            lastObjects[index] = objectCount;
            return !isRepeated && members[index].read(scanner, row);
        }

        @Override
        Column.Flat finish(int rowCount) {
            return structs.finish(
                    rowCount,
                    Stream.of(members).map(member -> member.finish(rowCount)).toList());
        }
    }
}
