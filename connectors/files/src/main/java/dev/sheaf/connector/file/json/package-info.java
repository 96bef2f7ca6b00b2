/** Reading and writing JSON. */
@NullMarked
package dev.sheaf.connector.file.json;

import org.jspecify.annotations.NullMarked;
