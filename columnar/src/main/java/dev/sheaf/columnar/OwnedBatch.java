package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.Allocator;

/** A batch of flat columns that owns its memory: it is valid until {@code allocator} is closed. */
public record OwnedBatch(Batch batch, Allocator allocator) {
    /** Detaches the memory from its query, so that it outlives the query. Returns this batch. */
    public OwnedBatch detach() {
        allocator.detach();
        return this;
    }
}
