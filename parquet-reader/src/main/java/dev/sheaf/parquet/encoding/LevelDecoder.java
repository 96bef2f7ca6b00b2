package dev.sheaf.parquet.encoding;

import dev.sheaf.columnar.BitmapWriter;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import org.apache.parquet.format.Encoding;

/** Definition and repetition levels, one byte each. They are below 128, so a word compares eight of them at once. */
public final class LevelDecoder {
    static final long LOW_BITS = 0x0101_0101_0101_0101L;

    private LevelDecoder() {}

    public static long decode(Encoding encoding, int bitWidth, ByteCursor input, int count, ArenaAllocator arena) {
        if (bitWidth == 0) {
            return arena.allocateZeroed(count);
        }
        if (encoding == Encoding.RLE) {
            return new RleBitPackedDecoder(bitWidth, input).readBytes(count, arena);
        }
        // The old BIT_PACKED encoding fills each byte from its top.
        long packedAddress = input.consume(input.remaining());
        long levelsAddress = arena.allocate(count);
        for (int i = 0; i < count; i++) {
            long bitOffset = (long) i * bitWidth;
            Memory.setByte(levelsAddress, i, (byte)
                    (Long.reverseBytes(Memory.readLong(packedAddress, (int) (bitOffset >>> 3)))
                            << (bitOffset & 7)
                            >>> -bitWidth));
        }
        return levelsAddress;
    }

    /** A bitmap of the levels that are at least {@code minLevel}. */
    public static long selectAtLeast(long levelsAddress, int minLevel, int count, ArenaAllocator arena) {
        long bitmapAddress = Bitmaps.allocate(count, arena);
        long bias = (128L - minLevel) * LOW_BITS;
        for (int wordIndex = 0; wordIndex < (count + 7) >>> 3; wordIndex++) {
            // The multiplication brings the top bit of each of eight bytes into the top byte.
            long highBits = (Memory.getLong(levelsAddress, wordIndex) + bias) & LOW_BITS << 7;
            Memory.setByte(bitmapAddress, wordIndex, (byte) ((highBits * 0x0002_0408_1020_4081L) >>> 56));
        }
        return bitmapAddress;
    }

    /** How many of the eight levels in a word are 0. */
    public static int countZeroLevels(long levelsWord) {
        return (int) (((~(levelsWord + 127 * LOW_BITS) >>> 7 & LOW_BITS) * LOW_BITS) >>> 56);
    }

    /** The bits of {@code bitmapAddress} where {@code maskAddress} is set, compacted; or 0 if they are all set. */
    public static long compressValidity(long bitmapAddress, long maskAddress, int bitCount, ArenaAllocator arena) {
        BitmapWriter writer = new BitmapWriter(Bitmaps.allocate(bitCount, arena));
        long nullBits = 0;
        for (int w = 0; w < Bitmaps.getWordCount(bitCount); w++) {
            long mask = Bitmaps.getWord(maskAddress, w, bitCount);
            long word = Memory.getLong(bitmapAddress, w);
            int count = Long.bitCount(mask);
            nullBits |= mask & ~word;
            writer.append(mask == -1 ? word : (mask & ~word) == 0 ? ~(-1L << count) : Long.compress(word, mask), count);
        }
        return nullBits == 0 ? 0 : writer.finish();
    }
}
