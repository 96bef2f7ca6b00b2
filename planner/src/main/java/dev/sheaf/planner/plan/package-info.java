/** The plan: a tree of immutable records that can be built without SQL. */
@NullMarked
package dev.sheaf.planner.plan;

import org.jspecify.annotations.NullMarked;
