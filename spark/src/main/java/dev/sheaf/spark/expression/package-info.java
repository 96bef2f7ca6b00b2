/** Translates Catalyst expressions to Sheaf expressions with Spark's semantics. */
@NullMarked
package dev.sheaf.spark.expression;

import org.jspecify.annotations.NullMarked;
