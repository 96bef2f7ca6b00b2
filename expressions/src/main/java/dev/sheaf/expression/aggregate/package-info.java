/** The aggregate functions and their states. */
@NullMarked
package dev.sheaf.expression.aggregate;

import org.jspecify.annotations.NullMarked;
