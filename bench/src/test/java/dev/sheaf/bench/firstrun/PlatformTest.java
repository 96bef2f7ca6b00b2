package dev.sheaf.bench.firstrun;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.util.ZstdVersion;
import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.suites.Suite;
import dev.sheaf.bench.suites.Suites;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code kernels.sql} in the JVMs of other platforms, and compares the answers with DuckDB's on this one. */
@Tag("server")
class PlatformTest {
    /** The start of a line of PrintCompilation at tier 4, which the method's inlining tree follows. */
    private static final Pattern COMPILATION_START = Pattern.compile("(?m)^ *\\d+ +\\d+ [ %s!bn]* 4 ");

    /** A method of a class or of its hidden clone, unless it remains a call. */
    private static final Pattern SIMD_METHOD =
            Pattern.compile("\\.simd\\.([\\w$]+)(?:/\\w+)?::([\\w$&;]+) (?!.*failed to inline)");

    private static final Set<String> LOOPS_FOR_128_BITS = Set.of("SimdByteMatcherTemplate::matchEightVectors");

    private static final String ISO_C_FUNCTIONS =
            "malloc|free|pow|cbrt|erfc?|[lt]gamma|exp(2|m1)?|log(2|10|1p)?|a?(sin|cos|tan)h?|atan2";

    /** C2 compiles only the vector loops, because it is slow under emulation. */
    private static final String COMPILER_DIRECTIVES = """
            [{match: "*/simd/*.*", c2: {PrintCompilation: true, PrintInlining: true, PrintIntrinsics: true}},
             {match: "*.*", c2: {Exclude: true}}]""";

    @TempDir
    static Path directory;

    private static Suite suite;
    private static PassProcess.PassResult expected;

    @BeforeAll
    static void runDuckDb() throws IOException, SQLException {
        suite = Suites.load("src/test/resources/kernels.sql", directory, 1);
        expected = createJob(BenchmarkEngine.DUCKDB, Scenario.FIRST).run(List.of());
    }

    private static PassJob createJob(BenchmarkEngine engine, Scenario scenario) {
        return new PassJob(engine, scenario, List.of(), suite, 1, List.of());
    }

    /** Aircompressor has no libraries for Windows or for macOS on x86-64. */
    @Test
    void decompressesWithoutAircompressorLibraries() throws IOException {
        Path log = directory.resolve("classes.log");
        PassProcess.PassResult actual = createJob(BenchmarkEngine.SHEAF, Scenario.FIRST)
                .run(List.of("-Dio.airlift.compress.v3.disable-native=true", "-Xlog:class+load:file=" + log));
        FirstRunBenchmark.verifyAnswers(suite, Scenario.FIRST, expected, actual);
        assertThat(Files.readString(log).contains("Lz4JavaDecompressor")).isTrue();
    }

    /**
     * Aircompressor selects its libraries by {@code os.name}. It has none for Windows, and those for macOS fail to link
     * here, as Snappy's does on musl without libstdc++. zstd has no Java fallback, so it keeps this host's library.
     */
    @ParameterizedTest
    @ValueSource(strings = {"Windows 11", "Mac OS X"})
    @EnabledOnOs(OS.LINUX)
    void readsAndWritesWhenLibrariesDoNotLoad(String osName, @TempDir Path outputDirectory) throws IOException {
        Path zstdLibrary = outputDirectory.resolve("libzstd-jni.so");
        try (InputStream library = ClassLoader.getSystemResourceAsStream(
                "linux/" + System.getProperty("os.arch") + "/libzstd-jni-" + ZstdVersion.VERSION + ".so")) {
            Files.copy(library, zstdLibrary);
        }
        Path log = outputDirectory.resolve("classes.log");
        PassProcess.PassResult actual = createJob(BenchmarkEngine.SHEAF, Scenario.FIRST)
                .run(List.of("-Dos.name=" + osName, "-DZstdNativePath=" + zstdLibrary, "-Xlog:class+load:file=" + log));
        FirstRunBenchmark.verifyAnswers(suite, Scenario.FIRST, expected, actual);
        assertThat(Files.readAllLines(log).stream()
                        .filter(line ->
                                line.matches(".*\\.(Lz4JavaDecompressor|Lz4JavaCompressor|SnappyJavaCompressor) .*")))
                .hasSize(3);
    }

