/** Binds syntax trees to logical plans: name resolution, type checking and coercion. */
@NullMarked
package dev.sheaf.sql.binder;

import org.jspecify.annotations.NullMarked;
