package dev.sheaf.connector.file.lakehouse;

import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableDefinition;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.filesystem.Location;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The versions of one table, which need not exist, as one statement accesses them. A table format implements this. The
 * snapshots and files passed to it are those of its own format. Failures are reported as {@code SheafException}.
 */
public interface TableLog {
    /** The root of the table's files. */
    Location getDirectory();

    /** Where new data files go. {@code snapshot} may be staged. */
    default Location getDataDirectory(TableSnapshot snapshot) {
        return getDirectory();
    }

    /** Returns null if the table does not exist. */
    @Nullable
    TableSnapshot loadLatest();

    TableSnapshot loadVersion(VersionSelector version);

    /** Checks that {@code file} may be accessed. Thread-safe. */
    Location resolveFile(DataFile file);

    /** Returns the positions of the deleted rows of {@code file}. The caller does not modify them. Thread-safe. */
    RoaringBitmap readDeletedPositions(DataFile file);

    /**
     * Returns the metadata of a new table, without side effects. A column may get another type, to which its values are cast.
     *
     * @param replaced the table that it replaces, if any
     */
    TableSnapshot define(TableDefinition definition, @Nullable TableSnapshot replaced);

    /** Returns the commits after {@code base} up to {@code latest}, or null if {@code latest} does not descend from {@code base}. */
    @Nullable
    List<ConcurrentCommit> listCommits(TableSnapshot base, TableSnapshot latest);

    /**
     * Commits {@code changes} as the version after {@code parent}, or as the first one if that is null. Returns false if
     * another commit has taken that version. After an exception the outcome is unknown, so the data files are kept.
     */
    boolean tryCommit(@Nullable TableSnapshot parent, TableChangeSet changes);

    /** Deletes the table and its files. Returns false if {@code latest} is no longer the latest version. */
    boolean tryDrop(TableSnapshot latest);

    /** The result of {@code DESCRIBE HISTORY}. */
    Table readHistory(TableSnapshot latest);

    void writeCheckpoint(TableSnapshot latest);

    /** Reports the files of {@code latest} and of earlier versions to {@code planner}. */
    void collectFileReferences(TableSnapshot latest, VacuumPlanner planner);

    /**
     * Called before {@code VACUUM} deletes {@code files}. Commits that the versions of {@code latest} that were superseded by {@code
     * cutoff} have expired, or throws a conflict error if one of them was restored meanwhile.
     */
    void expireVersions(TableSnapshot latest, Instant cutoff, Set<Location> files);

    /** Throws if a {@code VACUUM} that committed up to {@code latest} may still be deleting files that only {@code version} has. */
    default void requireUnexpired(TableSnapshot version, TableSnapshot latest) {}
}
