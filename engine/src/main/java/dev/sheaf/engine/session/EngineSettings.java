package dev.sheaf.engine.session;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.MemoryConfig;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.connector.ByteSizes;
import dev.sheaf.filesystem.AccessControlledFileSystem;
import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.StorageSettings;
import dev.sheaf.filesystem.SwitchingFileSystem;
import dev.sheaf.filesystem.local.DiskCache;
import dev.sheaf.filesystem.remote.ObjectFileSystem;
import dev.sheaf.filesystem.remote.ObjectStore;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The settings shared by all sessions of an engine. */
final class EngineSettings {
    static final List<String> NAMES = List.of(
            "memory_limit",
            "max_memory",
            "temp_directory",
            "debug_force_external",
            "allowed_directories",
            "enable_external_access",
            "access_mode",
            "lock_configuration",
            "cache_directory",
            "cache_size",
            "page_cache_size",
            "http_timeout",
            "http_retries",
            "http_retry_wait_ms");

    private static final long MIN_MEMORY_LIMIT_BYTES = 1_000_000;

    private final MemoryConfig memoryConfig;

    private final MemoryPool memoryPool;
    private final SwitchingFileSystem fileSystem = new SwitchingFileSystem();
    private volatile @Nullable FileSystem confinedFileSystem;
    private volatile boolean externalAccessEnabled = true;
    private volatile boolean readOnly;
    private volatile boolean locked;

    EngineSettings(MemoryPool memoryPool) {
        memoryConfig = memoryPool.getConfig();
        this.memoryPool = memoryPool;
    }

    /** Splits the property {@code allowed_directories} at the path separator, except in a URL's scheme and port. */
    static List<String> splitDirectories(String value) {
        return Pattern.compile("\\p{Alpha}[\\p{Alnum}+.-]+://(\\[[^]]*])?[^/%1$s]*(:\\d+)?[^%1$s]*|[^%1$s]+"
                        .formatted(File.pathSeparator))
                .matcher(value)
                .results()
                .map(java.util.regex.MatchResult::group)
                .toList();
    }

    void addObjectStore(String scheme, ObjectStore store) {
        fileSystem.register(scheme, ObjectFileSystem.create(store, fileSystem.getSettings()));
    }

    /** Routes by scheme, and checks no access. */
    SwitchingFileSystem getRootFileSystem() {
        return fileSystem;
    }

    /** Returns the file system that SQL uses, which enforces the current access settings. */
    FileSystem getFileSystem() {
        FileSystem confined = confinedFileSystem;
        if (confined != null) {
            return confined;
        }
        return externalAccessEnabled ? fileSystem : new AccessControlledFileSystem(fileSystem, List.of());
    }

    boolean isReadOnly() {
        return readOnly;
    }

    boolean isLocked() {
        return locked;
    }

    void requireWritable() {
        if (readOnly) {
            throw new SheafException(SheafException.Code.FORBIDDEN, "cannot write because access_mode is read_only");
        }
    }

    void requireUnlocked(SettingAssignment assignment) {
        if (locked) {
            throw new SheafException(
                    SheafException.Code.FORBIDDEN,
                    assignment.name() + " cannot be changed because lock_configuration is set");
        }
    }

    void set(SettingAssignment assignment) {
        try {
            switch (assignment.name()) {
                case "memory_limit", "max_memory" ->
                    memoryConfig.setLimit(assignment.isReset() ? 0 : parseByteSize(assignment, MIN_MEMORY_LIMIT_BYTES));
                case "temp_directory" ->
                    memoryConfig.setSpillDirectory(assignment.isReset() ? null : assignment.asString(""));
                case "debug_force_external" -> memoryConfig.forceSpilling(assignment.asBoolean(false));
                case "allowed_directories" ->
                    confinedFileSystem = assignment.isReset()
                            ? null
                            : new AccessControlledFileSystem(fileSystem, assignment.asList());
                case "enable_external_access" -> externalAccessEnabled = assignment.asBoolean(true);
                case "access_mode" ->
                    readOnly = assignment
                            .asOneOf("read_write", "read_only", "automatic")
                            .equals("read_only");
                case "cache_directory" -> setCacheDirectory(assignment.asString(""));
                case "cache_size" ->
                    fileSystem
                            .getSettings()
                            .setCacheBytes(
                                    assignment.isReset()
                                            ? StorageSettings.DEFAULT_CACHE_BYTES
                                            : parseByteSize(assignment, 0));
                case "page_cache_size" ->
                    memoryPool.setCacheCapacity(assignment.isReset() ? 0 : parseByteSize(assignment, 0));
                case "http_timeout" ->
                    fileSystem
                            .getSettings()
                            .setTimeoutSeconds(assignment.asInt(StorageSettings.DEFAULT_TIMEOUT_SECONDS, 86_400));
                case "http_retries" ->
                    fileSystem
                            .getSettings()
                            .setRetryCount(
                                    assignment.asString("").equals("0")
                                            ? 0
                                            : assignment.asInt(StorageSettings.DEFAULT_RETRY_COUNT, 1000));
                case "http_retry_wait_ms" ->
                    fileSystem
                            .getSettings()
                            .setRetryWaitMillis(assignment.asInt(StorageSettings.DEFAULT_RETRY_WAIT_MILLIS, 60_000));
                default -> locked = assignment.asBoolean(false);
            }
        } catch (IllegalArgumentException e) {
            throw SheafException.semantic(assignment.name() + " must be a path: " + e.getMessage());
        }
    }

    private void setCacheDirectory(String directory) {
        try {
            fileSystem
                    .getSettings()
                    .setCache(directory.isEmpty() ? null : DiskCache.open(directory, fileSystem.getSettings()));
        } catch (IOException e) {
            throw new SheafException(
                    SheafException.Code.FILE,
                    "cannot use \"" + directory + "\" as cache_directory: "
                            + (e instanceof FileOperationException refused ? refused.getReason() : e.getMessage()),
                    e);
        }
    }

    private static long parseByteSize(SettingAssignment assignment, long minBytes) {
        String text = assignment.asString("");
        // Only zero may lack a unit.
        long bytes = text.equals("0") || text.chars().anyMatch(Character::isLetter)
                ? ByteSizes.parseBytes(text).orElse(-1)
                : -1;
        if (bytes < minBytes) {
            throw SheafException.semantic(assignment.name() + " must be a size"
                    + (minBytes > 0 ? " of 1MB or more" : "") + ", such as '512MB' or '2GiB'");
        }
        return bytes;
    }
}
