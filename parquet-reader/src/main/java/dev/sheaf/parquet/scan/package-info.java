/** The scan loop: pruning, batching, filtering and late decoding of row groups. */
@NullMarked
package dev.sheaf.parquet.scan;

import org.jspecify.annotations.NullMarked;
