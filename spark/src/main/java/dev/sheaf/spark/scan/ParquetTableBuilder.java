package dev.sheaf.spark.scan;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.parquet.ParquetMetadataCache;
import dev.sheaf.connector.file.parquet.ParquetSplit;
import dev.sheaf.filesystem.InputFile;
import dev.sheaf.filesystem.remote.ParallelRequests;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.jspecify.annotations.Nullable;

/** Makes one table of a task's Parquet files, if Sheaf reads all of them as Spark would. */
final class ParquetTableBuilder {
    private static final ParquetMetadataCache METADATA_CACHE = new ParquetMetadataCache();

    /**
     * The bytes {@code [start, start + length)} of a file.
     *
     * @param size of the file when the scan was planned
     * @param constants the values of the columns that are not read from the file, by column index
     * @param deletedRowLoader gives the deleted row numbers in ascending order
     */
    record ParquetFileRange(
            InputFile file,
            long size,
            long start,
            long length,
            Map<Integer, @Nullable Object> constants,
            Supplier<long[]> deletedRowLoader) {
        static final Supplier<long[]> NO_DELETED_ROWS = () -> new long[0];
    }

    private ParquetTableBuilder() {}

    /**
     * Returns null if Spark must read the files.
     *
     * @param rowIndexColumn the index of the column that numbers each file's rows, or -1
     * @param rangeLister lists the files, or gives null if one is unsupported
     */
    static @Nullable Table build(
            List<Attribute> columns,
            StoredColumns storedColumns,
            int rowIndexColumn,
            boolean pruningEnabled,
            Supplier<@Nullable List<ParquetFileRange>> rangeLister) {
        List<ParquetFileRange> ranges;
        ParquetMetadata[] footers;
        try {
            ranges = rangeLister.get();
            if (ranges == null) {
                return null;
            }
            footers = readFooters(ranges);
        } catch (InvalidPathException invalidPath) {
            return null;
        } catch (SheafException failure) {
            if (failure.code() != SheafException.Code.FILE) {
                throw failure;
            }
            return null;
        }
        List<Field> fields = TranslatedPlan.toFields(columns);
        List<ParquetSplit> splits = new ArrayList<>();
        for (ParquetFileRange range : ranges) {
            ParquetMetadata footer = footers[splits.size()];
            ParquetMetadata resolved = footer.getFile().getSize() != range.size || usesLzo(footer)
                    ? null
                    : storedColumns.resolve(
                            footer.withOptions(ParquetSplit.READ_OPTIONS),
                            range.constants.keySet().stream()
                                    .filter(storedColumns.indexes()::contains)
                                    .map(index -> fields.get(index).name())
                                    .toList());
            if (resolved == null) {
                return null;
            }
            splits.add(new ParquetSplit(
                    resolved, range.start, range.start + range.length, range.constants, range.deletedRowLoader.get()));
        }
        int leadingFieldCount = 1 + storedColumns.indexes().stream().reduce(rowIndexColumn, Math::max);
        return ParquetSplit.createTable(
                "Parquet files", fields, leadingFieldCount, rowIndexColumn, splits, pruningEnabled);
    }

    private static ParquetMetadata[] readFooters(List<ParquetFileRange> ranges) {
        ParquetMetadata[] footers = new ParquetMetadata[ranges.size()];
        if (ranges.stream().noneMatch(range -> range.file.isRemote())) {
            return ranges.stream().map(range -> METADATA_CACHE.get(range.file)).toArray(_ -> footers);
        }
        try {
            ParallelRequests.forEach(
                    footers.length, index -> footers[index] = METADATA_CACHE.get(ranges.get(index).file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return footers;
    }

    private static boolean usesLzo(ParquetMetadata metadata) {
        return metadata.getRowGroupCount() > 0
                && metadata.getRowGroup(0).columns.stream()
                        .anyMatch(chunk -> Objects.requireNonNull(chunk.meta_data).codec
                                == org.apache.parquet.format.CompressionCodec.LZO);
    }
}
