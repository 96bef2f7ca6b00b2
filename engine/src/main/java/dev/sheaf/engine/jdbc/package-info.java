/** The JDBC driver. */
@NullMarked
package dev.sheaf.engine.jdbc;

import org.jspecify.annotations.NullMarked;
