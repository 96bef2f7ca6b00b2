/** All that differs between the supported Spark releases, and access to libraries that may be absent. */
@NullMarked
package dev.sheaf.spark.shim;

import org.jspecify.annotations.NullMarked;
