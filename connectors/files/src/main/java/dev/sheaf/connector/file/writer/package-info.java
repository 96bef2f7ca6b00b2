/** Parallel encoding and atomic commit of output files and partitioned directories. */
@NullMarked
package dev.sheaf.connector.file.writer;

import org.jspecify.annotations.NullMarked;
