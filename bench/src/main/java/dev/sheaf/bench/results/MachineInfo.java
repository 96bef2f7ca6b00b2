package dev.sheaf.bench.results;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.sheaf.columnar.simd.SimdSpecies;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * The machine and source revision of a run.
 *
 * @param gigabytesPerSecond the single-threaded read bandwidth from an array much larger than the caches
 */
public record MachineInfo(
        String cpu, String instructionSet, int cores, String jdk, String commit, double gigabytesPerSecond) {
    /** The project's root directory, which the launcher script passes as {@code sheaf.home}. */
    public static final Path PROJECT_ROOT = Path.of(System.getProperty("sheaf.home", "."));

    private static final int BUFFER_BYTES = 256 << 20;

    public static MachineInfo measure() {
        boolean isMac = System.getProperty("os.name").startsWith("Mac");
        String cpu = isMac
                ? runCommand("sysctl", "-n", "machdep.cpu.brand_string")
                : runCommand("lscpu").replaceFirst("(?s).*?Model name: *([^\n]*).*", "$1");
        return new MachineInfo(
                cpu,
                detectInstructionSet(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("java.vendor") + " " + Runtime.version(),
                runCommand("git", "-C", PROJECT_ROOT.toString(), "describe", "--always", "--dirty"),
                measureBandwidth());
    }

    private static String runCommand(String... command) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
            return text.isEmpty() ? "unknown" : text;
        } catch (IOException absent) {
            return "unknown";
        }
    }

    private static String detectInstructionSet() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        String name = switch (System.getProperty("os.arch")) {
            case "aarch64" ->
                List.of("NEON", "SVE", "SVE2")
                        .get(Integer.parseInt(jvm.getVMOption("UseSVE").getValue()));
            case "amd64", "x86_64" ->
                List.of("SSE", "AVX", "AVX2", "AVX-512")
                        .get(Integer.parseInt(jvm.getVMOption("UseAVX").getValue()));
            default -> System.getProperty("os.arch");
        };
        return name + ", " + Byte.SIZE * SimdSpecies.VECTOR_BYTES + " bits";
    }

    /** Uses off-heap buffers, so that a run can have a small heap. */
    private static double measureBandwidth() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment firstBuffer = arena.allocate(BUFFER_BYTES, Long.BYTES).fill((byte) 1);
            MemorySegment secondBuffer =
                    arena.allocate(BUFFER_BYTES, Long.BYTES).fill((byte) 1);
            long minNanos = Long.MAX_VALUE;
            for (int round = 0; round < 10; round++) {
                long start = System.nanoTime();
                if (firstBuffer.mismatch(secondBuffer) < 0) {
                    minNanos = Math.min(minNanos, System.nanoTime() - start);
                }
            }
            return 2.0 * BUFFER_BYTES / (double) minNanos;
        }
    }

    public String describe() {
        return String.format(
                Locale.ROOT,
                "%s (%s), %d cores, %.1f GB/s a thread; %s; commit %s",
                cpu,
                instructionSet,
                cores,
                gigabytesPerSecond,
                jdk,
                commit);
    }
}
