/** Reading and writing Arrow IPC files and streams. */
@NullMarked
package dev.sheaf.connector.file.arrow;

import org.jspecify.annotations.NullMarked;
