package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.Utf8Validator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;

/** Validates or repairs text one value at a time. Values that have passed bulk validation do not need it. */
record Utf8Conversion(ValueReadOptions.Utf8Policy policy) implements ValueConverter {
    @Override
    public Column.Flat apply(Column.Flat values, int count, ArenaAllocator arena) {
        if (!policy.isRepairing()) {
            Utf8Validator.validate(
                    values, count, ". Pass utf8_validation = 'replace' or 'ignore' to read_parquet or delta_scan");
            return values;
        }
        long viewsAddress = arena.allocate(16L * count);
        for (int row = 0; row < count; row++) {
            long dataAddress = StringViews.getDataAddress(values.valuesAddress(), row);
            int length = StringViews.getLength(values.valuesAddress(), row);
            if (Utf8Validator.isValid(dataAddress, length)) {
                StringViews.set(viewsAddress, row, dataAddress, length);
            } else {
                long repairedAddress = arena.allocatePacked(length);
                StringViews.set(viewsAddress, row, repairedAddress, repair(dataAddress, length, repairedAddress));
            }
        }
        return new Column.Flat(PhysicalType.STRING, viewsAddress, 0);
    }

    /** Returns the length of the repaired text. */
    private int repair(long dataAddress, int length, long resultAddress) {
        int resultLength = 0;
        for (int start = 0; start < length; ) {
            int invalidOffset = Utf8.findInvalidOffset(dataAddress, start, length);
            int end = invalidOffset < 0 ? length : invalidOffset;
            Memory.copy(dataAddress + start, resultAddress + resultLength, end - start);
            resultLength += end - start;
            if (invalidOffset >= 0 && policy == ValueReadOptions.Utf8Policy.REPLACE) {
                Memory.setByte(resultAddress, resultLength++, (byte) '?');
            }
            start = end + 1;
        }
        return resultLength;
    }
}
