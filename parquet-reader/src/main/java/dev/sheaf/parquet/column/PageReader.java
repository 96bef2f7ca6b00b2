package dev.sheaf.parquet.column;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.parquet.compression.Codecs;
import dev.sheaf.parquet.encoding.ByteCursor;
import dev.sheaf.parquet.metadata.ColumnChunkMetadata;
import dev.sheaf.parquet.metadata.ThriftMetadataReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/** Reads the raw pages of a column chunk through a read buffer. A skipped page is not decompressed. */
final class PageReader {
    private static final int HEADER_BYTES = 2 << 10;
    private static final int SMALL_PAGE_BYTES = 32 << 10;
    private static final int WINDOW_BYTES = 256 << 10;
    private static final int MAX_PAGE_BYTES = 1 << 30;

    /** @param offset where the page's body starts in the file */
    record RawPage(PageHeader header, int encodingId, long offset) {}

    private final RandomAccessInput file;
    private final CompressionCodec codec;
    private final boolean has64BitValues;
    private final long chunkEndOffset;
    private final ArenaAllocator readBufferArena;
    private final @Nullable ChunkPageCache cache;
    private long bufferAddress;
    private long bufferStartOffset;
    private long bufferEndOffset;
    private long position;
    /** The end offset of the last body read. {@code sequentialBytes} were read contiguously up to it. */
    private long lastReadEndOffset;

    private long sequentialBytes;
    private boolean isLastBodyInReadBuffer;

    PageReader(
            RandomAccessInput file,
            ColumnChunkMetadata chunk,
            ArenaAllocator readBufferArena,
            @Nullable ChunkPageCache cache) {
        this.cache = cache;
        this.file = file;
        this.readBufferArena = readBufferArena;
        if (!chunk.getColumnMetadata().isSetCodec()) {
            throw SheafException.unsupported("its compression codec, which is unknown,");
        }
        codec = chunk.getColumnMetadata().codec;
        has64BitValues = chunk.leaf().mapping().width() == Long.BYTES;
        position = chunk.getByteRange().start();
        chunkEndOffset = chunk.getByteRange().end();
    }

    /**
     * The address of {@code byteCount} bytes at file {@code offset}. On a buffer miss, up to {@code readAheadBytes}
     * more are read.
     */
    private long fetch(long offset, int byteCount, long readAheadBytes) throws IOException {
        if (byteCount > chunkEndOffset - offset) {
            throw new CorruptFileException("page data at offset " + offset + " with length " + byteCount
                    + " exceeds the column chunk's end offset " + chunkEndOffset);
        }
        if (offset < bufferStartOffset || offset + byteCount > bufferEndOffset) {
            int size = (int) Math.max(
                    byteCount,
                    Math.min(
                            byteCount + readAheadBytes,
                            Math.min(chunkEndOffset, file.getReadAheadLimit(offset)) - offset));
            bufferStartOffset = offset;
            bufferEndOffset = offset;
            bufferAddress = file.findAddress(offset, size);
            if (bufferAddress == 0) {
                readBufferArena.reset();
                bufferAddress = readBufferArena.allocate(size);
                file.read(offset, Memory.segment(bufferAddress, size).asByteBuffer());
            }
            bufferEndOffset = offset + size;
        }
        return bufferAddress + (offset - bufferStartOffset);
    }

    /** Positions the reader at the page header at {@code offset}. */
    void seek(long offset) {
        CorruptFileException.require(
                offset >= position && offset < chunkEndOffset,
                "page index offset %d is outside the column chunk's remaining range [%d, %d)",
                offset,
                position,
                chunkEndOffset);
        position = offset;
    }

    RawPage next() throws IOException {
        if (cache == null) {
            return readHeader();
        }
        long headerOffset = position;
        RawPage page = cache.findPage(headerOffset);
        if (page == null) {
            page = readHeader();
            cache.putPage(headerOffset, page);
        }
        position = page.offset + page.header.compressed_page_size;
        return page;
    }

