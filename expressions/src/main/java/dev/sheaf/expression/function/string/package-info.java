/** Functions of strings. */
@NullMarked
package dev.sheaf.expression.function.string;

import org.jspecify.annotations.NullMarked;
