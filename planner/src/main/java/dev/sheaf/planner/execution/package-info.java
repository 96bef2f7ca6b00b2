/** Translates an optimized plan into operators and executes them. */
@NullMarked
package dev.sheaf.planner.execution;

import org.jspecify.annotations.NullMarked;
