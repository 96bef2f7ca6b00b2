/** The built-in scalar and aggregate functions, by name. */
@NullMarked
package dev.sheaf.expression.registry;

import org.jspecify.annotations.NullMarked;
