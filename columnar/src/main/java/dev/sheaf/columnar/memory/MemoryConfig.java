package dev.sheaf.columnar.memory;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The memory limit and spill directory of a {@link MemoryPool}. They may be changed while queries run. */
public final class MemoryConfig {
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** Querying the system's memory size is slow, so this replaces the default limit until 1/16 of it is in use. */
    private static final long PROVISIONAL_LIMIT = Math.min(MAX_HEAP_BYTES, 1L << 30);

    private static final long BYTES_PER_THREAD = 32 << 20;

    private volatile long limit;
    private volatile @Nullable Path spillDirectory;
    private volatile boolean spillingForced;

    /** 0 selects the default: 3/5 of the machine's or container's memory after subtracting the maximum heap. */
    public void setLimit(long byteCount) {
        limit = byteCount;
    }

    /**
     * Null selects {@code java.io.tmpdir}.
     *
     * @throws IllegalArgumentException if {@code path} is not a valid path
     */
    public void setSpillDirectory(@Nullable String path) {
        spillDirectory = path == null ? null : Path.of(path);
    }

    /** Makes operators spill all but their first few rows, to test that path. */
    public void forceSpilling(boolean force) {
        spillingForced = force;
    }

    /** Caps {@code requestedThreadCount} at the number of threads for which the limit has working memory. */
    public int limitThreadCount(int requestedThreadCount) {
        return limit == 0 ? requestedThreadCount : Math.clamp(limit / BYTES_PER_THREAD, 1, requestedThreadCount);
    }

    long getLimit(long usedBytes) {
        if (limit == 0 && usedBytes > PROVISIONAL_LIMIT / 16) {
            long totalMemoryBytes = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                    .getTotalMemorySize();
            limit = Math.max((totalMemoryBytes - MAX_HEAP_BYTES) / 5 * 3, totalMemoryBytes / 16);
        }
        return limit == 0 ? PROVISIONAL_LIMIT : limit;
    }

    Path getSpillDirectory() {
        return Objects.requireNonNullElseGet(spillDirectory, () -> Path.of(System.getProperty("java.io.tmpdir")));
    }

    boolean isSpillingForced() {
        return spillingForced;
    }
}
