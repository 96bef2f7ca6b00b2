/** Parquet as a file format: scans, metadata functions and the writer. */
@NullMarked
package dev.sheaf.connector.file.parquet;

import org.jspecify.annotations.NullMarked;
