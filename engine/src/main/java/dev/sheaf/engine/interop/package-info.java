/** Values, functions and tables of the application that embeds the engine. */
@NullMarked
package dev.sheaf.engine.interop;

import org.jspecify.annotations.NullMarked;
