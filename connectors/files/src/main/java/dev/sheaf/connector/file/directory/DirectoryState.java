package dev.sheaf.connector.file.directory;

import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The version and commit lock of a directory, stored as the name of the only entry of {@code .sheaf/head}.
 *
 * @param epoch random; changes whenever files are replaced, so within one epoch files are only appended
 * @param sequence grows with every commit and every release of the lock
 * @param commitCount the number of successful commits
 * @param lockHolder the id of the transaction that holds the commit lock
 */
record DirectoryState(
        String epoch,
        long sequence,
        long commitCount,
        @Nullable String lockHolder) {
    static DirectoryState createInitial() {
        return new DirectoryState(createEpoch(), 0, 0, null);
    }

    private static String createEpoch() {
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    String formatName() {
        return epoch + "_" + sequence + "_" + commitCount + (lockHolder == null ? "" : "_" + lockHolder);
    }

    DirectoryState withLockHolder(@Nullable String transactionId) {
        return new DirectoryState(epoch, sequence, commitCount, transactionId);
    }

    /** The next state, with the same lock holder. */
    DirectoryState advance(boolean startsEpoch, boolean isCommit) {
        return new DirectoryState(
                startsEpoch ? createEpoch() : epoch, sequence + 1, commitCount + (isCommit ? 1 : 0), lockHolder);
    }

    /** The name, without an extension, of the files that the lock holder appends. Names sort in commit order. */
    String formatAppendedName(String transactionId) {
        return "data_" + HexFormat.of().toHexDigits(sequence + 1, 10) + "_" + epoch + "_"
                + transactionId.substring(0, 8);
    }

    /** Returns the sequence at which a file was appended in this epoch, or 0 for any other file. */
    long parseAppendSequence(String fileName) {
        int start = "data_".length();
        int end = start + 10;
        return fileName.startsWith("data_")
                        && fileName.startsWith(epoch, end + 1)
                        && fileName.substring(start, end).chars().allMatch(HexFormat::isHexDigit)
                ? HexFormat.fromHexDigitsToLong(fileName, start, end)
                : 0;
    }
}
