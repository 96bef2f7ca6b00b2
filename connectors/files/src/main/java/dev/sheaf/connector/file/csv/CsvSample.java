package dev.sheaf.connector.file.csv;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.file.text.ColumnTypeInferrer;
import dev.sheaf.connector.file.text.FieldParser;
import dev.sheaf.connector.file.text.FieldSlices;
import dev.sheaf.connector.file.text.TextBlock;
import dev.sheaf.connector.file.text.TextBlockReader;
import dev.sheaf.connector.file.text.TextSplitSource;
import dev.sheaf.connector.file.text.TypeCandidates;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The first records of a file, parsed in one dialect, with header and preamble detection.
 *
 * @param hasValidQuoting whether the sample has no quoting error
 * @param hasHashLine whether a line starts with {@code #}
 * @param nonRowCommentCount the number of comments that could not be rows
 */
record CsvSample(
        CsvDialect dialect,
        List<SampleLine> lines,
        boolean hasValidQuoting,
        boolean hasHashLine,
        int nonRowCommentCount,
        TypeCandidates typeCandidates) {
    private static final int SAMPLE_BYTES = 64 << 10;
    private static final int MIN_LINE_COUNT = 2;
    private static final int MAX_LINE_COUNT = 200;
    private static final int MAX_PREAMBLE_LINE_COUNT = 100;

    /** The number of rows below a line that are examined to decide whether it is a header. */
    private static final int HEADER_LOOKAHEAD_ROW_COUNT = 20;

    /** The offsets are those of its first byte and of the next line's. */
    record SampleLine(long start, long end, List<String> cells, BitSet quotedFields) {
        long countNonBlankCells() {
            return cells.stream().filter(cell -> !cell.isBlank()).count();
        }

        boolean hasColumnCount(int columnCount) {
            return cells.size() >= columnCount
                    && cells.stream().skip(columnCount).allMatch(String::isBlank);
        }
    }

    static CsvSample of(
            TextSplitSource.TextFileRange fileRange, CsvDialect dialect, CsvOptions options, Allocator allocator) {
        try (TextBlockReader<CsvRecordReader> reader = new TextBlockReader<>(
                        new TextSplitSource(List.of(fileRange), new int[] {0}, SAMPLE_BYTES, false),
                        (_, fileAllocator) ->
                                new CsvRecordReader(dialect, CsvRecordReader.ANY_COLUMN_COUNT, options, fileAllocator),
                        allocator);
                ArenaAllocator scratch = allocator.region()) {
            List<SampleLine> lines = new ArrayList<>();
            boolean hasValidQuoting = true;
            boolean hasHashLine = false;
            int nonRowCommentCount = 0;
            // The first block may hold only blank lines or comments.
            while (hasValidQuoting && lines.size() < MIN_LINE_COUNT && reader.next() instanceof TextBlock block) {
                CsvRecordReader recordReader = reader.getSplitter();
                for (int record = 0, count = recordReader.indexRecords(block);
                        record < count && lines.size() < MAX_LINE_COUNT;
                        record++) {
                    lines.add(readLine(recordReader, record, dialect, scratch));
                    hasHashLine |= !recordReader.getFieldReader().isQuoted(record, 0)
                            && lines.getLast().cells.getFirst().stripLeading().startsWith("#");
                }
                hasValidQuoting = recordReader.hasValidQuoting(block);
                nonRowCommentCount += recordReader.getNonRowCommentCount();
            }
            return new CsvSample(
                    dialect, lines, hasValidQuoting, hasHashLine, nonRowCommentCount, options.typeCandidates());
        }
    }

    private static SampleLine readLine(
            CsvRecordReader recordReader, int record, CsvDialect dialect, ArenaAllocator scratch) {
        List<String> cells = new ArrayList<>();
        BitSet quotedFields = new BitSet();
        for (int field = 0; field < recordReader.getFieldCount(record); field++) {
            scratch.reset();
            cells.add(FieldSlices.getString(
                    recordReader
                            .getFieldReader()
                            .readField(field, record, 1, true, scratch)
                            .entriesAddress(),
                    0));
            quotedFields.set(field, recordReader.getFieldReader().isQuoted(record, field));
        }
        TextBlock block = recordReader.getBlock();
        int end = recordReader.getFieldStart(record, cells.size());
        if (block.getByte(end - 1) == dialect.comments().marker()) {
            end--;
        } else if (end < block.to() && block.getByte(end - 1) == '\r' && block.getByte(end) == '\n') {
            end++;
        }
        return new SampleLine(
                block.offset() + recordReader.getFieldStart(record, 0), block.offset() + end, cells, quotedFields);
    }

    /** The most frequent number of fields above 1, or 0. */
    int findModalColumnCount() {
        return lines.stream()
                .map(line -> line.cells.size())
                .filter(size -> size > 1)
                .collect(Collectors.groupingBy(size -> size, LinkedHashMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    /** The number of lines above the table: a title, or notes. There are none unless a header follows them. */
    int countPreambleLines() {
        int columnCount = findModalColumnCount();
        int first = 0;
        while (first < Math.min(lines.size(), MAX_PREAMBLE_LINE_COUNT)
                && (lines.get(first).cells.size() != columnCount || isSparse(lines.get(first), columnCount))) {
            first++;
        }
        if (first == 0
                || first + 1 >= lines.size()
                || lines.get(first).cells.size() != columnCount
                || lines.get(first).countNonBlankCells() < columnCount - 1) {
            return 0;
        }
        boolean hasGap = lines.get(first).start > lines.get(first - 1).end;
        boolean hasSingleCellPreamble =
                lines.subList(0, first).stream().allMatch(line -> line.countNonBlankCells() == 1)
                        && (columnCount > 2 || hasGap);
        return (hasSingleCellPreamble ? isHeader(first) : isTextOverValues(first) && !hasValue(first)) ? first : 0;
    }

    /** A spreadsheet pads a title to the table's width. */
    private static boolean isSparse(SampleLine line, int columnCount) {
        return line.countNonBlankCells() <= Math.max(1, columnCount / 3)
                && line.cells.getLast().isBlank();
    }

    /** Counts the lines from {@code first} on that have the same field count as line {@code first}. */
    long countConsistentLines(int first) {
        return lines.stream()
                .skip(first)
                .filter(line -> line.hasColumnCount(lines.get(first).cells.size()))
                .count();
    }

    boolean isHeader(int line) {
        return !hasValue(line) || isTextOverValues(line);
    }

    /** Whether {@code cell} could be a value of {@code type} in any supported format. */
    boolean fitsType(String cell, Type type) {
        if (areValues(List.of(cell))) {
            return true;
        }
        try (Allocator allocator = MemoryPool.createScratchAllocator()) {
            ArenaAllocator scratch = allocator.region();
            FieldParser fieldParser = typeCandidates.createParser(
                    type, "", new ColumnTypeInferrer(List.of()), false, TypeCandidates.SeparatorHint.NONE);
            return FieldParser.isNullMarker(cell)
                    || !fieldParser
                            .parseColumn(FieldSlices.of(List.of(cell), scratch), 1, scratch, _ -> false)
                            .isNull(0);
        }
    }

    private boolean hasValue(int line) {
        return lines.get(line).cells.stream().anyMatch(cell -> areValues(List.of(cell)));
    }

    boolean isTextOverValues(int line) {
        List<String> cells = lines.get(line).cells;
        return IntStream.range(0, cells.size()).anyMatch(c -> {
            List<String> column = lines.stream()
                    .skip(line)
                    .limit(1 + HEADER_LOOKAHEAD_ROW_COUNT)
                    .map(sampleLine -> c < sampleLine.cells.size() ? sampleLine.cells.get(c) : "")
                    .toList();
            return areValues(column.subList(1, column.size()))
                    && !areValues(List.of(cells.get(c), "0"))
                    && !areValues(List.of(cells.get(c)));
        });
    }

    /** Whether the cells are numbers, dates or booleans of one kind. Here a code such as 007 counts as a number. */
    private boolean areValues(List<String> cells) {
        try (Allocator allocator = MemoryPool.createScratchAllocator()) {
            ColumnTypeInferrer inferrer = new ColumnTypeInferrer(typeCandidates.getFieldCandidates());
            ArenaAllocator scratch = allocator.region();
            inferrer.add(
                    FieldSlices.of(
                            cells.stream()
                                    .map(cell -> cell.matches("\\d+") ? "0" : cell)
                                    .toList(),
                            scratch),
                    cells.size(),
                    scratch);
            return inferrer.hasValue() && !inferrer.getCandidates().isEmpty();
        }
    }
}
