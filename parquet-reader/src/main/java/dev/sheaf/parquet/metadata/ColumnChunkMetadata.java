package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.filesystem.CoalescingInput;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.RandomAccessInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** One leaf's column chunk in one row group, and its indexes, which are stored outside the footer. */
public record ColumnChunkMetadata(ParquetMetadata fileMetadata, int rowGroupIndex, ParquetField.PrimitiveField leaf) {
    private static final int MAX_INDEX_BYTES = 256 << 20;
    private static final int BLOOM_HEADER_BYTES = 256;
    private static final int MAX_DICTIONARY_HEADER_BYTES = 100;

    /** The bit set of a Bloom filter, in the file. */
    public record BloomFilterLocation(long offset, int byteCount) {}

    private ColumnChunk getColumnChunk() {
        return fileMetadata.getRowGroup(rowGroupIndex).columns.get(leaf.chunkIndex());
    }

    public ColumnMetaData getColumnMetadata() {
        return Objects.requireNonNull(getColumnChunk().meta_data);
    }

    /** The byte range of the pages. */
    public CoalescingInput.ByteRange getByteRange() {
        ColumnMetaData chunk = getColumnMetadata();
        // Some writers give an offset of 0 for a dictionary that is not there, or for data pages where there are none.
        boolean dictionaryFirst = chunk.dictionary_page_offset > 0
                && (chunk.dictionary_page_offset < chunk.data_page_offset || chunk.data_page_offset == 0);
        long start = dictionaryFirst ? chunk.dictionary_page_offset : chunk.data_page_offset;
        requireInFile(start, chunk.total_compressed_size);
        int missingBytes =
                fileMetadata.getWriterDefects().omitsDictionaryHeaderSize() ? MAX_DICTIONARY_HEADER_BYTES : 0;
        return new CoalescingInput.ByteRange(
                start,
                Math.min(
                        start + chunk.total_compressed_size + missingBytes,
                        fileMetadata.getFile().getSize()));
    }

    /** Whether a page can be decoded only after the previous one. */
    public boolean requiresSequentialRead() {
        return fileMetadata.getWriterDefects().sharesPrefixesAcrossPages()
                && getColumnMetadata().encodings.contains(Encoding.DELTA_BYTE_ARRAY);
    }

    private void requireInFile(long offset, long byteCount) {
        CorruptFileException.require(
                offset >= 0
                        && byteCount >= 0
                        && byteCount <= fileMetadata.getFile().getSize() - offset,
                "column chunk or index at offset %d with length %d lies outside the file",
                offset,
                byteCount);
    }

    /** Whether the footer proves that no page has fallen back from the dictionary. */
    public boolean isFullyDictionaryEncoded() {
        ColumnMetaData chunk = getColumnMetadata();
        List<Encoding> dataEncodings = new ArrayList<>(
                chunk.isSetEncoding_stats()
                        ? chunk.encoding_stats.stream()
                                .filter(pageStats -> pageStats.page_type != PageType.DICTIONARY_PAGE)
                                .map(pageStats -> pageStats.encoding)
                                .toList()
                        : chunk.encodings);
        dataEncodings.removeIf(encoding -> encoding == Encoding.RLE || encoding == Encoding.BIT_PACKED);
        return !dataEncodings.isEmpty()
                && dataEncodings.stream()
                        .allMatch(dataEncoding ->
                                dataEncoding == Encoding.PLAIN_DICTIONARY || dataEncoding == Encoding.RLE_DICTIONARY);
    }

    public byte[] read(RandomAccessInput file, long offset, int byteCount) throws IOException {
        requireInFile(offset, byteCount);
        CorruptFileException.require(
                byteCount <= MAX_INDEX_BYTES, "index at offset %d with length %d is over 256 MB", offset, byteCount);
        byte[] content = new byte[byteCount];
        file.read(offset, ByteBuffer.wrap(content));
        return content;
    }

