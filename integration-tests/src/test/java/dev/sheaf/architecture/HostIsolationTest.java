package dev.sheaf.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaAccess;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The library changes nothing that the rest of its host's JVM can observe. */
@Tag("large")
class HostIsolationTest {
    private static final Pattern FORBIDDEN_MEMBERS = Pattern.compile(String.join(
            "|",
            List.of(
                    "java\\.lang\\.(System|Runtime)\\.(gc|runFinalization|exit|halt|addShutdownHook|clearProperty|getProperties|set\\w+)",
                    "java\\.lang\\.Thread\\.(setContextClassLoader|setDefaultUncaughtExceptionHandler|setPriority|setName)",
                    "java\\.(util\\.(Locale|TimeZone)|net\\.\\w+)\\.setDefault",
                    "java\\.io\\.File\\.deleteOnExit",
                    "java\\.security\\.Security\\..*",
                    "java\\.util\\.logging\\.(Logger|LogManager)\\.(set\\w+|addHandler|reset|readConfiguration)",
                    "java\\.sql\\.DriverManager\\.set\\w+",
                    ".*MXBean\\.(gc|set\\w+|reset\\w+)",
                    "javax\\.management\\..*",
                    "sun\\.misc\\.Signal\\..*")));

    @Test
    void libraryChangesNoGlobalState() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.sheaf.cli..", "dev.sheaf.bench..")
                .and()
                .haveNameNotMatching(".*Test(\\$.*)?")
                .should()
                .accessTargetWhere(describe("it changes the JVM's global state", HostIsolationTest::isForbidden))
                .check(ProductClasses.ALL);
    }

    private static boolean isForbidden(JavaAccess<?> access) {
        return FORBIDDEN_MEMBERS
                .matcher(access.getTargetOwner().getName() + "." + access.getName())
                .matches();
    }
}
