package dev.sheaf.filesystem.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.filesystem.RangeCache;
import dev.sheaf.filesystem.StorageSettings;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several processes fill one cache, and are killed while they write and evict. */
@Tag("server")
class DiskCacheProcessTest {
    private static final int CACHE_BYTES = 12_000_000;
    private static final int OBJECT_BYTES = 2_500_001;
    private static final int OBJECT_COUNT = 10;
    private static final int PROCESS_COUNT = 3;

    private static byte[] createContent(int objectIndex) {
        byte[] content = new byte[OBJECT_BYTES];
        new SplittableRandom(objectIndex).nextBytes(content);
        return content;
    }

    private static RangeCache openCache(String directory) throws IOException {
        StorageSettings settings = new StorageSettings();
        settings.setCacheBytes(CACHE_BYTES);
        return DiskCache.open(directory, settings);
    }

    /** Returns the number of bytes that were served. Throws if any is wrong. */
    private static int checkAndFill(RangeCache cache, int objectIndex) {
        byte[] content = createContent(objectIndex);
        RangeCache.CachedObject object = cache.open("object " + objectIndex, OBJECT_BYTES);
        ByteBuffer target = ByteBuffer.allocate(OBJECT_BYTES);
        object.read(0, target);
        if (!target.flip().equals(ByteBuffer.wrap(content, 0, target.limit()))) {
            throw new IllegalStateException("object " + objectIndex + " has wrong bytes");
        }
        object.write(0, content, OBJECT_BYTES);
        return target.limit();
    }

    /** Takes the directory and a seed. Prints a line for each hit, until its output is closed. */
    static void main(String[] arguments) throws IOException {
        RangeCache cache = openCache(arguments[0]);
        for (Random random = new Random(Long.parseLong(arguments[1])); !System.out.checkError(); ) {
            if (checkAndFill(cache, random.nextInt(OBJECT_COUNT)) > 0) {
                System.out.println("hit");
            }
        }
    }

    private static Process startWorker(Path directory, int seed) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path")
                                + File.pathSeparator
                                + System.getProperty("jdk.module.path", ""),
                        DiskCacheProcessTest.class.getName(),
                        directory.toString(),
                        Integer.toString(seed))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    @Test
    void killedProcessesLeaveAValidAndBoundedCache(@TempDir Path directory) throws IOException, InterruptedException {
        List<Process> workers = new ArrayList<>();
        try {
            for (int seed = 0; seed < Integer.getInteger("cache.kills", 8); seed++) {
                workers.add(startWorker(directory, seed));
                if (workers.size() == PROCESS_COUNT) {
                    assertThat(workers.getFirst().inputReader().readLine()).isEqualTo("hit");
                    assertThat(workers).allMatch(Process::isAlive, "has read no wrong byte");
                    workers.removeFirst().destroyForcibly().waitFor();
                }
            }
        } finally {
            for (Process worker : workers) {
                worker.destroyForcibly().waitFor();
            }
        }
        try (Stream<Path> paths = Files.walk(directory)) {
            assertThat(paths.filter(path -> path.toString().endsWith(".segment"))
                            .mapToLong(path -> path.toFile().length())
                            .sum())
                    .isBetween(1L, (long) CACHE_BYTES);
        }
        RangeCache cache = openCache(directory.toString());
        for (int index = 0; index < OBJECT_COUNT; index++) {
            var _ = checkAndFill(cache, index);
        }
        // No lock of a killed process keeps a new object out.
        var _ = checkAndFill(cache, OBJECT_COUNT);
        assertThat(checkAndFill(cache, OBJECT_COUNT)).isEqualTo(OBJECT_BYTES);
    }
}
