/** Pooled, accounted off-heap memory, and the one class that reads and writes it. */
@NullMarked
package dev.sheaf.columnar.memory;

import org.jspecify.annotations.NullMarked;
