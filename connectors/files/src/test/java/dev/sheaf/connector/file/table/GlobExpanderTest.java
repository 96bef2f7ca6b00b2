package dev.sheaf.connector.file.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.sheaf.connector.file.FileFormat;
import dev.sheaf.connector.file.FileFormats;
import dev.sheaf.connector.file.csv.CsvFormat;
import dev.sheaf.connector.file.directory.DirectoryReadSet;
import dev.sheaf.connector.file.writer.CommitContext;
import dev.sheaf.connector.file.writer.PartitionedDirectoryCommitter;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.InputFile;
import dev.sheaf.filesystem.local.LocalFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs on Windows' path syntax, in which {@code *} and {@code ?} are not valid in a path. */
class GlobExpanderTest {
    private static final FileFormat CSV = new CsvFormat();
    private final java.nio.file.FileSystem jimfs = Jimfs.newFileSystem(Configuration.windows());
    private final FileSystem fileSystem = new LocalFileSystem(jimfs);

    @AfterEach
    void closeFileSystem() throws IOException {
        jimfs.close();
    }

    private List<String> findNames(String pattern) {
        return new GlobExpander(fileSystem, new DirectoryReadSet(), () -> {})
                .expand(List.of(pattern), CSV, new FileFormats(List.of(CSV))).stream()
                        .map(InputFile::getName)
                        .toList();
    }

    @Test
    void expandsGlobsAndDirectories() throws IOException {
        String first = "C:\\work\\t\\p=1\\a.csv";
        String second = "C:\\work\\t\\p=2\\b[1].csv";
        for (String name : List.of(first, second, "C:\\work\\t\\p=1\\.a.csv.crc")) {
            Path file = jimfs.getPath(name);
            Files.createDirectories(file.getParent());
            Files.writeString(file, "v\n1\n");
        }
        for (String pattern : List.of(
                "C:\\work\\t",
                "C:/work/t/",
                "C:\\work\\t\\*\\*.csv",
                "C:/work/t/**/*.csv",
                "C:\\w*\\t/p=?\\*",
                "C:\\**")) {
            assertThat(findNames(pattern)).as(pattern).containsExactly(first, second);
        }
        assertThat(findNames("C:\\work\\t\\p=[2-9]\\*")).containsExactly(second);
        assertThat(findNames(second)).containsExactly(second);
        assertThat(findNames("*\\*\\a.csv")).containsExactly("t\\p=1\\a.csv");
        assertThatThrownBy(() -> findNames("C:\\work\\*.csv")).hasMessageContaining("no file matches");
    }

    @Test
    void findsCommittedPartitions() throws IOException {
        CommitContext context = new CommitContext(fileSystem, new DirectoryReadSet(), () -> {});
        for (String partition : List.of("p=1", "p=Zürich")) {
            try (PartitionedDirectoryCommitter committer = new PartitionedDirectoryCommitter(
                    context,
                    fileSystem.parseLocation("C:\\t"),
                    PartitionedDirectoryCommitter.WriteMode.OVERWRITE,
                    CSV,
                    "csv")) {
                committer.createFile(List.of(partition)).close();
                committer.commit();
            }
            assertThat(findNames("C:\\t")).containsExactly("C:\\t\\" + partition + "\\data_0.csv");
        }
    }
}
