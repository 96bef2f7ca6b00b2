/** Compression codecs. */
@NullMarked
package dev.sheaf.parquet.compression;

import org.jspecify.annotations.NullMarked;
