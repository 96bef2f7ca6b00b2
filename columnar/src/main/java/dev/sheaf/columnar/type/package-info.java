/** SQL types, the physical layouts under them, and single values. */
@NullMarked
package dev.sheaf.columnar.type;

import org.jspecify.annotations.NullMarked;
