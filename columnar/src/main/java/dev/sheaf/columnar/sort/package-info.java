/** Sorting of column values: the parallel radix sort of rows, and the sort of list elements. */
@NullMarked
package dev.sheaf.columnar.sort;

import org.jspecify.annotations.NullMarked;
