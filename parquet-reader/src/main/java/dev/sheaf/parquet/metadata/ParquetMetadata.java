package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.InputFile;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.filesystem.remote.RemoteInputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** The metadata of one version of a Parquet file. Thread-safe. */
public final class ParquetMetadata {
    private static final int MAGIC = 0x3152_4150;
    private static final int ENCRYPTED_MAGIC = 0x4552_4150;
    /** A parsed footer takes about ten times its size in heap memory. */
    private static final int MAX_FOOTER_BYTES =
            (int) Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 32);

    private final InputFile file;
    private final int footerBytes;
    private final List<FileColumn> columns;
    private final List<Field> fields;
    private final List<SchemaElement> schema;
    private final DateTimeRebaser rebaser;
    private final @Nullable GeometryMetadata geometryMetadata;
    private final List<ColumnOrder> columnOrders;
    private final WriterDefects writerDefects;
    private final ValueReadOptions options;
    private final List<RowGroup> rowGroups;
    private final long[] firstRows;
    private final Map<Integer, List<ColumnStatistics>> statistics;

    private ParquetMetadata(InputFile file, int footerBytes, FileMetaData metadata) {
        this.file = file;
        this.footerBytes = footerBytes;
        statistics = new ConcurrentHashMap<>();
        if (metadata.isSetEncryption_algorithm()) {
            throw SheafException.unsupported("encryption");
        }
        schema = Objects.requireNonNull(metadata.schema);
        rebaser = DateTimeRebaser.of(metadata.key_value_metadata);
        geometryMetadata = mayHaveGeometry(metadata) ? new GeometryMetadata(schema, metadata.key_value_metadata) : null;
        columnOrders = Objects.requireNonNullElse(metadata.column_orders, List.of());
        writerDefects = WriterDefects.parse(metadata.created_by);
        options = ValueReadOptions.DEFAULT;
        columns = getColumnsForSchema(schema);
        fields = columns.stream().map(FileColumn::toField).toList();
        rowGroups = Objects.requireNonNull(metadata.row_groups);
        firstRows = new long[rowGroups.size() + 1];
        List<ParquetField.PrimitiveField> leaves = columns.stream()
                .flatMap(column -> column.parquetField().getLeaves().stream())
                .toList();
        for (int g = 0; g < rowGroups.size(); g++) {
            RowGroup rowGroup = rowGroups.get(g);
            CorruptFileException.require(
                    rowGroup.num_rows >= 0 && rowGroup.num_rows <= Integer.MAX_VALUE,
                    "row group %d has an invalid row count of %d",
                    g,
                    rowGroup.num_rows);
            CorruptFileException.require(
                    rowGroup.columns.size() == leaves.size()
                            && leaves.stream().allMatch(leaf -> matchesSchema(rowGroup, leaf)),
                    "row group %d does not match the schema",
                    g);
            firstRows[g + 1] = firstRows[g] + rowGroup.num_rows;
        }
    }

    private ParquetMetadata(ParquetMetadata other, InputFile file, List<FileColumn> columns, ValueReadOptions options) {
        this.options = options;
        columnOrders = other.columnOrders;
        writerDefects = other.writerDefects;
        this.file = file;
        footerBytes = other.footerBytes;
        schema = other.schema;
        rebaser = other.rebaser;
        geometryMetadata = other.geometryMetadata;
        rowGroups = other.rowGroups;
        firstRows = other.firstRows;
        statistics = options.hasSameBounds(other.options) ? other.statistics : new ConcurrentHashMap<>();
        this.columns = columns;
        fields = columns.stream().map(FileColumn::toField).toList();
    }

    /** The same metadata, read through another handle to the same version of the file. */
    public ParquetMetadata withFile(InputFile sameFile) {
        return new ParquetMetadata(this, sameFile, columns, options);
    }

    /** The file with only these of its columns, under any names. */
    public ParquetMetadata withColumns(List<FileColumn> newColumns) {
        return new ParquetMetadata(this, file, newColumns, options);
    }

    /** The file with all its columns, read in another way. */
    public ParquetMetadata withOptions(ValueReadOptions newOptions) {
        return new ParquetMetadata(this, file, readColumns(schema, newOptions), newOptions);
    }

    WriterDefects getWriterDefects() {
        return writerDefects;
    }

    /** The columns of {@code renamedSchema}, which is the file's schema with other names. */
    public List<FileColumn> getColumnsForSchema(List<SchemaElement> renamedSchema) {
        return readColumns(renamedSchema, options);
    }

    private List<FileColumn> readColumns(List<SchemaElement> elements, ValueReadOptions readOptions) {
        return SchemaReader.readColumns(
                geometryMetadata == null ? elements : geometryMetadata.annotate(elements),
                rebaser,
                columnOrders,
                readOptions);
    }

    private static boolean mayHaveGeometry(FileMetaData metadata) {
        for (SchemaElement element : metadata.schema) {
            if (element.isSetLogicalType()
                    && (element.logicalType.isSetGEOMETRY() || element.logicalType.isSetGEOGRAPHY())) {
                return true;
            }
        }
        return metadata.isSetKey_value_metadata()
                && metadata.key_value_metadata.stream().anyMatch(entry -> "geo".equals(entry.key));
    }

    private static boolean matchesSchema(RowGroup rowGroup, ParquetField.PrimitiveField leaf) {
        ColumnMetaData chunk = rowGroup.columns.get(leaf.chunkIndex()).meta_data;
        return chunk != null
                && (leaf.repetitionLevel() > 0
                        ? chunk.num_values <= Integer.MAX_VALUE
                        : chunk.num_values == rowGroup.num_rows);
    }

    public static ParquetMetadata read(InputFile inputFile) {
        try (RandomAccessInput file = inputFile.open()) {
            CorruptFileException.require(
                    inputFile.getSize() >= 12, "it is too small to be a Parquet file: %d bytes", inputFile.getSize());
            byte[] tailBytes = new byte[getTailSize(inputFile)];
            file.read(inputFile.getSize() - tailBytes.length, ByteBuffer.wrap(tailBytes));
            ByteBuffer tail =
                    ByteBuffer.wrap(tailBytes).slice(tailBytes.length - 8, 8).order(ByteOrder.LITTLE_ENDIAN);
            if (tail.getInt(4) == ENCRYPTED_MAGIC) {
                throw SheafException.unsupported("encryption");
            }
            CorruptFileException.require(
                    tail.getInt(4) == MAGIC,
                    "it is not a Parquet file, or it is truncated: expected the magic number PAR1 at offset %d, found 0x%08X",
                    inputFile.getSize() - 4,
                    Integer.reverseBytes(tail.getInt(4)));
            int footerBytes = tail.getInt(0);
            CorruptFileException.require(
                    footerBytes > 0 && footerBytes <= Math.min(inputFile.getSize() - 12, MAX_FOOTER_BYTES),
                    "footer length %d is not positive, or exceeds the file size %d or the limit of %d MB",
                    footerBytes,
                    inputFile.getSize(),
                    MAX_FOOTER_BYTES >> 20);
            byte[] footer = new byte[footerBytes];
            int knownBytes = Math.min(footerBytes, tailBytes.length - 8);
            System.arraycopy(
                    tailBytes, tailBytes.length - 8 - knownBytes, footer, footerBytes - knownBytes, knownBytes);
            file.read(inputFile.getSize() - 8 - footerBytes, ByteBuffer.wrap(footer, 0, footerBytes - knownBytes));
            return new ParquetMetadata(inputFile, footerBytes, ThriftMetadataReader.readFooter(footer));
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw FileExceptions.of("\"" + inputFile.getName() + "\"", e);
        }
    }

    /** The first read of a remote file is large enough for nearly any footer, so that it takes one request. */
    private static int getTailSize(InputFile file) {
        if (!file.isRemote()) {
            return 8;
        }
        long knownBytes = file.getSize() - ((RemoteInputFile) file).getTailOffset();
        return (int)
                (knownBytes > 0
                        ? knownBytes
                        : Math.min(file.getSize(), Math.clamp(file.getSize() / 256, 128 << 10, 4 << 20)));
    }

    /** Runs {@code operation}, and adds the column and file names to any error. */
    public <T extends @Nullable Object> T runWithErrorContext(
            FileColumn column, FileExceptions.IoOperation<T> operation) {
        try {
            return operation.run();
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw FileExceptions.of("column \"" + column.name() + "\" of \"" + file.getName() + "\"", e);
        }
    }

    public InputFile getFile() {
        return file;
    }

    /** Whether its dates and timestamps are in Spark's legacy calendar. */
    public boolean hasLegacyCalendar() {
        return rebaser.rebasesDateTimes() || rebaser.rebasesInt96();
    }

    /** The size of the footer in the file. */
    public int getFooterSize() {
        return footerBytes;
    }

    public List<FileColumn> getColumns() {
        return columns;
    }

    public List<Field> getFields() {
        return fields;
    }

    /** The schema as it is stored. */
    public List<SchemaElement> getSchema() {
        return schema;
    }

    /** A row group's entry as it is stored. */
    public RowGroup getRowGroup(int rowGroupIndex) {
        return rowGroups.get(rowGroupIndex);
    }

    public int getRowGroupCount() {
        return rowGroups.size();
    }

    public int getRowCount(int rowGroupIndex) {
        return (int) rowGroups.get(rowGroupIndex).num_rows;
    }

    /** The file offset that assigns a row group to a split, as parquet-java computes it. */
    public long getMidpointOffset(int rowGroupIndex) {
        RowGroup rowGroup = rowGroups.get(rowGroupIndex);
        if (rowGroup.columns.isEmpty()) {
            return 0;
        }
        ColumnMetaData firstChunk = Objects.requireNonNull(rowGroup.columns.getFirst().meta_data);
        long size = rowGroup.isSetTotal_compressed_size()
                ? rowGroup.total_compressed_size
                : rowGroup.columns.stream()
                        .mapToLong(chunk -> Objects.requireNonNull(chunk.meta_data).total_compressed_size)
                        .sum();
        return Math.min(
                        firstChunk.data_page_offset,
                        firstChunk.isSetDictionary_page_offset() ? firstChunk.dictionary_page_offset : Long.MAX_VALUE)
                + size / 2;
    }

    public long getFirstRow(int rowGroupIndex) {
        return firstRows[rowGroupIndex];
    }

    /** The size of a column's pages before compression. */
    public long getUncompressedSize(int rowGroupIndex, ParquetField column) {
        long totalBytes = 0;
        for (ParquetField.PrimitiveField leaf : column.getLeaves()) {
            totalBytes +=
                    new ColumnChunkMetadata(this, rowGroupIndex, leaf).getColumnMetadata().total_uncompressed_size;
        }
        return totalBytes;
    }

    /** The statistics of a column that is in no list. */
    public ColumnStatistics getStatistics(int rowGroupIndex, ParquetField column) {
        return column instanceof ParquetField.PrimitiveField leaf
                ? statistics
                        .computeIfAbsent(leaf.chunkIndex(), _ -> readStatistics(leaf))
                        .get(rowGroupIndex)
                : ColumnStatistics.ofUnknown(getRowCount(rowGroupIndex));
    }

    private List<ColumnStatistics> readStatistics(ParquetField.PrimitiveField leaf) {
        boolean isUnreliable = writerDefects.hasWrongDictionaryStatistics()
                && leaf.mapping().width() == 0
                && leaf.mapping().physicalType() == PhysicalType.STRING;
        try (Allocator allocator = MemoryPool.createScratchAllocator()) {
            ArenaAllocator scratch = allocator.region();
            return IntStream.range(0, rowGroups.size())
                    .mapToObj(rowGroupIndex -> StatisticsDecoder.decode(
                                    leaf,
                                    getRowCount(rowGroupIndex),
                                    Objects.requireNonNullElseGet(
                                            new ColumnChunkMetadata(this, rowGroupIndex, leaf)
                                                    .getColumnMetadata()
                                                    .statistics,
                                            Statistics::new),
                                    scratch)
                            .withExtent(
                                    geometryMetadata != null && leaf.type() instanceof Type.GeometryType
                                            ? geometryMetadata.findExtent(rowGroups.get(rowGroupIndex), leaf)
                                            : null))
                    .map(chunk -> isUnreliable
                            ? new ColumnStatistics(chunk.rowCount(), chunk.min(), chunk.max(), false, -1, 0)
                            : chunk)
                    .toList();
        }
    }
}
