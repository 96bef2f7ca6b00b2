package dev.sheaf.connector.file.parquet;

import dev.sheaf.connector.ElementProjection;
import java.util.ArrayList;
import java.util.List;

/**
 * The {@link ElementProjection}s that a table's scans read. Their field indexes lie between those of
 * {@link ParquetTableSchema} and those of {@link VariantProjections}.
 */
final class ElementProjections {
    static final int FIRST_FIELD_INDEX = 1 << 29;

    private final List<ElementProjection> projections = new ArrayList<>();

    /** Returns the field index of {@code projection}. */
    synchronized int register(ElementProjection projection) {
        if (!projections.contains(projection)) {
            projections.add(projection);
        }
        return FIRST_FIELD_INDEX + projections.indexOf(projection);
    }

    synchronized ElementProjection getProjection(int fieldIndex) {
        return projections.get(fieldIndex - FIRST_FIELD_INDEX);
    }
}
