package dev.sheaf.columnar.memory;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Unmaps and deletes a cancelled query's spill files in the background: the system can take seconds to free gigabytes. */
final class DeferredRelease {
    /** It has a thread only while it has work. */
    static final Executor EXECUTOR = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform()
                    .daemon()
                    .name("sheaf-spill-release")
                    .inheritInheritableThreadLocals(false)
                    .factory());

    private DeferredRelease() {}
}
