package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.WideDecimals;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Converts big-endian decimals whose precision is above 38 to {@code type}: a decimal, DOUBLE or VARCHAR. */
record WideDecimalConversion(int scale, Type type) implements ValueConverter {
    private static final String ADVICE = ". Pass wide_decimals = 'varchar' or 'double' to read_parquet";

    static WideDecimalConversion create(int precision, int scale, ValueReadOptions.WideDecimalPolicy policy) {
        Type.Decimal decimal = WideDecimals.getType(precision, scale);
        return new WideDecimalConversion(
                scale,
                switch (policy) {
                    case DECIMAL -> decimal;
                    case DOUBLE -> Type.Primitive.DOUBLE;
                    case VARCHAR -> Type.Primitive.VARCHAR;
                });
    }

    @Override
    public Column.Flat apply(Column.Flat values, int count, ArenaAllocator arena) {
        long resultAddress = arena.allocate(type.layout().getByteCount(count));
        for (int row = 0; row < count; row++) {
            byte[] bytes = StringViews.toArray(values.valuesAddress(), row);
            BigDecimal value = new BigDecimal(bytes.length == 0 ? BigInteger.ZERO : new BigInteger(bytes), scale);
            ScalarValues.set(type.layout(), resultAddress, row, convert(value), arena);
        }
        return new Column.Flat(type.layout(), resultAddress, 0);
    }

    private Object convert(BigDecimal value) {
        if (type instanceof Type.Decimal decimal) {
            return WideDecimals.convertExactly(value, decimal, ADVICE);
        }
        return type == Type.Primitive.DOUBLE
                ? (Object) value.doubleValue()
                : ByteString.fromUtf8(value.toPlainString());
    }
}
