/** Rewrites a bound plan into an equivalent, cheaper plan. */
@NullMarked
package dev.sheaf.planner.optimizer;

import org.jspecify.annotations.NullMarked;
