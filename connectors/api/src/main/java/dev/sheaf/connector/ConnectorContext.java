package dev.sheaf.connector;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.operators.ExecutionContext;
import java.time.ZoneId;

/**
 * The resources and session settings of one {@link Transaction}.
 *
 * @param fileSystem enforces the engine's access settings
 * @param executionContext the statement's worker threads and cancellation state
 * @param allocator for memory that is freed when the statement ends
 * @param tableAllocator for memory that outlives the statement. It is the same for all transactions of an engine.
 * @param sessionId identifies the session, or is 0 for a metadata lookup outside any session
 * @param zone the session's time zone
 * @param pruningEnabled whether scans may use statistics and indexes to skip data
 * @param speculationEnabled whether the transaction may become {@linkplain Transaction#isSpeculative speculative}
 */
public record ConnectorContext(
        FileSystem fileSystem,

        ExecutionContext executionContext,
        Allocator allocator,
        Allocator tableAllocator,
        long sessionId,
        ZoneId zone,
        boolean pruningEnabled,
        boolean speculationEnabled) {}
