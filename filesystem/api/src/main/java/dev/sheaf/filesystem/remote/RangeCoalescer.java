package dev.sheaf.filesystem.remote;

import dev.sheaf.filesystem.CoalescingInput.ByteRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Groups the byte ranges that are needed of a remote file into requests. */
public final class RangeCoalescer {
    static final int MAX_REQUEST_BYTES = 16 << 20;

    /** A gap of this size takes about as long to transfer as a request takes to process. */
    private static final int MAX_GAP_BYTES = 512 << 10;

    private RangeCoalescer() {}

    /** Returns the requests that take the least time. They have at most twice the bytes of {@code ranges}, plus one gap. */
    public static List<ByteRange> coalesce(List<ByteRange> ranges) {
        List<ByteRange> requests = new ArrayList<>();
        long gapBudget = MAX_GAP_BYTES + ByteRange.sumLengths(ranges);
        for (ByteRange range : mergeOverlaps(ranges)) {
            for (long start = range.start(); start < range.end(); start += MAX_REQUEST_BYTES) {
                long end = Math.min(range.end(), start + MAX_REQUEST_BYTES);
                ByteRange last = requests.isEmpty() ? null : requests.getLast();
                if (last != null
                        && start - last.end() <= Math.min(MAX_GAP_BYTES, gapBudget)
                        && end - last.start() <= MAX_REQUEST_BYTES) {
                    gapBudget -= start - last.end();
                    requests.set(requests.size() - 1, new ByteRange(last.start(), end));
                } else {
                    requests.add(new ByteRange(start, end));
                }
            }
        }
        return requests;
    }

    /** Returns at most {@code maxCount} requests, which leave out the largest gaps. {@code maxCount} is positive. */
    public static List<ByteRange> coalesce(List<ByteRange> ranges, int maxCount) {
        List<ByteRange> requests = coalesce(ranges);
        if (requests.size() <= maxCount) {
            return requests;
        }
        int[] endIndexes = IntStream.concat(
                        IntStream.range(1, requests.size())
                                .boxed()
                                .sorted(Comparator.<Integer>comparingLong(
                                                index -> requests.get(index - 1).end()
                                                        - requests.get(index).start())
                                        .thenComparingInt(index -> index * maxCount % requests.size()))
                                .limit(maxCount - 1L)
                                .mapToInt(Integer::intValue),
                        IntStream.of(requests.size()))
                .sorted()
                .toArray();
        List<ByteRange> merged = new ArrayList<>();
        int startIndex = 0;
        for (int endIndex : endIndexes) {
            merged.add(new ByteRange(
                    requests.get(startIndex).start(), requests.get(endIndex - 1).end()));
            startIndex = endIndex;
        }
        return merged;
    }

    /** Returns disjoint, non-empty ranges in ascending order. Adjacent ranges stay separate. */
    static List<ByteRange> mergeOverlaps(List<ByteRange> ranges) {
        List<ByteRange> merged = new ArrayList<>();
        for (ByteRange range : ranges.stream()
                .sorted(Comparator.comparingLong(ByteRange::start))
                .toList()) {
            if (!merged.isEmpty() && range.start() < merged.getLast().end()) {
                ByteRange last = merged.removeLast();
                merged.add(new ByteRange(last.start(), Math.max(last.end(), range.end())));
            } else if (range.getLength() > 0) {
                merged.add(range);
            }
        }
        return merged;
    }
}
