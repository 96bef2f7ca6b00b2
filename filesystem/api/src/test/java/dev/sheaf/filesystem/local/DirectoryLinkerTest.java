package dev.sheaf.filesystem.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Tag("large")
@DisabledOnOs(OS.WINDOWS)
class DirectoryLinkerTest {
    @TempDir
    Path directory;

    @Test
    void linksOnceAndKeepsSpecialCharacters() throws IOException {
        Path parent = Files.createDirectory(directory.resolve("a+b %41"));
        Path source = Files.writeString(parent.resolve("source"), "x");
        Path target = parent.resolve("c+d %42");
        DirectoryLinker.createLink(source, target);
        assertThat(target).hasContent("x");
        assertThatThrownBy(() -> DirectoryLinker.createLink(source, target))
                .isInstanceOf(FileAlreadyExistsException.class);
    }

    /** The source's path was resolved before the swap, and the target's after it. */
    @Test
    void createsNothingWhereASwappedDirectoryLeads() throws IOException {
        Path source = Files.writeString(
                Files.createDirectory(directory.resolve("inside")).resolve("source"), "x");
        Path outside = Files.createDirectory(directory.resolve("outside"));
        Path swapped = Files.createSymbolicLink(directory.resolve("swapped"), outside);
        assertThatThrownBy(() -> DirectoryLinker.createLink(source, swapped.resolve("target")))
                .isInstanceOf(FileSystemException.class);
        assertThat(outside).isEmptyDirectory();
    }
}
