package dev.sheaf.bench.firstrun;

/** The state of the JVM in which a pass of a suite is timed. */
public enum Scenario {
    FIRST("first pass"),
    /** The JVM has run other suites twice. */
    USED("new queries in a used JVM"),
    /** {@code Sheaf.warmUp()} has completed. */
    WARMED("after warmUp"),
    /** The connection has run the same suite twice. */
    THIRD("after two warm-up passes"),
    /** The engines alternate in one JVM. In all other scenarios, each engine has its own process. */
    STEADY("steady state");

    public final String title;

    Scenario(String title) {
        this.title = title;
    }
}
