/** Vector API loops over columns. Loaded only where the Vector API is present. */
@NullMarked
package dev.sheaf.columnar.simd;

import org.jspecify.annotations.NullMarked;
