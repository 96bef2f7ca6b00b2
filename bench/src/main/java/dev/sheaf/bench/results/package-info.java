/** Saves, compares and charts benchmark results. */
@NullMarked
package dev.sheaf.bench.results;

import org.jspecify.annotations.NullMarked;
