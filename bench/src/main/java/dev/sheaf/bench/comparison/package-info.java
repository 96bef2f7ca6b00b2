/** Compares the results of several engines, and then times them. */
@NullMarked
package dev.sheaf.bench.comparison;

import org.jspecify.annotations.NullMarked;
