/** The metrics of a query, which the public API returns. */
@NullMarked
package dev.sheaf.engine;

import org.jspecify.annotations.NullMarked;
