package dev.sheaf.parquet.scan;

import dev.sheaf.filesystem.CoalescingInput.ByteRange;
import dev.sheaf.parquet.column.RemoteRowGroupInput;
import dev.sheaf.parquet.metadata.ColumnChunkMetadata;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides for each remote row group of a scan whether a round trip for its indexes, or for its filter columns alone, is
 * likely to save more than it costs. It learns from the row groups so far. Thread-safe.
 */
final class PrefetchPolicy {
    /** About as much as one request transfers in the time of a round trip. */
    private static final long ROUND_TRIP_BYTES = 4 << 20;

    /** Where the round trips of many row groups overlap, a saving need only outweigh a request. */
    private static final long REQUEST_BYTES = 256 << 10;

    private static final int MIN_SELECTIVE_DICTIONARY_BYTES = 4 << 10;
    private static final double MAX_DEFERRED_MATCH_RATIO = 0.75;
    private static final double MATCH_RATIO_DECAY = 0.9;

    /** Indexes are tried on this many row groups beyond the last one that they pruned. */
    private static final int BLOOM_FILTER_ATTEMPT_COUNT = 64;

    private static final int PAGE_INDEX_ATTEMPT_COUNT = 4;

    /** What a row group's filters can use. */
    record FilterChunks(List<ColumnChunkMetadata> comparedChunks, List<ColumnChunkMetadata> equalityChunks) {}

    private double observedCount;
    private double matchedCount;
    private int indexAttemptCount;

    synchronized void recordMatch(boolean hasMatch) {
        observedCount = observedCount * MATCH_RATIO_DECAY + 1;
        matchedCount = matchedCount * MATCH_RATIO_DECAY + (hasMatch ? 1 : 0);
    }

    synchronized void recordIndexHit() {
        indexAttemptCount = Math.min(indexAttemptCount, 0) - 1;
    }

    /** An equality on a column with few distinct values matches in nearly every row group. */
    static boolean isSelective(ColumnChunkMetadata chunk) {
        return !chunk.isFullyDictionaryEncoded()
                || chunk.getColumnMetadata().data_page_offset
                                - chunk.getByteRange().start()
                        >= MIN_SELECTIVE_DICTIONARY_BYTES;
    }

    /** Returns the indexes to fetch before any page. A lookup has a request for only one kind. */
    synchronized List<ByteRange> selectIndexes(RemoteRowGroupInput input, FilterChunks chunks, int rowGroupCount) {
        long byteCount = input.getFilterBytes() + input.getOutputBytes();
        List<ByteRange> pageIndexes = new ArrayList<>();
        chunks.comparedChunks.stream()
                .filter(ColumnChunkMetadata::hasPageBounds)
                .forEach(chunk -> pageIndexes.add(chunk.getColumnIndexRange()));
        if (!pageIndexes.isEmpty()) {
            pageIndexes.addAll(input.getOffsetIndexRanges());
        }
        List<ByteRange> bloomFilters = chunks.equalityChunks.stream()
                .map(ColumnChunkMetadata::getBloomFilterRange)
                .filter(range -> range.getLength() > 0)
                .toList();
        List<ByteRange> ranges = new ArrayList<>();
        if (input.isInTail(pageIndexes)
                || (byteCount >= ROUND_TRIP_BYTES && indexAttemptCount < PAGE_INDEX_ATTEMPT_COUNT)) {
            ranges.addAll(pageIndexes);
        }
        if (input.isInTail(bloomFilters)
                || ((rowGroupCount > 1 || ranges.isEmpty())
                        && indexAttemptCount < BLOOM_FILTER_ATTEMPT_COUNT
                        && chunks.equalityChunks.stream().anyMatch(PrefetchPolicy::isSelective)
                        && isWorthRoundTrip(byteCount / 2 - ByteRange.sumLengths(bloomFilters), rowGroupCount))) {
            ranges.addAll(bloomFilters);
        }
        indexAttemptCount += input.isInTail(ranges) ? 0 : 1;
        return ranges;
    }

    /** Whether to request the output columns only once a row has passed the filters. */
    synchronized boolean shouldDeferOutput(RemoteRowGroupInput input, FilterChunks chunks, int rowGroupCount) {
        double initialRatio = chunks.equalityChunks.stream().anyMatch(PrefetchPolicy::isSelective) ? 0.5 : 1;
        double matchRatio = (matchedCount + 2 * initialRatio) / (observedCount + 2);
        return input.getFilterBytes() > 0
                && matchRatio < MAX_DEFERRED_MATCH_RATIO
                && isWorthRoundTrip((long) ((1 - matchRatio) * input.getOutputBytes()), rowGroupCount);
    }

    private static boolean isWorthRoundTrip(long savedBytes, int rowGroupCount) {
        return savedBytes >= Math.max(REQUEST_BYTES, ROUND_TRIP_BYTES / rowGroupCount);
    }
}
