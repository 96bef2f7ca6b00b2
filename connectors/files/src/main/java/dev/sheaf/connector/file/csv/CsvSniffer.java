package dev.sheaf.connector.file.csv;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.text.TextFile;
import dev.sheaf.connector.file.text.TextSplitSource;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The detected dialect, column names and data offset of one file.
 *
 * @param dataRange the file from its first data row on
 * @param names the column names; empty if the file is empty
 * @param tableOffset the offset of the header, or of the first row if there is none
 */
record CsvSniffer(
        TextSplitSource.TextFileRange dataRange,
        CsvDialect dialect,
        List<String> names,
        boolean hasHeader,
        long tableOffset) {
    /** In order of preference for ties: commas are the most likely to occur inside values. */
    static final String DELIMITERS = ";\t|,";

    /** Excel's way to name the separator. */
    private static final Pattern SEPARATOR_DECLARATION = Pattern.compile("(?:\u00EF\u00BB\u00BF)?sep=([ -~\t])\r?\n");

    static CsvSniffer of(TextFile file, CsvOptions options, Allocator allocator) {
        Matcher declaration = SEPARATOR_DECLARATION.matcher(file.readPrefix(16));
        boolean declared = options.skip().isEmpty() && declaration.lookingAt();
        TextSplitSource.TextFileRange fileRange = new TextSplitSource.TextFileRange(
                file,
                declared
                        ? declaration.end()
                        : file.findOffsetAfterLines(options.skip().orElse(0)));
        DialectDetector detector = new DialectDetector(fileRange, options, allocator);
        DialectDetector.DialectCandidate best = detector.detectDialect(options.delimiter()
                .map(text -> Character.toString(CsvDialect.toDelimiterByte(text)))
                .orElse(declared ? declaration.group(1) : DELIMITERS));
        List<String> specifiedNames =
                options.columns().stream().map(Field::name).toList();
        if (best.getColumnCount() == 0) {
            return new CsvSniffer(fileRange, best.sample().dialect(), specifiedNames, false, fileRange.start());
        }
        CsvSample.SampleLine first = best.getTableLines().getFirst();
        boolean hasHeader = options.header().orElseGet(() -> detectHeader(best, options));
        List<String> names = specifiedNames.isEmpty()
                ? createNames(hasHeader ? first.cells() : List.of(), countColumns(best, hasHeader, options), options)
                : specifiedNames;
        if (hasHeader
                && options.ignoresErrors()
                && specifiedNames.isEmpty()
                && names.stream().anyMatch(name -> name.contains("\uFFFD"))) {
            throw new SheafException(
                    SheafException.Code.FILE,
                    "cannot read \"" + file.inputFile().getName()
                            + "\": the header is not UTF-8. Give its encoding, such as encoding = 'windows-1252'");
        }
        if (hasHeader
                && !best.sample().hasValidQuoting()
                && first.cells().stream().anyMatch(cell -> cell.contains("\n"))) {
            throw new SheafException(
                    SheafException.Code.FILE,
                    "cannot read \"" + file.inputFile().getName() + "\": line "
                            + file.findPosition(first.start()).line()
                            + ": a quote in the header is not closed on its line. Give quote, escape or skip");
        }
        // Without a header, the blank lines before the first value of a single column are nulls.
        long start = hasHeader ? first.end() : best.preambleLineCount() == 0 ? fileRange.start() : first.start();
        return new CsvSniffer(
                new TextSplitSource.TextFileRange(file, start),
                detector.detectFieldRules(best, hasHeader),
                names,
                hasHeader,
                hasHeader ? first.start() : start);
    }

    private static boolean detectHeader(DialectDetector.DialectCandidate best, CsvOptions options) {
        List<String> cells = best.getTableLines().getFirst().cells();
        List<Field> columns = options.columns().isEmpty()
                ? options.positionalTypes().stream()
                        .map(type -> new Field("", type))
                        .toList()
                : options.columns();
        if (columns.stream().allMatch(column -> column.type() == Type.Primitive.VARCHAR)) {
            List<String> names = createNames(List.of(), cells.size(), options);
            List<Field> typedFields = options.types().stream()
                    .filter(field -> field.type() != Type.Primitive.VARCHAR && names.contains(field.name()))
                    .toList();
            return (typedFields.isEmpty() || typedFields.stream().anyMatch(field -> cells.contains(field.name())))
                    ? best.sample().isHeader(best.preambleLineCount())
                    : typedFields.stream()
                            .anyMatch(field ->
                                    !best.sample().fitsType(cells.get(names.indexOf(field.name())), field.type()));
        }
        int count = Math.min(cells.size(), columns.size());
        return IntStream.range(0, count)
                        .allMatch(index -> cells.get(index)
                                .strip()
                                .equalsIgnoreCase(columns.get(index).name()))
                || IntStream.range(0, count)
                        .anyMatch(index -> !options.nullStrings().contains(cells.get(index))
                                && !best.sample()
                                        .fitsType(
                                                cells.get(index),
                                                columns.get(index).type()));
    }

    private static int countColumns(DialectDetector.DialectCandidate best, boolean hasHeader, CsvOptions options) {
        List<CsvSample.SampleLine> lines = best.getTableLines();
        int count = best.getColumnCount();
        // A delimiter at the end of every line does not add a column.
        while (hasHeader && count > Math.max(options.names().size(), 1) && isColumnBlank(lines, count - 1)) {
            count--;
        }
        if (options.padsRows()) {
            for (CsvSample.SampleLine line : lines) {
                while (count < line.cells().size() && !line.hasColumnCount(count)) {
                    count++;
                }
            }
            return Math.max(count, options.names().size());
        }
        if (options.names().size() > count) {
            throw FormatOptions.createInvalidValueError(
                    "names", "a list of at most " + count + " names, one for each column, unless null_padding = true");
        }
        return count;
    }

    private static boolean isColumnBlank(List<CsvSample.SampleLine> lines, int column) {
        return lines.stream()
                .allMatch(line -> column >= line.cells().size()
                        || line.cells().get(column).isBlank());
    }

    private static List<String> createNames(List<String> header, int columnCount, CsvOptions options) {
        List<Field> fields = new ArrayList<>();
        int digitCount = Integer.toString(columnCount - 1).length();
        for (int column = 0; column < columnCount; column++) {
            String name = column < options.names().size()
                    ? options.names().get(column)
                    : column < header.size() ? header.get(column).strip() : "";
            if (options.normalizesNames()
                    && column >= options.names().size()
                    && column < header.size()
                    && !header.get(column).isEmpty()) {
                name = ColumnNameNormalizer.normalizeName(name);
            }
            String number = Integer.toString(column);
            fields.add(new Field(
                    name.isEmpty() ? "column" + "0".repeat(digitCount - number.length()) + number : name,
                    Type.Primitive.VARCHAR));
        }
        return Field.withDistinctNames(fields).stream().map(Field::name).toList();
    }

    /** Whether the quote character occurs in the header, or above it. */
    boolean hasQuoteBeforeData() {
        return dataRange
                        .file()
                        .readPrefix((int) Math.min(dataRange.start(), 1 << 20))
                        .indexOf(dialect.quote())
                >= 0;
    }
}
