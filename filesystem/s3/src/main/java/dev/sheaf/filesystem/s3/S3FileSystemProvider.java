package dev.sheaf.filesystem.s3;

import dev.sheaf.columnar.logging.Slf4jFallback;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.FileSystemProvider;
import dev.sheaf.filesystem.StorageSettings;

/** Provides {@code s3://}, and Hadoop's spellings of it. */
public final class S3FileSystemProvider implements FileSystemProvider {
    @Override
    public boolean supportsScheme(String scheme) {
        return scheme.equals("s3") || scheme.equals("s3a") || scheme.equals("s3n");
    }

    @Override
    public FileSystem createFileSystem(StorageSettings settings) {
        Slf4jFallback.selectIfNoProvider();
        return S3ObjectStore.createFileSystem(settings);
    }
}
