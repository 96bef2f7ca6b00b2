package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The bytes {@code [from, to)} of a file in memory, relative to {@code dataAddress}.
 *
 * @param offset the offset in the file's decoded text of the byte at {@code dataAddress}
 * @param isLast whether this is the file's last block. A missing final line feed has then been appended.
 */
public record TextBlock(TextFile file, long dataAddress, int from, int to, long offset, boolean isLast) {
    public byte getByte(int position) {
        return Memory.getByte(dataAddress, position);
    }

    public String getString(int start, int end) {
        return new String(Memory.toArray(dataAddress + start, end - start), StandardCharsets.UTF_8);
    }

    /** Returns the error for malformed input at {@code position}. */
    public SheafException createSyntaxError(int position, String message) {
        return createError(SheafException.Code.FILE, position, null, message);
    }

    /** @param column null to report the character position within the line */
    public SheafException createError(SheafException.Code code, int position, @Nullable String column, String message) {
        TextFile.TextPosition textPosition = file.findPosition(offset + position);
        return new SheafException(
                code,
                "cannot read \"" + file.inputFile().getName() + "\": line " + textPosition.line() + ", column "
                        + (column != null ? column : String.valueOf(textPosition.character())) + ": " + message);
    }
}
