package dev.sheaf.filesystem;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A path or URL, as an immutable value. No method accesses storage.
 *
 * <p>{@link FileSystem#parseLocation} creates one. Each file system has its own implementation, because the syntax,
 * the case sensitivity and the encoding of names are its own. A method that takes another location requires the same
 * scheme. {@code toString} is the text for results and error messages.
 */
public interface Location extends Comparable<Location> {
    String getScheme();

    /** Returns null for a root, and for a relative path of one name. */
    @Nullable
    Location getParent();

    /** The last name, which is empty for a root. */
    String getFileName();

    /** The names below the root, outermost first. */
    List<String> getNames();

    Location resolve(String name);

    /** The entry of {@code directory} with this file name, which is preserved even if it is not valid Unicode. */
    Location withParent(Location directory);

    /** The relative path from this location to {@code descendant}. */
    Location relativize(Location descendant);

    /** Whether this is {@code ancestor} or lies below it. */
    boolean startsWith(Location ancestor);

    Location toAbsolute();

    /** Removes the names {@code .} and {@code ..}, without regard to symbolic links. */
    Location normalize();
}
