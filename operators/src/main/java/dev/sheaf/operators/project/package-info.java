/** Operators that evaluate expressions on each batch. */
@NullMarked
package dev.sheaf.operators.project;

import org.jspecify.annotations.NullMarked;
