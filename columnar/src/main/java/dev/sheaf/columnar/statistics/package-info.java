/** Column statistics, and the predicates that prune data by them. */
@NullMarked
package dev.sheaf.columnar.statistics;

import org.jspecify.annotations.NullMarked;
