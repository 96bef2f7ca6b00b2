package dev.sheaf.bench.rowengine;

import org.apache.parquet.io.api.Binary;

/**
 * An expression tree. A predicate evaluates to 0 or 1, and integer arithmetic is checked. An expression is null if any
 * of its columns is, which the operator tests once for the entire tree.
 */
public interface RowExpression {
    /** A bit for each column used. */
    long getColumnMask();

    long evaluateLong(BaselineRow row);

    default double evaluateDouble(BaselineRow row) {
        return (double) evaluateLong(row);
    }

    record LongColumn(int index) implements RowExpression {
        @Override
        public long getColumnMask() {
            return 1L << index;
        }

        @Override
        public long evaluateLong(BaselineRow row) {
            return row.getLong(index);
        }
    }

    record DoubleColumn(int index) implements RowExpression {
        @Override
        public long getColumnMask() {
            return 1L << index;
        }

        @Override
        public long evaluateLong(BaselineRow row) {
            return (long) evaluateDouble(row);
        }

        @Override
        public double evaluateDouble(BaselineRow row) {
            return row.getDouble(index);
        }
    }

    record LongConstant(long value) implements RowExpression {
        @Override
        public long getColumnMask() {
            return 0;
        }

        @Override
        public long evaluateLong(BaselineRow row) {
            return value;
        }
    }

    record Length(int index) implements RowExpression {
        @Override
        public long getColumnMask() {
            return 1L << index;
        }

        @Override
        public long evaluateLong(BaselineRow row) {
            return row.getString(index).length();
        }
    }

    record TextEquals(int index, Binary text) implements RowExpression {
        @Override
        public long getColumnMask() {
            return 1L << index;
        }

        @Override
        public long evaluateLong(BaselineRow row) {
            return row.getString(index).equals(text) ? 1 : 0;
        }
    }

    record TextLess(int index, Binary text) implements RowExpression {
        @Override
        public long getColumnMask() {
            return 1L << index;
        }

        @Override
        public long evaluateLong(BaselineRow row) {
            return RowColumnType.compare(row.getString(index), text) < 0 ? 1 : 0;
        }
    }

    /** An operation on two values. */
    interface BinaryRowExpression extends RowExpression {
        RowExpression left();

        RowExpression right();

        @Override
        default long getColumnMask() {
            return left().getColumnMask() | right().getColumnMask();
        }
    }

    record Less(RowExpression left, RowExpression right) implements BinaryRowExpression {
        @Override
        public long evaluateLong(BaselineRow row) {
            return left.evaluateLong(row) < right.evaluateLong(row) ? 1 : 0;
        }
    }

    record DoubleLess(RowExpression left, RowExpression right) implements BinaryRowExpression {
        @Override
        public long evaluateLong(BaselineRow row) {
            return left.evaluateDouble(row) < right.evaluateDouble(row) ? 1 : 0;
        }
    }

    record RowAnd(RowExpression left, RowExpression right) implements BinaryRowExpression {
        @Override
        public long evaluateLong(BaselineRow row) {
            return left.evaluateLong(row) == 0 ? 0 : right.evaluateLong(row);
        }
    }

    record Plus(RowExpression left, RowExpression right) implements BinaryRowExpression {
        @Override
        public long evaluateLong(BaselineRow row) {
            return Math.addExact(left.evaluateLong(row), right.evaluateLong(row));
        }

        @Override
        public double evaluateDouble(BaselineRow row) {
            return left.evaluateDouble(row) + right.evaluateDouble(row);
        }
    }

    record Minus(RowExpression left, RowExpression right) implements BinaryRowExpression {
        @Override
        public long evaluateLong(BaselineRow row) {
            return Math.subtractExact(left.evaluateLong(row), right.evaluateLong(row));
        }

        @Override
        public double evaluateDouble(BaselineRow row) {
            return left.evaluateDouble(row) - right.evaluateDouble(row);
        }
    }

    record Times(RowExpression left, RowExpression right) implements BinaryRowExpression {
        @Override
        public long evaluateLong(BaselineRow row) {
            return Math.multiplyExact(left.evaluateLong(row), right.evaluateLong(row));
        }

        @Override
        public double evaluateDouble(BaselineRow row) {
            return left.evaluateDouble(row) * right.evaluateDouble(row);
        }
    }
}
