/** Functions of lists, maps and structs. */
@NullMarked
package dev.sheaf.expression.function.nested;

import org.jspecify.annotations.NullMarked;
