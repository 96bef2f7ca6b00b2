package dev.sheaf.columnar.variant;

import dev.sheaf.columnar.memory.Memory;
import java.nio.charset.StandardCharsets;
import java.util.function.LongUnaryOperator;

/**
 * Follows a path in the variants of one batch, which must all stay readable while the navigator is in use. Each step
 * has an inline cache: an object with the metadata, header and field ids of the previous one has the key at the same index.
 */
final class VariantNavigator implements LongUnaryOperator {
    private final VariantReader reader;
    private final StepCache[] steps;

    /** The metadata for which the caches are valid. */
    private long metadataAddress;

    private int metadataSize;

    private static final class StepCache {
        final byte[] key;

        /** The index of an element, or -1 if the step selects {@link #key}. */
        final long elementIndex;

        /** The object that was searched last, or {@link VariantReader#MISSING}. */
        long object = VariantReader.MISSING;

        /** The size of its header, field count and field ids. */
        int shapeSize;

        int dataOffset;

        /** The position in the object of the field's offset, or -1 if it has no such field. */
        int offsetPosition;

        long offsetMask;

        StepCache(VariantPath.VariantStep step) {
            key = step.key() == null ? new byte[0] : step.key().getBytes(StandardCharsets.UTF_8);
            elementIndex = step.key() == null ? step.index() : -1;
        }
    }

    VariantNavigator(VariantPath path, VariantReader reader) {
        this.reader = reader;
        steps = path.steps().stream().map(StepCache::new).toArray(StepCache[]::new);
    }

    @Override
    public long applyAsLong(long root) {
        if (reader.getMetadataAddress() != metadataAddress && steps.length > 0) {
            switchMetadata();
        }
        long value = root;
        for (int level = 0; level < steps.length && value != VariantReader.MISSING; level++) {
            StepCache step = steps[level];
            value = step.elementIndex < 0 ? findField(step, value) : findElement(step.elementIndex, value);
        }
        return value;
    }

    private void switchMetadata() {
        if (reader.getMetadataSize() != metadataSize
                || !haveCommonPrefix(reader.getMetadataAddress(), metadataAddress, metadataSize)) {
            for (StepCache step : steps) {
                step.object = VariantReader.MISSING;
            }
        }
        metadataAddress = reader.getMetadataAddress();
        metadataSize = reader.getMetadataSize();
    }

    /** Whether two padded buffers agree in their first {@code length} bytes, of which there is at least one. */
    private static boolean haveCommonPrefix(long leftAddress, long rightAddress, int length) {
        for (int offset = 0; ; offset += Long.BYTES) {
            long difference = Memory.readLong(leftAddress, offset) ^ Memory.readLong(rightAddress, offset);
            if (difference != 0 || length - offset <= Long.BYTES) {
                return Long.numberOfTrailingZeros(difference) / Byte.SIZE >= length - offset;
            }
        }
    }

    private long findElement(long index, long value) {
        return reader.getKind(value) == VariantKind.ARRAY && index < reader.getCount(value)
                ? reader.getChild(value, (int) index)
                : VariantReader.MISSING;
    }

    private long findField(StepCache step, long value) {
        boolean isHit = step.object != VariantReader.MISSING
                && reader.isInRange(value, step.dataOffset)
                && haveCommonPrefix(value, step.object, step.shapeSize);
        return (isHit || searchObject(step, value)) && step.offsetPosition >= 0
                ? value + step.dataOffset + (Memory.readInt(value, step.offsetPosition) & step.offsetMask)
                : VariantReader.MISSING;
    }

    /** Fills the cache from {@code value}, and returns whether that is an object. */
    private boolean searchObject(StepCache step, long value) {
        int header = reader.getHeader(value);
        if (!VariantReader.isObject(header)) {
            return false;
        }
        int count = reader.getCount(value);
        int index = reader.findFieldIndex(value, step.key);
        int offsetWidth = VariantReader.getOffsetWidth(header);
        step.object = value;
        step.dataOffset = (int) VariantReader.getDataOffset(header, count);
        step.shapeSize = step.dataOffset - (count + 1) * offsetWidth;
        step.offsetPosition = index < 0 ? -1 : step.shapeSize + index * offsetWidth;
        step.offsetMask = ~(-1L << (Byte.SIZE * offsetWidth));
        return true;
    }
}
