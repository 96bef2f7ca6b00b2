package dev.sheaf.connector.file.arrow;

import dev.sheaf.filesystem.CorruptFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Converts an IPC schema. Arrow Java's own conversion rejects a whole schema for one 32-bit or 64-bit decimal. */
final class IpcSchemaReader {
    private static final int MAX_DEPTH = 100;
    private static final ArrowType.Int DEFAULT_INDEX_TYPE = new ArrowType.Int(Integer.SIZE, true);

    /** Each field takes at least this many bytes, unless a damaged schema refers to one field many times. */
    private static final int MIN_FIELD_BYTES = 4;

    private final int maxFieldCount;
    private int fieldCount;

    private IpcSchemaReader(int maxFieldCount) {
        this.maxFieldCount = maxFieldCount;
    }

    static Schema convertSchema(org.apache.arrow.flatbuf.Schema serialized) {
        CorruptFileException.require(serialized.endianness() == Endianness.Little, "it is big-endian");
        IpcSchemaReader reader = new IpcSchemaReader(serialized.getByteBuffer().capacity() / MIN_FIELD_BYTES);
        List<Field> fields = new ArrayList<>();
        for (int index = 0; index < serialized.fieldsLength(); index++) {
            fields.add(reader.convertField(serialized.fields(index), 1));
        }
        return new Schema(fields);
    }

    private Field convertField(org.apache.arrow.flatbuf.Field serialized, int depth) {
        CorruptFileException.require(depth <= MAX_DEPTH, "its schema is over %d levels deep", MAX_DEPTH);
        CorruptFileException.require(
                ++fieldCount <= maxFieldCount,
                "its schema has more fields than the %d that its size allows",
                maxFieldCount);
        List<Field> children = new ArrayList<>();
        for (int index = 0; index < serialized.childrenLength(); index++) {
            children.add(convertField(serialized.children(index), depth + 1));
        }
        Map<String, String> metadata = new HashMap<>();
        for (int index = 0; index < serialized.customMetadataLength(); index++) {
            KeyValue entry = serialized.customMetadata(index);
            metadata.put(Objects.requireNonNullElse(entry.key(), ""), Objects.requireNonNullElse(entry.value(), ""));
        }
        return new Field(
                serialized.name(),
                new FieldType(
                        serialized.nullable(),
                        convertType(serialized),
                        convertDictionary(serialized.dictionary()),
                        metadata),
                children);
    }

    private static ArrowType convertType(org.apache.arrow.flatbuf.Field serialized) {
        if (serialized.typeType() != Type.Decimal) {
            return ArrowType.getTypeForField(serialized);
        }
        Decimal decimal = (Decimal) serialized.type(new Decimal());
        return new ArrowType.Decimal(decimal.precision(), decimal.scale(), decimal.bitWidth());
    }

    private static @Nullable DictionaryEncoding convertDictionary(
            org.apache.arrow.flatbuf.@Nullable DictionaryEncoding serialized) {
        if (serialized == null) {
            return null;
        }
        Int indexType = serialized.indexType();
        return new DictionaryEncoding(
                serialized.id(),
                serialized.isOrdered(),
                indexType == null ? DEFAULT_INDEX_TYPE : new ArrowType.Int(indexType.bitWidth(), indexType.isSigned()));
    }
}
