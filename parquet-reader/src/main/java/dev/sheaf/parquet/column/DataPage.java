package dev.sheaf.parquet.column;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.parquet.encoding.ByteCursor;
import dev.sheaf.parquet.encoding.LevelDecoder;
import dev.sheaf.parquet.encoding.PreviousPageValue;
import dev.sheaf.parquet.encoding.RleBitPackedDecoder;
import dev.sheaf.parquet.encoding.ValueDecoder;
import dev.sheaf.parquet.metadata.ParquetField;
import java.util.Objects;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/**
 * One decompressed data page, read sequentially. An entry is a pair of repetition and definition levels. A slot is an
 * entry for a value or a null of the leaf itself, and not for an empty or null list above it. In a flat column,
 * entries, slots and rows coincide.
 */
final class DataPage {
    /** A {@code slotLevel} for a leaf that is read without its ancestors, so that only its validity matters. */
    static final int FLAT = -1;

    /**
     * If more than one code in this many is selected, expanding all nulls is cheaper than computing each code's index.
     */
    private static final int SPARSE_SELECTION_RATIO = 8;

    private final int entryCount;
    private final long definitionsAddress;
    private final long repetitionsAddress;
    private final long validityAddress;
    private final ValueDecoder decoder;
    private final @Nullable RleBitPackedDecoder codeDecoder;
    private int position;

    /** @param slotLevel the definition level from which an entry is a slot, or {@link #FLAT} */
    DataPage(
            PageReader.RawPage page,
            ByteCursor body,
            int entryCount,
            ParquetField.PrimitiveField leaf,
            int slotLevel,
            int dictionarySize,
            @Nullable PreviousPageValue previousValue,
            ArenaAllocator arena) {
        PageHeader header = page.header();
        this.entryCount = entryCount;
        var v2 = header.data_page_header_v2;
        var v1 = header.data_page_header;
        int repetitionBitWidth = Integer.SIZE - Integer.numberOfLeadingZeros(leaf.repetitionLevel());
        int definitionBitWidth = Integer.SIZE - Integer.numberOfLeadingZeros(leaf.definitionLevel());
        Encoding repetitionEncoding =
                v2 != null || v1 == null ? Encoding.RLE : Objects.requireNonNull(v1.repetition_level_encoding);
        Encoding definitionEncoding =
                v2 != null || v1 == null ? Encoding.RLE : Objects.requireNonNull(v1.definition_level_encoding);
        ByteCursor repetitionSection = v2 != null
                ? body.readSection(v2.repetition_levels_byte_length)
                : readLevelSection(body, repetitionEncoding, repetitionBitWidth, entryCount);
        ByteCursor definitionSection = v2 != null
                ? body.readSection(v2.definition_levels_byte_length)
                : readLevelSection(body, definitionEncoding, definitionBitWidth, entryCount);
        boolean decodesLevelsToBytes = slotLevel != FLAT
                || definitionBitWidth > 1
                || (definitionBitWidth == 1 && definitionEncoding != Encoding.RLE);
        repetitionsAddress = slotLevel == FLAT
                ? 0
                : LevelDecoder.decode(repetitionEncoding, repetitionBitWidth, repetitionSection, entryCount, arena);
        definitionsAddress = decodesLevelsToBytes
                ? LevelDecoder.decode(definitionEncoding, definitionBitWidth, definitionSection, entryCount, arena)
                : 0;
        long presentBitmapAddress = decodesLevelsToBytes
                ? LevelDecoder.selectAtLeast(definitionsAddress, leaf.definitionLevel(), entryCount, arena)
                : definitionBitWidth == 0
                        ? 0
                        : new RleBitPackedDecoder(1, definitionSection).readValidity(entryCount, arena);
        int valueCount = countNonNulls(presentBitmapAddress, entryCount);
        validityAddress = valueCount == entryCount
                ? 0
                : slotLevel <= 0
                        ? presentBitmapAddress
                        : LevelDecoder.compressValidity(
                                presentBitmapAddress,
                                LevelDecoder.selectAtLeast(definitionsAddress, slotLevel, entryCount, arena),
                                entryCount,
                                arena);
        codeDecoder = PageReader.isDictionaryEncoded(header)
                ? new RleBitPackedDecoder(valueCount == 0 ? 0 : body.readUnsignedByte(), body, dictionarySize)
                : null;
        decoder = codeDecoder != null
                ? codeDecoder
                : leaf.mapping()
                        .createDecoder(
                                valueCount == 0 ? Encoding.PLAIN.getValue() : page.encodingId(),
                                body,
                                valueCount,
                                previousValue,
                                arena);
    }

