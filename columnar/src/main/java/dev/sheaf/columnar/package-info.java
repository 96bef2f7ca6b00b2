/** Batches of columns in Arrow's layout, and the operations that every operator needs on them. */
@NullMarked
package dev.sheaf.columnar;

import org.jspecify.annotations.NullMarked;
