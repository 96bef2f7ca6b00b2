/**
 * Directories of data files: their Hive layout, and the commit protocol that makes a change to many files atomic.
 *
 * <p>Writers use {@link dev.sheaf.connector.file.directory.DirectoryTransaction}, and readers {@link
 * dev.sheaf.connector.file.directory.DirectorySnapshot}. The protocol's state is in the root of the directory:
 *
 * <pre>
 * .sheaf/head/STATE/       an empty directory whose name is the {@code DirectoryState}; all that remains between writes
 * .sheaf/ID.lock           locked for as long as transaction ID is alive
 * .sheaf/ID/new-N          a staged file; it has no extension, so that no glob for data files matches it
 * .sheaf/ID/old-N          a file that the transaction has removed
 * .sheaf/ID/KIND-SEQUENCE  the undo journal
 * </pre>
 *
 * <p>Renaming STATE is a compare-and-swap. One rename takes the commit lock, and another is the commit point. Until
 * then readers reconstruct the previous version, and if the writer dies the next writer rolls its changes back.
 */
@NullMarked
package dev.sheaf.connector.file.directory;

import org.jspecify.annotations.NullMarked;
