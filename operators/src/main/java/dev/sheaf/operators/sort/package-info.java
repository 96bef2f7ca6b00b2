/** Sorting and top-N. */
@NullMarked
package dev.sheaf.operators.sort;

import org.jspecify.annotations.NullMarked;
