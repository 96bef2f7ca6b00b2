package dev.sheaf.operators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Symbol;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OrderPreservingExchangeTest {
    private static final List<Symbol> LAYOUT = List.of(Symbol.create("i", Type.Primitive.BIGINT));

    @Test
    void keepsTheOrderOfMorselsAndStages() {
        try (OperatorTestContext testContext = new OperatorTestContext(4, 7)) {
            Pipeline pipeline = testContext
                    .createPipeline(LAYOUT, 20_000, i -> List.of((long) i))
                    .followedBy(testContext.createPipeline(LAYOUT, 3, i -> List.of(20_000L + i)))
                    .followedBy(testContext.createPipeline(LAYOUT, 5_000, i -> List.of(20_003L + i)));
            assertThat(testContext.readRows(pipeline, Symbol.getTypes(LAYOUT)))
                    .isEqualTo(IntStream.range(0, 25_003)
                            .mapToObj(i -> List.of((long) i))
                            .toList());
        }
    }

    @Test
    void stoppedReaderAppliesBackpressure() {
        AtomicInteger produced = new AtomicInteger();
        try (OperatorTestContext testContext = new OperatorTestContext(4, 10)) {
            Pipeline pipeline =
                    testContext.createPipeline(LAYOUT, 10_000_000, _ -> List.of((long) produced.incrementAndGet()));
            try (OrderPreservingExchange reader = new OrderPreservingExchange(
                    pipeline, testContext.getExecutionContext().createChild(), testContext.createAllocator())) {
                assertThat(reader.next().rowCount()).isEqualTo(10);
            }
        }
        assertThat(produced.get()).isLessThan(5_000);
    }

    @Test
    void propagatesWorkerFailureToReader() {
        try (OperatorTestContext testContext = new OperatorTestContext(3, 10)) {
            Pipeline pipeline = testContext.createPipeline(LAYOUT, 10_000, i -> {
                if (i == 7_777) {
                    throw SheafException.data("row 7777 is bad");
                }
                return List.of(1L);
            });
            assertThatThrownBy(() -> testContext.readRows(pipeline, Symbol.getTypes(LAYOUT)))
                    .hasMessage("row 7777 is bad");
        }
    }
}
