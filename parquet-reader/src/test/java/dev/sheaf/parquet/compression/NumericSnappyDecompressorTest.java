package dev.sheaf.parquet.compression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.filesystem.CorruptFileException;
import io.airlift.compress.v3.snappy.SnappyCompressor;
import java.io.IOException;
import java.util.Random;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;

class NumericSnappyDecompressorTest {
    /** With memory checks on, touching a byte outside the buffers is an {@link AssertionError}. */
    @Test
    void decodesLibraryOutputAndHandlesCorruption() throws IOException {
        Random random = new Random(1);
        SnappyCompressor compressor = SnappyCompressor.create();
        int rejectedCount = 0;
        for (int iteration = 0; iteration < 600; iteration++) {
            byte[] uncompressed = generateInput(random);
            byte[] compressed = new byte[compressor.maxCompressedLength(uncompressed.length)];
            int size = compressor.compress(uncompressed, 0, uncompressed.length, compressed, 0, compressed.length);
            try (Allocator allocator = MemoryPool.createScratchAllocator()) {
                long inputAddress = allocator.allocate(size).getAddress();
                long outputAddress = allocator.allocate(uncompressed.length).getAddress();
                Memory.copyFromArray(compressed, 0, inputAddress, size);
                Codecs.decompress(
                        CompressionCodec.SNAPPY, inputAddress, size, outputAddress, uncompressed.length, true);
                assertThat(Memory.toArray(outputAddress, uncompressed.length)).isEqualTo(uncompressed);
                Memory.setByte(inputAddress, random.nextInt(size), (byte) random.nextInt());
                try {
                    Codecs.decompress(
                            CompressionCodec.SNAPPY, inputAddress, size, outputAddress, uncompressed.length, true);
                } catch (CorruptFileException expected) {
                    rejectedCount++;
                }
            }
        }
        assertThat(rejectedCount).isGreaterThan(50);
    }

    /** Values of some width, with a few random low bytes, in runs of some length. */
    private static byte[] generateInput(Random random) {
        byte[] bytes = new byte[1 + random.nextInt(1 << random.nextInt(1, 16))];
        int width = random.nextBoolean() ? 8 : 1 + random.nextInt(24);
        int randomByteCount = 1 + random.nextInt(width);
        int runLength = 1 + random.nextInt(2) * random.nextInt(12);
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = i / width % runLength != 0
                    ? bytes[i - width]
                    : i % width < randomByteCount ? (byte) random.nextInt() : 0;
        }
        return bytes;
    }
}
