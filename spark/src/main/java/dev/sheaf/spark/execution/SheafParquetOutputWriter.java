package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.PositionOutputStream;
import dev.sheaf.connector.file.parquet.ParquetConstraints;
import dev.sheaf.connector.file.parquet.ParquetWriter;
import dev.sheaf.connector.file.writer.OutputCommitter;
import dev.sheaf.connector.file.writer.ParallelFileWriter;
import dev.sheaf.spark.convert.ParquetWriteConverter;
import dev.sheaf.spark.convert.RowToBatchConverter;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Writes one file of a write job with Sheaf's Parquet writer. Spark chooses its path and rows, and commits it. */
public final class SheafParquetOutputWriter extends OutputWriter {
    private static final String ROW_GROUP_SIZE = Integer.toString(1 << 20);

    /** Replaces Spark's factory, and delegates to it for the file extension. */
    public static final class SheafOutputWriterFactory extends OutputWriterFactory {
        private static final long serialVersionUID = 1L;

        private final OutputWriterFactory sparkFactory;
        private final String codec;
        private final boolean shredsVariants;

        public SheafOutputWriterFactory(OutputWriterFactory sparkFactory, String codec, boolean shredsVariants) {
            this.sparkFactory = sparkFactory;
            this.codec = codec;
            this.shredsVariants = shredsVariants;
        }

        @Override
        public String getFileExtension(TaskAttemptContext context) {
            return sparkFactory.getFileExtension(context);
        }

        @Override
        public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
            return new SheafParquetOutputWriter(path, schema, codec, shredsVariants, context.getConfiguration());
        }
    }

    /** A reference to a row of a batch, for jobs that pass rows to the writer without reading them. */
    private static final class BatchRowRef extends GenericInternalRow {
        private static final long serialVersionUID = 1L;

        private transient Batch batch = new Batch(0, List.of(), 0);
        private int row = -1;

        BatchRowRef() {
            super(0);
        }
    }

    private final String path;
    private final List<Field> fields;
    private final List<Type> types;
    private final Allocator allocator;
    private final ArenaAllocator scratch;
    private final ParallelFileWriter<?> writer;
    private @Nullable RowToBatchConverter rowConverter;

    /** The batch whose row references are being received. Rows from {@code firstPendingRow} on are not yet written. */
    private @Nullable Batch pendingBatch;

    private int firstPendingRow;
    private int pendingRowCount;

    private SheafParquetOutputWriter(
            String path, StructType schema, String codec, boolean shredsVariants, Configuration hadoopConf) {
        this.path = path;
        fields = ParquetWriteConverter.toWriterFields(schema);
        types = Stream.of(schema.fields())
                .map(field -> SparkTypeConverter.of(field.dataType()))
                .toList();
        Map<String, String> metadata = Map.of(
                "org.apache.spark.version", org.apache.spark.package$.MODULE$.SPARK_VERSION_SHORT(),
                "org.apache.spark.sql.parquet.row.metadata", schema.json());
        FormatOptions options = new FormatOptions(
                Map.of(
                        "compression",
                        codec,
                        "row_group_size",
                        ROW_GROUP_SIZE,
                        "kv_metadata",
                        metadata,
                        "variant_shredding",
                        Boolean.toString(shredsVariants)),
                _ -> Type.Primitive.NULL);
        Set<List<String>> requiredPaths = ParquetWriteConverter.findRequiredPaths(schema);
        SheafTaskContext taskContext = SheafTaskContext.of(TaskContext.get());
        allocator = taskContext.getAllocator().spilling("a Parquet file");
        scratch = allocator.region();
        writer = new ParallelFileWriter<>(
                new ParquetWriter(fields, List.of(), options, new ParquetConstraints(requiredPaths, false)),
                new OutputCommitter() {
                    @Override
                    public PositionOutputStream createFile(List<String> partitionPath) throws IOException {
                        Path file = new Path(path);
                        return new PositionOutputStream(Channels.newChannel(
                                file.getFileSystem(hadoopConf).create(file, false)));
                    }

                    @Override
                    public void commit() {}

                    @Override
                    public void close() {}
                },
                taskContext.getExecutionContext(),
                allocator);
    }

    /** Returns a {@link BatchRowRef} for each row of {@code batches}. Only this writer can read them. */
    public static RDD<InternalRow> toRowReferences(RDD<Batch> batches) {
        return new MappedRdd<>(batches, InternalRow.class, (input, _) -> {
            BatchRowRef rowRef = new BatchRowRef();
            return () -> {
                if (++rowRef.row == rowRef.batch.rowCount()) {
                    if (!input.hasNext()) {
                        return null;
                    }
                    rowRef.batch = input.next();
                    rowRef.row = 0;
                }
                return rowRef;
            };
        });
    }

    @Override
    public void write(InternalRow row) {
        if (row instanceof BatchRowRef rowRef) {
            if (pendingRowCount++ == 0) {
                pendingBatch = rowRef.batch;
                firstPendingRow = rowRef.row;
            }
            if (rowRef.row == rowRef.batch.rowCount() - 1) {
                flush();
            }
            return;
        }
        rowConverter =
                rowConverter != null ? rowConverter : new RowToBatchConverter(types, Batch.DEFAULT_ROW_COUNT, scratch);
        rowConverter.add(row);
        if (rowConverter.isFull()) {
            flush();
        }
    }

    private void flush() {
        Batch outputBatch = rowConverter != null
                ? rowConverter.build()
                : pendingBatch != null ? pendingBatch.slice(firstPendingRow, pendingRowCount, scratch) : null;
        outputBatch = outputBatch == null ? null : convertVariants(outputBatch);
        if (outputBatch != null && ParallelFileWriter.isCopied(outputBatch)) {
            writer.add(List.of(), outputBatch);
        } else if (outputBatch != null) {
            Allocator copyAllocator = allocator.child(allocator.owner());
            writer.add(List.of(), outputBatch.copy(copyAllocator.region()));
            writer.releaseAfterWrite(copyAllocator);
        }
        scratch.reset();
        rowConverter = null;
        pendingBatch = null;
        pendingRowCount = 0;
    }

    private Batch convertVariants(Batch batch) {
        return batch.withColumns(IntStream.range(0, fields.size())
                .mapToObj(c -> ParquetWriteConverter.convertVariants(
                        fields.get(c).type(), batch.getColumn(c), batch.rowCount(), scratch))
                .toList());
    }

    @Override
    public void close() {
        try (Allocator _ = allocator;
                ParallelFileWriter<?> _ = writer) {
            flush();
            writer.finish(true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String path() {
        return path;
    }
}