    /** The JDK's default lookup has the ISO C functions on every platform: from libSystem, ucrtbase.dll, musl or glibc. */
    @Test
    void linksOnlyIsoCFunctions() throws IOException {
        Pattern linkCall = Pattern.compile("(?:getDowncallHandle|linkFunction)\\(\\s*\"(\\w+)\"");
        Set<String> names = new TreeSet<>();
        Set<String> posixNames = new TreeSet<>();
        for (String sourceFile : VectorLoopFinder.listSourceFiles(Path.of(".."), ".*/src/main/java/.*\\.java")) {
            Set<String> target = sourceFile.endsWith("DirectoryLinker.java") ? posixNames : names;
            linkCall.matcher(Files.readString(Path.of(sourceFile)))
                    .results()
                    .forEach(call -> target.add(call.group(1)));
        }
        // That class is loaded only where the JDK has openat, which came with linkat in POSIX.1-2008.
        assertThat(posixNames).containsExactly("closedir", "dirfd", "linkat", "opendir");
        assertThat(names).contains("malloc").allMatch(name -> name.matches(ISO_C_FUNCTIONS));
    }

    /** {@code ./sheaf test x86} sets {@code x86.java} to the executable of an x86-64 JDK. */
    @Test
    @EnabledIfSystemProperty(named = "x86.java", matches = ".+")
    void compilesEveryVectorLoopForAvx2() throws IOException {
        Path log = directory.resolve("compilation.log");
        PassProcess.PassResult actual = createJob(BenchmarkEngine.SHEAF, Scenario.THIRD)
                .run(
                        Path.of(System.getProperty("x86.java")),
                        List.of(
                                "--add-modules=jdk.incubator.vector",
                                "-Dsheaf.simd=256",
                                // Fused loops would otherwise start only after millions of rows.
                                "-Dsheaf.alternateTiers=true",
                                "-XX:UseAVX=2",
                                "-XX:+UnlockDiagnosticVMOptions",
                                "-XX:CompilerDirectivesFile="
                                        + Files.writeString(directory.resolve("directives"), COMPILER_DIRECTIVES),
                                "-XX:CompileCommand=CompileThresholdScaling,*/simd/*.*,0.01",
                                // Synchronous compilation keeps the log lines of each method together.
                                "-XX:CompileCommand=BackgroundCompilation,*/simd/*.*,false",
                                "-XX:+LogVMOutput",
                                "-XX:-DisplayVMOutput",
                                "-XX:LogFile=" + log));
        FirstRunBenchmark.verifyAnswers(suite, Scenario.THIRD, expected, actual);
        Set<String> uncompiledLoops = VectorLoopFinder.findLoops(Path.of(".."));
        assertThat(uncompiledLoops).isNotEmpty();
        uncompiledLoops.removeAll(LOOPS_FOR_128_BITS);
        List<String> failedOperations = new ArrayList<>();
        for (String compilation : COMPILATION_START.split(Files.readString(log), -1)) {
            List<String> methods = SIMD_METHOD
                    .matcher(compilation)
                    .results()
                    .map(method -> method.group(1) + "::" + method.group(2))
                    .toList();
            if (compilation
                    .lines()
                    .anyMatch(line -> line.contains("VectorSupport::") && line.contains("(intrinsic)"))) {
                methods.forEach(uncompiledLoops::remove);
            }
            compilation
                    .lines()
                    .filter(line -> line.contains("VectorSupport::")
                            && line.contains("failed to inline (intrinsic)")
                            && !line.endsWith("late inline succeeded"))
                    .forEach(line -> failedOperations.add(methods.getFirst() + " " + line.strip()));
        }
        assertThat(failedOperations)
                .as("vector operations that C2 did not intrinsify")
                .isEmpty();
        assertThat(uncompiledLoops)
                .as("loops that C2 did not compile; kernels.sql must reach them")
                .isEmpty();
    }
}
