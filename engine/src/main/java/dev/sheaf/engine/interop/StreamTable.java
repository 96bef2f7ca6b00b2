package dev.sheaf.engine.interop;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.Table;
import dev.sheaf.operators.Source;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table over a stream of batches that can be read once.
 *
 * @param batchReader returns the next batch, with all fields, in an arena that has just been reset; or null at the end
 */
public record StreamTable(String getName, List<Field> getFields, Function<ArenaAllocator, @Nullable Batch> batchReader)
        implements Table {
    @Override
    public long getRowCount() {
        return Batch.DEFAULT_ROW_COUNT;
    }

    @Override
    public boolean isRowCountExact() {
        return false;
    }

    @Override
    public boolean allowsConcurrentScans() {
        return false;
    }

    @Override
    public Source scan(ScanRequest request) {
        int[] columnIndexes = request.spec().fieldIndexes().stream()
                .mapToInt(Integer::intValue)
                .toArray();
        ArenaAllocator arena = request.allocator().region();
        return request.applyFiltersAndProjection(new Source(1, () -> () -> {
            arena.reset();
            return batchReader.apply(arena) instanceof Batch batch ? batch.project(columnIndexes) : null;
        }));
    }
}
