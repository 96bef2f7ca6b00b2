/** Vector API loops over WKB. */
@NullMarked
package dev.sheaf.columnar.geometry.simd;

import org.jspecify.annotations.NullMarked;
