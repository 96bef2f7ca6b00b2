/** The start of SLF4J, through which some libraries log. */
@NullMarked
package dev.sheaf.columnar.logging;

import org.jspecify.annotations.NullMarked;
