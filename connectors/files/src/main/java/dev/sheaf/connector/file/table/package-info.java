/** The files connector: its table functions, file listing, and verification of sampled types. */
@NullMarked
package dev.sheaf.connector.file.table;

import org.jspecify.annotations.NullMarked;
