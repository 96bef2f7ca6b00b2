/** From text to syntax trees, in DuckDB's dialect. */
@NullMarked
package dev.sheaf.sql.parser;

import org.jspecify.annotations.NullMarked;
