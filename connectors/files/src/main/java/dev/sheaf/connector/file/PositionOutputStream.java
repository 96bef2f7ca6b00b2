package dev.sheaf.connector.file;

import dev.sheaf.columnar.error.FaultInjector;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.memory.Memory;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** A sequential file output that tracks its position. */
public final class PositionOutputStream implements Closeable {
    private static final int MAX_WRITE_BYTES = 8 << 20;

    private final WritableByteChannel channel;
    private long position;

    public PositionOutputStream(WritableByteChannel channel) {
        this.channel = channel;
    }

    public long getPosition() {
        return position;
    }

    public void write(GrowableBuffer bytes) throws IOException {
        for (long offset = 0; offset < bytes.size(); offset += MAX_WRITE_BYTES) {
            write(Memory.segment(bytes.getAddress() + offset, Math.min(bytes.size() - offset, MAX_WRITE_BYTES))
                    .asByteBuffer());
        }
    }

    public void write(ByteBuffer bytes) throws IOException {
        if (FaultInjector.SPILL_WRITE.shouldFail()) {
            throw new IOException("No space left on device");
        }
        while (bytes.hasRemaining()) {
            position += channel.write(bytes);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
