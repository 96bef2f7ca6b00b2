package dev.sheaf.connector.file.csv;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.connector.file.text.FieldParser;
import dev.sheaf.connector.file.text.TextSplitSource;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds the dialect that best fits the start of a file. */
record DialectDetector(TextSplitSource.TextFileRange fileRange, CsvOptions options, Allocator allocator) {
    /** The start of a file in one dialect, and the number of lines above its table. */
    record DialectCandidate(CsvSample sample, int preambleLineCount) {
        List<CsvSample.SampleLine> getTableLines() {
            return sample.lines().subList(preambleLineCount, sample.lines().size());
        }

        int getColumnCount() {
            return sample.lines().isEmpty()
                    ? 0
                    : sample.lines().get(preambleLineCount).cells().size();
        }

        long computeScore() {
            return (getColumnCount() < 2 ? 0 : 2 * sample.countConsistentLines(preambleLineCount))
                    + (sample.hasValidQuoting() ? 1 : 0);
        }
    }

    /** @param delimiters where several fit equally well, the earlier is chosen */
    DialectCandidate detectDialect(String delimiters) {
        CsvComments comments = options.comment()
                .map(marker -> new CsvComments(marker, false, 0))
                .orElse(CsvComments.NONE);
        byte quote = options.quote().orElse((byte) '"');
        List<DialectCandidate> candidates = new ArrayList<>();
        for (byte delimiter : delimiters.getBytes(StandardCharsets.US_ASCII)) {
            if (delimiter != comments.marker() || delimiters.length() == 1) {
                CsvDialect dialect =
                        new CsvDialect(delimiter, quote, options.escape().orElse(quote));
                CsvSample sample = detectQuoting(detectComments(readSample(dialect.withComments(comments))));
                boolean allowsPreamble =
                        options.skip().isEmpty() && options.header().orElse(true);
                candidates.add(new DialectCandidate(sample, allowsPreamble ? sample.countPreambleLines() : 0));
            }
        }
        DialectCandidate best = Collections.max(
                candidates,
                Comparator.comparing((DialectCandidate candidate) -> candidate.getColumnCount() > 1
                                && candidate.getColumnCount()
                                        == options.columns().size())
                        .thenComparingLong(DialectCandidate::computeScore));
        // With one column, a comma indicates a malformed row unless it is a decimal separator.
        boolean hasOnlyDecimals = candidates.getFirst().sample.lines().stream()
                .skip(1)
                .allMatch(line -> line.cells().getFirst().matches("-?\\d+(,\\d+)?"));
        boolean hasCommas = candidates.getLast().sample.lines().stream()
                .anyMatch(line -> line.cells().size() > 1);
        return best.getColumnCount() > 1 || (hasOnlyDecimals && hasCommas) ? best : candidates.getLast();
    }

    private CsvSample readSample(CsvDialect dialect) {
        return CsvSample.of(fileRange, dialect, options, allocator);
    }

    /** Lines that start with {@code #} are comments if one of them could not be a row, or if they precede a header. */
    private CsvSample detectComments(CsvSample sample) {
        if (options.comment().isPresent() || !options.autoDetect() || !sample.hasHashLine()) {
            return sample;
        }
        CsvSample uncommented = readSample(sample.dialect().withComments(CsvComments.createDetected(0)));
        int columnCount = Math.max((uncommented.lines().isEmpty() ? sample : uncommented).findModalColumnCount(), 1);
        CsvSample commented = readSample(sample.dialect().withComments(CsvComments.createDetected(columnCount)));
        if (!commented.hasValidQuoting() && uncommented.hasValidQuoting() && columnCount > 1) {
            return uncommented;
        }
        boolean precedesHeader = !commented.lines().isEmpty()
                && sample.lines().getFirst().cells().getFirst().startsWith("# ")
                && sample.lines().getFirst().start()
                        < commented.lines().getFirst().start()
                && commented.isTextOverValues(0);
        return (columnCount > 1 && commented.nonRowCommentCount() > 0) || precedesHeader ? commented : sample;
    }

