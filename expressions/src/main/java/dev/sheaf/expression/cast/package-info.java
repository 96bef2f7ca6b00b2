/** Casts between types, and the parsing and formatting of values. */
@NullMarked
package dev.sheaf.expression.cast;

import org.jspecify.annotations.NullMarked;
