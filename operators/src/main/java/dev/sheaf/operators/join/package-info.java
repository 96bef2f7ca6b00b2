/** Hash joins and nested loops. */
@NullMarked
package dev.sheaf.operators.join;

import org.jspecify.annotations.NullMarked;
