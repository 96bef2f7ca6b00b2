package dev.sheaf.connector.file.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.AbstractFileFormatTest;
import dev.sheaf.connector.file.FileTable;
import dev.sheaf.connector.file.FileTableBuilder;
import dev.sheaf.connector.file.PartitionColumn;
import dev.sheaf.connector.file.ReadRequest;
import dev.sheaf.connector.file.csv.CsvFormat;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TypeInferenceTrackerTest extends AbstractFileFormatTest {
    /** Longer than the sample from which types are inferred. */
    private static final String INTEGER_LINES = "a,b\n" + "1234567890,1234567890\n".repeat(15_000);

    private final TypeInferenceTracker tracker = new TypeInferenceTracker(new TypeInferenceTracker.InferenceCache());

    /** Opens two CSV files as the partitions 0 and 1. */
    private FileTable openPartitions(boolean allowsSampling, Path first, Path second) {
        ReadRequest request = new ReadRequest(
                List.of(toInputFile(first), toInputFile(second)),
                createOptions(Map.of()),
                Set.of(),
                allowsSampling,
                context,
                allocator);
        FileTableBuilder builder = new FileTableBuilder(tracker.openReader(new CsvFormat(), request), 2);
        builder.addPartitionColumn(
                new PartitionColumn(new Field("part", Type.Primitive.BIGINT), createRow(0, 1), true));
        return builder.build("t", true);
    }

    private List<List<Object>> readFirstPartition(Table table) {
        ScanSpec spec = createScanSpec(
                table,
                symbols -> List.of(new Expr.Compare(
                        Comparison.EQUAL, symbols.get(2), new Expr.Literal(Type.Primitive.BIGINT, 0L))));
        return readRows(table.prunePartitions(spec), spec);
    }

    @Test
    void verifiesRequiredColumnsInPrunedFiles() throws IOException {
        FileTable table =
                openPartitions(true, writeText("0.csv", "a,b\n1,2\n"), writeText("1.csv", INTEGER_LINES + "3,x\n"));
        assertThat(tracker.hasSampledTypes()).isTrue();
        assertThat(readFirstPartition(table)).containsExactly(createRow(1, 2, 0));

        tracker.requireExactTypes(table, List.of(0, 2));
        tracker.verifyTypes(context, allocator);

        tracker.requireExactTypes(table, List.of(1));
        assertThatThrownBy(() -> tracker.verifyTypes(context, allocator))
                .isInstanceOfSatisfying(
                        SheafException.class, e -> assertThat(e.code()).isEqualTo(SheafException.Code.DATA))
                .hasMessageContaining("cannot convert 'x' to BIGINT");
    }

    @Test
    void doesNotReadScannedFilesAgain() throws IOException {
        Path scanned = writeText("0.csv", "a,b\n1,2\n");
        FileTable table = openPartitions(true, scanned, writeText("1.csv", INTEGER_LINES));
        tracker.requireExactTypes();
        assertThat(readFirstPartition(table)).hasSize(1);
        Files.delete(scanned);

        assertThatCode(() -> tracker.verifyTypes(context, allocator)).doesNotThrowAnyException();
    }

    @Test
    void infersFromAllRowsWithoutSampling() throws IOException {
        FileTable table =
                openPartitions(false, writeText("0.csv", "a,b\n1,2\n"), writeText("1.csv", INTEGER_LINES + "3,x\n"));

        assertThat(tracker.hasSampledTypes()).isFalse();
        assertThat(readFirstPartition(table)).containsExactly(createRow(1, "2", 0));
    }
}
