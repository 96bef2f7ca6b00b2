package dev.sheaf.planner.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.OwnedBatch;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.PendingWrite;
import dev.sheaf.connector.TableWriter;
import dev.sheaf.connector.WriteContext;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.WritePlanner;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The call order that {@link PendingWrite} promises to a connector. */
class WriteExecutionTest {
    private static final List<String> ALL_CALLS = List.of("open", "append", "validate", "finish", "commit", "close");

    private final ExecutionContext context = new ExecutionContext(1024);
    private final List<String> calls = new ArrayList<>();
    private String failingCall = "";
    private String cancellingCall = "";

    private void recordCall(String call) {
        calls.add(call);
        if (call.equals(cancellingCall)) {
            context.cancel();
        }
        if (call.equals(failingCall)) {
            throw SheafException.data(call + " failed");
        }
    }

    private final class RecordingWriter implements TableWriter {
        private long rowCount;

        @Override
        public String getName() {
            return "target";
        }

        @Override
        public void open(WriteContext writeContext) {
            recordCall("open");
        }

        @Override
        public void append(Batch batch, Function<Batch, OwnedBatch> retainer) {
            recordCall("append");
            rowCount += batch.rowCount();
        }

        @Override
        public long finish() {
            recordCall("finish");
            return rowCount;
        }

        @Override
        public void commit() {
            recordCall("commit");
        }

        @Override
        public void close() {
            recordCall("close");
        }
    }

    private long writeTwoRows() {
        Symbol id = Symbol.create("id", Type.Primitive.BIGINT);
        List<Expr> row = List.of(new Expr.Literal(id.type(), 1L));
        LogicalPlan.TableCommit plan = WritePlanner.planTableWrite(
                new LogicalPlan.Values(List.of(id), List.of(row, row)), List.of(id), new RecordingWriter());
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("test")) {
            WriteContext writeContext = new WriteContext(
                    context, allocator, ZoneOffset.UTC, (_, _, _) -> fail("unexpected unique key check"));
            return new WriteExecution(writeContext, new QueryProfiler(false), () -> recordCall("validate"))
                    .execute(plan);
        }
    }

    @Test
    void commitsAfterValidatingTheInput() {
        assertThat(writeTwoRows()).isEqualTo(2);
        assertThat(calls).isEqualTo(ALL_CALLS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"open", "append", "validate", "finish", "commit"})
    void closesAfterTheFirstFailure(String call) {
        failingCall = call;
        assertThatThrownBy(this::writeTwoRows).hasMessage(call + " failed");
        List<String> expectedCalls = new ArrayList<>(ALL_CALLS.subList(0, ALL_CALLS.indexOf(call) + 1));
        expectedCalls.add("close");
        assertThat(calls).isEqualTo(expectedCalls);
    }

    @Test
    void doesNotCommitAfterCancellation() {
        cancellingCall = "finish";
        assertThatThrownBy(this::writeTwoRows)
                .hasMessage(SheafException.cancelled().getMessage());
        assertThat(calls).endsWith("finish", "close");
    }
}
