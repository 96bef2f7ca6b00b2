/** Vector API reductions. */
@NullMarked
package dev.sheaf.expression.aggregate.simd;

import org.jspecify.annotations.NullMarked;
