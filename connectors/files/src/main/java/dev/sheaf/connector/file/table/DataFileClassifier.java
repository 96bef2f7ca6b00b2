package dev.sheaf.connector.file.table;

import dev.sheaf.connector.file.FileFormat;
import dev.sheaf.connector.file.FileFormats;
import dev.sheaf.connector.file.directory.DataFileNames;
import dev.sheaf.connector.file.directory.HivePaths;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Decides whether a file in a directory is part of the table that the directory is read as. */
final class DataFileClassifier {
    private static final int HEADER_BYTES = 64;

    enum Classification {
        DATA,
        OTHER,
        /** It may hold rows, but cannot be assumed to have the table's format. */
        AMBIGUOUS
    }

    private DataFileClassifier() {}

    /** Opens the file only if its extension is not that of a format. */
    static Classification classifyFile(LocatedInputFile file, FileFormat tableFormat, FileFormats formats) {
        String name = file.getLocation().getFileName();
        FileFormat namedFormat = name.indexOf('.') < 0 ? null : formats.findByFileName(name);
        if (tableFormat.equals(namedFormat)) {
            return Classification.DATA;
        }
        if (file.getSize() == 0 || DataFileNames.isTemporary(name) || DataFileNames.isAuxiliary(name)) {
            return Classification.OTHER;
        }
        boolean isGenerated = DataFileNames.isGenerated(name);
        if (namedFormat != null) {
            boolean isInPartition =
                    file.getLocation().getParent() instanceof Location parent && HivePaths.isPartitionDirectory(parent);
            return isGenerated && isInPartition ? Classification.AMBIGUOUS : Classification.OTHER;
        }
        String header = readHeader(file);
        FileFormat detectedFormat = formats.findBySignature(header);
        if (tableFormat.equals(detectedFormat)) {
            return Classification.DATA;
        }
        boolean isCompressed = name.matches("(?i).*\\.(gz|zst|bz2|xz|lz4|lzo|snappy|deflate|br|zip)");
        if (!tableFormat.isText()
                || (header.indexOf(0) >= 0 && !isCompressed && !name.matches("(?i).*\\.txt"))
                || (detectedFormat != null && !detectedFormat.isText())) {
            return isGenerated ? Classification.AMBIGUOUS : Classification.OTHER;
        }
        if (tableFormat.hasSignature() && !isCompressed) {
            return isGenerated ? Classification.AMBIGUOUS : Classification.OTHER;
        }
        // Delimited text has no signature, so only a name that an engine generates shows that it is data.
        return isGenerated && detectedFormat == null && name.matches("(?i)[^.]*(\\.txt)?(\\.gz|\\.zst)?")
                ? Classification.DATA
                : Classification.AMBIGUOUS;
    }

    /** One character for each byte. */
    private static String readHeader(LocatedInputFile file) {
        try (InputStream stream = file.openStream()) {
            return new String(stream.readNBytes(HEADER_BYTES), StandardCharsets.ISO_8859_1);
        } catch (IOException | CorruptFileException e) {
            throw FileExceptions.of("\"" + file.getName() + "\"", e);
        }
    }
}
