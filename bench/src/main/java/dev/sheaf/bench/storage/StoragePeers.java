package dev.sheaf.bench.storage;

import dev.sheaf.bench.suites.Pyarrow;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Installs Polars and pyarrow in {@code directory}, and times their scans of the local S3 server. */
record StoragePeers(Path directory, int port, int warmupCount, int roundCount) {
    private static final String POLARS_PACKAGE = "nodejs-polars@0.26.2";

    record PeerResult(String engine, String query, int rowCount, double millis) {}

    List<PeerResult> runScans() throws IOException, InterruptedException {
        Pyarrow pyarrow = Pyarrow.install(directory);
        if (!Files.exists(directory.resolve("node_modules/nodejs-polars"))) {
            System.err.println("installing Polars in " + directory);
            var _ = S3Server.runCommand("npm", "install", "--prefix", directory.toString(), POLARS_PACKAGE);
        }
        List<PeerResult> results = new ArrayList<>(runScript("node", "polars_scans.mjs"));
        results.addAll(runScript(pyarrow.python().toString(), "pyarrow_scans.py"));
        return results;
    }

    private List<PeerResult> runScript(String interpreter, String name) throws IOException, InterruptedException {
        try (InputStream script = Objects.requireNonNull(StoragePeers.class.getResourceAsStream("/peers/" + name))) {
            Files.copy(script, directory.resolve(name), StandardCopyOption.REPLACE_EXISTING);
        }
        return S3Server.runCommand(
                        interpreter,
                        directory.resolve(name).toString(),
                        "http://127.0.0.1:" + port,
                        S3Server.KEY_ID,
                        S3Server.SECRET,
                        S3Server.BUCKET,
                        Integer.toString(warmupCount),
                        Integer.toString(roundCount))
                .lines()
                .filter(line -> line.startsWith("result|"))
                .map(line -> line.split("\\|", -1))
                .map(fields -> new PeerResult(
                        fields[1], fields[2], Integer.parseInt(fields[3]), Double.parseDouble(fields[4])))
                .toList();
    }
}
