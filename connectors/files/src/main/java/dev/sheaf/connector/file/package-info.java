/** The table over data files, and the interfaces that a file format implements. */
@NullMarked
package dev.sheaf.connector.file;

import org.jspecify.annotations.NullMarked;
