package dev.sheaf.connector.file.table;

import dev.sheaf.columnar.logging.Slf4jFallback;
import dev.sheaf.connector.AttachRequest;
import dev.sheaf.connector.AttachedCatalog;
import dev.sheaf.connector.Connector;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableFunction;
import dev.sheaf.connector.Transaction;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The connector of a table format. It provides catalogs of the format's type, its table functions, and {@code read_parquet} of a
 * table's directory, which includes {@code FROM 'directory'}. The format's library is loaded only when a table is opened.
 */
public abstract class TableFormatConnector implements Connector {
    /** Opens a format's tables, with the caches of one engine. */
    public interface TableOpener {
        AttachedCatalog attach(AttachRequest request, ConnectorContext context);

        Table callFunction(String name, List<String> paths, FormatOptions options, ConnectorContext context);
    }

    private final String catalogType;
    private final Set<String> functionNames;
    private @Nullable TableOpener opener;

    protected TableFormatConnector(String catalogType, Set<String> functionNames) {
        this.catalogType = catalogType;
        this.functionNames = functionNames;
    }

    protected abstract TableOpener createOpener();

    protected abstract boolean isTableDirectory(FileSystem fileSystem, Location directory);

    private synchronized TableOpener getOpener() {
        if (opener == null) {
            Slf4jFallback.selectIfNoProvider();
            opener = createOpener();
        }
        return opener;
    }

    @Override
    public final @Nullable AttachedCatalog attach(AttachRequest request, ConnectorContext context) {
        return request.type().equals(catalogType) ? getOpener().attach(request, context) : null;
    }

    /** Above the files connector, whose {@code read_parquet} it overrides for the format's tables. */
    @Override
    public final int getPriority() {
        return 1;
    }

    @Override
    public final Transaction beginTransaction(ConnectorContext context) {
        return new Transaction() {
            @Override
            public @Nullable TableFunction findTableFunction(String name) {
                if (functionNames.contains(name)) {
                    return (paths, options) -> getOpener().callFunction(name, paths, options, context);
                }
                if (!name.equals("read_parquet") && !name.equals("parquet_scan")) {
                    return null;
                }
                return (paths, options) -> TableDirectories.findCandidate(paths, context) instanceof Location directory
                                && isTableDirectory(context.fileSystem(), directory)
                        ? getOpener().callFunction(name, paths, options, context)
                        : null;
            }
        };
    }
}
