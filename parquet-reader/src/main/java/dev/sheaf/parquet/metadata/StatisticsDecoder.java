package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.Utf8Validator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Decodes the statistics of a column chunk or page, and discards those that cannot be trusted. */
public final class StatisticsDecoder {
    private StatisticsDecoder() {}

    public static ColumnStatistics decode(
            ParquetField.PrimitiveField column,
            long rowCount,
            ColumnIndex columnIndex,
            int pageIndex,
            ArenaAllocator scratch) {
        Statistics statistics = new Statistics();
        if (!columnIndex.null_pages.get(pageIndex)) {
            statistics
                    .setMin_value(columnIndex.min_values.get(pageIndex))
                    .setMax_value(columnIndex.max_values.get(pageIndex));
        }
        // Some writers mark a page without bounds as all null, so only the null count is trusted.
        if (columnIndex.isSetNull_counts() && columnIndex.null_counts.get(pageIndex) >= 0) {
            statistics.setNull_count(columnIndex.null_counts.get(pageIndex));
        }
        if (columnIndex.isSetNan_counts()) {
            statistics.setNan_count(columnIndex.nan_counts.get(pageIndex));
        }
        return decode(column, rowCount, statistics, scratch);
    }

    public static ColumnStatistics decode(
            ParquetField.PrimitiveField column, long rowCount, Statistics statistics, ArenaAllocator scratch) {
        PrimitiveTypeMapping mapping = column.mapping();
        Type type = mapping.type();
        // The deprecated min and max fields use signed order, which is wrong for byte arrays and unsigned integers.
        boolean hasNewBoundFields = statistics.isSetMin_value() || statistics.isSetMax_value();
        boolean hasUsableBounds = mapping.hasOrderedBounds()
                && (hasNewBoundFields
                        || (mapping.physicalType() != PhysicalType.STRING && !NumericTypes.isUnsigned(type)));
        Object min = hasUsableBounds
                ? mapping.decodeStatisticsValue(
                        hasNewBoundFields ? statistics.getMin_value() : statistics.getMin(), scratch)
                : null;
        Object max = hasUsableBounds
                ? mapping.decodeStatisticsValue(
                        hasNewBoundFields ? statistics.getMax_value() : statistics.getMax(), scratch)
                : null;
        if (min == null
                || max == null
                || ScalarValues.compare(min, max) > 0
                || (max instanceof Double doubleValue && doubleValue.isNaN())) {
            min = null;
            max = null;
        } else if (max instanceof Double && !(statistics.isSetNan_count() && statistics.nan_count == 0)) {
            // Bounds exclude NaN, which in SQL is the largest value.
            max = Double.NaN;
        }
        boolean exact = min != null
                && !type.layout().isFloat()
                && !(type.isText() && (isInvalidUtf8(min, scratch) || isInvalidUtf8(max, scratch)))
                && ((statistics.isSetIs_min_value_exact()
                                || statistics.isSetIs_max_value_exact()
                                || type.layout() == PhysicalType.STRING)
                        ? statistics.is_min_value_exact && statistics.is_max_value_exact
                        : type != Type.Primitive.UUID);
        long nullCount = column.definitionLevel() == 0 ? 0 : statistics.isSetNull_count() ? statistics.null_count : -1;
        return new ColumnStatistics(
                rowCount,
                min,
                max,
                exact,
                nullCount < 0 || nullCount > rowCount ? -1 : nullCount,
                Math.max(statistics.distinct_count, 0));
    }

    private static boolean isInvalidUtf8(@Nullable Object text, ArenaAllocator scratch) {
        long viewsAddress = ScalarValues.toConstantColumn(Type.Primitive.VARCHAR, text, scratch)
                .base()
                .valuesAddress();
        return !Utf8Validator.isValid(
                StringViews.getDataAddress(viewsAddress, 0), StringViews.getLength(viewsAddress, 0));
    }
}
