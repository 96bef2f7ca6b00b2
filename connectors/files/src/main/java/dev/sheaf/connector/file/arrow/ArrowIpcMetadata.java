package dev.sheaf.connector.file.arrow;

import dev.sheaf.columnar.arrow.ArrowTypes;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.RandomAccessInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/** The schema of an IPC file or stream, and the locations of its record batches. */
final class ArrowIpcMetadata {
    private static final int MIN_FILE_BYTES = 16;
    private static final int MAX_METADATA_BYTES =
            (int) Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 32);

    /** A message's metadata, and the file offset to which its buffer offsets are relative. */
    record IpcMessage(ByteBuffer metadata, long bodyOffset) {
        Message parseMessage() {
            return Message.getRootAsMessage(metadata.duplicate());
        }

        RecordBatch parseRecordBatch() {
            Message message = parseMessage();
            return message.headerType() == MessageHeader.RecordBatch
                    ? (RecordBatch) message.header(new RecordBatch())
                    : ((DictionaryBatch) message.header(new DictionaryBatch())).data();
        }
    }

    /** @param dictionaries for each dictionary id, the base and delta messages that apply to this batch */
    record RecordBatchEntry(IpcMessage ipcMessage, int rowCount, Map<Long, List<IpcMessage>> dictionaries) {}

    private final LocatedInputFile inputFile;
    private final List<RecordBatchEntry> batches = new ArrayList<>();
    private final Schema schema;
    private final List<Field> fields;
    private Map<Long, List<IpcMessage>> dictionaries = Map.of();

    ArrowIpcMetadata(LocatedInputFile inputFile) {
        this.inputFile = inputFile;
        try (RandomAccessInput input = inputFile.open()) {
            CorruptFileException.require(
                    inputFile.getSize() >= MIN_FILE_BYTES,
                    "it is not an Arrow file: its size %d is below the minimum of %d bytes",
                    inputFile.getSize(),
                    MIN_FILE_BYTES);
            schema = readBytes(input, 0, 6).equals(ByteBuffer.wrap(ArrowIpcWriter.MAGIC, 0, 6))
                    ? readFile(input)
                    : readStream(input);
            fields = Field.withDistinctNames(
                    schema.getFields().stream().map(ArrowTypes::toField).toList());
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw FileExceptions.of("\"" + inputFile.getName() + "\"", e);
        }
    }

    LocatedInputFile getInputFile() {
        return inputFile;
    }

    Schema getSchema() {
        return schema;
    }

    List<Field> getFields() {
        return fields;
    }

    List<RecordBatchEntry> getBatches() {
        return batches;
    }

    private ByteBuffer readBytes(RandomAccessInput input, long offset, int byteCount) throws IOException {
        CorruptFileException.require(
                offset >= 0
                        && byteCount >= 0
                        && byteCount <= Math.min(inputFile.getSize() - offset, MAX_METADATA_BYTES),
                "it is truncated or not an Arrow file: metadata at offset %d with length %d exceeds the file size %d"
                        + " or the limit of %d bytes",
                offset,
                byteCount,
                inputFile.getSize(),
                MAX_METADATA_BYTES);
        ByteBuffer buffer = ByteBuffer.allocate(byteCount).order(ByteOrder.LITTLE_ENDIAN);
        input.read(offset, buffer);
        return buffer.flip();
    }

    private Schema readFile(RandomAccessInput input) throws IOException {
        int size = readBytes(input, inputFile.getSize() - 10, 4).getInt();
        var footer = org.apache.arrow.flatbuf.Footer.getRootAsFooter(
                readBytes(input, inputFile.getSize() - 10 - size, size));
        for (int b = 0; b < footer.dictionariesLength(); b++) {
            addMessage(readMessage(input, footer.dictionaries(b).offset()));
        }
        for (int b = 0; b < footer.recordBatchesLength(); b++) {
            addMessage(readMessage(input, footer.recordBatches(b).offset()));
        }
        return IpcSchemaReader.convertSchema(footer.schema());
    }

    private Schema readStream(RandomAccessInput input) throws IOException {
        IpcMessage ipcMessage = readMessage(input, 0);
        CorruptFileException.require(
                ipcMessage.parseMessage().headerType() == MessageHeader.Schema,
                "it is not an Arrow file: the message at offset 0 has header type %d instead of a schema",
                ipcMessage.parseMessage().headerType());
        Schema streamSchema = IpcSchemaReader.convertSchema((org.apache.arrow.flatbuf.Schema)
                ipcMessage.parseMessage().header(new org.apache.arrow.flatbuf.Schema()));
        long nextOffset = ipcMessage.bodyOffset;
        while (nextOffset != inputFile.getSize()) {
            ipcMessage = readMessage(input, nextOffset);
            if (!ipcMessage.metadata.hasRemaining()) {
                break;
            }
            long bodyLength = ipcMessage.parseMessage().bodyLength();
            CorruptFileException.require(
                    bodyLength >= 0,
                    "the message at offset %d has the negative body length %d",
                    nextOffset,
                    bodyLength);
            addMessage(ipcMessage);
            nextOffset = ipcMessage.bodyOffset + bodyLength;
        }
        return streamSchema;
    }

    /** Before Arrow 0.15, no continuation marker preceded a message's length. */
    private IpcMessage readMessage(RandomAccessInput input, long offset) throws IOException {
        long start = offset + (readBytes(input, offset, 4).getInt() == ArrowIpcWriter.CONTINUATION ? 8 : 4);
        int size = readBytes(input, start - 4, 4).getInt();
        return new IpcMessage(readBytes(input, start, size), start + size);
    }

    private void addMessage(IpcMessage ipcMessage) {
        Message message = ipcMessage.parseMessage();
        long rowCount = ipcMessage.parseRecordBatch().length();
        CorruptFileException.require(
                rowCount >= 0 && rowCount <= Integer.MAX_VALUE,
                "the batch at offset %d has the row count %d, which is negative or exceeds 2^31 - 1",
                ipcMessage.bodyOffset,
                rowCount);
        if (message.headerType() == MessageHeader.RecordBatch) {
            batches.add(new RecordBatchEntry(ipcMessage, (int) rowCount, dictionaries));
            return;
        }
        DictionaryBatch dictionary = (DictionaryBatch) message.header(new DictionaryBatch());
        List<IpcMessage> previousMessages =
                dictionary.isDelta() ? dictionaries.getOrDefault(dictionary.id(), List.of()) : List.of();
        dictionaries = new HashMap<>(dictionaries);
        dictionaries.put(
                dictionary.id(),
                Stream.concat(previousMessages.stream(), Stream.of(ipcMessage)).toList());
    }
}
