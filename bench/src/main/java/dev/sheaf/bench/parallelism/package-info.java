/** Projects a query's speed on more processors than the machine has. */
@NullMarked
package dev.sheaf.bench.parallelism;

import org.jspecify.annotations.NullMarked;
