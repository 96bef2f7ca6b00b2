package dev.sheaf.operators.spill;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.OperatorTestContext;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchSerdeTest {
    /** The block's words are the row count, the has-nulls flag, the width and base of the lengths, and the lengths. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-1 | 1 | 0 | at offset 0 of 40 bytes: row count -1",
                "1 | 3 | 0 | at offset 16 of 40 bytes: integer width 3",
                "2 | 8 | 0 | at offset 32 of 40 bytes: a section of 16 bytes",
                "1 | 1 | 99 | at offset 40 of 40 bytes: the string of row 0 has invalid length 99"
            })
    void corruptBlockErrorHasOffsetAndValue(long rowCount, long width, long base, String expected) {
        try (OperatorTestContext context = new OperatorTestContext(1, 256)) {
            ArenaAllocator arena = context.createAllocator().region();
            long blockAddress = arena.allocateZeroed(40);
            Memory.setLong(blockAddress, 0, rowCount);
            Memory.setLong(blockAddress, 2, width);
            Memory.setLong(blockAddress, 3, base);
            assertThatThrownBy(() -> BatchSerde.decode(List.of(Type.Primitive.VARCHAR), blockAddress, 40, arena))
                    .hasMessageContaining(expected);
        }
    }
}
