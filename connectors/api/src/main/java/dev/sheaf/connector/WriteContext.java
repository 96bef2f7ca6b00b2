package dev.sheaf.connector;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.operators.ExecutionContext;
import java.time.ZoneId;

/**
 * The statement's resources that a {@link PendingWrite} may use until it is closed.
 *
 * @param zone the session's time zone, for values in error messages
 */
public record WriteContext(
        ExecutionContext executionContext, Allocator allocator, ZoneId zone, UniqueKeyValidator uniqueKeyValidator) {}
