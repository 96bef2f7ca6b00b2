/** Code shared by CSV and JSON: parallel splitting of files, type inference and field parsing. */
@NullMarked
package dev.sheaf.connector.file.text;

import org.jspecify.annotations.NullMarked;
