package dev.sheaf.connector.delta;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.ColumnDefinition;
import dev.sheaf.connector.PartitionField;
import dev.sheaf.connector.TableDefinition;
import dev.sheaf.connector.TableLayout;
import dev.sheaf.connector.file.lakehouse.MappedField;
import dev.sheaf.connector.file.lakehouse.TableSnapshot;
import dev.sheaf.connector.file.lakehouse.WriteLayout;
import dev.sheaf.filesystem.CorruptFileException;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.tablefeatures.TableFeature;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.VectorUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The protocol, the metadata and the clustering of a table. Immutable. */
final class DeltaMetadata {
    /** Marks the last version of a table whose files are being deleted. */
    static final String DROPPED = "sheaf.dropped";

    /** A property that Kernel does not know. */
    static final String TARGET_FILE_SIZE = "delta.targetFileSize";

    /** The properties that the writer maintains, and that users do not see. */
    static final Set<String> INTERNAL_PROPERTIES = Set.of(
            ColumnMapping.COLUMN_MAPPING_MAX_COLUMN_ID_KEY,
            TableConfig.IN_COMMIT_TIMESTAMP_ENABLEMENT_VERSION.getKey(),
            TableConfig.IN_COMMIT_TIMESTAMP_ENABLEMENT_TIMESTAMP.getKey(),
            DROPPED);

    /** Of the reader features that Kernel supports, those that the scan supports too.  */
    private static final Set<String> READER_FEATURES = Set.of(
            "columnMapping",
            "deletionVectors",
            "geospatial",
            "timestampNtz",
            "typeWidening",
            "v2Checkpoint",
            "vacuumProtocolCheck",
            "variantType",
            "variantShredding");

    /** The other features that ask nothing more of data files. Kernel rejects some of them if the metadata uses them. */
    private static final Set<String> WRITER_FEATURES = Set.of(
            "appendOnly",
            "invariants",
            "checkConstraints",
            "changeDataFeed",
            "generatedColumns",
            "identityColumns",
            "clustering",
            "domainMetadata",
            "inCommitTimestamp");

    private static final Pattern SIZE = Pattern.compile("(\\d{1,9})\\s*([kmg])b?|([1-9]\\d{0,17})b?");

    private final Protocol protocol;
    private final Metadata metadata;
    private final List<Column> clusteringColumns;
    private final ColumnMapping.ColumnMappingMode mappingMode;
    private final List<MappedField> columns;
    private final List<Integer> partitionColumnIndexes;

    /** @param clusteringColumns with physical names */
    DeltaMetadata(Protocol protocol, Metadata metadata, List<Column> clusteringColumns) {
        for (String feature : protocol.getReaderFeatures()) {
            if (!READER_FEATURES.contains(feature.replace("-preview", ""))) {
                throw SheafException.unsupported("the table feature " + feature);
            }
        }
        this.protocol = protocol;
        this.metadata = metadata;
        this.clusteringColumns = clusteringColumns;
        // The property has no effect unless the protocol supports column mapping.
        mappingMode = protocol.getMinReaderVersion() == 2
                        || protocol.getReaderFeatures().contains("columnMapping")
                ? ColumnMapping.getColumnMappingMode(metadata.getConfiguration())
                : ColumnMapping.ColumnMappingMode.NONE;
        columns = DeltaSchema.toFields(metadata.getSchema(), usesMapping());
        List<String> partitionNames = VectorUtils.toJavaList(metadata.getPartitionColumns());
        partitionColumnIndexes = partitionNames.stream()
                .map(new Type.Struct(MappedField.toFields(columns))::indexOf)
                .toList();
        CorruptFileException.require(
                !partitionColumnIndexes.contains(-1),
                "its schema lacks one of the partition columns " + partitionNames);
    }

    Protocol getProtocol() {
        return protocol;
    }

    Metadata getMetadata() {
        return metadata;
    }

    <T> T getProperty(TableConfig<T> property) {
        return KernelErrors.validateMetadata(() -> property.fromMetadata(metadata));
    }

    ColumnMapping.ColumnMappingMode getMappingMode() {
        return mappingMode;
    }

    boolean usesMapping() {
        return mappingMode != ColumnMapping.ColumnMappingMode.NONE;
    }

