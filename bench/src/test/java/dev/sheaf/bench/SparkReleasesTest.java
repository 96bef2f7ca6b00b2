package dev.sheaf.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.bench.suites.Suite;
import dev.sheaf.bench.suites.Suites;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged plugin on the releases that it is not compiled against. {@code ./sheaf test spark} builds the prerequisites. */
@Tag("server")
@EnabledIfSystemProperty(named = "sheaf.home", matches = ".+")
class SparkReleasesTest {
    private static final Path TARGET = Path.of(System.getProperty("sheaf.home", ""), "spark/target");
    private static final Path PLUGIN = TARGET.resolve("sheaf-spark.jar");

    private static URLClassLoader createClassLoader(String host) throws IOException {
        List<URL> urls = new ArrayList<>(List.of(PLUGIN.toUri().toURL()));
        try (Stream<Path> jars = Files.list(TARGET.resolve("hosts/" + host + "/jars"))) {
            for (Path jar : jars.toList()) {
                urls.add(jar.toUri().toURL());
            }
        }
        return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    @ParameterizedTest
    @ValueSource(strings = {"spark-4.1", "spark-4.2"})
    void onlyTheShimUsesNewerMembers(String host) throws IOException {
        try (URLClassLoader loader = createClassLoader(host);
                JarFile jar = new JarFile(PLUGIN.toFile())) {
            LinkageChecker checker = new LinkageChecker(loader);
            assertThat(jar.stream()
                            .map(JarEntry::getName)
                            .filter(name ->
                                    name.matches("dev/sheaf/spark/.*\\.class") && !name.endsWith("/SparkShim.class"))
                            .flatMap(name -> checker.findUnresolvedReferences(name.replace(".class", "")).stream()
                                    .map(reference -> name + ": " + reference)))
                    .isNotEmpty()
                    .allMatch(reference ->
                            reference.matches(".*(SheafShuffle|ScanWithSettings|BlockDependency).class: .*<init>.*"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"spark-4.1", "spark-4.2"})
    void sampleMatchesSpark(String host) throws IOException, SQLException {
        Suite suite = Suites.load("tpch", Path.of("target/spark-releases-data"), 0.01);
        try (PluginSession session = new PluginSession(host, suite, List.of())) {
            for (int queryNumber : List.of(3, 13, 22)) {
                session.assertMatchesSpark(suite.queries().get(queryNumber - 1).sql(), 0.95);
            }
            for (String format : List.of("parquet", "json", "csv")) {
                String table = "nation_" + format;
                session.execute("CREATE TABLE " + table + " USING " + format + " AS SELECT * FROM nation");
                session.assertMatchesSpark("SELECT *, _metadata.file_size, input_file_name() FROM " + table, 1);
            }
        }
    }

    @Test
    void entryClassReportsTheRequiredVersions() throws IOException, ReflectiveOperationException {
        try (URLClassLoader loader = createClassLoader("spark-4.1");
                JarFile jar = new JarFile(PLUGIN.toFile())) {
            byte[] bytes = jar.getInputStream(jar.getEntry("dev/sheaf/spark/SheafPlugin.class"))
                    .readAllBytes();
            assertThat(ClassFile.of().parse(bytes).majorVersion()).isEqualTo(ClassFile.JAVA_8_VERSION);
            Method check = loader.loadClass("dev.sheaf.spark.SheafPlugin")
                    .getDeclaredMethod("checkVersions", String.class, String.class, String.class);
            check.setAccessible(true);
            check.invoke(null, "driver", "4.2.0-vendor1", "26");
            for (List<String> versions :
                    List.of(List.of("4.3.0", "21"), List.of("3.5.6", "1.8"), List.of("4.10.0", "25"))) {
                assertThatThrownBy(() -> check.invoke(null, "driver", versions.getFirst(), versions.getLast()))
                        .cause()
                        .hasMessageStartingWith(
                                "Sheaf needs Spark 4.1, 4.2 or 4.3 on JDK 25 or later, but this driver runs Spark "
                                        + versions.getFirst() + " on JDK " + versions.getLast());
            }
        }
    }
}
