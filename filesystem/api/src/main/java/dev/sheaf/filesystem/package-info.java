/** Access to files. */
@NullMarked
package dev.sheaf.filesystem;

import org.jspecify.annotations.NullMarked;
