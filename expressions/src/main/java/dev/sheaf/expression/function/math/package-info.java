/** Arithmetic on numbers, rounding, and mathematical functions. */
@NullMarked
package dev.sheaf.expression.function.math;

import org.jspecify.annotations.NullMarked;
