package dev.sheaf.filesystem.local;

import static dev.sheaf.filesystem.local.LocalLocation.toPath;

import dev.sheaf.filesystem.AccessControlledFileSystem;
import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.ForwardingFileSystem;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.OutputFile;
import dev.sheaf.filesystem.PendingFile;
import dev.sheaf.filesystem.StagedFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Local files under {@code allowed_directories}. Each change is made through a {@link ConfinedDirectory}, so a symbolic
 * link that replaces a directory after the access check cannot redirect it. Its locations are real.
 */
final class ConfinedLocalFileSystem extends ForwardingFileSystem {
    private final LocalFileSystem delegate;
    private final AccessControlledFileSystem accessControl;

    private interface DirectoryOperation<T> {
        /** @param parent null if the entry is an allowed directory or above one, or if the platform has no {@code openat} */
        T run(@Nullable ConfinedDirectory parent) throws IOException;
    }

    private ConfinedLocalFileSystem(LocalFileSystem delegate, AccessControlledFileSystem accessControl) {
        this.delegate = delegate;
        this.accessControl = accessControl;
    }

    static FileSystem create(LocalFileSystem delegate, AccessControlledFileSystem accessControl) {
        return new ConfinedLocalFileSystem(delegate, accessControl);
    }

    @Override
    protected FileSystem getDelegate(String scheme) {
        return delegate;
    }

    private <T> T runInParent(Location entry, DirectoryOperation<T> operation) throws IOException {
        Location parent = entry.getParent();
        Location trustedDirectory = parent == null ? null : accessControl.findTrustedDirectory(parent);
        if (parent == null || trustedDirectory == null) {
            return operation.run(null);
        }
        try (ConfinedDirectory directory = ConfinedDirectory.open(toPath(trustedDirectory), toPath(parent))) {
            if (directory == null) {
                NoFollowOpener.requireRealPath(toPath(parent));
            }
            return operation.run(directory);
        } catch (IOException e) {
            throw LocalExceptions.translate(e);
        }
    }

    @Override
    public PendingFile createFile(Location file, boolean replaces) throws IOException {
        return new StagedFile(this, file, replaces);
    }

    @Override
    public OutputFile newOutputFile(Location location) {
        return template -> runInParent(location, parent -> {
            if (parent == null) {
                return delegate.newOutputFile(location).createExclusive(template);
            }
            FileChannel channel =
                    parent.openFile(toPath(location), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            try {
                if (template != null) {
                    copyPermissions(template, location);
                }
                return new WriteBackChannel(channel, () -> channel.force(false));
            } catch (IOException e) {
                channel.close();
                throw e;
            }
        });
    }

    @Override
    public boolean createDirectory(Location directory) throws IOException {
        if (isDirectory(directory)) {
            return false;
        }
        try {
            return runInParent(directory, parent -> {
                if (parent == null) {
                    return delegate.createDirectory(directory);
                }
                parent.createDirectory(toPath(directory));
                return true;
            });
        } catch (FileOperationException.AlreadyExists exists) {
            return false;
        }
    }

    @Override
    public void rename(Location source, Location target) throws IOException {
        var _ = runInParent(
                source,
                sourceParent -> runInParent(target, targetParent -> {
                    if (sourceParent == null || targetParent == null) {
                        delegate.rename(source, target);
                    } else {
                        sourceParent.rename(toPath(source), targetParent, toPath(target));
                    }
                    return true;
                }));
    }

    /** The source has a random name in the target's directory, so the call fails if the directory's path leads elsewhere. */
    @Override
    public void link(Location source, Location target) throws IOException {
        var _ = runInParent(target, parent -> {
            if (parent == null) {
                delegate.link(source, target);
                return true;
            }
            DirectoryLinker.createLink(toPath(source), toPath(target));
            return parent.getAttributeView(toPath(target)).readAttributes().isRegularFile();
        });
    }

    @Override
    public boolean delete(Location location) throws IOException {
        try {
            return runInParent(location, parent -> {
                if (parent == null) {
                    return delegate.delete(location);
                }
                try {
                    parent.delete(toPath(location));
                    return true;
                } catch (DirectoryNotEmptyException notEmpty) {
                    return false;
                }
            });
        } catch (FileOperationException.NotFound absent) {
            return false;
        }
    }

    @Override
    public void copyPermissions(Location source, Location target) throws IOException {
        copyPermissions(source, target, false);
    }

    @Override
    public void inheritPermissions(Location source, Location target) throws IOException {
        copyPermissions(source, target, true);
    }

    private void copyPermissions(Location source, Location target, boolean keepsReadAccess) throws IOException {
        var _ = runInParent(target, parent -> {
            if (parent != null) {
                LocalPermissions.copy(toPath(source), parent.getAttributeView(toPath(target)), keepsReadAccess);
            } else if (keepsReadAccess) {
                delegate.inheritPermissions(source, target);
            } else {
                delegate.copyPermissions(source, target);
            }
            return true;
        });
    }
}
