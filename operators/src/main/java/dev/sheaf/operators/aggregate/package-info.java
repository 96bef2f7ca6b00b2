/** Hash aggregation. */
@NullMarked
package dev.sheaf.operators.aggregate;

import org.jspecify.annotations.NullMarked;
