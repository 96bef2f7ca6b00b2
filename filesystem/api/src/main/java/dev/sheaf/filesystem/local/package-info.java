/** The local file system, on {@code java.nio.file}. */
@NullMarked
package dev.sheaf.filesystem.local;

import org.jspecify.annotations.NullMarked;
