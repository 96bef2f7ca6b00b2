package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.CopyRequest;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.FormatWriter;
import dev.sheaf.connector.file.PositionOutputStream;
import dev.sheaf.connector.file.writer.OutputCompressor;
import dev.sheaf.parquet.metadata.ThriftStreams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.BloomFilterAlgorithm;
import org.apache.parquet.format.BloomFilterCompression;
import org.apache.parquet.format.BloomFilterHash;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.format.SplitBlockAlgorithm;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Uncompressed;
import org.apache.parquet.format.XxHash;

/**
 * Writes Parquet. A chunk is a row group, followed by its indexes, so that only the footer's memory grows with the
 * file.
 */
public final class ParquetWriter implements FormatWriter<ParquetWriter.EncodedRowGroup> {
    private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);
    private static final int DEFAULT_ROW_GROUP_SIZE = 120 << 10;

    /** An encoded row group. */
    public static final class EncodedRowGroup {
        private final List<ColumnChunkWriter.EncodedColumnChunk> chunks = new ArrayList<>();
        private final GrowableBuffer bytes;
        private final int rowCount;

        private EncodedRowGroup(GrowableBuffer bytes, int rowCount) {
            this.bytes = bytes;
            this.rowCount = rowCount;
        }
    }

    private final List<Field> fields;
    private final ParquetSchema schema;
    private final List<SortingColumn> sortingColumns = new ArrayList<>();
    private final OutputCompressor compressor;
    private final boolean usesV2Encodings;
    private final boolean shredsVariants;
    private final boolean writesBloomFilters;
    private final int rowGroupSize;
    private final Map<String, String> properties;

    /** Measured on a recent row group, to presize the next one's buffer. */
    private volatile double bytesPerRow;

    private Consumer<byte[]> footerListener = _ -> {};

    public ParquetWriter(List<Field> fields, List<CopyRequest.SortField> sortKeys, FormatOptions options) {
        this(fields, sortKeys, options, ParquetConstraints.DEFAULT);
    }

    public ParquetWriter(
            List<Field> fields,
            List<CopyRequest.SortField> sortKeys,
            FormatOptions options,
            ParquetConstraints constraints) {
        this.fields = fields;
        schema = new ParquetSchema(fields, constraints);
        usesV2Encodings = options.getChoice(List.of("v1", "v2"), "parquet_version")
                .orElse("v1")
                .equals("v2");
        compressor = OutputCompressor.of(
                options, List.of("snappy", "zstd", "gzip", "lz4", "lz4_raw", "uncompressed"), "snappy");
        rowGroupSize =
                options.getInteger("row_group_size", 1, Columns.MAX_ROW_COUNT).orElse(DEFAULT_ROW_GROUP_SIZE);
        properties = fields.stream().anyMatch(field -> field.type() instanceof Type.GeometryType)
                ? GeometryMetadataWriter.applyOptions(options, fields, schema)
                : options.getMap("kv_metadata");
        shredsVariants = options.getBoolean("variant_shredding").orElse(true);
        writesBloomFilters =
                options.getBoolean("write_bloom_filter", "enable_bloom_filters").orElse(true);
        for (CopyRequest.SortField key : sortKeys) {
            // The number of leaves of a variant is not known yet.
            if (key.field().type().layout().isNested()
                    || fields.subList(0, fields.indexOf(key.field()) + 1).stream()
                            .anyMatch(field -> field.type() instanceof Type.VariantType)
                    || key.field().type() == Type.Primitive.INTERVAL
                    || key.field().type() == Type.Primitive.TIMETZ) {
                break;
            }
            sortingColumns.add(new SortingColumn(
                    countLeavesBefore(fields.indexOf(key.field())), key.descending(), key.nullsFirst()));
        }
    }

    /** Creates a writer whose options, such as {@code compression}, come from a table's properties. */
    public static ParquetWriter forTableFormat(
            List<Field> fields, Map<String, Object> options, ParquetConstraints constraints) {
        Map<String, Object> allOptions = new HashMap<>(options);
        allOptions.putIfAbsent("variant_shredding", "false");
        return new ParquetWriter(
                fields, List.of(), new FormatOptions(allOptions, _ -> Type.Primitive.NULL), constraints);
    }

    /**
     * Sets the {@code field_id} of schema elements. Returns this writer.
     *
     * @param fieldIds by schema path, such as {@code [id]}, {@code [s, member]}, {@code [l, list, element]} or {@code [m,
     *     key_value, key]}
     */
    public ParquetWriter withFieldIds(Map<List<String>, Integer> fieldIds) {
        Iterator<SchemaElement> elements = schema.getElements().iterator();
        assignFieldIds(elements.next(), List.of(), elements, fieldIds);
        return this;
    }

    private static void assignFieldIds(
            SchemaElement element,
            List<String> path,
            Iterator<SchemaElement> descendants,
            Map<List<String>, Integer> fieldIds) {
        if (fieldIds.get(path) instanceof Integer id) {
            element.setField_id(id);
        }
        for (int childIndex = 0; childIndex < element.num_children; childIndex++) {
            SchemaElement child = descendants.next();
            assignFieldIds(
                    child, Stream.concat(path.stream(), Stream.of(child.name)).toList(), descendants, fieldIds);
        }
    }

    /** Passes the last bytes of each file to {@code listener}: its footer, the footer's length and the magic number. Returns this writer. */
    public ParquetWriter withFooterListener(Consumer<byte[]> listener) {
        footerListener = listener;
        return this;
    }

    private int countLeavesBefore(int field) {
        return IntStream.range(0, field).map(f -> schema.getLeaves(f).size()).sum();
    }

    @Override
    public int getChunkRowCount() {
        return rowGroupSize;
    }

    @Override
    public boolean acceptsDictionaryColumns() {
        return true;
    }

    @Override
    public String getExtension() {
        return "parquet";
    }

    @Override
    public EncodedRowGroup encode(List<Batch> batches, Allocator allocator) throws IOException {
        if (shredsVariants) {
            schema.chooseShredding(batches, allocator);
        }
        int[] rowCounts = batches.stream().mapToInt(Batch::rowCount).toArray();
        EncodedRowGroup group = new EncodedRowGroup(
                new GrowableBuffer(allocator), IntStream.of(rowCounts).sum());
        group.bytes.reserve((long) (bytesPerRow * 1.1 * group.rowCount));
        for (int f = 0; f < fields.size(); f++) {
            int field = f;
            try (Allocator columnAllocator = allocator.child(allocator.owner())) {
                ArenaAllocator arena = columnAllocator.region();
                Column column = Columns.concatDictionaryEncoded(
                        batches.stream().map(batch -> batch.getColumn(field)).toList(), rowCounts, arena);
                Iterator<ParquetSchema.LeafColumn> leaves = schema.getLeaves(f).iterator();
                for (List<Shredder.ShreddedPage> pages :
                        Shredder.shredColumn(schema.getColumn(f), column, group.rowCount, arena)) {
                    group.chunks.add(new ColumnChunkWriter(
                                    leaves.next(), pages, compressor, usesV2Encodings, group.bytes, columnAllocator)
                            .encode(allocator));
                }
            }
        }
        bytesPerRow = (double) group.bytes.size() / Math.max(group.rowCount, rowGroupSize);
        return group;
    }

    @Override
    public FileAppender<EncodedRowGroup> beginFile(PositionOutputStream file, Allocator allocator) throws IOException {
        file.write(ByteBuffer.wrap(MAGIC));
        List<RowGroup> groups = new ArrayList<>();
        return new FileAppender<>() {
            @Override
            public void append(EncodedRowGroup group) throws IOException {
                groups.add(relocateRowGroup(group, file.getPosition()));
                file.write(group.bytes);
            }

            @Override
            public void finish() throws IOException {
                FileMetaData metadata = new FileMetaData(
                                usesV2Encodings ? 2 : 1,
                                schema.getElements(),
                                groups.stream().mapToLong(RowGroup::getNum_rows).sum(),
                                groups)
                        .setCreated_by("sheaf version 0.1.0")
                        .setColumn_orders(Collections.nCopies(
                                countLeavesBefore(fields.size()), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
                properties.forEach((key, value) -> metadata.addToKey_value_metadata(new KeyValue(key).setValue(value)));
                ByteArrayOutputStream footer = new ByteArrayOutputStream();
                ThriftStreams.write(metadata, footer);
                byte[] tail = ByteBuffer.allocate(footer.size() + 8)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .put(footer.toByteArray())
                        .putInt(footer.size())
                        .put(MAGIC)
                        .array();
                file.write(ByteBuffer.wrap(tail));
                footerListener.accept(tail);
            }
        };
    }

    /**
     * Rebases a row group's offsets to {@code fileOffset}, and appends its Bloom filters and page indexes to its bytes.
     */
    private RowGroup relocateRowGroup(EncodedRowGroup group, long fileOffset) throws IOException {
        GrowableBuffer bytes = group.bytes;
        RowGroup rowGroup = new RowGroup(new ArrayList<>(), 0, group.rowCount)
                .setFile_offset(fileOffset)
                .setTotal_compressed_size(bytes.size());
        for (ColumnChunkWriter.EncodedColumnChunk chunk : group.chunks) {
            ColumnMetaData metadata = chunk.metadata();
            metadata.data_page_offset += fileOffset;
            if (metadata.isSetDictionary_page_offset()) {
                metadata.dictionary_page_offset += fileOffset;
            }
            if (writesBloomFilters && chunk.buildBloomFilter() instanceof GrowableBuffer filter) {
                metadata.setBloom_filter_offset(fileOffset + bytes.size());
                ThriftStreams.write(
                        new BloomFilterHeader(
                                (int) filter.size(),
                                BloomFilterAlgorithm.BLOCK(new SplitBlockAlgorithm()),
                                BloomFilterHash.XXHASH(new XxHash()),
                                BloomFilterCompression.UNCOMPRESSED(new Uncompressed())),
                        bytes);
                bytes.append(filter.getAddress(), filter.size());
                metadata.setBloom_filter_length((int) (fileOffset + bytes.size() - metadata.bloom_filter_offset));
            }
            ColumnChunk entry = new ColumnChunk(0).setMeta_data(metadata);
            if (chunk.index() != null) {
                entry.setColumn_index_offset(fileOffset + bytes.size());
                ThriftStreams.write(chunk.index(), bytes);
                entry.setColumn_index_length((int) (fileOffset + bytes.size() - entry.column_index_offset));
            }
            chunk.pages().forEach(page -> page.offset += fileOffset);
            entry.setOffset_index_offset(fileOffset + bytes.size());
            ThriftStreams.write(new OffsetIndex(chunk.pages()), bytes);
            rowGroup.addToColumns(
                    entry.setOffset_index_length((int) (fileOffset + bytes.size() - entry.offset_index_offset)));
            rowGroup.total_byte_size += metadata.total_uncompressed_size;
        }
        return sortingColumns.isEmpty() ? rowGroup : rowGroup.setSorting_columns(sortingColumns);
    }
}
