package dev.sheaf.filesystem.local;

import dev.sheaf.filesystem.FileSystemProvider;
import dev.sheaf.filesystem.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A location in the local file system. */
public final class LocalLocation implements Location {
    private final Path path;

    private LocalLocation(Path path) {
        this.path = path;
    }

    public static Location of(Path path) {
        return new LocalLocation(path);
    }

    /** @param location a local location */
    public static Path toPath(Location location) {
        return ((LocalLocation) location).path;
    }

    @Override
    public String getScheme() {
        return FileSystemProvider.LOCAL_SCHEME;
    }

    @Override
    public @Nullable Location getParent() {
        return path.getParent() instanceof Path parent ? of(parent) : null;
    }

    @Override
    public String getFileName() {
        return path.getFileName() instanceof Path name ? PathEncoding.toText(name) : "";
    }

    @Override
    public List<String> getNames() {
        List<String> names = new ArrayList<>();
        for (Path name : path) {
            names.add(PathEncoding.toText(name));
        }
        return names;
    }

    @Override
    public Location resolve(String name) {
        return of(path.resolve(PathEncoding.toPath(path.getFileSystem(), name)));
    }

    @Override
    public Location withParent(Location directory) {
        return of(toPath(directory).resolve(path.getFileName()));
    }

    @Override
    public Location relativize(Location descendant) {
        return of(path.relativize(toPath(descendant)));
    }

    @Override
    public boolean startsWith(Location ancestor) {
        return path.startsWith(toPath(ancestor));
    }

    @Override
    public Location toAbsolute() {
        return of(path.toAbsolutePath());
    }

    @Override
    public Location normalize() {
        return of(path.normalize());
    }

    @Override
    public int compareTo(Location other) {
        return path.compareTo(toPath(other));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LocalLocation that && path.equals(that.path);
    }

    @Override
    public int hashCode() {
        return path.hashCode();
    }

    @Override
    public String toString() {
        return PathEncoding.toText(path);
    }
}
