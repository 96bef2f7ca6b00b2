package dev.sheaf.columnar.variant.column;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantBuilder;
import dev.sheaf.columnar.variant.VariantKind;
import dev.sheaf.columnar.variant.VariantPath;
import dev.sheaf.columnar.variant.VariantReader;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Validates and reconstructs variants from the columns of a {@link VariantStorage} struct. */
public final class VariantAssembler {
    private final VariantReader reader = new VariantReader();
    private final VariantColumnWriter writer;
    private final VariantBuilder builder;
    private final ArenaAllocator arena;

    /** The columns of one node. */
    private final class StoredNode {
        private final Column.@Nullable Flat values;
        private final Column.@Nullable Flat typedValues;
        private final VariantEncoder typedEncoder;
        private final boolean isObject;

        StoredNode(Type type, Column.Flat column) {
            if (!(type instanceof Type.Struct struct)) {
                throw VariantReader.createError("a shredded field or element has type " + type + " instead of a group");
            }
            int valueIndex = VariantStorage.findField(struct, VariantStorage.VALUE);
            int typedIndex = VariantStorage.findField(struct, VariantStorage.TYPED_VALUE);
            if (valueIndex < 0 ? typedIndex < 0 : struct.children().get(valueIndex) != Type.Primitive.BLOB) {
                throw VariantReader.createError("the group " + type + " has no binary field \"value\"");
            }
            values = valueIndex < 0 ? null : column.children().get(valueIndex);
            typedValues = typedIndex < 0 ? null : column.children().get(typedIndex);
            isObject = typedValues != null && typedValues.layout() == PhysicalType.STRUCT;
            typedEncoder = typedValues == null
                    ? _ -> builder.appendNull()
                    : createTypedEncoder(struct.children().get(typedIndex), typedValues);
        }

        private VariantEncoder createTypedEncoder(Type type, Column.Flat column) {
            if (type instanceof Type.Struct struct) {
                return createObjectEncoder(struct, column);
            }
            if (type instanceof Type.ListType(Type elementType)) {
                StoredNode element =
                        new StoredNode(elementType, column.children().getFirst());
                return row -> {
                    long array = builder.beginContainer();
                    int offset = ListColumns.getOffset(column.valuesAddress(), row);
                    for (int index = 0; index < ListColumns.getLength(column.valuesAddress(), row); index++) {
                        builder.addElement();
                        element.append(offset + index);
                    }
                    builder.endArray(array);
                };
            }
            if (!VariantStorage.isShreddable(type)) {
                throw VariantReader.createError("unsupported shredded value type " + type);
            }
            return VariantEncoder.create(type, column, builder, arena);
        }

        /** A shredded field takes precedence over a field of {@code value} with the same key. */
        private VariantEncoder createObjectEncoder(Type.Struct struct, Column.Flat column) {
            StoredNode[] fields = new StoredNode[struct.fields().size()];
            Arrays.setAll(
                    fields,
                    index -> new StoredNode(
                            struct.fields().get(index).type(), column.children().get(index)));
            long keysAddress = VariantStorage.createKeyViews(struct, arena);
            return row -> {
                long object = builder.beginContainer();
                if (hasValue(row)) {
                    appendResidualFields(row, keysAddress, fields.length);
                }
                for (int index = 0; index < fields.length; index++) {
                    if (fields[index].hasValue(row) || fields[index].hasTypedValue(row)) {
                        builder.addField(
                                StringViews.getDataAddress(keysAddress, index),
                                StringViews.getLength(keysAddress, index));
                        fields[index].append(row);
                    }
                }
                builder.endObject(object);
            };
        }

        private void appendResidualFields(int row, long shreddedKeysAddress, int shreddedKeyCount) {
            long residual = openValue(row);
            if (reader.getKind(residual) != VariantKind.OBJECT) {
                throw VariantReader.createError("a non-object value has shredded fields");
            }
            VariantValidator.validate(reader, residual);
            for (int index = 0, count = reader.getCount(residual); index < count; index++) {
                int id = reader.getKeyId(residual, index);
                int keyLength = reader.getKeyLength(id);
                boolean isShredded = false;
                for (int key = 0; key < shreddedKeyCount; key++) {
                    isShredded |= StringViews.getLength(shreddedKeysAddress, key) == keyLength
                            && StringViews.equalBytes(
                                    StringViews.getDataAddress(shreddedKeysAddress, key),
                                    reader.getKeyAddress(id),
                                    keyLength);
                }
                if (!isShredded) {
                    builder.addField(reader.getKeyAddress(id), keyLength);
                    builder.appendCopy(reader, reader.getChild(residual, index), false);
                }
            }
        }

