/** The Vector API loops of decoding. */
@NullMarked
package dev.sheaf.parquet.encoding.simd;

import org.jspecify.annotations.NullMarked;
