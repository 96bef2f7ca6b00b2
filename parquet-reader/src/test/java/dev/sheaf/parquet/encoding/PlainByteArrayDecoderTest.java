package dev.sheaf.parquet.encoding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PlainByteArrayDecoderTest {
    /** Includes lengths whose bytes are UTF-8 continuation bytes (0x80, 0xA9) and lead bytes (0xC3). */
    private static final int[] LENGTHS = {0, 1, 127, 0x80, 0xA9, 0xC3, 256, 5000, 0x8001};

    private final Allocator allocator = MemoryPool.createScratchAllocator();
    private final ArenaAllocator arena = allocator.region();

    @AfterEach
    void closeAllocator() {
        allocator.close();
    }

    @Test
    void acceptsValidValuesOfAnyLength() {
        for (int length : LENGTHS) {
            assertThat(validatePage(encode("é—"), createAscii(length), encode("😀"), createAscii(length)))
                    .as("length %d", length)
                    .isTrue();
        }
    }

    @Test
    void rejectsSequencesThatSpanALength() {
        byte[] leadByte = {'a', (byte) 0xC3};
        for (int length : LENGTHS) {
            assertThat(validatePage(leadByte, createAscii(length)))
                    .as("length %d", length)
                    .isFalse();
            assertThat(validatePage(createAscii(length), leadByte))
                    .as("length %d", length)
                    .isFalse();
            assertThat(validatePage(createAscii(length), leadByte, new byte[] {(byte) 0xA9}))
                    .as("length %d", length)
                    .isFalse();
        }
    }

    @Test
    void validatesOnlyTheLastRead() {
        PlainByteArrayDecoder decoder = createDecoder(encode("é"), new byte[] {-1}, encode("é"));
        for (boolean expected : new boolean[] {true, false, true}) {
            decoder.read(1, arena);
            assertThat(decoder.isLastReadValidUtf8()).isEqualTo(expected);
        }
    }

    @Test
    void reportsTheLengthOfAValueThatExceedsThePage() {
        long pageAddress = arena.allocate(10);
        Memory.setInt(pageAddress, 0, 9);
        assertThatThrownBy(() -> new PlainByteArrayDecoder(new ByteCursor(pageAddress, 10), 0).read(1, arena))
                .hasMessage("byte array of length 9 exceeds the page's end by 3 bytes");
    }

    private boolean validatePage(byte[]... values) {
        PlainByteArrayDecoder decoder = createDecoder(values);
        decoder.read(values.length, arena);
        return decoder.isLastReadValidUtf8();
    }

    private PlainByteArrayDecoder createDecoder(byte[]... values) {
        ByteBuffer page = ByteBuffer.allocate(1 << 17).order(ByteOrder.LITTLE_ENDIAN);
        for (byte[] value : values) {
            page.putInt(value.length).put(value);
        }
        long pageAddress = arena.allocate(page.position());
        Memory.copyFromArray(page.array(), 0, pageAddress, page.position());
        return new PlainByteArrayDecoder(new ByteCursor(pageAddress, page.position()), 0);
    }

    private static byte[] createAscii(int length) {
        return encode("a".repeat(length));
    }

    private static byte[] encode(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
