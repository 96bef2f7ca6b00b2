/** Conversion to and from Arrow Java, whose classes load only when this package is used. */
@NullMarked
package dev.sheaf.columnar.arrow;

import org.jspecify.annotations.NullMarked;
