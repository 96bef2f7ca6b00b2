/** A file's footer: its columns, their types, and the location and statistics of each column chunk. */
@NullMarked
package dev.sheaf.parquet.metadata;

import org.jspecify.annotations.NullMarked;
