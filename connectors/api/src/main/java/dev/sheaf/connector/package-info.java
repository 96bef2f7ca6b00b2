/** The interfaces through which the engine finds, reads and writes tables. Start at {@link dev.sheaf.connector.Connector}. */
@NullMarked
package dev.sheaf.connector;

import org.jspecify.annotations.NullMarked;
