/** Group and join keys as rows of 64-bit words: packing, hashing and comparing. */
@NullMarked
package dev.sheaf.operators.key;

import org.jspecify.annotations.NullMarked;