    /** The offset and first row of each data page. Empty if the chunk has no offset index. */
    public List<PageLocation> readPageLocations(RandomAccessInput file) throws IOException {
        if (getColumnChunk().offset_index_length == 0 || !file.shouldReadIndex(getColumnChunk().offset_index_offset)) {
            return List.of();
        }
        byte[] indexBytes = read(file, getColumnChunk().offset_index_offset, getColumnChunk().offset_index_length);
        List<PageLocation> pages =
                Objects.requireNonNull(ThriftReader.read(new OffsetIndex(), indexBytes).page_locations);
        for (int p = 0; p < pages.size(); p++) {
            long firstRow = pages.get(p).first_row_index;
            boolean isInOrder = p == 0
                    ? firstRow == 0
                    : firstRow >= pages.get(p - 1).first_row_index
                            && firstRow <= fileMetadata.getRowCount(rowGroupIndex);
            if (!isInOrder) {
                throw new CorruptFileException("offset index at offset " + getColumnChunk().offset_index_offset
                        + " has an out-of-order first_row_index of " + firstRow + " for page " + p);
            }
        }
        return pages;
    }

    public boolean hasPageBounds() {
        return getColumnChunk().column_index_length > 0 && getColumnChunk().offset_index_length > 0;
    }

    /** Empty if the chunk has none, as are the ranges of the other indexes. */
    public CoalescingInput.ByteRange getOffsetIndexRange() {
        return createRange(getColumnChunk().offset_index_offset, getColumnChunk().offset_index_length);
    }

    public CoalescingInput.ByteRange getColumnIndexRange() {
        return createRange(getColumnChunk().column_index_offset, getColumnChunk().column_index_length);
    }

    /** Also empty if the footer lacks its length. */
    public CoalescingInput.ByteRange getBloomFilterRange() {
        int length = hasBloomFilter() ? getColumnMetadata().bloom_filter_length : 0;
        long offset = getColumnMetadata().bloom_filter_offset;
        return createRange(
                offset,
                length <= 0
                        ? 0
                        : Math.max(
                                length, Math.clamp(fileMetadata.getFile().getSize() - offset, 0, BLOOM_HEADER_BYTES)));
    }

    private CoalescingInput.ByteRange createRange(long offset, int byteCount) {
        if (byteCount == 0) {
            return new CoalescingInput.ByteRange(0, 0);
        }
        requireInFile(offset, byteCount);
        return new CoalescingInput.ByteRange(offset, offset + byteCount);
    }

    /** The statistics of each data page. Together they cover all rows. */
    public List<ColumnStatistics> readPageStatistics(RandomAccessInput file, ArenaAllocator scratch)
            throws IOException {
        List<PageLocation> pages = readPageLocations(file);
        ColumnIndex index = ThriftReader.read(
                new ColumnIndex(),
                read(file, getColumnChunk().column_index_offset, getColumnChunk().column_index_length));
        CorruptFileException.require(
                !pages.isEmpty() && index.null_pages.size() == pages.size(),
                "column index at offset %d has %d pages, but the offset index has %d",
                getColumnChunk().column_index_offset,
                index.null_pages.size(),
                pages.size());
        List<ColumnStatistics> statistics = new ArrayList<>();
        for (int p = 0; p < pages.size(); p++) {
            long end =
                    p + 1 < pages.size() ? pages.get(p + 1).first_row_index : fileMetadata.getRowCount(rowGroupIndex);
            statistics.add(StatisticsDecoder.decode(leaf, end - pages.get(p).first_row_index, index, p, scratch));
        }
        return statistics;
    }

    public boolean hasBloomFilter() {
        return getColumnMetadata().bloom_filter_offset > 0;
    }

    /** Null if the filter's algorithm, hash or compression is not supported. */
    public @Nullable BloomFilterLocation readBloomFilterLocation(RandomAccessInput file) throws IOException {
        long offset = getColumnMetadata().bloom_filter_offset;
        byte[] headerBytes =
                read(file, offset, Math.clamp(fileMetadata.getFile().getSize() - offset, 0, BLOOM_HEADER_BYTES));
        ByteArrayInputStream input = new ByteArrayInputStream(headerBytes);
        BloomFilterHeader header = ThriftReader.read(new BloomFilterHeader(), input);
        boolean isSupported =
                header.algorithm.isSetBLOCK() && header.hash.isSetXXHASH() && header.compression.isSetUNCOMPRESSED();
        return isSupported
                ? new BloomFilterLocation(offset + headerBytes.length - input.available(), header.numBytes)
                : null;
    }
}
