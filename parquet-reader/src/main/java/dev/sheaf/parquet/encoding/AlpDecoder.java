package dev.sheaf.parquet.encoding;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.filesystem.CorruptFileException;

/** Decodes a page of the ALP encoding: Afroozeh et al., "ALP: Adaptive Lossless floating-Point Compression". */
final class AlpDecoder {
    static final int ENCODING_ID = 10;

    private static final int MAX_FLOAT_EXPONENT = 10;
    private static final int MAX_DOUBLE_EXPONENT = 18;
    private static final int MIN_LOG_VECTOR_SIZE = 3;
    private static final int MAX_LOG_VECTOR_SIZE = 15;

    private AlpDecoder() {}

    /** Returns the address of {@code count} values of {@code width} bytes: floats or doubles. */
    static long decodePage(ByteCursor page, int width, int count, ArenaAllocator arena) {
        int compressionMode = page.readUnsignedByte();
        int integerEncoding = page.readUnsignedByte();
        if (compressionMode != 0 || integerEncoding != 0) {
            throw SheafException.unsupported(
                    "ALP with compression mode " + compressionMode + " and integer encoding " + integerEncoding);
        }
        int logVectorSize = page.readUnsignedByte();
        CorruptFileException.require(
                logVectorSize >= MIN_LOG_VECTOR_SIZE && logVectorSize <= MAX_LOG_VECTOR_SIZE,
                "ALP log_vector_size %d is outside the range 3 to 15",
                logVectorSize);
        int elementCount = Memory.getInt(page.consume(4), 0);
        CorruptFileException.require(
                elementCount == count,
                "ALP num_elements %d differs from the non-null value count %d",
                elementCount,
                count);
        int vectorSize = 1 << logVectorSize;
        int vectorCount = Math.ceilDiv(count, vectorSize);
        long offsetsAddress = page.consume(4L * vectorCount);
        long valuesAddress = arena.allocate((long) width * count);
        for (int vector = 0; vector < vectorCount; vector++) {
            int offset = Memory.getInt(offsetsAddress, vector);
            long expectedOffset = page.consume(0) - offsetsAddress;
            if (offset != expectedOffset) {
                throw new CorruptFileException(
                        "ALP vector " + vector + " has offset " + offset + ", expected " + expectedOffset);
            }
            int firstIndex = vector * vectorSize;
            decodeVector(
                    page, width, Math.min(vectorSize, count - firstIndex), valuesAddress + (long) width * firstIndex);
        }
        return valuesAddress;
    }

    private static void decodeVector(ByteCursor page, int width, int count, long valuesAddress) {
        int exponent = page.readUnsignedByte();
        int factor = page.readUnsignedByte();
        int exceptionCount = Short.toUnsignedInt(Memory.getShort(page.consume(2), 0));
        long frameOfReference = Memory.getInteger(page.consume(width), 0, width);
        int bitWidth = page.readUnsignedByte();
        if (exponent > (width == Float.BYTES ? MAX_FLOAT_EXPONENT : MAX_DOUBLE_EXPONENT)
                || factor > exponent
                || bitWidth > Byte.SIZE * width) {
            throw new CorruptFileException("ALP vector parameter out of range: exponent=" + exponent + ", factor="
                    + factor + ", bitWidth=" + bitWidth);
        }
        long packedAddress = page.consume(((long) count * bitWidth + 7) / 8);
        // The format requires these two multiplications, by correctly rounded constants of the column's precision.
        if (width == Float.BYTES) {
            float factorPower = Float.parseFloat("1e" + factor);
            float exponentPower = Float.parseFloat("1e-" + exponent);
            for (int i = 0; i < count; i++) {
                int encoded = (int) (frameOfReference + unpackDelta(packedAddress, i, bitWidth));
                Memory.setFloat(valuesAddress, i, (float) encoded * factorPower * exponentPower);
            }
        } else {
            double factorPower = Double.parseDouble("1e" + factor);
            double exponentPower = Double.parseDouble("1e-" + exponent);
            for (int i = 0; i < count; i++) {
                long encoded = frameOfReference + unpackDelta(packedAddress, i, bitWidth);
                Memory.setDouble(valuesAddress, i, (double) encoded * factorPower * exponentPower);
            }
        }
        long indexesAddress = page.consume(2L * exceptionCount);
        long exceptionsAddress = page.consume((long) width * exceptionCount);
        for (int exception = 0; exception < exceptionCount; exception++) {
            int index = Short.toUnsignedInt(Memory.getShort(indexesAddress, exception));
            if (index >= count) {
                throw new CorruptFileException(
                        "ALP exception position " + index + " is outside its vector of " + count + " values");
            }
            Memory.setInteger(valuesAddress, index, width, Memory.getInteger(exceptionsAddress, exception, width));
        }
    }

    private static long unpackDelta(long packedAddress, int index, int bitWidth) {
        return bitWidth == 0 ? 0 : DeltaDecoders.readBits(packedAddress, index * bitWidth, bitWidth);
    }
}
