package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.Bitmaps;

/** The template of {@link FieldParser}, cloned for each class of parser so that the parser is inlined. */
final class FieldParserTemplate implements FieldParser.ParseLoop {
    @Override
    public int run(
            FieldParser.ValueParser parser,
            long slicesAddress,
            long validityAddress,
            long valuesAddress,
            int from,
            int to) {
        for (int row = from; row < to; row++) {
            if (Bitmaps.isValid(validityAddress, row)
                    && !parser.parse(
                            FieldSlices.getAddress(slicesAddress, row),
                            FieldSlices.getLength(slicesAddress, row),
                            valuesAddress,
                            row)) {
                return row;
            }
        }
        return to;
    }
}
