package dev.sheaf.connector.file.arrow;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.arrow.ArrowBatchExporter;
import dev.sheaf.columnar.arrow.ArrowTypes;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.file.FormatWriter;
import dev.sheaf.connector.file.PositionOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowBuffer;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.apache.arrow.vector.ipc.message.FBSerializables;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Writes the Arrow IPC file format, or the stream format if the name ends in {@code .arrows}. A chunk is a record
 * batch.
 */
public final class ArrowIpcWriter implements FormatWriter<ArrowIpcWriter.EncodedMessage> {
    static final byte[] MAGIC = "ARROW1\0\0".getBytes(StandardCharsets.US_ASCII);
    static final int CONTINUATION = -1;

    private static final int BATCH_ROW_COUNT = 1 << 16;

    /** {@code bytes} holds a header of {@code headerLength} bytes, followed by the body. */
    public record EncodedMessage(GrowableBuffer bytes, int headerLength) {}

    private final List<Field> fields;
    private final Schema schema;
    private final boolean isStream;

    public ArrowIpcWriter(List<Field> fields, String path) {
        this.fields = fields;
        schema = ArrowTypes.toArrowSchema(fields);
        isStream = path.toLowerCase(Locale.ROOT).endsWith(".arrows");
    }

    @Override
    public int getChunkRowCount() {
        return BATCH_ROW_COUNT;
    }

    @Override
    public String getExtension() {
        return "arrow";
    }

    private static long alignTo8(long bytes) {
        return (bytes + 7) & -8L;
    }

    private static ByteBuffer frameMessage(ByteBuffer metadata) {
        int size = (int) alignTo8(metadata.remaining());
        return ByteBuffer.allocate(8 + size)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(CONTINUATION)
                .putInt(size)
                .put(metadata)
                .clear();
    }

    @Override
    public EncodedMessage encode(List<Batch> batches, Allocator allocator) {
        try (ArenaAllocator arena = allocator.region()) {
            Batch batch = Batch.concat(batches, arena);
            ArrowBatchExporter body = ArrowBatchExporter.of(fields, batch, arena);
            List<ArrowBuffer> bufferLocations = new ArrayList<>();
            long size = 0;
            for (ArrowBatchExporter.BufferRange buffer : body.buffers()) {
                bufferLocations.add(new ArrowBuffer(size, buffer.byteCount()));
                size += alignTo8(buffer.byteCount());
            }
            FlatBufferBuilder builder = new FlatBufferBuilder();
            RecordBatch.startNodesVector(builder, body.nodes().size());
            int nodesOffset = FBSerializables.writeAllStructsToVector(builder, body.nodes());
            RecordBatch.startBuffersVector(builder, bufferLocations.size());
            int buffersOffset = FBSerializables.writeAllStructsToVector(builder, bufferLocations);
            byte[] header = frameMessage(MessageSerializer.serializeMessage(
                            builder,
                            MessageHeader.RecordBatch,
                            RecordBatch.createRecordBatch(builder, batch.rowCount(), nodesOffset, buffersOffset, 0, 0),
                            size,
                            IpcOption.DEFAULT))
                    .array();
            GrowableBuffer bytes = new GrowableBuffer(allocator);
            bytes.reserve(header.length + size);
            bytes.write(header);
            for (ArrowBatchExporter.BufferRange buffer : body.buffers()) {
                bytes.append(buffer.address(), buffer.byteCount());
                bytes.appendWord(0, (int) -buffer.byteCount() & 7);
            }
            return new EncodedMessage(bytes, header.length);
        }
    }

    @Override
    public FileAppender<EncodedMessage> beginFile(PositionOutputStream file, Allocator allocator) throws IOException {
        file.write(ByteBuffer.wrap(MAGIC, 0, isStream ? 0 : MAGIC.length));
        file.write(frameMessage(MessageSerializer.serializeMetadata(schema, IpcOption.DEFAULT)));
        List<ArrowBlock> blocks = new ArrayList<>();
        return new FileAppender<>() {
            @Override
            public void append(EncodedMessage message) throws IOException {
                blocks.add(new ArrowBlock(
                        file.getPosition(), message.headerLength, message.bytes.size() - message.headerLength));
                file.write(message.bytes);
            }

            @Override
            public void finish() throws IOException {
                file.write(frameMessage(ByteBuffer.allocate(0)));
                if (!isStream) {
                    FlatBufferBuilder builder = new FlatBufferBuilder();
                    builder.finish(new ArrowFooter(schema, List.of(), blocks).writeTo(builder));
                    byte[] footer = builder.sizedByteArray();
                    file.write(ByteBuffer.allocate(footer.length + 10)
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .put(footer)
                            .putInt(footer.length)
                            .put(MAGIC, 0, 6)
                            .flip());
                }
            }
        };
    }
}
