package dev.sheaf.columnar.statistics;

import java.util.concurrent.atomic.AtomicLongArray;

/** Counts what one reader has read and skipped. */
public final class ScanMetrics {
    public enum ScanCounter {
        ROW_GROUPS_READ("row groups read"),
        ROW_GROUPS_SKIPPED("row groups skipped"),
        BY_STATISTICS("by statistics"),
        BY_BLOOM_FILTER("by Bloom filter"),
        BY_PAGE_INDEX("by page index"),
        BY_DICTIONARY("by dictionary"),
        ROWS_SKIPPED("rows skipped by page index"),
        PAGES_READ("pages read"),
        PAGES_SKIPPED("pages skipped"),
        BYTES_READ("bytes read");

        private final String label;

        ScanCounter(String label) {
            this.label = label;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    private final AtomicLongArray counts = new AtomicLongArray(ScanCounter.values().length);

    public void add(ScanCounter counter, long count) {
        counts.addAndGet(counter.ordinal(), count);
    }

    public long get(ScanCounter counter) {
        return counts.get(counter.ordinal());
    }
}
