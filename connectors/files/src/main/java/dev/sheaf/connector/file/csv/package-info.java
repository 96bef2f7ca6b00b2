/** Reading and writing CSV. */
@NullMarked
package dev.sheaf.connector.file.csv;

import org.jspecify.annotations.NullMarked;
