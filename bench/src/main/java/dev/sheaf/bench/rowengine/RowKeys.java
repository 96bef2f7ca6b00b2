package dev.sheaf.bench.rowengine;

import it.unimi.dsi.fastutil.Hash;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenCustomHashMap;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Assigns dense IDs from 0 to the distinct keys of rows, in insertion order. Keys are not null. */
public interface RowKeys {
    /** Returns the key's ID, assigning the next one if the key is new. */
    int add(BaselineRow row);

    /** Returns the ID of the key of {@code row}, which may be from another table with the same key columns, or -1. */
    int find(BaselineRow row);

    /** A single long key, in a primitive hash map. {@code key} may pack several small integers. */
    static RowKeys of(RowExpression key) {
        Long2IntOpenHashMap idsByKey = new Long2IntOpenHashMap();
        idsByKey.defaultReturnValue(-1);
        return new RowKeys() {
            @Override
            public int add(BaselineRow row) {
                int existingId = idsByKey.putIfAbsent(key.evaluateLong(row), idsByKey.size());
                return existingId < 0 ? idsByKey.size() - 1 : existingId;
            }

            @Override
            public int find(BaselineRow row) {
                return idsByKey.get(key.evaluateLong(row));
            }
        };
    }

    /** A key of the first {@code columnCount} columns, which are text. */
    static RowKeys ofText(int columnCount) {
        Object2IntOpenCustomHashMap<BaselineRow> idsByKey =
                new Object2IntOpenCustomHashMap<>(new Hash.Strategy<@Nullable BaselineRow>() {
                    @Override
                    public int hashCode(@Nullable BaselineRow row) {
                        int hash = 0;
                        for (int c = 0; row != null && c < columnCount; c++) {
                            hash = 31 * hash + row.getString(c).hashCode();
                        }
                        return hash;
                    }

                    @Override
                    public boolean equals(@Nullable BaselineRow a, @Nullable BaselineRow b) {
                        return (a == null || b == null)
                                ? (a == null && b == null)
                                : Arrays.equals(a.strings, 0, columnCount, b.strings, 0, columnCount);
                    }
                });
        idsByKey.defaultReturnValue(-1);
        return new RowKeys() {
            @Override
            public int add(BaselineRow row) {
                int existingId = find(row);
                if (existingId < 0) {
                    idsByKey.put(row.copy(), idsByKey.size());
                }
                return existingId < 0 ? idsByKey.size() - 1 : existingId;
            }

            @Override
            public int find(BaselineRow row) {
                return idsByKey.getInt(row);
            }
        };
    }
}
