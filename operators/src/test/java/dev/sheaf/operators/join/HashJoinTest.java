package dev.sheaf.operators.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.OperatorTestContext;
import dev.sheaf.operators.Pipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HashJoinTest {
    /** The keys that lead to each index: a bitmap, a hash table of one word, and one with long strings. */
    enum KeyDistribution {
        DENSE,
        SPARSE,
        TEXT;

        Type getType() {
            return this == TEXT ? Type.Primitive.VARCHAR : Type.Primitive.BIGINT;
        }

        Object createKey(int key) {
            return switch (this) {
                case DENSE -> 3L * key - 50;
                case SPARSE -> key * 0x1234_5678_9ABC_DEF1L;
                case TEXT -> ByteString.fromUtf8("x".repeat(key % 20) + key);
            };
        }
    }

    @ParameterizedTest
    @EnumSource(value = JoinType.class, names = "SINGLE", mode = EnumSource.Mode.EXCLUDE)
    void agreesWithAMapOfLists(JoinType joinType) {
        Random random = new Random(joinType.ordinal());
        for (int round = 0; round < 36; round++) {
            KeyDistribution distribution = KeyDistribution.values()[round % 3];
            int buildRowCount = List.of(0, 1, 30, 400).get(round / 3 % 4);
            int domain = round < 12 ? 0 : 1 + random.nextInt(300);
            boolean nullAware = joinType == JoinType.NULL_AWARE_ANTI || joinType == JoinType.NULL_AWARE_MARK;
            assertJoinResult(
                    joinType,
                    distribution,
                    generateRows(distribution, 300, 350, random),
                    generateRows(distribution, buildRowCount, domain, random),
                    !nullAware && random.nextBoolean(),
                    37);
        }
    }

    @ParameterizedTest
    @EnumSource(KeyDistribution.class)
    void buildsInParallel(KeyDistribution distribution) {
        Random random = new Random(1);
        for (int domain : new int[] {0, 90_000}) {
            assertJoinResult(
                    JoinType.INNER,
                    distribution,
                    generateRows(distribution, 5_000, 200_000, random),
                    generateRows(distribution, 140_000, domain, random),
                    false,
                    4096);
        }
    }

    /** Rows of a key and their own number. A domain of 0 gives each row another key. */
    private static List<List<Object>> generateRows(KeyDistribution distribution, int count, int domain, Random random) {
        boolean nulls = random.nextBoolean();
        List<List<Object>> rows = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Object key = distribution.createKey(domain == 0 ? i : random.nextInt(domain));
            rows.add(Arrays.asList(nulls && random.nextInt(10) == 0 ? null : key, (long) i));
        }
        if (random.nextBoolean()) {
            Collections.shuffle(rows, random);
        }
        return rows;
    }

    private static void assertJoinResult(
            JoinType joinType,
            KeyDistribution distribution,
            List<List<Object>> left,
            List<List<Object>> right,
            boolean residual,
            int batchRows) {
        List<Symbol> probe =
                List.of(Symbol.create("a", distribution.getType()), Symbol.create("i", Type.Primitive.BIGINT));
        List<Symbol> build =
                List.of(Symbol.create("b", distribution.getType()), Symbol.create("j", Type.Primitive.BIGINT));
        List<Symbol> output = new ArrayList<>();
        if (joinType.outputsLeft()) {
            output.add(probe.get(1));
        }
        if (joinType.outputsRight()) {
            output.add(build.get(1));
        } else if (joinType == JoinType.MARK || joinType == JoinType.NULL_AWARE_MARK) {
            output.add(Symbol.create("mark", Type.Primitive.BOOLEAN));
        }
        List<Expr> conditions =
                residual ? List.of(new Expr.Compare(Comparison.LESS, build.get(1), probe.get(1))) : List.of();
        JoinSpec spec = new JoinSpec(
                joinType,
                probe,
                build,
                List.of(new JoinSpec.EquiJoinKey(probe.get(0), build.get(0), false)),
                conditions,
                residual
                        ? List.of(new JoinSpec.RangeCondition(probe.get(1), Comparison.GREATER, build.get(1), false))
                        : List.of(),
                output);
        try (OperatorTestContext testContext = new OperatorTestContext(3, batchRows)) {
            Allocator allocator = testContext.createAllocator();
            Batch buildBatch = testContext
                    .getExecutionContext()
                    .drain(
                            testContext.createPipeline(build, right.size(), right::get),
                            new MaterializingSink(
                                    Symbol.getTypes(build), testContext.getExecutionContext(), allocator));
            HashJoin join = new HashJoin(spec, buildBatch, testContext.getExecutionContext(), allocator);
            Pipeline joined = testContext
                    .createPipeline(probe, left.size(), left::get)
                    .addOperator(join::createProbe)
                    .followedBy(Pipeline.of(join.createBuildSideSource(), allocator));
            assertThat(testContext.readRows(joined, Symbol.getTypes(output)).stream()
                            .sorted(ScalarValues::compare)
                            .toList())
                    .isEqualTo(computeExpectedRows(joinType, left, right, residual).stream()
                            .sorted(ScalarValues::compare)
                            .toList());
        }
    }

    private static List<List<Object>> computeExpectedRows(
            JoinType joinType, List<List<Object>> left, List<List<Object>> right, boolean residual) {
        Map<Object, List<Long>> byKey = new HashMap<>();
        right.forEach(
                row -> byKey.computeIfAbsent(row.get(0), _ -> new ArrayList<>()).add((Long) row.get(1)));
        Set<Long> matchedRight = new HashSet<>();
        List<List<Object>> result = new ArrayList<>();
        for (List<Object> row : left) {
            Long i = (Long) row.get(1);
            List<Long> matches = row.get(0) == null
                    ? List.of()
                    : byKey.getOrDefault(row.get(0), List.of()).stream()
                            .filter(j -> !residual || j < i)
                            .toList();
            matchedRight.addAll(matches);
            boolean unknown = matches.isEmpty() && !right.isEmpty() && (row.get(0) == null || byKey.containsKey(null));
            if (joinType.outputsLeft() && joinType.outputsRight()) {
                matches.forEach(j -> result.add(List.of(i, j)));
            }
            result.addAll(
                    switch (joinType) {
                        case LEFT, FULL -> matches.isEmpty() ? List.of(Arrays.asList(i, null)) : List.of();
                        case SEMI -> matches.isEmpty() ? List.of() : List.of(List.of(i));
                        case ANTI -> matches.isEmpty() ? List.of(List.of(i)) : List.of();
                        case NULL_AWARE_ANTI -> matches.isEmpty() && !unknown ? List.of(List.of(i)) : List.of();
                        case MARK -> List.of(List.of(i, !matches.isEmpty()));
                        case NULL_AWARE_MARK -> List.of(Arrays.asList(i, unknown ? null : !matches.isEmpty()));
                        default -> List.of();
                    });
        }
        for (List<Object> row : right) {
            boolean matched = matchedRight.contains((Long) row.get(1));
            if (matched ? joinType == JoinType.RIGHT_SEMI : joinType.keepsUnmatchedRight()) {
                result.add(joinType.outputsLeft() ? Arrays.asList(null, row.get(1)) : List.of(row.get(1)));
            }
        }
        return result;
    }
}
