/** The engines and readers that run a suite. */
@NullMarked
package dev.sheaf.bench.engines;

import org.jspecify.annotations.NullMarked;
