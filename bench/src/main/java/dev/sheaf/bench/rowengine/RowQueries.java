package dev.sheaf.bench.rowengine;

import dev.sheaf.bench.rowengine.RowExpression.DoubleColumn;
import dev.sheaf.bench.rowengine.RowExpression.Less;
import dev.sheaf.bench.rowengine.RowExpression.LongConstant;
import dev.sheaf.bench.rowengine.RowExpression.Minus;
import dev.sheaf.bench.rowengine.RowExpression.Plus;
import dev.sheaf.bench.rowengine.RowExpression.RowAnd;
import dev.sheaf.bench.rowengine.RowExpression.TextEquals;
import dev.sheaf.bench.rowengine.RowExpression.Times;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Complete queries as row engine plans, matching those that an optimizer would choose. Values have JDBC's classes. */
public final class RowQueries {
    private RowQueries() {}

    private static RowExpression column(int index) {
        return new RowExpression.LongColumn(index);
    }

    private static RowExpression lessThan(int column, long bound) {
        return new Less(column(column), new LongConstant(bound));
    }

    private static RowExpression greaterThan(int column, long bound) {
        return new Less(new LongConstant(bound), column(column));
    }

    private static long parseEpochDay(String date) {
        return LocalDate.parse(date).toEpochDay();
    }

    private static RowExpression createDiscountedPrice(int price, int discount) {
        return new Times(column(price), new Minus(new LongConstant(100), column(discount)));
    }

    private static List<List<@Nullable Object>> collectRows(
            RowOperator input, Function<BaselineRow, List<@Nullable Object>> values) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (BaselineRow row = input.next(); row != null; row = input.next()) {
            rows.add(values.apply(row));
        }
        return rows;
    }

    public static List<List<@Nullable Object>> runTpchQ1(Path tableDirectory) {
        RowOperator groups = new ParquetRows(
                        tableDirectory.resolve("lineitem.parquet"),
                        "l_returnflag",
                        "l_linestatus",
                        "l_quantity",
                        "l_extendedprice",
                        "l_discount",
                        "l_tax",
                        "l_shipdate")
                .filter(lessThan(6, parseEpochDay("1998-09-03")))
                .groupBy(
                        RowKeys.ofText(2),
                        2,
                        RowAggregate.sum(column(2)),
                        RowAggregate.sum(column(3)),
                        RowAggregate.sum(createDiscountedPrice(3, 4)),
                        RowAggregate.sum(
                                new Times(createDiscountedPrice(3, 4), new Plus(new LongConstant(100), column(5)))),
                        RowAggregate.sum(column(4)),
                        RowAggregate.count())
                .sort(RowColumnType.STRING.createComparator(6).thenComparing(RowColumnType.STRING.createComparator(7)));
        return collectRows(
                groups,
                row -> Arrays.asList(
                        row.getString(6).toStringUsingUTF8(),
                        row.getString(7).toStringUsingUTF8(),
                        BigDecimal.valueOf(row.getLong(0), 2),
                        BigDecimal.valueOf(row.getLong(1), 2),
                        BigDecimal.valueOf(row.getLong(2), 4),
                        BigDecimal.valueOf(row.getLong(3), 6),
                        row.getLong(0) / 100.0 / row.getLong(5),
                        row.getLong(1) / 100.0 / row.getLong(5),
                        row.getLong(4) / 100.0 / row.getLong(5),
                        row.getLong(5)));
    }

    public static List<List<@Nullable Object>> runTpchQ3(Path tableDirectory) {
        RowOperator customers = new ParquetRows(tableDirectory.resolve("customer.parquet"), "c_custkey", "c_mktsegment")
                .filter(new TextEquals(1, Binary.fromString("BUILDING")));
        RowOperator orders = new ParquetRows(
                        tableDirectory.resolve("orders.parquet"),
                        "o_custkey",
                        "o_orderkey",
                        "o_orderdate",
                        "o_shippriority")
                .filter(lessThan(2, parseEpochDay("1995-03-15")))
                .join(4, customers, RowKeys.of(column(0)));
        RowOperator topOrders = new ParquetRows(
                        tableDirectory.resolve("lineitem.parquet"),
                        "l_shipdate",
                        "l_orderkey",
                        "l_extendedprice",
                        "l_discount")
                .filter(greaterThan(0, parseEpochDay("1995-03-15")))
                .join(4, orders, RowKeys.of(column(1)))
                .groupBy(
                        RowKeys.of(column(1)),
                        0,
                        RowAggregate.anyValue(1),
                        RowAggregate.sum(createDiscountedPrice(2, 3)),
                        RowAggregate.anyValue(6),
                        RowAggregate.anyValue(7))
                .topN(
                        10,
                        RowColumnType.LONG
                                .createComparator(1)
                                .reversed()
                                .thenComparing(RowColumnType.LONG.createComparator(2)));
        return collectRows(
                topOrders,
                row -> Arrays.asList(
                        row.getLong(0),
                        BigDecimal.valueOf(row.getLong(1), 4),
                        LocalDate.ofEpochDay(row.getLong(2)),
                        (int) row.getLong(3)));
    }

    public static List<List<@Nullable Object>> runTpchQ6(Path tableDirectory) {
        long revenue = new ParquetRows(
                        tableDirectory.resolve("lineitem.parquet"),
                        "l_shipdate",
                        "l_discount",
                        "l_quantity",
                        "l_extendedprice")
                .filter(new RowAnd(
                        new RowAnd(
                                greaterThan(0, parseEpochDay("1993-12-31")), lessThan(0, parseEpochDay("1995-01-01"))),
                        new RowAnd(new RowAnd(greaterThan(1, 4), lessThan(1, 8)), lessThan(2, 2400))))
                .aggregateAll(RowAggregate.sum(new Times(column(3), column(1))));
        return List.of(List.of(BigDecimal.valueOf(revenue, 4)));
    }

    public static List<List<@Nullable Object>> runWeeklyRevenue(Path tableDirectory) {
        RowOperator days = new ParquetRows(
                        tableDirectory.resolve("store_sales.parquet"),
                        "store_id",
                        "sold_on",
                        "quantity",
                        "price",
                        "item_id")
                .filter(greaterThan(1, parseEpochDay("2025-05-31")))
                .groupBy(
                        RowKeys.of(new Plus(new Times(column(0), new LongConstant(1L << 32)), column(1))),
                        0,
                        RowAggregate.anyValue(0),
                        RowAggregate.anyValue(1),
                        RowAggregate.doubleSum(new Times(column(2), new DoubleColumn(3))),
                        RowAggregate.countDistinct(4))
                .sort(RowColumnType.LONG.createComparator(0).thenComparing(RowColumnType.LONG.createComparator(1)))
                .window(4, 0, new DoubleColumn(2), 7);
        return collectRows(
                days,
                row -> Arrays.asList(
                        (int) row.getLong(2),
                        LocalDate.ofEpochDay(row.getLong(3)),
                        row.getDouble(4),
                        row.getLong(5),
                        row.getDouble(1) / (double) Math.min(row.getLong(0), 7)));
    }
}
