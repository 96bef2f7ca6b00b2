/** Shares the processors among the queries of an engine. */
@NullMarked
package dev.sheaf.columnar.scheduler;

import org.jspecify.annotations.NullMarked;
