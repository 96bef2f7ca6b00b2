/** Reads the files of a task's partition of a Spark scan: Parquet, Delta, Iceberg, JSON and CSV. */
@NullMarked
package dev.sheaf.spark.scan;

import org.jspecify.annotations.NullMarked;
