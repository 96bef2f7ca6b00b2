package dev.sheaf.columnar.statistics;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Sorted, disjoint row ranges of a row group. */
public record RowRanges(List<RowRange> ranges) {
    public static final RowRanges NONE = new RowRanges(List.of());

    /** The rows in {@code [from, to)}. */
    public record RowRange(int from, int to) {}

    public static RowRanges of(int from, int to) {
        return new RowRanges(List.of(new RowRange(from, to)));
    }

    /** The rows that are in at least {@code minOverlapCount} of the ranges, which may be in any order. */
    public static RowRanges fromOverlaps(List<RowRange> ranges, int minOverlapCount) {
        NavigableMap<Integer, Integer> depthDeltas = new TreeMap<>();
        for (RowRange range : ranges) {
            depthDeltas.merge(range.from, 1, Integer::sum);
            depthDeltas.merge(range.to, -1, Integer::sum);
        }
        List<RowRange> result = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (Map.Entry<Integer, Integer> delta : depthDeltas.entrySet()) {
            boolean wasCovered = depth >= minOverlapCount;
            depth += delta.getValue();
            if (wasCovered && depth < minOverlapCount) {
                result.add(new RowRange(start, delta.getKey()));
            }
            start = wasCovered ? start : delta.getKey();
        }
        return new RowRanges(result);
    }

    public RowRanges intersect(int from, int to) {
        return new RowRanges(ranges.stream()
                .map(range -> new RowRange(Math.max(range.from, from), Math.min(range.to, to)))
                .filter(range -> range.from < range.to)
                .toList());
    }

    public long getRowCount() {
        return ranges.stream().mapToLong(range -> range.to - range.from).sum();
    }
}
