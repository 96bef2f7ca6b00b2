/** The scalar functions, casts and comparisons: their types and their kernels. */
@NullMarked
package dev.sheaf.expression.function;

import org.jspecify.annotations.NullMarked;
