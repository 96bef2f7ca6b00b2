package dev.sheaf.engine.session;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.memory.RemoteIoMetrics;
import dev.sheaf.columnar.memory.StackGuard;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.Transaction;
import dev.sheaf.connector.UniqueKeyValidator;
import dev.sheaf.connector.WriteContext;
import dev.sheaf.engine.Metrics;
import dev.sheaf.engine.interop.ParameterValue;
import dev.sheaf.engine.interop.StatementScope;
import dev.sheaf.engine.interop.TimestampParameters;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.datetime.TimeZones;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Sink;
import dev.sheaf.planner.execution.PlanExecution;
import dev.sheaf.planner.execution.QueryProfiler;
import dev.sheaf.planner.execution.WriteExecution;
import dev.sheaf.planner.explain.ExplainNode;
import dev.sheaf.planner.explain.QueryProfile;
import dev.sheaf.planner.optimizer.Optimizer;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import dev.sheaf.sql.ast.Script;
import dev.sheaf.sql.ast.Statement;
import dev.sheaf.sql.binder.BindContext;
import dev.sheaf.sql.binder.Binder;
import dev.sheaf.sql.binder.FunctionResolver;
import dev.sheaf.sql.binder.RelationPlan;
import dev.sheaf.sql.binder.RelationResolver;
import dev.sheaf.sql.binder.TableDefinitionBinder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The threads, memory, statistics and transaction of one statement. Closing it releases all its resources. */
final class QueryContext implements AutoCloseable, UniqueKeyValidator {
    private final Engine engine;
    private final long sessionId;
    private final SessionSettings settings;
    private final Script.ParsedStatement statement;
    private final List<ParameterValue> parameters;
    private final ExecutionContext executionContext;
    private final Allocator allocator;
    private final QueryScope scope;
    private final @Nullable Table tableParameter;
    private final boolean speculationEnabled;
    private final TransactionCoordinator transaction;
    private final StatementCatalog catalog;
    private final Instant transactionTime;
    private final QueryProfiler profiler;

    private final Instant startTime = Instant.now();
    private final long startNanos = System.nanoTime();
    private final AtomicInteger runningWorkerCount = new AtomicInteger();
    private final LongAdder rowCount = new LongAdder();
    private volatile @Nullable LogicalPlan plan;
    private volatile @Nullable Metrics finalMetrics;
    private @Nullable Throwable failure;

    /**
     * @param speculationEnabled whether connectors may return unverified column types
     * @param explicitTransaction null for a statement that commits by itself
     */
    QueryContext(
            Engine engine,
            long sessionId,
            SessionSettings settings,
            Script.ParsedStatement statement,
            List<ParameterValue> parameters,
            @Nullable Table tableParameter,
            boolean speculationEnabled,
            @Nullable SessionTransaction explicitTransaction) {
        this.engine = engine;
        this.sessionId = sessionId;
        this.settings = settings;
        this.statement = statement;
        this.parameters = parameters;
        this.tableParameter = tableParameter;
        this.speculationEnabled = speculationEnabled;
        SimdSupport.startQuery(statement.fingerprint());
        executionContext = engine.createExecutionContext(
                        settings.getThreadCount(), settings.getBatchRowCount(), runningWorkerCount)
                .withStrategies(settings.getStrategies());
        profiler =
                new QueryProfiler(settings.isProfilingEnabled() || statement.statement() instanceof Statement.Explain);
        allocator = engine.createQueryAllocator();
        allocator.cancelBy(executionContext::checkCancelled);
        scope = new QueryScope(allocator);
        transactionTime = explicitTransaction == null ? startTime : explicitTransaction.getStartTime();
        try {
            ConnectorContext context =
                    engine.createConnectorContext(sessionId, settings, executionContext, allocator, speculationEnabled);
            transaction = new TransactionCoordinator(engine.getConnectors(), context);
            catalog = new StatementCatalog(
                    engine.getDatabases(),
                    transaction,
                    context,
                    explicitTransaction != null ? explicitTransaction : new SessionTransaction(false, startTime),
                    explicitTransaction != null);
        } catch (RuntimeException | Error e) {
            allocator.close();
            throw e;
        }
    }

    ExecutionContext getExecutionContext() {
        return executionContext;
    }

    Allocator getAllocator() {
        return allocator;
    }

    /**
     * Runs {@code task} in the statement's {@link QueryScope} and {@link StatementScope}. All work for the statement
     * must use this.
     */
    <T extends @Nullable Object> T call(Supplier<T> task) {
        return StatementScope.call(this, settings.getZone(), () -> scope.call(() -> executionContext.call(task)));
    }

    boolean hasRunningWorkers() {
        return runningWorkerCount.get() > 0;
    }

    boolean isRunningOn(Engine other) {
        return engine.equals(other) && finalMetrics == null;
    }

    TransactionCoordinator getTransaction() {
        return transaction;
    }

