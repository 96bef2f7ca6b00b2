/** Executor-side code: memory management, file access, plan execution and exchanges. */
@NullMarked
package dev.sheaf.spark.execution;

import org.jspecify.annotations.NullMarked;
