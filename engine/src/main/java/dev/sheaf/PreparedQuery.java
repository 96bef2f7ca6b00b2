package dev.sheaf;

import dev.sheaf.engine.interop.ParameterValue;
import dev.sheaf.engine.session.PlanCache;
import dev.sheaf.engine.session.QueryResult;
import dev.sheaf.engine.session.Session;
import dev.sheaf.sql.ast.Script;
import org.jspecify.annotations.Nullable;

/**
 * A statement that is parsed once, and can run any number of times from any thread. A query reuses its plan while its tables,
 * files and settings stay the same. It holds nothing that must be closed.
 */
public final class PreparedQuery {
    private final Session session;
    private final Script script;
    private final PlanCache planCache = new PlanCache();

    PreparedQuery(Session session, Script script) {
        this.session = session;
        this.script = script;
    }

    /** Like {@link Sheaf#query}. */
    public Rows query(@Nullable Object... parameters) {
        return new Rows(start(parameters));
    }

    /** Like {@link Sheaf#execute}. */
    public long execute(@Nullable Object... parameters) {
        return start(parameters).finish();
    }

    private QueryResult start(@Nullable Object[] parameters) {
        return session.execute(script, ParameterValue.ofAll(parameters), _ -> {}, planCache);
    }
}
