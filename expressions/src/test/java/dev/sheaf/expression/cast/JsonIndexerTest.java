package dev.sheaf.expression.cast;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.kernel.RowCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@link JsonIndexer} against the recursive {@link JsonArgumentReader}, on seeded documents and their mutations. */
@Tag("large")
class JsonIndexerTest {
    private static final List<String> SCALARS = List.of(
            ("0 -0 7 -12 12345678 1234567890123456789 0.5 -1.25e+3 1E5 0e-1 true false null NaN -inf Infinity -nan"
                            + " \"\" \"a\" \"12345678\" \"é日😀,]}\" \"a\\\\\" \"\\\"\\/\\n\" \"\\u00e9\" \"\\ud83d\\uDE00\" \"1234567\\t12345678\"")
                    .split(" ", -1));
    private static final String MUTATIONS = "{}[]\",:\\ \n\t\0\u001f-+.019eEnNiIutfd8é";

    private final Random random = new Random(7);

    private String generateValue(int depth) {
        int kind = random.nextInt(depth > 3 ? 1 : 3);
        if (kind == 0) {
            return SCALARS.get(random.nextInt(SCALARS.size()));
        }
        List<String> items = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            String space = random.nextInt(8) == 0 ? " " : "";
            items.add((kind == 1 ? space + "\"k" + i + "\"" + space + ":" : "")
                    + space
                    + generateValue(depth + 1)
                    + space);
        }
        return (kind == 1 ? "{" : "[")
                + String.join(",", items)
                + (random.nextInt(12) == 0 ? "," : "")
                + (kind == 1 ? "}" : "]");
    }

    private String mutate(String document) {
        StringBuilder text = new StringBuilder(document);
        int index = random.nextInt(text.length());
        char character = MUTATIONS.charAt(random.nextInt(MUTATIONS.length()));
        switch (random.nextInt(6)) {
            case 0 -> text.insert(index, character);
            case 1 -> text.setCharAt(index, character);
            case 2 -> text.deleteCharAt(index);
            case 3 -> text.append(character);
            default -> {}
        }
        return text.toString();
    }

    /** Adds the start and end offsets of each node in document order. */
    private static void readNodes(JsonArgumentReader reader, int depth, List<Integer> offsets) {
        int first = reader.peek();
        int index = offsets.size();
        offsets.addAll(List.of(reader.getPosition(), 0));
        if (first == '{' || first == '[') {
            char closer = (char) (first + 2);
            for (boolean hasNext = reader.enterContainer(closer, depth);
                    hasNext;
                    hasNext = reader.hasNextItem(closer)) {
                if (first == '{') {
                    reader.requireKey();
                    readNodes(reader, depth + 1, offsets);
                    reader.expect(':');
                }
                readNodes(reader, depth + 1, offsets);
            }
        } else {
            reader.skipValue(depth);
        }
        offsets.set(index + 1, reader.getPosition());
    }

    /** Compares both parsers on the first {@code length} bytes, so that the rest acts as padding. Returns the validity. */
    private static boolean compareParsers(JsonIndexer indexer, RowCursor row, int length) {
        JsonArgumentReader reader = new JsonArgumentReader();
        reader.startText(row, row.getDataAddress(0), length);
        List<Integer> expected = new ArrayList<>();
        try {
            readNodes(reader, 0, expected);
            reader.requireEnd();
        } catch (SheafException invalid) {
            expected.clear();
        }
        List<Integer> actual = new ArrayList<>();
        boolean isValid = indexer.index(row.getDataAddress(0), length, Integer.MAX_VALUE);
        for (int node = 0; isValid && node < indexer.entries[JsonIndexer.NEXT_NODE]; node++) {
            actual.add(indexer.entries[JsonIndexer.ENTRY_SIZE * node]);
            actual.add(indexer.entries[JsonIndexer.ENTRY_SIZE * node + JsonIndexer.END_OFFSET]);
        }
        assertThat(actual).as("%s bytes of %s", length, row.getString(0)).isEqualTo(expected);
        return isValid;
    }

    @Test
    void acceptsAndIndexesWhatTheReaderDoes() {
        List<Object> documents = new ArrayList<>();
        for (int i = 0; i < 15_000; i++) {
            documents.add(ByteString.fromUtf8(mutate(generateValue(random.nextInt(5)))));
        }
        for (int depth = JsonArgumentReader.MAX_DEPTH; depth <= JsonArgumentReader.MAX_DEPTH + 1; depth++) {
            documents.add(ByteString.fromUtf8("[".repeat(depth) + "]".repeat(depth)));
        }
        JsonIndexer indexer = new JsonIndexer();
        int[] validCount = {0};
        try (Allocator allocator = MemoryPool.createScratchAllocator();
                ArenaAllocator arena = allocator.region()) {
            Column column = ScalarValues.toColumn(Type.Primitive.VARCHAR, documents, arena);
            RowCursor.createKernel(Type.Primitive.BOOLEAN, row -> {
                        validCount[0] += compareParsers(indexer, row, row.getLength(0)) ? 1 : 0;
                        compareParsers(indexer, row, random.nextInt(row.getLength(0) + 1));
                    })
                    .apply(List.of(column), documents.size(), 0, arena);
        }
        assertThat(validCount[0]).isBetween(documents.size() / 4, 3 * documents.size() / 4);
    }
}
