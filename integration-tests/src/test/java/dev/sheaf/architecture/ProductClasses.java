package dev.sheaf.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The compiled main classes of every module, including those that this module does not depend on. */
final class ProductClasses {
    static final JavaClasses ALL = importClasses();

    private ProductClasses() {}

    private static JavaClasses importClasses() {
        try {
            List<Path> classDirectories = Pattern.compile("<module>(.*)</module>")
                    .matcher(Files.readString(Path.of("../pom.xml")))
                    .results()
                    .map(module -> Path.of("..", module.group(1)))
                    .filter(module -> Files.isDirectory(module.resolve("src/main")))
                    .map(module -> module.resolve("target/classes"))
                    .toList();
            assertThat(classDirectories)
                    .as("every module must be compiled first")
                    .allMatch(Files::isDirectory);
            return new ClassFileImporter()
                    .withImportOption(location -> !location.contains("jmh_generated"))
                    .importPaths(classDirectories);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
