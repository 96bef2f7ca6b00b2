package dev.sheaf.columnar.variant.column;

import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.Utf8Validator;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantKind;
import dev.sheaf.columnar.variant.VariantReader;
import dev.sheaf.columnar.variant.VariantScalars;

/** Validates values that come from outside the engine, in time that is linear in their size and that of their keys. */
public final class VariantValidator {
    private VariantValidator() {}

    /** Throws unless {@code value} is valid. Returns whether the keys of all its objects are sorted and distinct. */
    public static boolean validate(VariantReader reader, long value) {
        return validate(reader, value, reader.getSize(value), 0);
    }

    private static boolean validate(VariantReader reader, long value, int size, int depth) {
        VariantKind kind = reader.getKind(value);
        if (!kind.isContainer()) {
            validatePrimitive(kind, value);
            return true;
        }
        VariantReader.checkDepth(depth);
        boolean isSorted = true;
        long totalChildSize = 0;
        long previousKeyAddress = 0;
        int previousKeyLength = 0;
        for (int index = 0, count = reader.getCount(value); index < count; index++) {
            if (kind == VariantKind.OBJECT) {
                int id = reader.getKeyId(value, index);
                int keyLength = reader.getKeyLength(id);
                long keyAddress = reader.getKeyAddress(id);
                validateText(keyAddress, keyLength);
                isSorted &= index == 0
                        || VariantReader.compareKeys(previousKeyAddress, previousKeyLength, keyAddress, keyLength) < 0;
                previousKeyAddress = keyAddress;
                previousKeyLength = keyLength;
            }
            long child = reader.getChild(value, index);
            int childSize = reader.getSize(child);
            // Children that share bytes could expand exponentially.
            totalChildSize += childSize;
            if (child + childSize > value + size || totalChildSize >= size) {
                throw VariantReader.createError(
                        "child " + index + " overlaps another, or exceeds its container of " + size + " bytes");
            }
            isSorted &= validate(reader, child, childSize, depth + 1);
        }
        return isSorted;
    }

    private static void validateText(long address, int length) {
        if (!Utf8.isAscii(address, length) && !Utf8Validator.isValid(address, length)) {
            throw VariantReader.createError("a string or key of " + length + " bytes is not UTF-8");
        }
    }

    /** @param value a primitive whose size has been checked */
    static void validatePrimitive(VariantKind kind, long value) {
        if (!kind.isStandard()) {
            throw VariantReader.createError("unknown primitive type id " + kind.getId());
        }
        if (kind == VariantKind.STRING) {
            validateText(VariantScalars.getBytesAddress(value), VariantScalars.getLength(value));
            return;
        }
        boolean isInRange = switch (kind) {
            case DECIMAL4, DECIMAL8, DECIMAL16 ->
                VariantScalars.getScale(kind, value) <= Type.Decimal.MAX_PRECISION
                        && VariantScalars.fitsDecimal(kind, value);
            case TIME -> Long.compareUnsigned(VariantScalars.getLow(kind, value), Interval.MICROS_PER_DAY) <= 0;
            case DATE -> VariantScalars.getLow(kind, value) != Integer.MIN_VALUE;
            case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
                VariantScalars.getLow(kind, value) != Long.MIN_VALUE;
            default -> true;
        };
        if (!isInRange) {
            throw VariantReader.createError("a " + kind.getSqlName() + " value is out of range");
        }
    }
}
