/** Window functions. */
@NullMarked
package dev.sheaf.operators.window;

import org.jspecify.annotations.NullMarked;
