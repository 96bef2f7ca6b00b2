package dev.sheaf.bench.comparison;

import dev.sheaf.bench.results.MachineInfo;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;

/** The command {@code ./sheaf}. */
final class Launcher {
    private Launcher() {}

    /** Runs {@code sql} in a new process, and returns its output as CSV. */
    static String run(String sql) throws SQLException {
        try {
            Process process = new ProcessBuilder(
                            MachineInfo.PROJECT_ROOT.resolve("sheaf").toString(), "--format", "csv", "-c", sql)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new SQLException("./sheaf exited with status " + process.exitValue());
            }
            return output;
        } catch (IOException e) {
            throw new SQLException(e);
        }
    }
}