    SessionSettings getSettings() {
        return settings;
    }

    StatementCatalog getCatalog() {
        return catalog;
    }

    /** Resolves names in the session's current schema. */
    NameResolver getResolver() {
        return NameResolver.of(this, settings.getCurrentSchema());
    }

    Binder createBinder() {
        return createBinder(transaction, getResolver(), engine.getFunctions(), ParameterValue.getLiterals(parameters));
    }

    /** Creates a binder for definitions that outlive this statement, and so cannot reference its parameters. */
    Binder createDefinitionBinder(NameResolver resolver) {
        return createBinder(transaction, resolver, engine.getFunctions(), List.of());
    }

    /** Creates a binder that adds its lookups to {@code dependencies}. */
    Binder createRecordingBinder(NameResolver resolver, List<? extends Expr> values, BindDependencies dependencies) {
        return createBinder(
                dependencies.recordLookups(transaction),
                dependencies.recordLookups(resolver),
                dependencies.recordCalls(engine.getFunctions()),
                values);
    }

    private Binder createBinder(
            Transaction functionSource,
            RelationResolver resolver,
            FunctionResolver functions,
            List<? extends Expr> values) {
        return new Binder(new BindContext(
                functionSource,
                resolver,
                functions,
                values,
                tableParameter,
                this::collectFirstColumn,
                () -> transactionTime));
    }

    /** Whether the statement is an EXPLAIN that neither returns nor writes the rows of its plan. */
    private boolean discardsRows() {
        return statement.statement() instanceof Statement.Explain explain
                && (!explain.analyze() || explain.statement() instanceof Statement.SelectStatement);
    }

    LogicalPlan optimize(LogicalPlan bound) {
        if (bound instanceof LogicalPlan.Write) {
            return Plans.mapInputs(bound, this::optimize);
        }
        LogicalPlan resolved = resolveSessionState(bound);
        return settings.isOptimizerEnabled() ? Optimizer.optimize(resolved) : Optimizer.lower(resolved);
    }

    /** Applies the session's time zone and the precision of timestamp parameters to a plan that has not been optimized. */
    LogicalPlan resolveSessionState(LogicalPlan bound) {
        if (StackGuard.mayOverflow(maxDepth -> Plans.exceedsDepth(bound, maxDepth))) {
            scope.enableStackProbes();
        }
        LogicalPlan resolved = TimestampParameters.resolve(bound, parameters);
        if (transaction.isSpeculative() && !discardsRows()) {
            requireExactTypes(Optimizer.pruneColumns(resolved));
        }
        return settings.getZone().equals(ZoneOffset.UTC)
                ? resolved
                : Plans.rewriteBottomUp(
                        resolved,
                        node -> Plans.mapExpressions(node, expr -> TimeZones.localize(expr, settings.getZone())));
    }

    /** @param pruned a plan without unused columns, before any rule that folds expressions or removes scans */
    private void requireExactTypes(LogicalPlan pruned) {
        if (pruned instanceof LogicalPlan.Scan scan) {
            transaction.requireExactTypes(scan.table(), LogicalPlan.Assignment.getValues(scan.columns()));
        }
        pruned.inputs().forEach(this::requireExactTypes);
    }

    /** Whether {@code error} may be caused by a speculated column type, so that the statement must run again without speculation. */
    boolean shouldRestart(Throwable error) {
        return speculationEnabled
                && transaction.isSpeculative()
                && error instanceof SheafException sheafException
                && (sheafException.code() == SheafException.Code.DATA
                        || sheafException.code() == SheafException.Code.SEMANTIC);
    }

    /**
     * Executes a query for its result. If the transaction is speculative, all rows are materialized first, so that
     * none is returned before the types are verified. So they are in an explicit transaction, whose next statement may start while the result is open.
     */
    PlanExecution executeForResult(LogicalPlan optimized) {
        catalog.finishResolution();
        if (!transaction.isSpeculative() && !catalog.blocksTransaction()) {
            return execute(optimized);
        }
        long id = Symbol.newId();
        plan = optimized;
        PlanExecution planExecution = new PlanExecution(
                new LogicalPlan.MaterializedCte(
                        id,
                        optimized,
                        new LogicalPlan.CteScan(
                                id,
                                LogicalPlan.Assignment.zip(
                                        Symbol.createCopies(optimized.output()), optimized.output()))),
                executionContext,
                allocator,
                profiler);
        try {
            planExecution.start();
            transaction.verify();
        } catch (RuntimeException | Error e) {
            planExecution.close();
            throw e;
        }
        return planExecution;
    }

    /** The caller closes the returned execution. */
    PlanExecution execute(RelationPlan relation) {
        return execute(optimize(relation.toProjectedPlan()));
    }

    PlanExecution executeForResult(RelationPlan relation) {
        return executeForResult(optimize(relation.toProjectedPlan()));
    }