    @SuppressWarnings("InputStreamSlowMultibyteRead") // Thrift reads a header a byte at a time.
    private RawPage readHeader() throws IOException {
        sequentialBytes = position == lastReadEndOffset ? sequentialBytes : 0;
        InputStream headerBytes = new InputStream() {
            @Override
            public int read() throws IOException {
                return Memory.getByte(fetch(position++, 1, HEADER_BYTES), 0) & 0xFF;
            }
        };
        var parsed = ThriftMetadataReader.readPageHeader(
                headerBytes, Math.clamp(chunkEndOffset - position, 1, MAX_PAGE_BYTES));
        PageHeader header = parsed.header();
        CorruptFileException.require(
                Math.min(header.compressed_page_size, header.uncompressed_page_size) >= 0
                        && header.uncompressed_page_size <= MAX_PAGE_BYTES,
                "page at offset %d has a size that is negative or over 1 GB: compressed=%d, uncompressed=%d",
                position,
                header.compressed_page_size,
                header.uncompressed_page_size);
        position += header.compressed_page_size;
        return new RawPage(header, parsed.encodingId(), position - header.compressed_page_size);
    }

    private static Encoding getEncoding(PageHeader header) {
        return Objects.requireNonNull(
                header.isSetData_page_header_v2()
                        ? header.data_page_header_v2.encoding
                        : header.isSetData_page_header() ? header.data_page_header.encoding : Encoding.PLAIN);
    }

    static boolean isDictionaryEncoded(PageHeader header) {
        return getEncoding(header) == Encoding.PLAIN_DICTIONARY || getEncoding(header) == Encoding.RLE_DICTIONARY;
    }

    /** The decompressed body, in {@code arena}. The levels of a version 2 page are not compressed. */
    ByteCursor readBody(RawPage page, ArenaAllocator arena) throws IOException {
        if (cache != null && cache.findBody(page) instanceof ByteCursor cachedBody) {
            return cachedBody;
        }
        PageHeader header = page.header;
        int compressedSize = header.compressed_page_size;
        // Small pages that are read one after another are fetched many at a time.
        long compressedAddress = fetch(
                page.offset,
                compressedSize,
                HEADER_BYTES + (compressedSize < SMALL_PAGE_BYTES ? Math.min(4 * sequentialBytes, WINDOW_BYTES) : 0));
        lastReadEndOffset = page.offset + compressedSize;
        sequentialBytes += compressedSize;
        if (header.isSetCrc()) {
            CorruptFileException.require(
                    Codecs.computeCrc32(compressedAddress, compressedSize) == header.crc,
                    "page at offset %d fails its checksum",
                    page.offset);
        }
        var v2 = header.data_page_header_v2;
        boolean isUncompressed = codec == CompressionCodec.UNCOMPRESSED || (v2 != null && !v2.is_compressed);
        isLastBodyInReadBuffer = isUncompressed && !header.isSetDictionary_page_header();
        if (isLastBodyInReadBuffer) {
            return cacheBody(page, compressedAddress, compressedSize);
        }
        int uncompressedSize = isUncompressed ? compressedSize : header.uncompressed_page_size;
        long copiedBytes = isUncompressed
                ? compressedSize
                : v2 == null ? 0 : (long) v2.repetition_levels_byte_length + v2.definition_levels_byte_length;
        CorruptFileException.require(
                copiedBytes >= 0 && copiedBytes <= Math.min(compressedSize, uncompressedSize),
                "page at offset %d has %d bytes of levels, which exceeds its size",
                page.offset,
                copiedBytes);
        long bodyAddress = arena.allocate(uncompressedSize);
        Memory.copy(compressedAddress, bodyAddress, copiedBytes);
        if (uncompressedSize > copiedBytes) {
            try {
                Codecs.decompress(
                        codec,
                        compressedAddress + copiedBytes,
                        compressedSize - (int) copiedBytes,
                        bodyAddress + copiedBytes,
                        uncompressedSize - (int) copiedBytes,
                        has64BitValues && getEncoding(header) == Encoding.PLAIN);
            } catch (CorruptFileException e) {
                throw addPageOffset(e, page.offset);
            }
        }
        return cacheBody(page, bodyAddress, uncompressedSize);
    }

    /** Whether the next read may overwrite the result of {@link #readBody}. */
    boolean isLastBodyInReadBuffer() {
        return isLastBodyInReadBuffer;
    }

    private ByteCursor cacheBody(RawPage page, long bodyAddress, int byteCount) {
        if (cache != null) {
            cache.putBody(page, bodyAddress, byteCount);
        }
        return new ByteCursor(bodyAddress, byteCount);
    }

    /** Adds the page's file offset to an error from a decoder or codec, which see only the page's bytes. */
    static CorruptFileException addPageOffset(CorruptFileException cause, long pageOffset) {
        CorruptFileException error =
                new CorruptFileException("page at offset " + pageOffset + ": " + cause.getMessage());
        error.initCause(cause);
        return error;
    }
}
