package dev.sheaf.bench.firstrun;

import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.JdbcRunner;
import dev.sheaf.bench.suites.Suite;
import java.io.BufferedInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The work of one {@link PassProcess}.
 *
 * @param priorSuites the suites that {@link Scenario#USED} runs twice before {@code suite}
 * @param settings Sheaf's settings, each as the text that follows SET
 */
record PassJob(
        BenchmarkEngine engine,
        Scenario scenario,
        List<Suite> priorSuites,
        Suite suite,
        int threadCount,
        List<String> settings) {
    private static final int WARMUP_PASS_COUNT = 2;

    /** Runs the job in a new JVM that has only {@code jvmOptions}, and waits for it. */
    PassProcess.PassResult run(List<String> jvmOptions) throws IOException {
        return run(Path.of(System.getProperty("java.home"), "bin", "java"), jvmOptions);
    }

    PassProcess.PassResult run(Path javaExecutable, List<String> jvmOptions) throws IOException {
        Path directory = Files.createTempDirectory("sheaf-bench");
        Path jobFile = directory.resolve("job");
        Path resultFile = directory.resolve("result");
        try {
            write(jobFile);
            List<String> command = new ArrayList<>();
            command.add(javaExecutable.toString());
            command.addAll(jvmOptions);
            command.addAll(List.of("-cp", System.getProperty("java.class.path"), PassProcess.class.getName()));
            command.addAll(List.of(jobFile.toString(), resultFile.toString()));
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException("the process of " + engine.title + " for " + suite.name() + " exited with status "
                        + process.exitValue() + "\n" + output);
            }
            try (ObjectInputStream input =
                    new ObjectInputStream(new BufferedInputStream(Files.newInputStream(resultFile)))) {
                return (PassProcess.PassResult) input.readObject();
            } catch (ClassNotFoundException e) {
                throw new IOException(e);
            }
        } finally {
            Files.deleteIfExists(jobFile);
            Files.deleteIfExists(resultFile);
            Files.delete(directory);
        }
    }

    private void write(Path file) throws IOException {
        try (DataOutputStream output = new DataOutputStream(Files.newOutputStream(file))) {
            writeString(output, JdbcRunner.getUrl(engine));
            writeString(output, Boolean.toString(scenario == Scenario.WARMED));
            List<Suite> suitesToRunFirst = scenario == Scenario.USED ? priorSuites : List.of();
            output.writeInt(suitesToRunFirst.size());
            for (Suite priorSuite : suitesToRunFirst) {
                writeSuite(output, priorSuite, WARMUP_PASS_COUNT);
            }
            writeSuite(output, suite, scenario == Scenario.THIRD ? WARMUP_PASS_COUNT + 1 : 1);
        }
    }

    private void writeSuite(DataOutputStream output, Suite source, int passCount) throws IOException {
        writeStrings(output, JdbcRunner.getSetupStatements(engine, source, threadCount, settings));
        writeStrings(
                output, source.queries().stream().map(Suite.BenchmarkQuery::sql).toList());
        output.writeInt(passCount);
    }

    private static void writeStrings(DataOutputStream output, List<String> strings) throws IOException {
        output.writeInt(strings.size());
        for (String string : strings) {
            writeString(output, string);
        }
    }

    private static void writeString(DataOutputStream output, String string) throws IOException {
        byte[] bytes = string.getBytes(StandardCharsets.UTF_8);
        output.writeInt(bytes.length);
        output.write(bytes);
    }
}