    /** The bytes of a version 1 page's levels. */
    private static ByteCursor readLevelSection(ByteCursor body, Encoding encoding, int bitWidth, int entryCount) {
        CorruptFileException.require(
                bitWidth == 0 || encoding == Encoding.RLE || encoding == Encoding.BIT_PACKED,
                "levels have the unknown encoding %s",
                encoding);
        return bitWidth > 0 && encoding == Encoding.RLE
                ? body.readLengthPrefixedSection()
                : body.readSection((int) (((long) bitWidth * entryCount + 7) / 8));
    }

    int getEntryCount() {
        return entryCount;
    }

    /** One byte for each entry, unless the page is flat. */
    long getDefinitionsAddress() {
        return definitionsAddress;
    }

    long getRepetitionsAddress() {
        return repetitionsAddress;
    }

    boolean isDictionaryEncoded() {
        return codeDecoder != null;
    }

    boolean hasNulls() {
        return validityAddress != 0;
    }

    /**
     * Reads selected slots of the {@code slotCount} slots from {@code firstSlot}: values, or for a dictionary-encoded
     * page 32-bit codes, with {@code nullCode} for a null.
     *
     * @param selectionAddress {@code selectedCount} slot indices, relative to {@code firstSlot}; 0 selects all slots
     * @param nullCode the number of values in the dictionary
     */
    Column.Flat read(
            int firstSlot,
            int slotCount,
            long selectionAddress,
            int selectedCount,
            int nullCode,
            ArenaAllocator arena) {
        decoder.skip(countNonNulls(
                Bitmaps.slice(validityAddress, position, firstSlot - position, arena), firstSlot - position));
        position = firstSlot + slotCount;
        long slotValidityAddress = Bitmaps.slice(validityAddress, firstSlot, slotCount, arena);
        int valueCount = countNonNulls(slotValidityAddress, slotCount);
        if (valueCount == slotCount) {
            return validateCodes(decode(slotCount, selectionAddress, selectedCount, arena), selectedCount, nullCode);
        }
        int nullValue = isDictionaryEncoded() ? nullCode : 0;
        if (selectionAddress == 0 || (isDictionaryEncoded() && selectedCount > slotCount / SPARSE_SELECTION_RATIO)) {
            Column.Flat expanded = NullExpander.expand(
                    validateCodes(decode(valueCount, 0, valueCount, arena), valueCount, nullCode),
                    slotValidityAddress,
                    slotCount,
                    nullValue,
                    arena);
            return selectionAddress == 0
                    ? expanded
                    : Gather.gatherRows(expanded.withValidity(0), selectionAddress, selectedCount, arena);
        }
        long selectedValidityAddress = Gather.gatherBits(slotValidityAddress, selectionAddress, selectedCount, arena);
        long valueIndicesAddress = SelectionVectors.allocate(selectedCount, arena);
        int nonNullCount = SelectionVectors.fromBitmap(selectedValidityAddress, selectedCount, valueIndicesAddress);
        Gather.gatherValues(4, selectionAddress, valueIndicesAddress, valueIndicesAddress, nonNullCount);
        SelectionVectors.computeRanks(
                slotValidityAddress, slotCount, valueIndicesAddress, nonNullCount, valueIndicesAddress, arena);
        return NullExpander.expand(
                validateCodes(decode(valueCount, valueIndicesAddress, nonNullCount, arena), nonNullCount, nullCode),
                selectedValidityAddress,
                selectedCount,
                nullValue,
                arena);
    }

    private static int countNonNulls(long validityAddress, int slotCount) {
        return validityAddress == 0 ? slotCount : Bitmaps.countSetBits(validityAddress, slotCount);
    }

    private Column.Flat validateCodes(Column.Flat decoded, int selectedCount, int nullCode) {
        if (codeDecoder != null && !codeDecoder.isBelowLimit()) {
            IntegerRange range = IntegerRange.of(PhysicalType.I32, decoded.valuesAddress(), selectedCount);
            CorruptFileException.require(
                    range.min() >= 0 && range.max() < nullCode,
                    "dictionary index out of range: min=%d, max=%d, dictionarySize=%d",
                    range.min(),
                    range.max(),
                    nullCode);
        }
        return decoded;
    }

    /** Decodes the selected ones of the next {@code valueCount} values, or all if {@code selectionAddress} is 0. */
    @NoInline
    private Column.Flat decode(int valueCount, long selectionAddress, int selectedCount, ArenaAllocator arena) {
        return selectionAddress == 0
                ? decoder.read(valueCount, arena)
                : decoder.select(valueCount, selectionAddress, selectedCount, arena);
    }
}
