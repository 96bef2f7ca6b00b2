/** Human-readable plans and operator statistics for EXPLAIN and profiling. */
@NullMarked
package dev.sheaf.planner.explain;

import org.jspecify.annotations.NullMarked;
