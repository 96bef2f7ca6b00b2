/** Syntax trees. */
@NullMarked
package dev.sheaf.sql.ast;

import org.jspecify.annotations.NullMarked;
