package dev.sheaf.spark.expression;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.CollationAwareMurmur3Hash;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.jspecify.annotations.Nullable;

/**
 * Spark's Murmur3 or xxHash64 of several arguments. Each non-null value is hashed with the previous hash as its seed.
 */
record SparkHashFunction(boolean isMurmur3, long seed) implements ScalarFunction {
    static final List<ExpressionRule<?>> RULES = List.of(
            ExpressionRule.of(
                    Murmur3Hash.class,
                    (hash, translator) ->
                            new SparkHashFunction(true, hash.seed()).createCall(translator.translateChildren(hash))),
            ExpressionRule.of(
                    CollationAwareMurmur3Hash.class,
                    (hash, translator) ->
                            new SparkHashFunction(true, hash.seed()).createCall(translator.translateChildren(hash))),
            ExpressionRule.of(
                    XxHash64.class,
                    (hash, translator) ->
                            new SparkHashFunction(false, hash.seed()).createCall(translator.translateChildren(hash))));

    private Expr createCall(List<Expr> values) {
        return new Expr.Call(this, values, isMurmur3 ? Type.Primitive.INTEGER : Type.Primitive.BIGINT);
    }

    @Override
    public String name() {
        return isMurmur3 ? "hash" : "xxhash64";
    }

    @Override
    public boolean isStrict() {
        return false;
    }

    @Override
    public boolean canReturnNull() {
        return false;
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return (arguments, rowCount, _, arena) -> {
            long hashesAddress =
                    Columns.createSequence(seed, 0, rowCount, arena).valuesAddress();
            for (Column argument : arguments) {
                hashColumn(Columns.flatten(argument, rowCount, arena), rowCount, hashesAddress);
            }
            for (int row = 0; isMurmur3 && row < rowCount; row++) {
                Memory.setInt(hashesAddress, row, (int) Memory.getLong(hashesAddress, row));
            }
            return new Column.Flat(call.type().layout(), hashesAddress, 0);
        };
    }

    private void hashColumn(Column.Flat column, int rowCount, long hashesAddress) {
        if (column.layout() == PhysicalType.STRUCT) {
            column.children().forEach(field -> hashColumn(field, rowCount, hashesAddress));
        } else if (column.layout() == PhysicalType.I32 || column.layout() == PhysicalType.I64) {
            hashIntegerColumn(column, rowCount, hashesAddress);
        } else {
            for (int row = 0; row < rowCount; row++) {
                Memory.setLong(hashesAddress, row, hashRow(column, row, Memory.getLong(hashesAddress, row)));
            }
        }
    }

    private void hashIntegerColumn(Column.Flat column, int rowCount, long hashesAddress) {
        boolean isLong = column.layout() == PhysicalType.I64;
        long valuesAddress = column.valuesAddress();
        long validityAddress = column.validityAddress();
        for (int row = 0; row < rowCount; row++) {
            if (Bitmaps.isValid(validityAddress, row)) {
                long previousHash = Memory.getLong(hashesAddress, row);
                Memory.setLong(
                        hashesAddress,
                        row,
                        isLong
                                ? hashLong(Memory.getLong(valuesAddress, row), previousHash)
                                : hashInt(Memory.getInt(valuesAddress, row), previousHash));
            }
        }
    }

    /** A nested value is hashed as the sequence of its fields, its elements, or its alternating keys and values. */
    private long hashRow(Column.Flat column, int row, long previousHash) {
        if (!Bitmaps.isValid(column.validityAddress(), row)) {
            return previousHash;
        }
        if (!column.layout().isNested()) {
            return hashValue(column.layout(), column.valuesAddress(), row, previousHash);
        }
        long hash = previousHash;
        if (column.layout() == PhysicalType.STRUCT) {
            for (Column.Flat field : column.children()) {
                hash = hashRow(field, row, hash);
            }
        } else {
            int offset = ListColumns.getOffset(column.valuesAddress(), row);
            for (int i = 0; i < ListColumns.getLength(column.valuesAddress(), row); i++) {
                hash = hashRow(column.children().getFirst(), offset + i, hash);
            }
        }
        return hash;
    }

    private long hashValue(PhysicalType layout, long valuesAddress, int row, long previousHash) {
        return switch (layout) {
            case STRING ->
                hashBytes(
                        null,
                        StringViews.getDataAddress(valuesAddress, row),
                        StringViews.getLength(valuesAddress, row),
                        previousHash);
            case BIT -> hashInt((int) Bitmaps.getBit(valuesAddress, row), previousHash);
            case I64 -> hashLong(Memory.getLong(valuesAddress, row), previousHash);
            case F32 -> hashInt(Float.floatToIntBits(Memory.getFloat(valuesAddress, row) + 0f), previousHash);
            case F64 -> hashLong(Double.doubleToLongBits(Memory.getDouble(valuesAddress, row) + 0.0), previousHash);
            case I128 -> {
                byte[] bytes = Int128.get(valuesAddress, row).toByteArray();
                yield hashBytes(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length, previousHash);
            }
            default -> hashInt((int) Memory.getInteger(valuesAddress, row, layout.getWidth()), previousHash);
        };
    }

    private long hashInt(int value, long previousHash) {
        return isMurmur3 ? Murmur3_x86_32.hashInt(value, (int) previousHash) : XXH64.hashInt(value, previousHash);
    }

    private long hashLong(long value, long previousHash) {
        return isMurmur3 ? Murmur3_x86_32.hashLong(value, (int) previousHash) : XXH64.hashLong(value, previousHash);
    }

    private long hashBytes(byte @Nullable [] array, long offset, int length, long previousHash) {
        return isMurmur3
                ? Murmur3_x86_32.hashUnsafeBytes(array, offset, length, (int) previousHash)
                : XXH64.hashUnsafeBytes(array, offset, length, previousHash);
    }
}