    private PlanExecution execute(LogicalPlan optimized) {
        plan = optimized;
        return new PlanExecution(optimized, executionContext, allocator, profiler).withEndListener(transaction::verify);
    }

    /** Executes a write, and stages it in the transaction. COPY takes effect at once. */
    StatementOutcome executeWrite(PlannedWrite planned) {
        LogicalPlan.TableCommit optimized =
                (LogicalPlan.TableCommit) optimize(planned.write().plan());
        plan = optimized;
        if (planned.target() != null) {
            catalog.beginChange(planned.target());
        }
        WriteExecution execution = new WriteExecution(
                new WriteContext(executionContext, allocator, settings.getZone(), this), profiler, transaction::verify);
        List<Field> fields = planned.write().returningFields();
        StatementOutcome outcome;
        if (fields.isEmpty()) {
            outcome = new StatementOutcome(execution.execute(optimized), null);
        } else {
            MaterializingSink sink =
                    createResultSink(fields.stream().map(Field::type).toList());
            Sink.LocalSink localSink = sink.createLocalSink();
            long writtenRowCount = execution.execute(
                    optimized,
                    batch -> localSink.accept(batch.withColumns(batch.columns()
                            .subList(
                                    batch.columns().size() - fields.size(),
                                    batch.columns().size()))));
            outcome = new StatementOutcome(writtenRowCount, new MaterializedTable("RETURNING", fields, sink.finish()));
        }
        transaction.commit();
        plan = optimized; // A unique key check may have executed another plan.
        return outcome;
    }

    private MaterializingSink createResultSink(List<Type> types) {
        return new MaterializingSink(types, executionContext, allocator.spilling("materialized result"));
    }

    @Override
    public void requireUnique(Table table, Table writtenRows, List<Integer> keyColumns) {
        List<Expr.Literal> duplicates =
                collectFirstColumn(TableDefinitionBinder.planDuplicateKeyCheck(table, writtenRows, keyColumns));
        if (!duplicates.isEmpty()) {
            throw UniqueKeyValidator.createDuplicateKeyError(
                    table, keyColumns, String.valueOf(duplicates.getFirst().value()));
        }
    }

    /** Materializes all rows as flat columns that are valid until the statement is closed. */
    Batch collect(LogicalPlan optimized) {
        MaterializingSink sink = createResultSink(Symbol.getTypes(optimized.output()));
        Sink.LocalSink localSink = sink.createLocalSink();
        try (Operator batches = execute(optimized)) {
            for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
                localSink.accept(batch);
            }
        }
        return sink.finish();
    }

    /** The values of the first column. */
    List<Expr.Literal> collectFirstColumn(RelationPlan relation) {
        Batch batch = collect(optimize(relation.toProjectedPlan()));
        Type type = relation.columns().getFirst().type();
        return IntStream.range(0, batch.rowCount())
                .mapToObj(row -> new Expr.Literal(type, ScalarValues.get(type, batch.getColumn(0), row)))
                .toList();
    }

    void addRowCount(long delta) {
        rowCount.add(delta);
    }

    void recordFailure(Throwable cause) {
        failure = cause;
    }

    /** Thread-safe. */
    Metrics getMetrics() {
        Metrics metrics = finalMetrics;
        LogicalPlan currentPlan = plan;
        return metrics != null
                ? metrics
                : createMetrics(currentPlan == null ? 0 : Math.min(0.99, profiler.getProgress(currentPlan)));
    }

    private Metrics createMetrics(double progress) {
        return new Metrics(
                progress,
                Duration.ofNanos(System.nanoTime() - startNanos),
                rowCount.sum(),
                profiler.getCounterTotal(ScanRequest.BYTES_READ),
                allocator.peakBytes(),
                allocator.spilledBytes());
    }

    /** One line for EXPLAIN ANALYZE, or nothing if the statement has used no remote file. */
    String describeRemoteIo() {
        return scope.findRemoteIoMetrics() instanceof RemoteIoMetrics metrics ? metrics + "\n" : "";
    }

    /** Returns the profile of the last executed plan, or null if there is none or profiling is disabled. */
    @Nullable
    QueryProfile getProfile() {
        LogicalPlan lastPlan = plan;
        return lastPlan == null || !profiler.isTimed()
                ? null
                : new QueryProfile(
                        QueryLog.redactText(statement),
                        ExplainNode.of(lastPlan, profiler),
                        getMetrics().time().toNanos(),
                        executionContext.getThreadCount());
    }

    @Override
    public void close() {
        Metrics metrics = createMetrics(1);
        finalMetrics = metrics;
        try (transaction;
                catalog) {
            allocator.close();
        }
        if (!statement.text().isEmpty() && (failure == null || !shouldRestart(failure))) {
            engine.getQueryLog().add(sessionId, startTime, statement, metrics, failure);
        }
    }
}
