/** Vector API loops that compare, calculate and search. */
@NullMarked
package dev.sheaf.expression.kernel.simd;

import org.jspecify.annotations.NullMarked;
