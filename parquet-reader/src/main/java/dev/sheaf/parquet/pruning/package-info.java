/** Finds the rows that a condition rules out, without reading them. */
@NullMarked
package dev.sheaf.parquet.pruning;

import org.jspecify.annotations.NullMarked;
