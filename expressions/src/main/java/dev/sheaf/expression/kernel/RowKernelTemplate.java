package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;

/**
 * The template of {@link RowCursor}'s loop. Copies differ only in their JIT type profile, which records one class of
 * {@code body}.
 */
final class RowKernelTemplate implements RowCursor.RowLoop {
    @Override
    public void run(RowCursor.RowFunction body, RowCursor cursor, int rowCount, long validityAddress) {
        for (int wordIndex = 0; wordIndex < Bitmaps.getWordCount(rowCount); wordIndex++) {
            for (long remainingBits = Bitmaps.getValidityWord(validityAddress, wordIndex, rowCount);
                    remainingBits != 0;
                    remainingBits &= remainingBits - 1) {
                cursor.row = 64 * wordIndex + Long.numberOfTrailingZeros(remainingBits);
                body.compute(cursor);
            }
        }
    }
}
