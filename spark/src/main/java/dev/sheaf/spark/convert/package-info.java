/** Conversions between Spark's and Sheaf's types, rows and collections. */
@NullMarked
package dev.sheaf.spark.convert;

import org.jspecify.annotations.NullMarked;
