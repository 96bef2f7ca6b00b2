/** Functions of JSON text, and the scanner that they share with the reader of files. */
@NullMarked
package dev.sheaf.expression.function.json;

import org.jspecify.annotations.NullMarked;
