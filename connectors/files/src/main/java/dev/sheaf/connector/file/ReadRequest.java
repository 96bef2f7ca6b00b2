package dev.sheaf.connector.file;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.operators.ExecutionContext;
import java.util.List;
import java.util.Set;

/**
 * The arguments of {@link FileFormat#openReader}.
 *
 * @param files one version of each file, in scan order; never empty. {@link FileSplit#fileIndex} indexes this list.
 * @param overriddenColumnNames the case-folded names of columns whose values come from partition directories, so that
 *     their stored types need not agree
 * @param allowsSampling whether column types may be inferred from the start of each file only
 */
public record ReadRequest(
        List<LocatedInputFile> files,
        FormatOptions options,
        Set<String> overriddenColumnNames,
        boolean allowsSampling,
        ExecutionContext context,
        Allocator allocator) {}