        boolean hasValue(int row) {
            return values != null && !values.isNull(row);
        }

        boolean hasTypedValue(int row) {
            return typedValues != null && !typedValues.isNull(row);
        }

        long openValue(int row) {
            long viewsAddress = Objects.requireNonNull(values).valuesAddress();
            return reader.openValue(
                    StringViews.getDataAddress(viewsAddress, row), StringViews.getLength(viewsAddress, row));
        }

        /** Appends a variant null if the value is missing. */
        void append(int row) {
            if (hasTypedValue(row)) {
                if (hasValue(row) && !isObject) {
                    throw VariantReader.createError("conflicting value and typed_value");
                }
                typedEncoder.appendValue(row);
            } else if (hasValue(row)) {
                long value = openValue(row);
                VariantValidator.validate(reader, value);
                builder.appendCopy(reader, value, false);
            } else {
                builder.appendNull();
            }
        }
    }

    private VariantAssembler(int rowCount, ArenaAllocator arena) {
        this.arena = arena;
        writer = new VariantColumnWriter(rowCount, arena);
        builder = writer.getBuilder();
    }

    /** Returns the VARIANT at {@code path} in each row of a root node. An unshredded row is validated only along the path. */
    public static Column.Flat assemble(
            Type.Struct storageType, Column.Flat storage, VariantPath path, int rowCount, ArenaAllocator arena) {
        if (!VariantStorage.isRoot(storageType)) {
            throw VariantReader.createError("the group " + storageType
                    + " must have the binary field \"metadata\", and \"value\" or \"typed_value\"");
        }
        return new VariantAssembler(rowCount, arena).assembleRows(storageType, storage, path, rowCount);
    }

    private Column.Flat assembleRows(Type.Struct storageType, Column.Flat storage, VariantPath path, int rowCount) {
        StoredNode root = new StoredNode(storageType, storage);
        Column.Flat metadata = storage.children().get(VariantStorage.findField(storageType, VariantStorage.METADATA));
        LongUnaryOperator navigator = path.createNavigator(reader);
        boolean isWholeValue = path.steps().isEmpty();
        for (int row = 0; row < rowCount; row++) {
            if (storage.isNull(row) || !(root.hasValue(row) || root.hasTypedValue(row))) {
                continue;
            }
            long metadataAddress = StringViews.getDataAddress(metadata.valuesAddress(), row);
            int metadataLength = metadata.isNull(row) ? 0 : StringViews.getLength(metadata.valuesAddress(), row);
            // Rows usually share an entry of the metadata column's dictionary.
            if (metadataAddress != reader.getMetadataAddress() || metadataLength < reader.getMetadataSize()) {
                reader.openMetadata(metadataAddress, metadataLength);
            }
            if (!root.hasTypedValue(row)) {
                setUnshreddedRow(row, navigator.applyAsLong(root.openValue(row)), isWholeValue);
                continue;
            }
            root.append(row);
            if (isWholeValue) {
                writer.finishRow(row);
            } else {
                long address = builder.finish();
                writer.setValue(row, reader, navigator.applyAsLong(reader.open(address, builder.getFinishedSize())));
            }
        }
        return writer.build();
    }

    private void setUnshreddedRow(int row, long value, boolean keepsMetadata) {
        if (value == VariantReader.MISSING) {
            return;
        }
        VariantKind kind = reader.getKind(value);
        if (!kind.isContainer()) {
            int size = reader.getPrimitiveSize(kind, value);
            VariantValidator.validatePrimitive(kind, value);
            if (kind != VariantKind.NULL) {
                writer.setPrimitive(row, value, size);
            }
        } else if (VariantValidator.validate(reader, value) && keepsMetadata) {
            writer.setWithMetadata(row, reader, value);
        } else {
            writer.setValue(row, reader, value);
        }
    }
}
