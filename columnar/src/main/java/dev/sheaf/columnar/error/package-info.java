/** The error that Sheaf reports to its users. */
@NullMarked
package dev.sheaf.columnar.error;

import org.jspecify.annotations.NullMarked;
