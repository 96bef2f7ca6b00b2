/** The {@code sheaf} command. */
@NullMarked
package dev.sheaf.cli;

import org.jspecify.annotations.NullMarked;
