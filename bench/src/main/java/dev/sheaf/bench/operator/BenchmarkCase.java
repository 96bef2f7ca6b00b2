package dev.sheaf.bench.operator;

import dev.sheaf.bench.rowengine.RowOperator;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * One workload for both engines, which produces a checksum.
 *
 * @param tables the DuckDB query that generates each table
 * @param rowPlan the row engine's plan, as a function of the table scans
 */
record BenchmarkCase(Map<String, String> tables, String sql, ToLongFunction<Function<String, RowOperator>> rowPlan) {}
