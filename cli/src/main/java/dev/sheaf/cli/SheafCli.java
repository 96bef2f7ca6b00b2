package dev.sheaf.cli;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.engine.session.Engine;
import dev.sheaf.engine.session.Session;
import dev.sheaf.engine.session.WarmUp;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntSupplier;
import org.jline.terminal.Terminal;
import org.jspecify.annotations.Nullable;

/** Parses the command line, runs the statements, and reports any error as a single message. */
final class SheafCli {
    private static final String USAGE = """
            Usage: sheaf [OPTIONS]            open the shell, or run what is piped in
                   sheaf [OPTIONS] -c SQL     run statements separated by ;
                   sheaf [OPTIONS] -f FILE    run a file of statements (- for standard input)
                   sheaf demo                 run a few queries on a sample
            Options:
                   --format FORMAT            table, csv, json, jsonl, markdown or line
                   --profile FILE.html        write each query's plan, with its metrics and advice
                   --attach ARGUMENTS         attach a catalog, as in "'warehouse' AS lake (TYPE delta)"
                   --classpath PATH           jars and directories with operator strategies
            In a checkout:
                   ./sheaf test                        run the checks and the tests
                   ./sheaf test all                    add the other vector widths, and Spark
                   ./sheaf test logic [N]              run SQLite's logic tests, or every Nth query
                   ./sheaf test strategies             check the operator designs against DuckDB
                   ./sheaf test x86                    run the vector loops on AVX2, under emulation on other hosts
                   ./sheaf test spark                  run TPC-H and TPC-DS in Spark, with and without Sheaf
                   ./sheaf test faults                 fail each of the first allocations, reads and writes
                   ./sheaf test commits [N]            append N times from each of 4 processes, and kill some
                   ./sheaf test soak|fuzz [SECONDS]    run many clients at once, or Jazzer
                   ./sheaf bench [SUITE]               run benchmarks (see bench --help)
                   ./sheaf bench storage               time scans from a local S3 server, beside Polars and pyarrow
                   ./sheaf bench s3                    run statements on a local S3 server
                   ./sheaf bench lakehouse             time scans and changes of Delta and Iceberg tables
                   ./sheaf bench spatial               time a join of points to polygons, beside JTS
                   ./sheaf bench parallelism           replay a suite's tasks for each number of workers
                   ./sheaf spark [SQL | submit ...]    run a job with the Spark plugin, on a cluster on loopback
                   ./sheaf install                     install the Maven artifacts, and build the archive
                   ./sheaf example [PATH]              run examples/ against the installed artifacts
                   ./sheaf format                      format the sources
            """;

    private final InputStream input;
    private final OutputTarget outputTarget;
    private final List<String> scripts = new ArrayList<>();
    private final List<String> attachments = new ArrayList<>();
    private OutputFormat format = OutputFormat.TABLE;
    private @Nullable Path profilePath;
    private boolean runDemo;

    private SheafCli(InputStream input, OutputTarget outputTarget) {
        this.input = input;
        this.outputTarget = outputTarget;
    }

    /**
     * Returns the exit status.
     *
     * @param terminalWidth see {@link OutputTarget}
     */
    static int run(
            List<String> arguments,
            InputStream input,
            Writer writer,
            IntSupplier terminalWidth,
            PrintStream errorStream) {
        try (writer) {
            SheafCli cli = new SheafCli(input, new OutputTarget(writer, terminalWidth, Long.MAX_VALUE));
            if (cli.parseArguments(arguments)) {
                cli.run();
            } else {
                writer.write(USAGE);
            }
            return 0;
        } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
            if (!(e instanceof SheafException)
                    && String.valueOf(e.getMessage()).matches(".*(Broken pipe|pipe is being closed).*")) {
                return 0;
            }
            errorStream.println(formatError(e));
            return 1;
        }
    }

    static String formatError(Throwable failure) {
        return OutputTarget.escapeMultiline("Error: "
                + switch (failure) {
                    case NoSuchFileException _ -> "no such file: " + failure.getMessage();
                    case SheafException _, IllegalArgumentException _, IOException _, UncheckedIOException _ ->
                        failure.getMessage();
                    default -> "internal error: " + failure;
                });
    }

    /** Returns false if {@code arguments} request the usage text. */
    private boolean parseArguments(List<String> arguments) throws IOException {
        for (Iterator<String> remainingArguments = arguments.iterator(); remainingArguments.hasNext(); ) {
            String[] option = remainingArguments.next().split("(?<=^--format|^--profile|^--classpath|^--attach)=", 2);
            switch (option[0]) {
                case "-c" -> scripts.add(readOptionValue(option, remainingArguments));
                case "-f" -> scripts.add(readScript(readOptionValue(option, remainingArguments)));
                case "--format" -> format = OutputFormat.fromName(readOptionValue(option, remainingArguments));
                case "--profile" -> profilePath = Path.of(readOptionValue(option, remainingArguments));
                case "--classpath" -> StrategyClassPath.extend(readOptionValue(option, remainingArguments));
                case "--attach" -> attachments.add(readOptionValue(option, remainingArguments));
                case "demo" -> runDemo = true;
                // For the JVM that creates the AOT cache.
                case "--train" -> {
                    WarmUp.loadClasses();
                    runDemo = true;
                }
                case "-h", "--help" -> {
                    return false;
                }
                default ->
                    throw new IllegalArgumentException("unknown argument \"" + option[0] + "\". See sheaf --help");
            }
        }
        if (profilePath != null && !profilePath.toString().matches("(?i).*\\.html?")) {
            throw new IllegalArgumentException(
                    "--profile requires an .html file name, such as out.html, but got " + profilePath);
        }
        return true;
    }

    private String readScript(String file) throws IOException {
        return new String(
                file.equals("-") ? input.readAllBytes() : Files.readAllBytes(Path.of(file)), StandardCharsets.UTF_8);
    }

    private void run() throws IOException {
        try (Engine engine = new Engine(
                Map.of("profiling", Boolean.toString(profilePath != null), "attach", String.join(";", attachments)))) {
            Session session = engine.connect();
            boolean hasNoScripts = scripts.isEmpty() && !runDemo;
            if (hasNoScripts
                    && profilePath == null
                    && System.console() instanceof Console console
                    && console.isTerminal()) {
                try (Terminal terminal = Terminals.open()) {
                    var _ = engine.warmUp();
                    new Shell(session, terminal, format)
                            .run(Path.of(Objects.requireNonNullElse(
                                    System.getenv("SHEAF_HISTORY"),
                                    System.getProperty("user.home") + "/.sheaf_history")));
                }
                return;
            }
            try (CommandInterpreter interpreter = new CommandInterpreter(session, outputTarget, format, false)) {
                if (runDemo) {
                    Demo.run(interpreter, outputTarget.writer());
                }
                for (String script : hasNoScripts ? List.of(readScript("-")) : scripts) {
                    interpreter.runScript(script);
                }
                if (profilePath != null) {
                    Files.writeString(profilePath, HtmlProfileRenderer.render(interpreter.getProfiles()));
                }
            }
        }
    }

    private static String readOptionValue(String[] option, Iterator<String> remainingArguments) {
        if (option.length == 1 && !remainingArguments.hasNext()) {
            throw new IllegalArgumentException(option[0] + " needs a value. See sheaf --help");
        }
        return option.length > 1 ? option[1] : remainingArguments.next();
    }
}
