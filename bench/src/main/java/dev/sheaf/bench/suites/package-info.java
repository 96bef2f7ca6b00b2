/** The suites of queries, and the files that they read. */
@NullMarked
package dev.sheaf.bench.suites;

import org.jspecify.annotations.NullMarked;
