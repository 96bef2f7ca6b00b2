/** The vector loops of the text readers. */
@NullMarked
package dev.sheaf.connector.file.text.simd;

import org.jspecify.annotations.NullMarked;
