/** Runs suites of queries on Sheaf and DuckDB side by side. */
@NullMarked
package dev.sheaf.bench;

import org.jspecify.annotations.NullMarked;
