package dev.sheaf.cli;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The entry point of {@code sheaf.jar}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Writer writer = new BufferedWriter(
                new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8), 1 << 16);
        System.exit(SheafCli.run(
                List.of(arguments),
                System.in,
                writer,
                Terminals.createWidthSupplier(),
                new PrintStream(System.err, true, StandardCharsets.UTF_8)));
    }
}
