/** Bound expressions. */
@NullMarked
package dev.sheaf.expression;

import org.jspecify.annotations.NullMarked;
