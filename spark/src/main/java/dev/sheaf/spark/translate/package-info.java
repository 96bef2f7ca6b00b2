/**
 * Translates Spark physical operators to Sheaf plans. The driver translates to check support, and each task to execute.
 */
@NullMarked
package dev.sheaf.spark.translate;

import org.jspecify.annotations.NullMarked;
