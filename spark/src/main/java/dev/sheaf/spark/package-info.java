/** The Spark plugin and its coverage report. Subpackages are not public API. */
@NullMarked
package dev.sheaf.spark;

import org.jspecify.annotations.NullMarked;
