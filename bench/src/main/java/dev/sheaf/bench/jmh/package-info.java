/** JMH benchmarks: each operator against a row-at-a-time engine, and the measurements behind the kernels' design. */
@NullMarked
package dev.sheaf.bench.jmh;

import org.jspecify.annotations.NullMarked;
