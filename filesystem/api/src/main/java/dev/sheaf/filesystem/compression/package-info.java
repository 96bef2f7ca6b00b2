/** Compression codecs that several file formats share. */
@NullMarked
package dev.sheaf.filesystem.compression;

import org.jspecify.annotations.NullMarked;
