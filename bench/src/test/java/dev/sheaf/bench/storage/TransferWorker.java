package dev.sheaf.bench.storage;

import dev.sheaf.bench.engines.JdbcRunner;
import dev.sheaf.bench.suites.DataFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;

/**
 * A process that transfers random amounts between accounts until its standard input closes. Each transfer also inserts a ledger
 * row, and is reported on standard output as {@code committed ID} or {@code aborted ID}.
 */
public final class TransferWorker {
    static final int ACCOUNT_COUNT = 8;
    static final int INITIAL_BALANCE = 1000;
    static final Duration RETENTION = Duration.ofSeconds(4);

    private static final String CONFLICT_STATE = "40001";
    private static final String UNKNOWN_OUTCOME_STATE = "08007";

    private final Connection connection;
    private final Random random;

    private TransferWorker(Connection connection, long seed) {
        this.connection = connection;
        random = new Random(seed);
    }

    /** The arguments are a seed, which also prefixes the transfer ids, and the SQL that attaches the catalog. */
    public static void main(String[] arguments) throws IOException, SQLException {
        Thread inputReader = Thread.ofPlatform().daemon().start(() -> {
            try {
                var _ = System.in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        try (Connection connection = DriverManager.getConnection("jdbc:sheaf:")) {
            DataFiles.execute(connection, arguments[1]);
            TransferWorker worker = new TransferWorker(connection, Long.parseLong(arguments[0]));
            for (int step = 1; inputReader.isAlive(); step++) {
                worker.runStep(arguments[0] + "-" + step, step % 4 == 0);
            }
        }
    }

    private void runStep(String transferId, boolean isMaintenance) throws SQLException {
        Instant start = Instant.now();
        try {
            if (isMaintenance) {
                DataFiles.execute(connection, "OPTIMIZE accounts WHERE kind = 'account'; VACUUM accounts");
            } else {
                transferAmount(transferId);
                System.out.println("committed " + transferId);
            }
        } catch (SQLException e) {
            // Only a transaction that outlives the retention may find a file missing.
            boolean hasExpired = Instant.now().isAfter(start.plus(RETENTION))
                    && e.getMessage().matches("(?s).*(no such file|deleted|changed during the query).*");
            if (CONFLICT_STATE.equals(e.getSQLState()) || hasExpired) {
                System.out.println("aborted " + transferId);
            } else if (!UNKNOWN_OUTCOME_STATE.equals(e.getSQLState())) {
                throw e;
            }
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
        } finally {
            connection.setAutoCommit(true);
        }
    }

    /** Writes absolute balances, so that a lost update changes the total. */
    private void transferAmount(String transferId) throws SQLException {
        int source = random.nextInt(ACCOUNT_COUNT);
        int target = (source + 1 + random.nextInt(ACCOUNT_COUNT - 1)) % ACCOUNT_COUNT;
        int amount = 1 + random.nextInt(100);
        connection.setAutoCommit(false);
        long[] balances =
                JdbcRunner.fetchRows(connection, "SELECT amount FROM accounts WHERE kind = 'account' ORDER BY id")
                        .stream()
                        .mapToLong(row -> (Long) row.getFirst())
                        .toArray();
        if (balances.length != ACCOUNT_COUNT || LongStream.of(balances).sum() != ACCOUNT_COUNT * INITIAL_BALANCE) {
            throw new IllegalStateException("a snapshot has the balances " + Arrays.toString(balances));
        }
        String update = "UPDATE accounts SET amount = %d WHERE kind = 'account' AND id = %d";
        DataFiles.execute(connection, String.format(Locale.ROOT, update, balances[source] - amount, source));
        DataFiles.execute(connection, String.format(Locale.ROOT, update, balances[target] + amount, target));
        DataFiles.execute(
                connection,
                String.format(
                        Locale.ROOT,
                        "INSERT INTO accounts VALUES ('ledger', %d, %d, '%s'), ('ledger', %d, %d, '%3$s')",
                        source,
                        -amount,
                        transferId,
                        target,
                        amount));
        connection.commit();
    }
}