    List<MappedField> getColumns() {
        return columns;
    }

    List<MappedField> getPartitionColumns() {
        return partitionColumnIndexes.stream().map(columns::get).toList();
    }

    List<Column> getClusteringColumns() {
        return clusteringColumns;
    }

    /** The physical names of the columns that are or contain clustering columns. */
    List<String> getClusteringNames() {
        return clusteringColumns.stream().map(column -> column.getNames()[0]).toList();
    }

    TableDefinition toDefinition(String tableName) {
        Map<String, String> properties = new TreeMap<>(metadata.getConfiguration());
        properties.keySet().removeAll(INTERNAL_PROPERTIES);
        List<String> physicalNames =
                columns.stream().map(MappedField::physicalName).toList();
        List<Integer> clustering = clusteringColumns.stream()
                .filter(column -> column.getNames().length == 1)
                .map(column -> physicalNames.indexOf(column.getNames()[0]))
                .filter(index -> index >= 0)
                .toList();
        return new TableDefinition(
                tableName,
                columns.stream()
                        .map(column -> new ColumnDefinition(column.name(), column.type(), column.required(), null))
                        .toList(),
                List.of(),
                Map.of(),
                Map.of(),
                new TableLayout(
                        partitionColumnIndexes.stream()
                                .map(PartitionField::ofIdentity)
                                .toList(),
                        clustering,
                        properties));
    }

    WriteLayout getWriteLayout() {
        List<WriteLayout.PartitionKey> keys = new ArrayList<>();
        for (int index : partitionColumnIndexes) {
            MappedField column = columns.get(index);
            if (column.type() == Type.Primitive.BLOB) {
                throw SheafException.unsupported(
                        "partitioning a Delta table by \"" + column.name() + "\" of type " + column.type());
            }
            keys.add(new WriteLayout.PartitionKey(
                    column.physicalName(),
                    index,
                    UnaryOperator.identity(),
                    value -> DeltaPartition.formatValue(column, value)));
        }
        return new WriteLayout(
                keys,
                false,
                getTargetFileBytes(),
                Map.of(
                        "compression",
                        getProperty(TableConfig.PARQUET_COMPRESSION_CODEC).replace("none", "uncompressed")));
    }

    private long getTargetFileBytes() {
        String text = metadata.getConfiguration()
                .getOrDefault(TARGET_FILE_SIZE, Long.toString(WriteLayout.DEFAULT_TARGET_FILE_BYTES));
        Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            throw SheafException.semantic("the table property " + TARGET_FILE_SIZE
                    + " must be a size such as '128mb', and not '" + text + "'");
        }
        return size.group(3) != null
                ? Long.parseLong(size.group(3))
                : Long.parseLong(size.group(1)) << (10 * ("kmg".indexOf(size.group(2)) + 1));
    }

    void requireWritable(TableSnapshot.WriteKind kind) {
        for (TableFeature feature :
                KernelErrors.validateMetadata(protocol::getImplicitlyAndExplicitlySupportedFeatures)) {
            String name = feature.featureName();
            if (!feature.hasKernelWriteSupport(metadata)
                    || !(WRITER_FEATURES.contains(name) || READER_FEATURES.contains(name.replace("-preview", "")))) {
                throw SheafException.unsupported("writing a Delta table with the feature " + name);
            }
        }
        if (protocol.getMinWriterVersion() > TableFeatures.TABLE_FEATURES_MIN_WRITER_VERSION) {
            throw SheafException.unsupported(
                    "writing a Delta table with the writer version " + protocol.getMinWriterVersion());
        }
        if (kind == TableSnapshot.WriteKind.ROW_CHANGE || kind == TableSnapshot.WriteKind.OVERWRITE) {
            if (getProperty(TableConfig.APPEND_ONLY_ENABLED)) {
                throw SheafException.semantic("rows cannot be changed or removed, as the table has the property "
                        + TableConfig.APPEND_ONLY_ENABLED.getKey());
            }
            if (getProperty(TableConfig.CHANGE_DATA_FEED_ENABLED)) {
                throw SheafException.unsupported(
                        "changing or removing rows of a Delta table with the feature changeDataFeed");
            }
        }
    }
}
