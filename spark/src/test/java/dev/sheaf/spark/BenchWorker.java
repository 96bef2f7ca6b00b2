package dev.sheaf.spark;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.QueryExecutionListener;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The driver that the benchmarks launch, from source, on each Spark installation that they measure. It must compile on
 * Java 17 with only Spark on the class path. It reads serialized commands, and responds to each with a list of rows or
 * an error message.
 */
public final class BenchWorker {
    /** Matches a plan that reads a Delta log's files, its cached state, or a list of its actions. */
    private static final Pattern DELTA_LOG_SCAN = Pattern.compile("DeltaLogFileIndex|Delta Table State|dataChange#");

    private final SparkSession spark = SparkSession.builder().getOrCreate();
    private final AtomicInteger killCount = new AtomicInteger();
    private final Queue<QueryExecution> executions = new ConcurrentLinkedQueue<>();

    /** Executions are reported asynchronously. Those of the last command have at least this ID. */
    private long firstExecutionId;

    private BenchWorker() {
        spark.udf()
                .register("normalize_email", (UDF1<String, String>) BenchWorker::normalizeEmail, DataTypes.StringType);
        spark.listenerManager().register(new QueryExecutionListener() {
            @Override
            public void onSuccess(String action, QueryExecution execution, long durationNanos) {
                executions.add(execution);
            }

            @Override
            public void onFailure(String action, QueryExecution execution, Exception failure) {}
        });
    }

    /** The UDF of the suite etl. Returns the address in lower case, without its tag and the dots in its local part. */
    private static String normalizeEmail(String address) {
        int atIndex = address == null ? -1 : address.indexOf('@');
        if (atIndex < 0) {
            return null;
        }
        int tagIndex = address.lastIndexOf('+', atIndex);
        return (address.substring(0, tagIndex < 0 ? atIndex : tagIndex).replace(".", "") + address.substring(atIndex))
                .strip()
                .toLowerCase(Locale.ROOT);
    }

    public static void main(String[] arguments) throws Exception {
        ObjectOutputStream responses = new ObjectOutputStream(new BufferedOutputStream(System.out));
        System.setOut(System.err);
        responses.flush();
        // Tasks load the UDF's class through the context class loader, which Java 17's source launcher does not set.
        Thread.currentThread().setContextClassLoader(BenchWorker.class.getClassLoader());
        BenchWorker worker = new BenchWorker();
        ObjectInputStream commands = new ObjectInputStream(System.in);
        try {
            while (true) {
                responses.writeObject(worker.executeCommand((String) commands.readObject()));
                responses.reset();
                responses.flush();
            }
        } catch (EOFException endOfInput) {
            worker.spark.stop();
            System.exit(0);
        }
    }

    private Object executeCommand(String command) {
        try {
            return switch (command) {
                case "coverage" -> getCoverage();
                case "kill" -> {
                    killInNextReduce();
                    yield List.of();
                }
                case "kills" -> List.of(List.of(killCount.get()));
                default -> executeStatements(command);
            };
        } catch (Exception e) {
            return e.toString();
        }
    }

    /** Returns the rows of the last statement. A semicolon at the end of a line separates two statements. */
    private List<List<Object>> executeStatements(String script) {
        executions.clear();
        firstExecutionId = Long.MAX_VALUE;
        List<Row> rows = List.of();
        for (String statement : script.split(";\n(?=[A-Z])", -1)) {
            Dataset<Row> query = spark.sql(statement);
            firstExecutionId = Math.min(firstExecutionId, query.queryExecution().id());
            rows = query.collectAsList();
        }
        return rows.stream()
                .map(row -> CollectionConverters.asJava(row.toSeq()).stream()
                        // The client may lack Spark's classes.
                        .map(value -> value instanceof Row ? value.toString() : value)
                        .toList())
                .toList();
    }

    /** For each plan that the last command ran: the operators that ran in Sheaf, those that did not, and the report. */
    private List<List<Object>> getCoverage() throws ReflectiveOperationException, TimeoutException {
        spark.sparkContext().listenerBus().waitUntilEmpty();
        Class<?> type = Class.forName("dev.sheaf.spark.Coverage");
        List<List<Object>> rows = new ArrayList<>();
        for (QueryExecution execution : executions) {
            if (execution.id() >= firstExecutionId && processesData(execution.executedPlan())) {
                Object report = type.getMethod("of", SparkPlan.class).invoke(null, execution.executedPlan());
                rows.add(List.of(
                        ((List<?>) type.getMethod("inSheaf").invoke(report)).size(),
                        ((List<?>) type.getMethod("fallbacks").invoke(report)).size(),
                        report.toString()));
            }
        }
        return rows;
    }

    /** A command's result repeats the command's plan, and Delta runs queries of its own on a table's log. */
    private static boolean processesData(SparkPlan plan) {
        return !(plan instanceof CommandResultExec)
                && !DELTA_LOG_SCAN.matcher(plan.toString()).find();
    }

    /** Kills the process of an executor that holds a shuffle's output, once a stage that reads a shuffle is under way. */
    private void killInNextReduce() {
        AtomicBoolean armed = new AtomicBoolean(true);
        Set<Integer> reduceStageIds = new HashSet<>();
        Set<String> mapExecutorIds = new HashSet<>();
        spark.sparkContext().addSparkListener(new SparkListener() {
            @Override
            public void onStageSubmitted(SparkListenerStageSubmitted event) {
                if (!event.stageInfo().parentIds().isEmpty()) {
                    reduceStageIds.add(event.stageInfo().stageId());
                }
            }

            @Override
            public void onTaskEnd(SparkListenerTaskEnd event) {
                if (event.taskType().equals("ShuffleMapTask")) {
                    mapExecutorIds.add(event.taskInfo().executorId());
                }
            }

            @Override
            public void onTaskStart(SparkListenerTaskStart event) {
                String executorId = event.taskInfo().executorId();
                if (reduceStageIds.contains(event.stageId())
                        && mapExecutorIds.contains(executorId)
                        && armed.getAndSet(false)) {
                    ProcessHandle.current()
                            .descendants()
                            .filter(process -> getExecutorId(process).equals(executorId))
                            .filter(ProcessHandle::destroyForcibly)
                            .forEach(process -> killCount.incrementAndGet());
                }
            }
        });
    }

    private static String getExecutorId(ProcessHandle process) {
        List<String> arguments = List.of(process.info().arguments().orElse(new String[0]));
        return arguments.contains("--executor-id") ? arguments.get(arguments.indexOf("--executor-id") + 1) : "";
    }
}
