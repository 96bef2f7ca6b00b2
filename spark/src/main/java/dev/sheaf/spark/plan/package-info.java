/** Sheaf's physical plan nodes for Spark, and the rule that inserts them. This code runs on the driver. */
@NullMarked
package dev.sheaf.spark.plan;

import org.jspecify.annotations.NullMarked;
