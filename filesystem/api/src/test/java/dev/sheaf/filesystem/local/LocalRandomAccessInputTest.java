package dev.sheaf.filesystem.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.jit.AdaptiveChoice;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LocalRandomAccessInputTest {
    private final byte[] bytes = new byte[1 << 20];

    @TempDir
    Path directory;

    private Path writeRandomFile() throws IOException {
        new Random(1).nextBytes(bytes);
        return Files.write(directory.resolve("file"), bytes);
    }

    @Test
    void channelAndMappedReadsReturnRequestedRange() throws IOException {
        try (LocalRandomAccessInput file = new LocalRandomAccessInput(writeRandomFile())) {
            Random random = new Random(2);
            for (int i = 0; i < 100; i++) {
                int offset = random.nextInt(bytes.length / 2);
                int size = i < 4 ? bytes.length - offset : random.nextInt(1000, bytes.length - offset);
                ByteBuffer target = ByteBuffer.allocateDirect(size + 3).position(3);
                if (i % 2 == 0) {
                    file.read(offset, target);
                } else {
                    file.readMapped(offset, target);
                }
                assertThat(target.flip().position(3)).isEqualTo(ByteBuffer.wrap(bytes, offset, size));
            }
            assertThatThrownBy(() -> file.readMapped(1, ByteBuffer.allocateDirect(bytes.length)))
                    .isInstanceOf(EOFException.class);
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "a mapped file cannot shrink there")
    void mappedReadOfTruncatedFileSucceedsOrThrowsEof() throws Exception {
        Path path = writeRandomFile();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
                while (!done.get()) {
                    channel.truncate(0).write(ByteBuffer.wrap(bytes), 0);
                    Thread.sleep(0, 200_000);
                }
            } catch (IOException | InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        ByteBuffer target = ByteBuffer.allocateDirect(bytes.length);
        try (LocalRandomAccessInput file = new LocalRandomAccessInput(path)) {
            for (int successCount = 0; successCount < 1000; ) {
                try {
                    file.readMapped(0, target.clear().putLong(bytes.length - 8, 0));
                    assertThat(target.flip()).isEqualTo(ByteBuffer.wrap(bytes));
                    successCount++;
                } catch (EOFException e) {
                    assertThat(e)
                            .hasMessageMatching("the file ends too soon: cannot read [0-9]+ bytes at offset [0-9]+");
                }
            }
        } finally {
            done.set(true);
            writer.get();
        }
    }

    /** How many of 1,000 calls use the alternative. Every seventh cost simulates a process pause. */
    private static int countAlternativeCalls(AdaptiveChoice choice, double alternativeCost) {
        int alternativeCallCount = 0;
        for (int i = 0; i < 1000; i++) {
            boolean useAlternative = choice.shouldUseAlternative();
            choice.recordCost(useAlternative, i % 7 == 0 ? 100 : useAlternative ? alternativeCost : 1);
            alternativeCallCount += useAlternative ? 1 : 0;
        }
        return alternativeCallCount;
    }

    @Test
    void adaptiveChoiceTracksCheaperImplementation() {
        AdaptiveChoice choice = new AdaptiveChoice();
        assertThat(countAlternativeCalls(choice, 0.5)).isGreaterThan(700);
        assertThat(countAlternativeCalls(choice, 0.5)).isBetween(950, 990);
        assertThat(countAlternativeCalls(choice, 2)).isLessThan(300);
        assertThat(countAlternativeCalls(choice, 2)).isBetween(10, 50);
    }
}
