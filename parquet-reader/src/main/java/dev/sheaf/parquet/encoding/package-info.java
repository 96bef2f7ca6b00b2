/** Decodes the values of one page. Every length, offset and code is checked here before a loop relies on it. */
@NullMarked
package dev.sheaf.parquet.encoding;

import org.jspecify.annotations.NullMarked;
