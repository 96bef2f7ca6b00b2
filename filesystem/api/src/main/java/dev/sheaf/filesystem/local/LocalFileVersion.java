package dev.sheaf.filesystem.local;

import dev.sheaf.filesystem.FileStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The {@link FileStatus#version} of a local file.
 *
 * @param changeTime the inode's ctime, which no program can set back; null on file systems without one
 */
record LocalFileVersion(
        @Nullable FileTime changeTime, @Nullable Object fileKey) {
    private static final String BASIC = "size,lastModifiedTime,fileKey,isRegularFile,isDirectory,isSymbolicLink";
    private static final String UNIX = "unix:ctime," + BASIC;

    /** Exceeds the kernel's timer tick, which is the resolution of sub-second file timestamps. */
    private static final Duration FINE_RESOLUTION = Duration.ofMillis(20);

    private static final Duration COARSE_RESOLUTION = Duration.ofSeconds(2);

    /** Makes one {@code stat} call. Returns null if {@code path} does not exist. */
    static @Nullable FileStatus readStatus(Path path, LinkOption... options) throws IOException {
        Map<String, Object> values;
        try {
            values = Files.readAttributes(path, LocalPermissions.isUnix(path) ? UNIX : BASIC, options);
        } catch (NoSuchFileException absent) {
            return null;
        } catch (IOException e) {
            throw LocalExceptions.translate(e);
        }
        return new FileStatus(
                getKind(values),
                (Long) Objects.requireNonNull(values.get("size")),
                ((FileTime) Objects.requireNonNull(values.get("lastModifiedTime"))).toInstant(),
                new LocalFileVersion((FileTime) values.get("ctime"), values.get("fileKey")));
    }

    private static FileStatus.Kind getKind(Map<String, Object> values) {
        if (Boolean.TRUE.equals(values.get("isRegularFile"))) {
            return FileStatus.Kind.FILE;
        }
        if (Boolean.TRUE.equals(values.get("isDirectory"))) {
            return FileStatus.Kind.DIRECTORY;
        }
        return Boolean.TRUE.equals(values.get("isSymbolicLink"))
                ? FileStatus.Kind.SYMBOLIC_LINK
                : FileStatus.Kind.OTHER;
    }

    /** False without a ctime, and until the clock has passed it: a second write in the same tick would not change it. */
    boolean identifiesContent() {
        if (changeTime == null) {
            return false;
        }
        Instant instant = changeTime.toInstant();
        boolean hasNoFractionalSeconds = instant.equals(Instant.ofEpochSecond(instant.getEpochSecond()));
        return Instant.now().isAfter(instant.plus(hasNoFractionalSeconds ? COARSE_RESOLUTION : FINE_RESOLUTION));
    }
}
