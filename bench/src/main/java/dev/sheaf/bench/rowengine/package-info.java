/** A row-at-a-time engine to measure against: iterators, an expression tree, and hash maps with primitive keys. */
@NullMarked
package dev.sheaf.bench.rowengine;

import org.jspecify.annotations.NullMarked;
