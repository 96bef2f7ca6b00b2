package dev.sheaf.connector.file.table;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.file.FileFormat;
import dev.sheaf.connector.file.FileFormats;
import dev.sheaf.connector.file.directory.AncestorListings;
import dev.sheaf.connector.file.directory.DirectoryReadSet;
import dev.sheaf.connector.file.directory.ObjectDirectorySnapshot;
import dev.sheaf.connector.file.directory.ObjectDirectorySnapshot.ListingScope;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.FileStatus;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.UrlLocation;
import dev.sheaf.filesystem.remote.ParallelRequests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Expands patterns of which some are URLs. A file takes one request, and a directory or glob one listing. */
record RemoteGlobExpander(FileSystem fileSystem, DirectoryReadSet readSet, Runnable checkCancelled) {
    List<LocatedInputFile> expand(List<String> patterns, @Nullable FileFormat format, FileFormats formats) {
        List<List<LocatedInputFile>> filesByPattern =
                Collections.synchronizedList(new ArrayList<>(Collections.nCopies(patterns.size(), List.of())));
        try {
            ParallelRequests.forEach(
                    patterns.size(),
                    index -> filesByPattern.set(index, expandPattern(patterns.get(index), format, formats)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return filesByPattern.stream().flatMap(List::stream).toList();
    }

    private List<LocatedInputFile> expandPattern(String pattern, @Nullable FileFormat format, FileFormats formats) {
        if (!GlobExpander.isRemote(pattern)) {
            return new GlobExpander(fileSystem, readSet, checkCancelled).expand(List.of(pattern), format, formats);
        }
        Location literal = GlobExpander.parseLocation(fileSystem, pattern);
        try {
            boolean isHttp = UrlLocation.isHttp(pattern);
            if (isHttp || (!GlobExpander.hasWildcard(pattern) && !pattern.endsWith("/"))) {
                boolean hasFooter = format != null && !format.isText() && format.hasExtension(pattern);
                if ((hasFooter ? fileSystem.getStatusWithTail(literal) : fileSystem.getStatus(literal))
                        instanceof FileStatus status) {
                    return List.of(fileSystem.newInputFile(literal, literal, status));
                }
                if (isHttp) {
                    throw new SheafException(
                            SheafException.Code.FILE,
                            "no file matches \"" + literal + "\""
                                    + (pattern.contains("*")
                                            ? ": HTTP has no listings, so a URL cannot be a glob"
                                            : ""));
                }
            }
            return new GlobExpander(captureSnapshot(pattern), readSet, checkCancelled)
                    .expandListing(List.of(pattern), format, formats, format == null);
        } catch (IOException | IllegalArgumentException | CorruptFileException e) {
            throw FileExceptions.of("\"" + literal + "\"", e);
        }
    }

    /** Returns the files of the partition with the given values, or none if there is no such partition or it has none. */
    List<LocatedInputFile> expandPartition(
            String pattern, Map<String, String> valuesByKey, FileFormat format, FileFormats formats) {
        if (!GlobExpander.isRemote(pattern)
                || UrlLocation.isHttp(pattern)
                || (!GlobExpander.hasWildcard(pattern) && format.hasExtension(pattern))) {
            return List.of();
        }
        try {
            String narrowed = new PartitionPathNarrower(fileSystem, valuesByKey).narrowPattern(pattern);
            if (narrowed.equals(pattern)) {
                return List.of();
            }
            return new GlobExpander(captureSnapshot(narrowed), readSet, checkCancelled)
                    .expandListing(List.of(narrowed), format, formats, true);
        } catch (IOException | IllegalArgumentException e) {
            throw FileExceptions.of("\"" + pattern + "\"", e);
        }
    }

    private FileSystem captureSnapshot(String pattern) throws IOException {
        ListingScope scope = getScope(pattern);
        fileSystem.checkAccess(scope.directory());
        Location innermostUnlisted =
                scope.namePrefix().isEmpty() ? scope.directory().getParent() : scope.directory();
        return new ObjectDirectorySnapshot(AncestorListings.load(fileSystem, innermostUnlisted), scope, readSet);
    }

    private ListingScope getScope(String pattern) {
        if (!GlobExpander.hasWildcard(pattern)) {
            return new ListingScope(fileSystem.parseLocation(pattern).normalize(), "", true);
        }
        int nameStart = pattern.lastIndexOf(
                        '/', pattern.replaceFirst("(?s)[*?\\[].*", "").length())
                + 1;
        if (nameStart <= pattern.indexOf("://") + 3) {
            throw new SheafException(
                    SheafException.Code.FILE, "a bucket name cannot have a wildcard: \"" + pattern + "\"");
        }
        String glob = pattern.substring(nameStart);
        return new ListingScope(
                fileSystem.parseLocation(pattern.substring(0, nameStart)).normalize(),
                glob.replaceFirst("(?s)[*?\\[{\\\\].*", ""),
                glob.contains("/") || glob.contains("**"));
    }
}
