package dev.sheaf.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
    /** The ends of each range in the standard's table of well-formed bytes. */
    private static final byte[] BOUNDARY_BYTES =
            HexFormat.of().parseHex("007f808f909fa0bfc0c1c2dfe0e1ecedeeeff0f1f3f4f5ff");

    private static final List<String> CHARACTERS =
            List.of("é", "я", "क", "한", "힣", "€", "😀", Character.toString(0x10FFFF));

    @Test
    void invalidOffsetMatchesJdkDecoder() {
        Random random = new Random(1);
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("a test")) {
            long dataAddress = allocator.allocate(1000).getAddress();
            for (int iteration = 0; iteration < 20_000; iteration++) {
                byte[] text = generateText(random);
                Memory.copyFromArray(text, 0, dataAddress, text.length);
                ByteBuffer bytes = ByteBuffer.wrap(text);
                boolean isMalformed = UTF_8.newDecoder()
                        .decode(bytes, CharBuffer.allocate(text.length), true)
                        .isError();
                assertThat(Utf8.findInvalidOffset(dataAddress, 0, text.length))
                        .isEqualTo(isMalformed ? bytes.position() : -1);
            }
        }
    }

    private static byte[] generateText(Random random) {
        StringBuilder text = new StringBuilder();
        for (int remaining = random.nextInt(220), spacing = 1 + random.nextInt(100); remaining > 0; remaining--) {
            text.append(random.nextInt(spacing) == 0 ? CHARACTERS.get(random.nextInt(CHARACTERS.size())) : "a");
        }
        byte[] bytes = text.toString().getBytes(UTF_8);
        int start = random.nextInt(bytes.length + 1);
        // A lead byte followed by continuation bytes, so that only the range rules of table 3-7 decide validity.
        for (int offset = start, end = Math.min(bytes.length, start + random.nextInt(5)); offset < end; offset++) {
            bytes[offset] =
                    BOUNDARY_BYTES[offset == start ? random.nextInt(BOUNDARY_BYTES.length) : 2 + random.nextInt(6)];
        }
        return bytes;
    }
}
