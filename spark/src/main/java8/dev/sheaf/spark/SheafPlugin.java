package dev.sheaf.spark;

import java.util.Collections;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/**
 * Makes Sheaf the engine of all of an application's sessions: {@code --conf spark.plugins=dev.sheaf.spark.SheafPlugin}.
 *
 * <p>It is compiled for Java 8 and refers to no other class of Sheaf, so that any JDK can load it and report the required versions.
 */
public final class SheafPlugin implements SparkPlugin {
    private static final String EXTENSIONS_KEY = "spark.sql.extensions";
    private static final String EXTENSION_CLASS_NAME = "dev.sheaf.spark.SheafExtension";
    private static final int MIN_JAVA_VERSION = 25;

    /** Instantiated reflectively by Spark. */
    public SheafPlugin() {}

    /** @param javaVersion the value of {@code java.specification.version}, such as {@code 1.8} or {@code 25} */
    static void checkVersions(String processName, String sparkVersion, String javaVersion) {
        if (!sparkVersion.matches("4\\.[123]\\.\\d+.*") || Double.parseDouble(javaVersion) < MIN_JAVA_VERSION) {
            throw new IllegalStateException("Sheaf needs Spark 4.1, 4.2 or 4.3 on JDK " + MIN_JAVA_VERSION
                    + " or later, but this " + processName + " runs Spark " + sparkVersion + " on JDK " + javaVersion
                    + ". Change the version, or remove " + SheafPlugin.class.getName() + " from spark.plugins");
        }
    }

    private static void checkProcess(String processName) {
        checkVersions(
                processName,
                org.apache.spark.package$.MODULE$.SPARK_VERSION(),
                System.getProperty("java.specification.version"));
    }

    @Override
    public DriverPlugin driverPlugin() {
        return new DriverPlugin() {
            @Override
            public Map<String, String> init(SparkContext sparkContext, PluginContext context) {
                checkProcess("driver");
                String extensions = sparkContext.conf().get(EXTENSIONS_KEY, "").trim();
                sparkContext
                        .conf()
                        .set(EXTENSIONS_KEY, (extensions.isEmpty() ? "" : extensions + ",") + EXTENSION_CLASS_NAME);
                return Collections.emptyMap();
            }
        };
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorPlugin() {
            @Override
            public void init(PluginContext context, Map<String, String> extraConf) {
                checkProcess("executor");
            }
        };
    }
}
