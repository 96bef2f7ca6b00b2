package dev.sheaf.connector;

import dev.sheaf.columnar.type.Field;
import java.util.List;

/**
 * The target of {@code COPY ... TO}.
 *
 * @param fields the input columns, with distinct names
 * @param sortOrder the order of the input within each partition; empty if it is unknown
 */
public record CopyRequest(String path, List<Field> fields, List<SortField> sortOrder, FormatOptions options) {
    public record SortField(Field field, boolean descending, boolean nullsFirst) {}
}
