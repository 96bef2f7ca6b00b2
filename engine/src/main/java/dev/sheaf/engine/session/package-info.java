/** The engine's entry points: open an engine, create a session, run SQL and read batches. */
@NullMarked
package dev.sheaf.engine.session;

import org.jspecify.annotations.NullMarked;
