/** Evaluates expressions a batch at a time: filters and projections. */
@NullMarked
package dev.sheaf.expression.eval;

import org.jspecify.annotations.NullMarked;