    private CsvSample detectQuoting(CsvSample sample) {
        CsvDialect dialect = sample.dialect();
        if (options.escape().isPresent()) {
            return sample;
        }
        if (!sample.hasValidQuoting()) {
            CsvSample escaped = readSample(dialect.withQuoting(dialect.quote(), (byte) '\\'));
            return escaped.hasValidQuoting() ? escaped : sample;
        }
        List<CsvSample.SampleLine> lines = sample.lines();
        if (options.quote().isPresent()
                || !options.autoDetect()
                || lines.stream().anyMatch(line -> !line.quotedFields().isEmpty())
                || lines.stream().noneMatch(line -> line.cells().stream().anyMatch(cell -> cell.startsWith("'")))
                || !lines.stream().allMatch(DialectDetector::hasPairedApostrophes)) {
            return sample;
        }
        CsvSample apostrophes = readSample(dialect.withQuoting((byte) '\'', (byte) '\''));
        if (!apostrophes.hasValidQuoting()) {
            apostrophes = readSample(dialect.withQuoting((byte) '\'', (byte) '\\'));
        }
        return apostrophes.hasValidQuoting() && apostrophes.lines().size() == lines.size() ? apostrophes : sample;
    }

    private static boolean hasPairedApostrophes(CsvSample.SampleLine line) {
        return line.cells().stream()
                                .flatMapToInt(String::chars)
                                .filter(character -> character == '\'')
                                .count()
                        % 2
                == 0;
    }

    /** Returns the candidate's dialect, with the rules for fields that its table shows. */
    CsvDialect detectFieldRules(DialectCandidate candidate, boolean hasHeader) {
        List<CsvSample.SampleLine> lines = candidate.getTableLines();
        CsvDialect.FieldPadding padding = CsvDialect.FieldPadding.NONE;
        if (options.autoDetect() && allMatchUnquoted(lines, 1, 0, cell -> cell.startsWith(" "))) {
            padding = allMatchUnquoted(lines, 0, 1, cell -> cell.endsWith(" "))
                    ? CsvDialect.FieldPadding.AROUND_DELIMITER
                    : CsvDialect.FieldPadding.AFTER_DELIMITER;
        }
        return candidate
                .sample
                .dialect()
                .withFieldRules(
                        padding,
                        options.quotedNulls()
                                .map(isAllowed -> isAllowed ? CsvDialect.QuotedNulls.ALL : CsvDialect.QuotedNulls.NONE)
                                .orElseGet(() -> detectQuotedNulls(
                                        lines,
                                        hasHeader,
                                        candidate.sample.dialect().delimiter())));
    }

    /** Whether there are unquoted non-empty fields, besides the first and last few of each line, and all match. */
    private static boolean allMatchUnquoted(
            List<CsvSample.SampleLine> lines, int firstCount, int lastCount, Predicate<String> predicate) {
        List<String> cells = lines.stream()
                .flatMap(line -> IntStream.range(firstCount, line.cells().size() - lastCount)
                        .filter(field -> !line.quotedFields().get(field))
                        .mapToObj(line.cells()::get))
                .filter(cell -> !cell.isEmpty())
                .toList();
        return cells.size() > 1 && cells.stream().allMatch(predicate);
    }

    /** The more values the file's writer quotes without need, the less a quote says about a field. */
    private CsvDialect.QuotedNulls detectQuotedNulls(
            List<CsvSample.SampleLine> lines, boolean hasHeader, byte delimiter) {
        boolean hasRedundantQuotes = lines.stream()
                .flatMap(line -> line.quotedFields().stream().mapToObj(line.cells()::get))
                .anyMatch(cell -> !cell.isEmpty()
                        && !cell.startsWith(" ")
                        && cell.indexOf(delimiter) < 0
                        && cell.chars()
                                .allMatch(character ->
                                        Character.isLetterOrDigit(character) || "._-:/+ ".indexOf(character) >= 0)
                        && !FieldParser.isNullMarker(cell)
                        && !options.nullStrings().contains(cell));
        if (!hasRedundantQuotes) {
            return CsvDialect.QuotedNulls.NONE;
        }
        boolean quotesAllFields = lines.stream()
                .skip(hasHeader ? 1 : 0)
                .allMatch(line -> IntStream.range(0, line.cells().size())
                        .allMatch(field -> line.quotedFields().get(field)
                                || line.cells().get(field).isBlank()));
        return quotesAllFields ? CsvDialect.QuotedNulls.ALL : CsvDialect.QuotedNulls.EMPTY;
    }
}
