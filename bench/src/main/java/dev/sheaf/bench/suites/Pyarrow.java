package dev.sheaf.bench.suites;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An installation of pyarrow from conda-forge. */
public record Pyarrow(Path python) {
    /** Installs pyarrow under {@code peersDirectory}, if it is not there yet. */
    public static Pyarrow install(Path peersDirectory) throws IOException {
        Path environment = Files.createDirectories(peersDirectory).resolve("pyarrow");
        Path python = environment.resolve("bin/python");
        if (!Files.exists(python)) {
            System.err.println("installing pyarrow in " + environment);
            runProcess(List.of(
                    "micromamba",
                    "create",
                    "--yes",
                    "--prefix",
                    environment.toString(),
                    "--channel",
                    "conda-forge",
                    "pyarrow"));
        }
        return new Pyarrow(python);
    }

    /** Replaces each Parquet file by the same rows, written with pyarrow's default settings. */
    void rewriteFiles(List<Path> files) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(python.toString(), "-c", DataFiles.readResource("/peers/pyarrow_rewrite.py")));
        files.forEach(file -> command.add(file.toString()));
        runProcess(command);
    }

    private static void runProcess(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(command.getFirst() + " failed: " + output);
        }
    }
}
