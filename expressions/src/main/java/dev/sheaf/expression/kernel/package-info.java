/** The kernel factories and function properties on which casts and functions are built. */
@NullMarked
package dev.sheaf.expression.kernel;

import org.jspecify.annotations.NullMarked;
