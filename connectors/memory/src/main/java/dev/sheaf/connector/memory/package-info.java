/** Tables in memory. */
@NullMarked
package dev.sheaf.connector.memory;

import org.jspecify.annotations.NullMarked;
